// A finished run as plain data: one entry of a report's `runs`. Times are seconds.

import { CAPACITY_TYPE_LABEL } from "../../api/karpenter-names.ts";
import type { Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { INSTANCE_TYPE_LABEL, NODE_GROUP_ANNOTATION, ZONE_LABEL } from "../../api/well-known.ts";
import { type LoggedEvent, messageOf } from "../../engine/event-log.ts";
import type { Verdict } from "../../expectations/check.ts";
import { SECOND_MS } from "../../support/duration.ts";
import type { SourceLocation } from "../../support/input-error.ts";
import type { EndingKind } from "../ending/ending.ts";
import { type Doubts, doubtsOf } from "../judgement/doubts.ts";
import { judgementsOf } from "../judgement/judgements.ts";
import type { Run } from "../judgement/run.ts";
import { conclusionOf, type Declared, type Status } from "../verdict.ts";
import { type Figures, figuresOf } from "./totals.ts";
import { type Wait, waitOf } from "./waits.ts";
import { summarizeWorkloads, type WorkloadSummary } from "./workload-summary.ts";

export interface ExpectationResult {
  name: string;
  verdict: Verdict;
  detail: string;
  declared: Declared;
  /** Of `nothing-newly-stuck`: what it finds is part of a declared violation, and so decides nothing. */
  excused?: true;
  location?: SourceLocation;
}

export interface RunEvent {
  at: number;
  type: "Normal" | "Warning";
  reason: string;
  object: Ref;
  message: string;
}

/** Each is null where the node does not say. */
export interface NodeSummary {
  name: string;
  /** Its node group or NodePool. */
  group: string | null;
  instanceType: string | null;
  capacityType: string | null;
  zone: string | null;
}

export interface RunResult extends Doubts, Figures {
  scenario: string;
  variant: string;
  /** The version that was simulated: `1.36`. */
  kubernetes: string;
  seed: number;
  ok: boolean;
  status: Status;
  ending: EndingKind;
  endedAt: number;
  expectations: ExpectationResult[];
  waits: Wait[];
  /** `period` is 0 for a loop that takes no time, or grows with each round. */
  loop?: { period: number; writer: string; workloads: Ref[]; evidence: string[] };
  workloads: Record<Ref, WorkloadSummary>;
  nodes: NodeSummary[];
  events: RunEvent[];
}

export interface ResultOptions {
  /** Default true. */
  events?: boolean;
}

export const secondsOf = (spanMs: number): number => spanMs / SECOND_MS;

/** Kubernetes' own, without simsched's notes. */
export function runEventsOf(events: readonly LoggedEvent[]): RunEvent[] {
  return events.flatMap((event) => {
    const { atMs, type, reason, object } = event;
    return type === "Note" ? [] : { at: secondsOf(atMs), type, reason, object, message: messageOf(event) };
  });
}

const summarizeNode = ({ metadata: { name, labels, annotations } }: KubeObject): NodeSummary => ({
  name,
  group: annotations?.[NODE_GROUP_ANNOTATION] ?? null,
  instanceType: labels?.[INSTANCE_TYPE_LABEL] ?? null,
  capacityType: labels?.[CAPACITY_TYPE_LABEL] ?? null,
  zone: labels?.[ZONE_LABEL] ?? null,
});

export function resultOf(simulation: Run, { events = true }: ResultOptions): RunResult {
  const { world, prepared } = simulation;
  const { scenario } = prepared;
  const { kind, blockers, loop, atRest } = simulation.ending();

  const judgements = judgementsOf(simulation);
  const expectations = judgements.map(({ name, verdict, detail, declared, excused, location }) => {
    return { name, verdict, detail, declared, excused, location };
  });
  const waits = blockers.map((blocker) => waitOf(world, blocker, prepared.input.isAsBlocked(blocker)));
  const affected = new Map(judgements.map(({ name, against }) => [name, against]));
  const { unmodelled, notices } = doubtsOf(simulation.notices(), scenario.assume, affected);

  return {
    scenario: scenario.name,
    variant: scenario.variant,
    kubernetes: scenario.features.version,
    seed: world.chooser.noiseSeed,
    ...conclusionOf(expectations),
    ending: kind,
    endedAt: secondsOf(world.nowMs),
    expectations,
    waits,
    loop: loop && {
      period: secondsOf(loop.periodMs),
      writer: loop.writer,
      workloads: loop.workloads,
      evidence: loop.evidence,
    },
    ...figuresOf(world, scenario, atRest),
    workloads: summarizeWorkloads(world),
    nodes: world.store.list("Node").map(summarizeNode),
    events: events ? runEventsOf(world.log.all()) : [],
    unmodelled,
    notices,
  };
}
