// The kubelet's own checks, which are all that stands between a node and a pod that names it.
// A pod that the scheduler placed can fail only the one for node pressure.

import type { WarningReason } from "../../api/events.ts";
import type { Features } from "../../api/features.ts";
import { hostPortsConflict } from "../../api/pod/host-ports.ts";
import { amountsOf } from "../../api/pod/resources.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import { allowsNode } from "../../api/selector.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isTolerated } from "../../api/taints.ts";
import { sumOf } from "../../support/collections.ts";
import { own } from "../../support/json.ts";
import { isRefusedUnder } from "./pressure.ts";

export interface KubeletRejection {
  reason: WarningReason;
  message: string;
}

const NATIVE_RESOURCES = ["cpu", "memory", "ephemeral-storage"];

function shortage(pod: Pod, node: Node, admitted: readonly Pod[]): KubeletRejection | undefined {
  const allocatable = amountsOf(node.status.allocatable);
  const requestOf = ({ spec }: Pod, resource: string) =>
    resource === "pods" ? 1 : (own(requestsOf(spec), resource) ?? 0);
  // The kubelet leaves an extended resource that the node does not list to whoever manages it.
  const others = Object.keys(requestsOf(pod.spec)).filter(
    (name) => !name.includes("/") || Object.hasOwn(allocatable, name),
  );
  for (const resource of new Set(["pods", ...NATIVE_RESOURCES, ...others.sort()])) {
    const requested = requestOf(pod, resource);
    const used = sumOf(admitted, (other) => requestOf(other, resource));
    const capacity = own(allocatable, resource) ?? 0;
    if (requested === 0 || requested <= capacity - used) continue;
    return {
      reason: `OutOf${resource}`,
      message: `Node didn't have enough resource: ${resource}, requested: ${requested}, used: ${used}, capacity: ${capacity}`,
    };
  }
  return undefined;
}

const failed = (reason: WarningReason, why: string): KubeletRejection => ({
  reason,
  message: `Predicate ${reason} failed: ${why}`,
});

/** The first check that fails, given the pods that the node already runs and the pressures that bear on this one. */
export function rejectionOf(
  pod: Pod,
  node: Node,
  admitted: readonly Pod[],
  pressures: readonly string[],
  features: Features,
): KubeletRejection | undefined {
  if (isRefusedUnder(pressures, pod)) {
    return { reason: "Evicted", message: `The node had condition: [${pressures.join(" ")}]. ` };
  }
  const tooBig = shortage(pod, node, admitted);
  if (tooBig) return tooBig;
  if (!allowsNode(pod.spec, node)) return failed("NodeAffinity", "node(s) didn't match Pod's node affinity/selector");
  if (admitted.some((other) => hostPortsConflict(pod, other, features))) {
    return failed("NodePorts", "node(s) didn't have free ports for the requested pod ports");
  }
  if (node.spec.taints?.some((taint) => taint.effect === "NoExecute" && !isTolerated(taint, pod.spec.tolerations))) {
    return failed("TaintToleration", "node(s) had taints that the pod didn't tolerate");
  }
  return undefined;
}
