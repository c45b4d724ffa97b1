// The commands, as functions. Each gives what its command prints as JSON.
import * as z from "zod";
import { capacity as findCapacity } from "../analysis/capacity/capacity.ts";
import { type CapacityResult, WHAT_IFS } from "../analysis/capacity/result.ts";
import { parseBaseline } from "../analysis/drill/baseline.ts";
import { drill as drillCluster } from "../analysis/drill/drill.ts";
import type { DrillResult, Signature } from "../analysis/drill/result.ts";
import { explain as explainSubject } from "../analysis/explain/explain.ts";
import type { Explanation, NodeExplanation, PodExplanation } from "../analysis/explain/explanation.ts";
import { type ProofResult, prove as proveExpectations } from "../analysis/prove/prove.ts";
import { type Suggestions, suggest as suggestFixes } from "../analysis/suggest/suggest.ts";
import { durationField, quantityField } from "../api/field-schemas.ts";
import { costField, taintField } from "../scenario/shorthands/nodes.ts";
import { prepare } from "../simulation/prepare.ts";
import type { RunResult } from "../simulation/result/result.ts";
import { MINUTE_MS } from "../support/duration.ts";
import {
  type CommonOptions,
  inContext,
  type PlayOptions,
  playFields,
  type SeededOptions,
  seededFields,
  withWarnings,
} from "./call-context.ts";
import type { Duration } from "./definition.ts";
import { checked, commonFields, seedsField } from "./options.ts";
import { BUILT_FILE, plain } from "./present.ts";
import type { Scenario } from "./scenario.ts";
import { simulate } from "./simulate.ts";
import { timeBudget } from "./time-budget.ts";

interface RunOptions extends PlayOptions {
  /** False leaves the result's `events` empty. */
  events?: boolean;
}

/** Plays one variant once, and checks its expectations. */
export async function run(scenario: Scenario, options: RunOptions = {}): Promise<RunResult> {
  checked(options, { ...playFields, events: z.boolean().optional() });
  const { events, ...play } = options;
  return (await simulate(scenario, play)).run().result({ events });
}

interface ExplainOptions extends SeededOptions {
  /** For a pod, its first attempt at or after this time; for a node, this moment. */
  at?: Duration;
}

type ExplanationOf<Subject extends string> = string extends Subject
  ? Explanation
  : Lowercase<Subject> extends `${"no" | "node" | "nodes"}/${string}`
    ? NodeExplanation
    : PodExplanation;

/** Why a pod (or a workload's) is Pending or is where it is, or why the autoscaler keeps a node. */
export async function explain<Subject extends string>(
  scenario: Scenario,
  subject: Subject,
  options: ExplainOptions = {},
): Promise<ExplanationOf<Subject>> {
  const { at: atMs } = checked(options, { ...seededFields, at: durationField.optional() });
  return inContext(scenario, options, async ({ scenario, locate, extensions }) => {
    const explanation = await explainSubject(scenario, String(subject), { atMs, locate, extensions });
    return plain(explanation) as ExplanationOf<Subject>;
  });
}

export interface ProveOptions extends CommonOptions {
  /** Real time to spend. Default `1m`. */
  budget?: Duration;
  /** An `AbortSignal`. It ends the search as the budget does: what is still open is inconclusive. */
  signal?: { readonly aborted: boolean };
}

export const proveFields = {
  ...commonFields,
  budget: durationField.optional(),
  signal: z.object({ aborted: z.boolean() }).optional(),
};

/** Covers every scheduling tie and every order of events. Each expectation is proved, violated (with a token that replays it), or inconclusive. */
export async function prove(scenario: Scenario, options: ProveOptions = {}): Promise<ProofResult> {
  const { budget: budgetMs = MINUTE_MS } = checked(options, proveFields);
  const budget = timeBudget(budgetMs, options.signal);
  return inContext(scenario, options, async ({ scenario, extensions }) =>
    plain(await proveExpectations(await prepare(withWarnings(scenario), { ...extensions, budget }))),
  );
}

