// A fix for each of the first few groups: proposed by the rules of `suggest`, and then played.

import { kindOfRef, refOf } from "../../../api/ref.ts";
import { ZONE_LABEL } from "../../../api/well-known.ts";
import { workloadKindOf } from "../../../api/workload-kind.ts";
import { seededChooser } from "../../../engine/choices/chooser.ts";
import type { ScenarioSource } from "../../../scenario/scenario.ts";
import { idsOf } from "../../../simulation/judgement/doubts.ts";
import { type Extensions, prepare } from "../../../simulation/prepare.ts";
import type { Prepared } from "../../../simulation/prepared.ts";
import { Simulation } from "../../../simulation/simulation.ts";
import { InputError } from "../../../support/input-error.ts";
import { type JsonMap, valueAt } from "../../../support/json.ts";
import { changesFor } from "../../suggest/candidates.ts";
import { type Edits, type ProposedChange, reachingTimeline } from "../../suggest/change.ts";
import { Incident } from "../../suggest/incident.ts";
import { outcomeOf } from "../../suggest/outcome.ts";
import { DrillRunner } from "../drill-runner.ts";
import type { PlanOptions } from "../plan.ts";
import type { DrillFix, DrillGroup, DrillResult } from "../result.ts";
import { isOfPlacement } from "./cause.ts";
import { type Ailment, checkFix } from "./fix-check.ts";
import { findingsIn } from "./groups.ts";
import { seedShowing, withFix } from "./reproduction.ts";

export interface Drilled {
  source: ScenarioSource;
  runner: DrillRunner;
  options: PlanOptions;
  extensions?: Extensions;
}

/** Counts and not time, so that the same input gives the same answer. Each run loads the whole cluster again. */
const EFFORTS = [
  {
    upToPods: 300,
    groups: 3,
    seeds: 25,
    changes: 8,
    drills: 3,
    alsoOn: ["restart", "drain node", "fail node", "fail zone"],
  },
  { upToPods: Number.POSITIVE_INFINITY, groups: 2, seeds: 2, changes: 3, drills: 1, alsoOn: [] },
];

type Effort = (typeof EFFORTS)[number];

const startingAt = (seed: number) => (prepared: Prepared) => new Simulation(prepared, seededChooser(seed));

/** A scenario cannot say everything, such as a node that the autoscaler is yet to add. */
async function unlessInvalid<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Replicas in one zone are at fault before any zone is lost. Put so, the rules know what to spread them over. */
function incidentFields({ replay, worst }: DrillGroup): JsonMap {
  if (worst.cause.type !== "sharedZone") return replay;
  const spread = { target: worst.workload, topologyKey: ZONE_LABEL, maxSkew: 1 };
  return { ...replay, timeline: [], expect: [{ name: "spread", spread }] };
}

/** The rules answer all that went wrong in the run, which may have had other causes too. */
function couldHelp({ edits: { patch } }: ProposedChange, { worst, workloads }: Ailment): boolean {
  const takesNodes = !["restart", "patch", "apply"].some((action) => action in worst.disruption);
  const helps = (entry: NonNullable<typeof patch>[number]) => {
    if (!workloadKindOf(kindOfRef(entry.target))) return true;
    const setsRollout = ["strategy", "updateStrategy"].some((field) => valueAt(entry, ["merge", "spec", field]));
    return workloads.has(entry.target) && !(takesNodes && setsRollout);
  };
  return patch?.some(helps) ?? true;
}

/** It only hands the shortage on, unless there are pods that can do without. */
const raisesPriority = ({ edits }: ProposedChange) =>
  edits.objects?.some(({ kind }) => kind === "PriorityClass") ?? false;

