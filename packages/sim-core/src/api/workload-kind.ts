// What sets each kind of workload apart. Other code asks this table, and names no kind unless upstream does.

import type { FieldPath } from "../support/input-error.ts";
import type { Workload } from "./shapes/workloads.ts";

export interface WorkloadKind<Kind extends Workload = Workload> {
  /** Where the pod's `metadata` and `spec` are. */
  templatePath: FieldPath;
  /** Where its spec says how many pods run at once. */
  countPath?: FieldPath;
  /** The kind of workload that it makes, in place of pods. */
  makes?: Workload["kind"];
  /** It has the scale subresource. */
  isScalable?: true;
  /** A new template replaces its pods, and `kubectl rollout` takes it. */
  rollsOut?: true;
  /** A pod's replacement has the same name, and so waits until the old one is gone. */
  hasStableNames?: true;
  /** Each pod serves its own node, and never moves. */
  runsOnEachNode?: true;
  runsToCompletion?: true;
  /** It starts pods on a schedule, so it may have none and never rests. */
  recurs?: true;
  /** It is a custom resource, which many dumps leave out although they have what it made. */
  isAddOn?: true;
  /** The pods that it keeps running, as the object alone tells. Absent for one that runs to completion. */
  statedPods?(workload: Kind): number | undefined;
}

const TEMPLATE = ["spec", "template"];

const replicated = {
  templatePath: TEMPLATE,
  countPath: ["spec", "replicas"],
  isScalable: true,
  statedPods: ({ spec }: { spec: { replicas: number } }) => spec.replicas,
} as const;

const KINDS: { [Name in Workload["kind"]]: WorkloadKind<Extract<Workload, { kind: Name }>> } = {
  Deployment: { ...replicated, rollsOut: true, makes: "ReplicaSet" },
  ReplicaSet: replicated,
  StatefulSet: { ...replicated, rollsOut: true, hasStableNames: true },
  DaemonSet: {
    templatePath: TEMPLATE,
    rollsOut: true,
    runsOnEachNode: true,
    statedPods: ({ status }) => status?.desiredNumberScheduled,
  },
  Job: { templatePath: TEMPLATE, countPath: ["spec", "parallelism"], runsToCompletion: true },
  CronJob: {
    templatePath: ["spec", "jobTemplate", ...TEMPLATE],
    countPath: ["spec", "jobTemplate", "spec", "parallelism"],
    makes: "Job",
    runsToCompletion: true,
    recurs: true,
  },
  Rollout: { ...replicated, rollsOut: true, makes: "ReplicaSet", isAddOn: true },
};

export const WORKLOAD_KINDS = Object.keys(KINDS) as Workload["kind"][];

const byName = new Map<string | undefined, WorkloadKind>(Object.entries(KINDS));

/** Undefined for any other kind. */
export const workloadKindOf = (kind: string | undefined): WorkloadKind | undefined => byName.get(kind);

export const workloadKindsWith = (trait: keyof WorkloadKind): Workload["kind"][] =>
  WORKLOAD_KINDS.filter((kind) => KINDS[kind][trait]);

/** The same watcher for each of those kinds. */
export const forKinds = <Watcher>(kinds: readonly string[], watcher: Watcher): Record<string, Watcher> =>
  Object.fromEntries(kinds.map((kind) => [kind, watcher]));