interface DrillOptions extends SeededOptions {
  /** Also upgrade all nodes, one at a time. */
  upgrade?: boolean;
  /** Also try each disruption while a node is drained or lost. */
  pairs?: boolean;
  /** Also raise CPU and memory by this percentage: of each workload alone, and of all at once. */
  grow?: number;
  /** An outage that ends within this time is no finding. */
  tolerateOutage?: Duration;
  /** Findings to accept, by their `signature`: the `accepted` of a baseline file. */
  accepted?: readonly Signature[];
}

const drillFields = {
  upgrade: z.boolean().optional(),
  pairs: z.boolean().optional(),
  grow: z.number().positive().optional(),
  tolerateOutage: durationField.optional(),
  accepted: z.array(z.unknown()).optional(),
};

export const baselineOf = (accepted: unknown[]) =>
  parseBaseline(BUILT_FILE, JSON.stringify({ apiVersion: "simsched/v1", kind: "DrillBaseline", accepted }));

/** Tries each restart, drain and failure on the cluster. The scenario's timeline and expectations play no part. */
export async function drill(scenario: Scenario, options: DrillOptions = {}): Promise<DrillResult> {
  const { upgrade, pairs, grow, tolerateOutage, accepted } = checked(options, { ...seededFields, ...drillFields });
  const plan = { upgrade, pairs, growPercent: grow, toleratedOutageMs: tolerateOutage };
  return inContext(scenario, options, async ({ source, scenario, locate, extensions }) =>
    plain(
      await drillCluster(withWarnings(scenario), {
        ...plan,
        baseline: accepted && baselineOf(accepted),
        source,
        locate,
        extensions,
      }),
    ),
  );
}

interface CapacityOptions extends SeededOptions {
  /** The workload to find the most replicas of. */
  replicasOf?: string;
  /** The `nodes` entry, node group or label selector to find the fewest nodes of. */
  nodesOf?: string;
  /** It must also work once any one of these is gone. */
  survive?: "node" | "zone";
  /** With `nodesOf`: other machines to make the pool of. Resources that are left out are as on its nodes. */
  shapes?: readonly {
    name: string;
    allocatable: Record<string, string | number>;
    costPerHour?: number;
    labels?: Record<string, string>;
    /** As `kubectl taint` spells them. */
    taints?: readonly string[];
  }[];
  /** Asks it with every HPA at its maximum, or every VPA recommendation applied. */
  whatIf?: readonly ("hpa-max" | "vpa-target")[];
}

const shapeField = z.strictObject({
  name: z.string().min(1),
  allocatable: z.record(z.string(), quantityField),
  costPerHour: costField.optional(),
  labels: z.record(z.string(), z.string()).optional(),
  taints: z.array(taintField).optional(),
});

const capacityFields = {
  replicasOf: z.string().optional(),
  nodesOf: z.string().optional(),
  survive: z.enum(["node", "zone"]).optional(),
  shapes: z.array(shapeField).optional(),
  whatIf: z.array(z.enum(WHAT_IFS)).optional(),
};

/** The most replicas or the fewest nodes with which all runs as expected; with neither question, the headroom. */
export async function capacity(scenario: Scenario, options: CapacityOptions = {}): Promise<CapacityResult> {
  const question = checked(options, { ...seededFields, ...capacityFields });
  return inContext(scenario, options, async ({ source, extensions }) =>
    plain(await findCapacity(source, question, extensions)),
  );
}

interface SuggestOptions extends ProveOptions {
  /** How many seeds a change must hold on. Default 10. */
  seeds?: number;
}

/** Derives changes from what went wrong, tries each, and ranks those that work. */
export async function suggest(scenario: Scenario, options: SuggestOptions = {}): Promise<Suggestions> {
  const { variant, seeds, budget: budgetMs = MINUTE_MS } = checked(options, { ...proveFields, seeds: seedsField });
  const budget = timeBudget(budgetMs, options.signal);
  return inContext(scenario, options, async ({ source, extensions }) =>
    plain(await suggestFixes(source, { variant, seeds, extensions: { ...extensions, budget } })),
  );
}
