// What a change does to a cluster, as plain data.

import type { Ref } from "../../api/ref.ts";
import type { Doubts } from "../../simulation/judgement/doubts.ts";
import type { Wait } from "../../simulation/result/waits.ts";
import type { Status } from "../../simulation/verdict.ts";
import type { SourceLocation } from "../../support/input-error.ts";
import type { Finding } from "../drill/result.ts";
import type { Fix } from "../suggest/fix.ts";

export interface ObjectChange {
  object: Ref;
  change: "added" | "changed" | "removed";
}

/** It has no values, which may be secret. */
export interface ChangedLine extends ObjectChange {
  /** Absent for a whole object. */
  field?: string;
  /** In BASE for an object that is removed, else in HEAD. */
  location?: SourceLocation;
}

/** A drill's finding. It stands for all with its signature. */
export interface DiffFinding extends Finding {
  /** `deploy` comes from making the change, and `drill` from a later disruption. */
  phase: "deploy" | "drill";
  /** Why it counts, where that is not plain. */
  remark?: string;
  causedBy?: ChangedLine;
  /** The best of `suggest`'s. */
  fix?: Pick<Fix, "title" | "tradeOff" | "variant" | "proved">;
}

export interface DiffResult extends Doubts {
  ok: boolean;
  status: Status;
  /** The name of the cluster's scenario. */
  cluster: string;
  kubernetes: string;
  seed: number;
  changes: ObjectChange[];
  /** What BASE does not have, worst first. */
  findings: DiffFinding[];
  /** What BASE has and HEAD does not. */
  resolved: DiffFinding[];
  /** What happens and fails nothing: it is true of every cluster, or a restart of BASE does the same. */
  notes: DiffFinding[];
  /** Findings that the baseline accepts. */
  accepted: DiffFinding[];
  /** What is stuck in BASE, and stays so. */
  earlier: Wait[];
  costPerHour: { before: number; after: number };
  /** How often the change was made, and how many of those were drilled. */
  samples: { deployed: number; drilled: number };
  /** The disruptions that were tried on HEAD, by kind. */
  triedByKind: Record<string, number>;
  /** Trials after which the cluster never came to rest, so that their outcome is not known. */
  unsettled: string[];
  heldFixed: string[];
}