async function fixFor(group: DrillGroup, ailment: Ailment, drilled: Drilled, effort: Effort) {
  const { source, runner, options, extensions } = drilled;
  const { replay, worst } = group;
  const resolve = (fields: JsonMap) => source.resolve(runner.scenario.variant, fields);
  const seed = seedShowing(await prepare(resolve(replay).scenario, extensions), replay.seed, effort.seeds);
  if (seed === undefined) return undefined;
  const resolved = resolve(incidentFields(group));
  const incident = await Incident.of(resolved, await prepare(resolved.scenario, extensions), startingAt(seed));

  /** A variant's patch leaves running pods where they are, and a user's change would roll them out. */
  const restartsFor = ({ patch }: Edits) =>
    isOfPlacement(worst.cause) && patch && runner.scenario.existing.some((object) => refOf(object) === worst.workload)
      ? [worst.workload]
      : [];

  function variantOf({ edits }: ProposedChange): DrillFix["variant"] {
    const timeline = restartsFor(edits).map((restart) => ({ at: "0s", restart }));
    return timeline.length > 0 ? { ...edits, timeline } : edits;
  }

  /** As the exported scenario will play it. */
  async function replayWith(variant: DrillFix["variant"]) {
    const prepared = await prepare(resolve({ ...withFix(replay, variant), seed }).scenario, extensions);
    const { simulated, expectations, unmodelled } = await outcomeOf(prepared, startingAt(seed!));
    if (simulated[0]!.verdict !== "held") return undefined;
    const doubts = idsOf(unmodelled.filter(({ affects }) => affects.length > 0));
    return {
      ...(expectations.at(-1)!.verdict === "violated" && { endsStuck: true as const }),
      ...(doubts.length > 0 && { doubts }),
    };
  }

  async function drillWith({ edits }: ProposedChange) {
    const scenario = { ...resolve({ ...edits }).scenario, seed: runner.scenario.seed };
    return checkFix(
      runner,
      await DrillRunner.of(scenario, { ...options, restartFirst: restartsFor(edits) }, extensions),
      ailment,
    );
  }

  const queue = changesFor(incident)
    .filter((change) => couldHelp(change, ailment))
    .sort((a, b) => Number(raisesPriority(a)) - Number(raisesPriority(b)));
  let best: { fix: DrillFix; flaws: number } | undefined;
  for (let [at, drills] = [0, 0]; at < Math.min(queue.length, effort.changes) && drills < effort.drills; at++) {
    const change = reachingTimeline(queue[at]!, incident.appliedLater);
    const replayed = await unlessInvalid(replayWith(variantOf(change)));
    if (replayed) drills++;
    const check = replayed && (await unlessInvalid(drillWith(change)));
    if (!check) {
      if (change.larger) queue.splice(at + 2, 0, change.larger);
      continue;
    }
    const { bringsOutage, ...played } = check;
    const flaws = played.leaves.length + Number(bringsOutage);
    const { title, tradeOff } = change;
    const variant = variantOf(change);
    if (!best || flaws < best.flaws) best = { fix: { title, tradeOff, variant, ...played, ...replayed }, flaws };
    if (flaws === 0) break;
  }
  return best?.fix;
}

/** A fix depends on its group's worst trial only, so the shard that has that trial finds what the whole would. */
export async function withFixes(result: DrillResult, drilled: Drilled): Promise<DrillResult> {
  const pods = drilled.runner.cluster.simulation.world.store.count("Pod");
  const effort = EFFORTS.find(({ upToPods }) => pods <= upToPods)!;
  const groups = [...result.groups];
  for (const [rank, group] of groups.slice(0, effort.groups).entries()) {
    const { worst } = group;
    const together = findingsIn(group, result.findings).filter(({ trial }) => trial === worst.trial);
    const ailment = { worst, workloads: new Set(together.map(({ workload }) => workload)), alsoOn: effort.alsoOn };
    groups[rank] = { ...group, fix: (await unlessInvalid(fixFor(group, ailment, drilled, effort))) ?? null };
  }
  return { ...result, groups, fixesSought: effort.groups };
}
