// The question that `capacity` takes and the answer that it gives, as plain data.
import type { Amounts } from "../../api/pod/resources.ts";
import type { Labels, Quantity } from "../../api/shapes/meta.ts";
import type { Taint } from "../../api/shapes/node.ts";
import type { Doubts } from "../../simulation/judgement/doubts.ts";
import type { Wait } from "../../simulation/result/waits.ts";
import type { Status } from "../../simulation/verdict.ts";

export interface NodeShape {
  name: string;
  /** Allocatable, by resource. Those left out are as on the pool's nodes. */
  allocatable: Record<string, Quantity>;
  costPerHour?: number;
  /** Added to the pool's; one with the same key takes its place. */
  labels?: Labels;
  taints?: readonly Taint[];
}

export type Loss = "node" | "zone";

export const WHAT_IFS = ["hpa-max", "vpa-target"] as const;
export type WhatIf = (typeof WHAT_IFS)[number];

/** With neither `replicasOf` nor `nodesOf`, it asks for the headroom. */
export interface CapacityQuestion {
  /** Default `base`. */
  variant?: string;
  /** A reference, or the name of just one workload. */
  replicasOf?: string;
  /** A `nodes` entry, a node group, or a label selector. */
  nodesOf?: string;
  /** It must also work once any one of these is gone. */
  survive?: Loss;
  /** With `nodesOf`: other machines to make the pool of. */
  shapes?: readonly NodeShape[];
  /** Asks it with every HPA at its maximum, or every VPA recommendation applied. */
  whatIf?: readonly WhatIf[];
  seed?: number;
}

/** Why a count does not work. */
export interface Limit {
  /** In Kubernetes' words where it has some: `Insufficient memory`. */
  reason: string;
  /** The node or zone that has to go for it to show. */
  without?: string;
  /** The count worked in some samples. */
  byChance?: true;
  /** For an expectation, its detail. */
  detail?: string;
  waits: Wait[];
}

export interface Attempt {
  count: number;
  /** In every sample. */
  works: boolean;
  samples: number;
  limitedBy?: string;
}

export interface Sizing {
  /** Null when no count works. */
  answer: number | null;
  /** What rules out the next better count. Null when there is no better count. */
  limitedBy: string | null;
  limit?: Limit & { count: number };
  /** Every better count was tried, or is ruled out by a bound. */
  exhaustive: boolean;
  /** In order of count. */
  tried: Attempt[];
  /** Nodes of autoscaled groups at the answer, by group. */
  autoscaled?: Record<string, number>;
  /** Of all nodes, at the answer. Absent when none has a price. */
  costPerHour?: number;
}

export interface Room {
  name: string;
  allocatable: Amounts;
  /** Not requested. `cpu` is in millicores, the rest in whole units. */
  free: Amounts;
}

export interface NodeRoom extends Room {
  pool: string;
  /** False when it is cordoned or down; its room then counts for nothing in its pool. */
  schedulable: boolean;
  taints: string[];
}

export interface PoolRoom extends Room {
  nodes: number;
  /** The most that an autoscaled group may have. */
  maxNodes?: number;
  /** The node with the most free memory and the one with the most free CPU, if those differ. */
  largestPods: { node: string; cpu: number; memory: number }[];
}

export interface CapacityResult extends Sizing, Doubts {
  scenario: string;
  variant: string;
  seed: number;
  ok: boolean;
  /**
   * Failed when `broken` is not empty. Inconclusive when something that is not modelled could change the answer, a
   * loop stopped a run, or nothing worked and not every count was tried.
   */
  status: Status;
  replicasOf?: string;
  nodesOf?: string;
  survive?: Loss;
  whatIf?: readonly WhatIf[];
  /** The count in the input. */
  current?: number;
  /** The nodes that the answer does without. */
  spared?: string[];
  /** Cheapest first; those without an answer or a price come last. */
  shapes?: (Sizing & { name: string })[];
  headroom?: { pools: PoolRoom[]; nodes: NodeRoom[] };
  /** What is stuck whatever the count, and was left out of the question. */
  earlier: Wait[];
  /** What the applied manifests leave stuck, apart from what the question is about. */
  broken: Wait[];
  heldFixed: string[];
}
