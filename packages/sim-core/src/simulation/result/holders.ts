// Which workloads have the room on the nodes, or in the quota, that a pod lacks.

import { isCoveredBy, quotaUsageOf, unitOf } from "../../admission/quota/charges.ts";
import { holdsNode, isTerminating } from "../../api/pod/state.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import { describeAmount } from "../../api/quantity.ts";
import { controllerRefOf, kindOfRef, nameOfRef, type Ref } from "../../api/ref.ts";
import type { ResourceQuota } from "../../api/shapes/cluster.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { countOf, groupBy, sumOf } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { counted, foldedNames, listed } from "../../support/phrases.ts";

/** A workload that has some of what a pod lacks. */
export interface Holder {
  workload: Ref;
  /** As a pod or a quota names it: `memory`, `requests.cpu`, `pods`. */
  resource: string;
  /** In millicores for CPU, and whole units for the rest. */
  amount: number;
  pods: number;
  /** Of those pods, the ones that are being deleted. */
  terminating: number;
  /** For a CronJob, how many of its Jobs those pods belong to. */
  jobs?: number;
  /** Its priority is above that of the pod that waits. */
  outranks: boolean;
  /** Where it holds that; none for a quota. */
  nodes: string[];
}

const MOST_NAMED = 3;

interface Share {
  resource: string;
  pods: readonly Pod[];
  amountIn(pod: Pod): number;
}

function shareOf({ store }: World, { shortage, requested, fields = [] }: Blocker): Share | undefined {
  if (shortage) {
    const { resource, nodes } = shortage;
    const pods = nodes.flatMap((name) => store.podsOn(name)).filter(holdsNode);
    return { resource, pods, amountIn: ({ spec }) => (resource === "pods" ? 1 : (requestsOf(spec)[resource] ?? 0)) };
  }
  const [resource] = Object.keys(requested ?? {});
  const quota = fields[0] && store.get<ResourceQuota>(fields[0].object);
  if (resource === undefined || !quota) return undefined;
  const pods = store.listIn<Pod>("Pod", quota.metadata.namespace).filter((pod) => isCoveredBy(quota, pod));
  return { resource, pods, amountIn: (pod) => quotaUsageOf(pod).get(resource) ?? 0 };
}

/** Largest first. */
export function holdersOf(world: World, blocker: Blocker): Holder[] {
  const share = shareOf(world, blocker);
  if (!share) return [];
  const { resource, amountIn } = share;
  const waiting = blocker.shortage && world.store.get<Pod>(blocker.pods![0]!);
  const holding = share.pods.filter((pod) => amountIn(pod) > 0);
  return [...groupBy(holding, (pod) => workloadOf(world.store, pod))]
    .map(([workload, pods]) => ({
      workload,
      resource,
      amount: sumOf(pods, amountIn),
      pods: pods.length,
      terminating: countOf(pods, isTerminating),
      jobs: kindOfRef(workload) === "CronJob" ? new Set(pods.map(controllerRefOf)).size : undefined,
      outranks: waiting !== undefined && (pods[0]!.spec.priority ?? 0) > (waiting.spec.priority ?? 0),
      nodes: blocker.shortage ? [...new Set(pods.map(({ spec }) => spec.nodeName!))].sort(compareText) : [],
    }))
    .sort((a, b) => b.amount - a.amount || compareText(a.workload, b.workload));
}

function describeShare(holders: readonly Holder[]): string {
  const { resource } = holders[0]!;
  const [amount, pods] = [
    sumOf(holders, (one) => one.amount),
    counted(
      sumOf(holders, (one) => one.pods),
      "pod",
    ),
  ];
  const nodes = new Set(holders.flatMap((one) => one.nodes));
  const where = nodes.size > 0 ? ` on ${foldedNames(nodes, 3)}` : "";
  if (resource.endsWith("pods")) return pods + where;
  return `${describeAmount(unitOf(resource), amount)} ${resource} in ${pods}${where}`;
}

function describeHolder(holder: Holder, waiting: Ref): string {
  const { workload, jobs = 0, terminating, outranks } = holder;
  const remarks = [
    jobs > 1 ? `${jobs} of its Jobs run at once` : [],
    terminating > 0 ? `${terminating} terminating` : [],
    outranks ? "higher priority" : [],
  ].flat();
  const name = workload === waiting ? "this workload" : workload;
  return `${name}: ${describeShare([holder])}${remarks.length > 0 ? ` (${remarks.join(", ")})` : ""}`;
}

/** DaemonSets are small one by one and are on every node, so they are counted together. */
export function holderRows(holders: readonly Holder[], waiting: Ref): string[][] {
  const parts = [...groupBy(holders, ({ workload }) => (kindOfRef(workload) === "DaemonSet" ? "" : workload)).values()];
  const amountOf = (part: readonly Holder[]) => sumOf(part, ({ amount }) => amount);
  parts.sort((a, b) => amountOf(b) - amountOf(a));
  const named = parts.length > MOST_NAMED + 1 ? parts.slice(0, MOST_NAMED) : parts;
  const rest = parts.slice(named.length).flat();
  const lines = [
    ...named.map((part) =>
      part.length === 1
        ? describeHolder(part[0]!, waiting)
        : `DaemonSets ${listed(
            part.map(({ workload }) => nameOfRef(workload)),
            3,
          )}: ${describeShare(part)}`,
    ),
    ...(rest.length > 0 ? [`${rest.length} more workloads: ${describeShare(rest)}`] : []),
  ];
  return lines.map((line, at) => [at === 0 ? "held by" : "", line]);
}
