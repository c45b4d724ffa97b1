// How full a node is, by what its pods request.

import { isTerminating } from "../../../api/pod/state.ts";
import { isMirrorPod, requestsOf } from "../../../api/pod/traits.ts";
import { amountOf } from "../../../api/quantity.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { sumOf } from "../../../support/collections.ts";
import type { Scan } from "../scan.ts";
import type { AutoscalerFlags } from "../settings.ts";
import { GPU, isDaemonPod } from "../taints-and-annotations.ts";
import { isLongTerminating } from "./drain-rules.ts";

export interface Utilization {
  /** The fuller of CPU and memory; on a node with GPUs, only those count. */
  resource: string;
  share: number;
  threshold: number;
  cpuShare: number;
  memoryShare: number;
}

export function utilizationOf(scan: Scan, { metadata, status }: Node): Utilization {
  const { flags } = scan;
  const pods = scan.snapshot.podsOn(metadata.name);
  const isIgnored = (pod: Pod) =>
    (flags["ignore-daemonsets-utilization"] && isDaemonPod(pod)) ||
    (flags["ignore-mirror-pods-utilization"] && isMirrorPod(pod));
  const ignored = pods.filter(isIgnored);
  const counted = pods.filter((pod) => !isIgnored(pod) && !isLongTerminating(scan, pod));
  const allocatable = (resource: string) => amountOf(resource, status.allocatable?.[resource] ?? 0);
  const shareOf = (resource: string) => {
    const requested = (some: Pod[]) => sumOf(some, ({ spec }) => requestsOf(spec)[resource] ?? 0);
    return requested(counted) && requested(counted) / (allocatable(resource) - requested(ignored));
  };

  if (allocatable(GPU) > 0) {
    const threshold = flags["scale-down-gpu-utilization-threshold"];
    return { resource: GPU, share: shareOf(GPU), threshold, cpuShare: 0, memoryShare: 0 };
  }
  const [cpuShare, memoryShare] = [shareOf("cpu"), shareOf("memory")];
  const resource = cpuShare > memoryShare ? "cpu" : "memory";
  const threshold = flags["scale-down-utilization-threshold"];
  return { resource, share: Math.max(cpuShare, memoryShare), threshold, cpuShare, memoryShare };
}

/** By the version of a node's pods. */
const knownBusy = new WeakMap<object, { node: Node; flags: AutoscalerFlags }>();

/** Most nodes are well used and stay so from scan to scan. Time matters only to a pod that is terminating. */
export function isKnownBusy({ snapshot, flags }: Scan, node: Node): boolean {
  const known = knownBusy.get(snapshot.versionOfPodsOn(node.metadata.name));
  return known?.node === node && known.flags === flags;
}

export function rememberBusy({ snapshot, flags }: Scan, node: Node): void {
  const { name } = node.metadata;
  if (!snapshot.podsOn(name).some(isTerminating)) knownBusy.set(snapshot.versionOfPodsOn(name), { node, flags });
}

/** As Go prints upstream's struct in an event. */
export const formatUtilization = ({ cpuShare, memoryShare, resource, share }: Utilization): string =>
  `{${cpuShare} ${memoryShare} ${resource === GPU ? share : 0} 0 ${resource} ${share}}`;
