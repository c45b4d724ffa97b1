// How a scenario ended, in a form that is equal for two runs that differ only in names that nothing singles out.

import { hasCondition } from "@simsched/core/api/conditions";
import { allocatedDevicesOf } from "@simsched/core/api/devices/claims";
import { isUnscheduled } from "@simsched/core/api/pod/state";
import { controllerOf, controllerRefOf, type Ref, refOf } from "@simsched/core/api/ref";
import type { ResourceClaim } from "@simsched/core/api/shapes/devices";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { Node } from "@simsched/core/api/shapes/node";
import type { Pod } from "@simsched/core/api/shapes/pod";
import type { PersistentVolumeClaim } from "@simsched/core/api/shapes/storage";
import type { Job, ReplicaSet, Workload } from "@simsched/core/api/shapes/workloads";
import { ZONE_LABEL } from "@simsched/core/api/well-known";
import type { Scenario } from "@simsched/core/scenario/scenario";
import { targetOf } from "@simsched/core/scenario/timeline/actions";
import type { WorkloadSummary } from "@simsched/core/simulation/result/workload-summary";
import { countOf, entryOf, sumOf } from "@simsched/core/support/collections";
import { compareText } from "@simsched/core/support/json";

export type PodCounts = Omit<WorkloadSummary, "desired">;

/** Either side, at rest. */
export interface FinalState {
  list<T extends KubeObject>(kind: string): readonly T[];
  countsOf(workload: Workload): PodCounts;
  whyUnscheduled(pod: Pod): string | undefined;
}

/** A line for each workload and bare pod, one for the claims, one for their devices, and one for what shares a node. */
export type Ending = Record<string, string>;

const PLAYED_KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"];

const largestFirst = (counts: Iterable<number>) =>
  [...counts]
    .filter(Boolean)
    .sort((a, b) => b - a)
    .join("+") || "0";

function statusOf(workload: Workload, state: FinalState): string[] {
  if (workload.kind === "Job") return jobStatusOf(workload);
  if (workload.kind !== "Deployment") return [];
  const sets = state.list<ReplicaSet>("ReplicaSet").filter((set) => controllerRefOf(set) === refOf(workload));
  return [`replica sets ${largestFirst(sets.map(({ spec }) => spec.replicas))}`];
}

function jobStatusOf(job: Job): string[] {
  const { succeeded = 0, failed = 0 } = job.status ?? {};
  const conditions = ["Complete", "Failed", "Suspended"].filter((type) => hasCondition(job, type));
  return [`succeeded ${succeeded}`, `failed ${failed}`, ...conditions];
}

function workloadLine(workload: Workload, counts: PodCounts, state: FinalState): string {
  const zones = new Map<string | undefined, number[]>();
  for (const { metadata } of state.list<Node>("Node")) {
    entryOf(zones, metadata.labels?.[ZONE_LABEL], () => []).push(counts.nodes[metadata.name] ?? 0);
  }
  return [
    ...(["ready", "unscheduled", "updated", "replaced"] as const).map((field) => `${field} ${counts[field]}`),
    `zones ${largestFirst([...zones.values()].map((pods) => sumOf(pods, Number)))}`,
    ...statusOf(workload, state),
  ].join(", ");
}

/** Only a node that the timeline acts on keeps its name. */
function nodesLine(workloads: [Workload, PodCounts][], state: FinalState, named: ReadonlySet<Ref | undefined>): string {
  const nodes = state.list<Node>("Node").map((node) => {
    const { name } = node.metadata;
    const pods = workloads.flatMap(([{ metadata }, { nodes }]) =>
      nodes[name] ? `${nodes[name]} ${metadata.name}` : [],
    );
    return `${named.has(refOf(node)) ? name : ""}[${pods.sort(compareText).join(", ")}]`;
  });
  return nodes.sort(compareText).join(" ");
}

export function endingOf(state: FinalState, { timeline }: Scenario): Ending {
  const standsAlone = (object: KubeObject) => !controllerOf(object);
  const workloads = PLAYED_KINDS.flatMap((kind) => state.list<Workload>(kind))
    .filter(standsAlone)
    .map((workload): [Workload, PodCounts] => [workload, state.countsOf(workload)]);
  const lines = workloads.map(([workload, counts]) => [refOf(workload), workloadLine(workload, counts, state)]);
  if (workloads.length > 0) lines.push(["nodes", nodesLine(workloads, state, new Set(timeline.map(targetOf)))]);

  for (const pod of state.list<Pod>("Pod").filter(standsAlone)) {
    const place = isUnscheduled(pod) ? state.whyUnscheduled(pod) : `${pod.status.phase} on ${pod.spec.nodeName}`;
    lines.push([refOf(pod), place ?? "never tried"]);
  }
  const claims = state.list<PersistentVolumeClaim>("PersistentVolumeClaim");
  const bound = countOf(claims, ({ status }) => status?.phase === "Bound");
  if (claims.length > 0) lines.push(["claims", `${bound} of ${claims.length} bound`]);
  const devices = state.list<ResourceClaim>("ResourceClaim").map((claim) => {
    const held = allocatedDevicesOf(claim).map(({ request, pool, device }) => `${request}=${pool}/${device}`);
    return `${controllerOf(claim) ? "" : claim.metadata.name}[${held.sort(compareText).join(", ")}]`;
  });
  if (devices.length > 0) lines.push(["devices", devices.sort(compareText).join(" ")]);
  return Object.fromEntries(lines);
}
