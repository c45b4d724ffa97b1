// What a DaemonSet makes of one node and its pods there.

import { isReady } from "../../api/conditions.ts";
import { isActive, isFinished, isTerminating } from "../../api/pod/state.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";
import type { World } from "../../engine/world.ts";
import { compareText } from "../../support/json.ts";
import { availabilityOf, isAvailable } from "../owned/availability.ts";
import { revisionOfPod } from "../owned/revisions.ts";
import { allowsSurge } from "./bounds.ts";
import { placementOn } from "./placement.ts";

export type Mark =
  // Counted in the status.
  | "desired"
  | "scheduled"
  | "misscheduled"
  | "ready"
  | "available"
  | "updated"
  /** A pod is to be created or deleted there, rollout or not. */
  | "untidy"
  /** Uses up the rollout's allowance: `maxSurge` if there is one, else `maxUnavailable`. */
  | "inFlight"
  /** Its old pod is available, and waits its turn. */
  | "outdated"
  /** Its old pod is unavailable, so replacing it costs nothing. */
  | "outdatedAndDown"
  /** Its old pod is available, but a taint bars a new one from surging beside it. */
  | "outdatedAndBarred"
  | "oldAvailable"
  | "newAvailable";

export interface NodeState {
  marks: Mark[];
  needsPod: boolean;
  surplus: Pod[];
  finished: Pod[];
  oldPod: Pod | undefined;
  /** When a pod there will have been Ready for `minReadySeconds`. */
  changesAtMs: number;
}

const establishedFirst = (a: Pod, b: Pod) =>
  Number(!a.spec.nodeName) - Number(!b.spec.nodeName) ||
  compareText(a.metadata.creationTimestamp ?? "", b.metadata.creationTimestamp ?? "") ||
  Number(isTerminating(b)) - Number(isTerminating(a));

export function stateOf(
  world: World,
  set: DaemonSet,
  revision: string,
  node: Node | undefined,
  given: readonly Pod[],
): NodeState {
  const placement = node ? placementOn(set, node) : "none";
  const surges = allowsSurge(set);
  const available = (pod: Pod | undefined) => pod !== undefined && isAvailable(world, pod, set.spec.minReadySeconds);
  const pods = given.filter((pod) => !(isTerminating(pod) && isFinished(pod))).sort(establishedFirst);
  const active = pods.filter(isActive);
  const newPod = active.find((pod) => revisionOfPod(pod) === revision);
  const oldPod = active.find((pod) => revisionOfPod(pod) !== revision);

  const keeps = (pod: Pod): boolean => {
    // Pods bound to a node that is gone are the pod collector's.
    if (placement === "none") return !node && pod.spec.nodeName !== undefined;
    if (!surges) return pod === active[0];
    return pod === newPod || (pod === oldPod && (!newPod || (isReady(pod) && !available(newPod))));
  };
  const surplus = active.filter((pod) => !keeps(pod));
  const finished = node ? pods.filter(isFinished) : [];
  const needsPod = placement === "run" && (surges ? active : pods).length === 0;

  const marks: Mark[] = [];
  const mark = (name: Mark, holds: unknown) => holds && marks.push(name);
  const [first] = pods;
  mark("untidy", needsPod || surplus.length + finished.length > 0);
  mark("misscheduled", placement !== "run" && node && first);
  if (mark("desired", placement === "run") && mark("scheduled", first)) {
    mark("ready", isReady(first!));
    mark("available", available(first));
    mark("updated", revisionOfPod(first!) === revision);
  }
  if (node && (placement === "run" || first)) {
    const isBarred = surges && placement !== "run";
    mark("oldAvailable", available(oldPod));
    mark("newAvailable", available(newPod));
    mark("inFlight", surges ? active.length > 1 : active.length !== 1 || !available(active[0]));
    if (oldPod && active.length === 1) {
      if (available(oldPod)) marks.push(isBarred ? "outdatedAndBarred" : "outdated");
      else mark("outdatedAndDown", !isBarred);
    }
  }
  const changesAtMs = availabilityOf(world, pods, set.spec.minReadySeconds).nextAtMs;
  return { marks, needsPod, surplus, finished, oldPod, changesAtMs };
}
