// What a run did to each workload, found by comparing its pods with those at the start.

import { isNodeReady } from "../../api/node-state.ts";
import { holdsNode, isActive } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { PriorityClass } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import { isFailedAttempt } from "../../engine/event-log.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import type { Activity } from "./impact.ts";

/** `before` are the objects at the start. A pod that waited then, and still does, has not moved. */
export function activityIn({ store, log }: World, before: readonly KubeObject[], hasProvisioner: boolean): Activity {
  const earlier = new Map(before.filter(isPod).map((pod) => [refOf(pod), pod]));
  const classes = store
    .list<PriorityClass>("PriorityClass")
    .filter(({ metadata }) => !metadata.name.startsWith("system-"));
  const highest = Math.max(...classes.map(({ value }) => value));
  const [moved, preemptible] = [new Set<Ref>(), new Set<Ref>()];

  for (const pod of store.list<Pod>("Pod")) {
    const was = earlier.get(refOf(pod));
    const isSame = was?.metadata.uid === pod.metadata.uid && was?.spec.nodeName === pod.spec.nodeName;
    if (was && isSame && isActive(was) === isActive(pod)) earlier.delete(refOf(pod));
    else moved.add(workloadOf(store, pod));
    if (holdsNode(pod) && (pod.spec.priority ?? 0) < highest) preemptible.add(workloadOf(store, pod));
  }
  for (const gone of earlier.values()) if (isActive(gone)) moved.add(workloadOf(store, gone));
  const isAnyDown = !store.list<Node>("Node").every((node) => isNodeReady(node));
  const lackedRoom = isAnyDown || log.all().some(isFailedAttempt);
  return { moved, preemptible, hasProvisioner, lackedRoom };
}
