// What a drill found, as plain data. Times are seconds.

import type { Ref } from "../../api/ref.ts";
import type { Doubts } from "../../simulation/judgement/doubts.ts";
import type { Wait } from "../../simulation/result/waits.ts";
import type { Status } from "../../simulation/verdict.ts";
import { compareText, type JsonMap } from "../../support/json.ts";
import type { Edits } from "../suggest/change.ts";
import type { FindingCause } from "./groups/cause.ts";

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

export const SAFEGUARDS = ["replicas", "budget", "spread"] as const;

export type Safeguard = (typeof SAFEGUARDS)[number];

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
  cause: FindingCause;
  /** What the workload has to keep it up. */
  safeguards: Safeguard[];
  signature: Signature;
  /** Some samples did not show it. Without this, all did. */
  byChance?: true;
  /** The ids of what is not modelled and might have prevented it. The finding is then inconclusive. */
  doubts?: string[];
}

/** The findings with one cause: all that have the `cause` of the worst. */
export interface FindingGroup {
  /** Of its exported scenario. It depends only on the cause. */
  name: string;
  /** The cause, as a sentence without its full stop. */
  title: string;
  /** The worst hit first. */
  workloads: Ref[];
  /** Those that the worst finding's workload has in that trial, worst first. */
  problems: DrillProblem[];
  /** By harm and by surprise. */
  worst: Finding;
}

/** A change with which the group's worst trial was played again, and did no such harm. */
export interface DrillFix {
  title: string;
  /** What it gives up. */
  tradeOff?: string;
  /** The keys of a variant that makes the change. Its timeline restarts the pods that have to move. */
  variant: Edits & { timeline?: JsonMap[] };
  /** The trials that were played with it. */
  playedOn: string[];
  /** Those of them in which some of the harm remains. */
  leaves: string[];
  /** The replay still ends with something stuck, for another cause or one that every cluster has. */
  endsStuck?: true;
  /** The ids of what is not modelled and might keep it from working. */
  doubts?: string[];
}

export interface DrillGroup extends FindingGroup {
  /** The fields of a variant that plays the worst trial, and expects what that breaks. Not every seed need show it. */
  replay: Replay;
  /** Null if none was found. Absent if none was sought: that is done for the first few groups only. */
  fix?: DrillFix | null;
}

export type Replay = {
  seed: number;
  until: string;
  replace: string[];
  patch?: JsonMap[];
  timeline: JsonMap[];
  expect: [{ name: string } & JsonMap];
};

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
  /** The findings by cause, the most harmful and surprising first, without those under `notes`. */
  groups: DrillGroup[];
  /** The causes that every cluster has. Their findings count like any other. */
  notes: DrillGroup[];
  /** For how many of the groups, at most, a fix was sought. */
  fixesSought: number;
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
