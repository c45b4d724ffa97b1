// Resizing a running pod: the API server's checks, then the kubelet's.

import { limitRanger } from "../../admission/builtin/limit-ranger.ts";
import { quotaRefusal } from "../../admission/quota/check.ts";
import { conditionOf, withCondition } from "../../api/conditions.ts";
import { withSpec, withStatus } from "../../api/edits.ts";
import { amountsOf, qosClassOf } from "../../api/pod/resources.ts";
import { holdsNode, isActive } from "../../api/pod/state.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import { describeAmount } from "../../api/quantity.ts";
import { nameOfRef, nodeRef, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Container, Pod } from "../../api/shapes/pod.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { sumOf } from "../../support/collections.ts";
import { inRankOrder } from "../evicting.ts";
import { SIZED_RESOURCES } from "./limits.ts";

export const RESIZE_PENDING = "PodResizePending";
const NAME = "kubelet-resize";

const nodesWithDeferred = new Table<true>("deferred-resizes", { followsObject: true });

const statusOf = (pod: Pod, name: string) => pod.status?.containerStatuses?.find((status) => status.name === name);

/** With the resources that its containers have, which are not those of its spec while a resize waits. */
export function asRunning(pod: Pod): Pod {
  if (!conditionOf(pod, RESIZE_PENDING)) return pod;
  const containers = pod.spec.containers.map((container) => ({
    ...container,
    resources: statusOf(pod, container.name)?.resources ?? container.resources,
  }));
  return withSpec(pod, { containers });
}

const statusesShowing = (pod: Pod) =>
  pod.spec.containers.map(({ name, resources = {} }) => ({
    ...statusOf(pod, name),
    name,
    resources,
    allocatedResources: resources.requests,
  }));

function obstacleTo({ store }: World, pod: Pod): { reason: "Infeasible" | "Deferred"; message: string } | undefined {
  const nodeName = pod.spec.nodeName!;
  const allocatable = amountsOf(store.get<Node>(nodeRef(nodeName))?.status.allocatable);
  const others = store.podsOn(nodeName).filter((other) => holdsNode(other) && refOf(other) !== refOf(pod));
  const wanted = requestsOf(pod.spec);
  const lacking = (reason: "Infeasible" | "Deferred", verb: string, roomFor: (resource: string) => number) => {
    const short = SIZED_RESOURCES.find((resource) => (wanted[resource] ?? 0) > roomFor(resource));
    if (!short) return undefined;
    const [asked, room] = [wanted[short] ?? 0, roomFor(short)].map((amount) => describeAmount(short, amount));
    return { reason, message: `The resize asks for ${asked} of ${short}, and ${nodeName} ${verb} ${room}.` };
  };
  const total = (resource: string) => allocatable[resource] ?? 0;
  const taken = (resource: string) => sumOf(others, (other) => requestsOf(asRunning(other).spec)[resource] ?? 0);
  return (
    lacking("Infeasible", "has only", total) ??
    lacking("Deferred", "has room for", (resource) => total(resource) - taken(resource))
  );
}

function complete(world: World, pod: Pod): void {
  world.report({ type: "Note", reason: "Resized", object: refOf(pod), message: "The pod was resized in place." });
  const conditions = pod.status.conditions?.filter(({ type }) => type !== RESIZE_PENDING);
  const containerStatuses = pod.status.containerStatuses && statusesShowing(pod);
  world.write(withStatus(pod, { conditions, containerStatuses }));
}

interface Resizable extends Container {
  resizePolicy?: { restartPolicy?: string }[];
}

function noticeRestarts(world: World, pod: Pod): void {
  const restarts = ({ resizePolicy }: Resizable) =>
    Array.isArray(resizePolicy) && resizePolicy.some((it) => it.restartPolicy === "RestartContainer");
  if (!pod.spec.containers.some(restarts)) return;
  const message = "A resize restarts containers whose resizePolicy is RestartContainer. Here their pods stay Ready.";
  giveNotice(world, {
    kind: "unmodelled",
    id: "vpa/resize-restarts",
    message,
    object: refOf(pod),
    impact: { effect: "delay", workload: refOf(pod) },
  });
}

/** False when the API server refuses. Otherwise the pod has its new size, or a condition that says why not yet. */
export function requestResize(world: World, pod: Pod, containers: Container[]): boolean {
  const resized = withSpec(pod, { containers });
  const isRefused =
    qosClassOf(resized.spec) !== qosClassOf(pod.spec) ||
    limitRanger.validate!({ operation: "UPDATE", object: resized }, world) ||
    quotaRefusal(resized, pod, world);
  if (isRefused) return false;
  noticeRestarts(world, pod);
  const obstacle = obstacleTo(world, resized);
  if (!obstacle) complete(world, resized);
  else {
    world.report({ type: "Note", reason: `Resize${obstacle.reason}`, object: refOf(pod), message: obstacle.message });
    const pending = { type: RESIZE_PENDING, status: "True", ...obstacle, lastTransitionTime: world.timestamp } as const;
    const conditions = withCondition(pod.status.conditions, pending);
    world.write({ ...resized, status: { ...pod.status, conditions, containerStatuses: statusesShowing(pod) } });
  }
  return true;
}

const isDeferred = (pod: Pod) => conditionOf(pod, RESIZE_PENDING)?.reason === "Deferred" && isActive(pod);

/** The kubelet tries deferred resizes again whenever a pod on its node leaves or changes size. */
export const deferredResizes: Component = {
  name: NAME,
  immediate: true,
  watches: {
    Pod({ before, after, object }: Change<Pod>, world) {
      const { nodeName } = object.spec;
      if (nodeName === undefined) return;
      if (after && isDeferred(after)) nodesWithDeferred.set(world, nodeRef(nodeName), true);
      if (!before || (after && holdsNode(after) && before.spec.containers === after.spec.containers)) return;
      if (nodesWithDeferred.get(world, nodeRef(nodeName))) world.wake(NAME, nodeRef(nodeName));
    },
  },
  step(node, world) {
    const waiting = () => world.store.podsOn(nameOfRef(node)).filter(isDeferred);
    for (const pod of inRankOrder(world, node, waiting(), ({ spec }) => [-(spec.priority ?? 0)])) {
      if (!obstacleTo(world, pod)) complete(world, pod);
    }
    if (waiting().length === 0) nodesWithDeferred.delete(world, node);
  },
};
