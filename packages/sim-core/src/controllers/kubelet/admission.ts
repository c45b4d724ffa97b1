// The kubelet's own checks, which are all that stands between a node and a pod that names it.
import { sumOf } from "../../objects/collections.ts";
import { own } from "../../objects/json.ts";
import { memoByIdentity } from "../../objects/memo.ts";
import { amountsOf, podRequests } from "../../objects/pod-resources.ts";
import { allowsNode } from "../../objects/selector.ts";
import type { Node } from "../../objects/shapes/node.ts";
import type { ContainerPort, Pod, PodSpec } from "../../objects/shapes/pod.ts";
import { isTolerated } from "../../objects/taints.ts";

export interface Rejection {
  reason: string;
  message: string;
}

const NATIVE_RESOURCES = ["cpu", "memory", "ephemeral-storage"];
const ANY_ADDRESS = "0.0.0.0";

const requestsOf = memoByIdentity((spec: PodSpec) => podRequests(spec));

function shortage(pod: Pod, node: Node, admitted: readonly Pod[]): Rejection | undefined {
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

function hostPortsOf({ spec }: Pod): ContainerPort[] {
  const sidecars = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === "Always") ?? [];
  return [...sidecars, ...spec.containers].flatMap(({ ports = [] }) => ports.filter(({ hostPort }) => hostPort));
}

function clash(a: ContainerPort, b: ContainerPort): boolean {
  const addresses = [a.hostIP || ANY_ADDRESS, b.hostIP || ANY_ADDRESS];
  const sameAddress = addresses[0] === addresses[1] || addresses.includes(ANY_ADDRESS);
  return a.hostPort === b.hostPort && (a.protocol ?? "TCP") === (b.protocol ?? "TCP") && sameAddress;
}

const failed = (reason: string, why: string): Rejection => ({ reason, message: `Predicate ${reason} failed: ${why}` });

/** The first check that fails, given the pods that the node already runs. */
export function rejectionOf(pod: Pod, node: Node, admitted: readonly Pod[]): Rejection | undefined {
  const tooBig = shortage(pod, node, admitted);
  if (tooBig) return tooBig;
  if (!allowsNode(pod.spec, node)) return failed("NodeAffinity", "node(s) didn't match Pod's node affinity/selector");
  if (hostPortsOf(pod).some((wanted) => admitted.flatMap(hostPortsOf).some((taken) => clash(wanted, taken)))) {
    return failed("NodePorts", "node(s) didn't have free ports for the requested pod ports");
  }
  if (node.spec.taints?.some((taint) => taint.effect === "NoExecute" && !isTolerated(taint, pod.spec.tolerations))) {
    return failed("TaintToleration", "node(s) had taints that the pod didn't tolerate");
  }
  return undefined;
}
