// What a drill found, as plain data. Times are seconds.

import type { Ref } from "../../api/ref.ts";
import type { Doubts } from "../../simulation/judgement/doubts.ts";
import type { Wait } from "../../simulation/result/waits.ts";
import type { Status } from "../../simulation/verdict.ts";
import { compareText, type JsonMap } from "../../support/json.ts";

/** A timeline action as a user writes it: `{ drain: "Node/worker-1" }`. That of `--apply` lists references. */
export type Disruption = JsonMap;

export const PROBLEMS = ["outage", "stranded", "rolloutStalled", "drainBlocked", "degraded"] as const;

export type DrillProblem = (typeof PROBLEMS)[number];

/** A finding without what varies from run to run, such as the names of nodes. Baselines are made of these. */
export interface Signature {
  workload: string;
  problem: DrillProblem;
  /** The kind of trial: `drain node`, `fail zone`, `fail node, then restart`. */
  on: string;
  /** Only for an outage or a degradation that ends by itself. */
  recovers?: true;
}

export interface Finding {
  /** In words: `drain Node/worker-1`. */
  trial: string;
  /** When all workloads grow at once, this workload's part of that. */
  disruption: Disruption;
  /** In a pair, what the cluster had been through before. */
  after?: Disruption;
  workload: Ref;
  problem: DrillProblem;
  detail: string;
  /** False only for an outage or a degradation that ends by itself. */
  lasting: boolean;
  /** For an outage that ends: the time with no Ready pod. For a degradation: with under half of them. */
  downtime?: number;
  /** For a degradation: the Ready pods at its worst. */
  fewestReady?: number;
  /** For an outage or a degradation: its cause, as `detail` ends with it. */
  why?: string;
  /** Pods at the end of the trial. */
  desired: number;
  ready: number;
  /** The first thing in the way of each cause: a scheduler plugin, a kind such as `ResourceQuota`, or a field. */
  rules: string[];
  /** All that the workload waits for at the end. */
  causes: Wait[];
  signature: Signature;
  /** Some samples did not show it. Without this, all did. */
  byChance?: true;
  /** The ids of what is not modelled and might have prevented it. The finding is then inconclusive. */
  doubts?: string[];
}

export interface DrillResult extends Doubts {
  scenario: string;
  variant: string;
  seed: number;
  ok: boolean;
  status: Status;
  tried: number;
  /** The runs of those, since a disruption that chance could change is sampled. */
  samples: number;
  /** By kind of trial, as in a signature's `on`. */
  triedByKind: Record<string, number>;
  /** Worst first; one for each trial, workload and problem. */
  findings: Finding[];
  /** Findings that the baseline accepts. */
  accepted: Finding[];
  /** Entries of the baseline that match nothing any more. */
  stale: Signature[];
  /** What was stuck before any disruption. */
  earlier: Wait[];
  /** Trials after which the cluster never came to rest, so that their outcome is not known. */
  unsettled: string[];
  /** What was not tried, and why. */
  skipped: string[];
  heldFixed: string[];
}

/** Without a node that is up there is nothing to disrupt, and so nothing to learn. */
export const hasNodes = ({ triedByKind }: Pick<DrillResult, "triedByKind">): boolean => "fail node" in triedByKind;

/** One replica going down for a while is no surprise; several at once is. */
function rankOf({ problem, lasting, desired }: Finding): number {
  if (lasting) return PROBLEMS.indexOf(problem);
  return PROBLEMS.length + (problem === "degraded" ? 1 : desired > 1 ? 0 : 2);
}

/** What is done every day comes before what happens once a year. */
const BY_LIKELIHOOD = ["apply", "restart", "drain node", "upgrade", "fail node", "grow", "grow all", "fail zone"];

const rarityOf = ({ after, signature }: Finding) =>
  after ? BY_LIKELIHOOD.length : BY_LIKELIHOOD.indexOf(signature.on);

export const worstFirst = (a: Finding, b: Finding): number =>
  rankOf(a) - rankOf(b) ||
  rarityOf(a) - rarityOf(b) ||
  (b.downtime ?? 0) - (a.downtime ?? 0) ||
  b.desired - b.ready - (a.desired - a.ready) ||
  compareText(a.workload, b.workload) ||
  compareText(a.trial, b.trial);
