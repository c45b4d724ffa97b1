// What `explain` answers with. Times are seconds.

import type { Ref } from "../../api/ref.ts";
import type { SpreadReport } from "../../scheduler/explain/spread-report.ts";
import type { Obstacle } from "../../scheduler/framework/filter.ts";
import type { RunEvent, RunResult } from "../../simulation/result/result.ts";
import type { Wait } from "../../simulation/result/waits.ts";
import type { SourceLocation } from "../../support/input-error.ts";

interface Answer
  extends Pick<RunResult, "scenario" | "variant" | "kubernetes" | "seed" | "ending" | "unmodelled" | "notices"> {
  /** What was asked about. */
  subject: Ref;
  /** The answer in a sentence. */
  summary: string;
}

export interface FailedRule extends Pick<Obstacle, "plugin" | "reason" | "detail" | "shortage"> {
  /** The field of the pod that asks for it. */
  field?: string;
}

export interface SourcedField {
  field: string;
  /** The admission rule that wrote it, if the user did not. */
  writtenBy: string | null;
  /** Of the field, or of the rule that wrote it. */
  location?: SourceLocation;
}

export interface RefusedCreate {
  at: number;
  object: Ref;
  rule: string;
  message: string;
}

export interface AutoscalerAnswer {
  summary: string;
  /** `group` is null for a reason that holds whatever the group. */
  reasons: { group: string | null; rule: string; text: string }[];
}

export interface PodExplanation extends Answer {
  /** Null when the question is why there is none. */
  pod: Ref | null;
  /** When the attempt was made; null, and the attempt's fields empty, when the scheduler never tried the pod. */
  at: number | null;
  priority: number | null;
  /** The node that the attempt chose. */
  node: string | null;
  feasible: string[];
  scores: Record<string, Record<string, number>>;
  rejected: Record<string, FailedRule[]>;
  /** The rejections for reading: nodes and text, near misses first. */
  details: string[][];
  message: string | null;
  preemption: { node: string; victims: string[]; budgetViolations: number } | null;
  /** On how many nodes evicting pods could have helped, but none has a lower priority. */
  nodesWithoutVictims?: number;
  /** As the attempt saw it, and as the run leaves it. */
  spread: SpreadReport[];
  finalSpread: SpreadReport[];
  /** The fields behind the rejections, and every field that bears on placement and that a policy wrote. */
  fields: SourcedField[];
  /** The first refusal by each admission rule. */
  refusals: RefusedCreate[];
  /** Why a new node does or does not come; null without node groups, or when the pod found or made room. */
  autoscaler: AutoscalerAnswer | null;
  /** What happened to the pod after the attempt. */
  events: RunEvent[];
  /** What the pod's workload still waits for at the end. */
  waits: Wait[];
}

export interface NodeExplanation extends Answer {
  node: string;
  at: number;
  exists: boolean;
  /** Why this type was bought, of a node that Karpenter launched during the run. */
  bought: string | null;
  /** Why the autoscaler keeps it. */
  reasons: { rule: string; text: string; pod?: Ref }[];
  /** What happened to it until then. */
  events: RunEvent[];
}

export type Explanation = PodExplanation | NodeExplanation;
