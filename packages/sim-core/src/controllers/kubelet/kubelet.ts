// Every node's kubelet: it admits, starts and stops the pods that are bound to it.

import { holdsNode, isActive, isFinished, isTerminating } from "../../api/pod/state.ts";
import { CRITICAL_PRIORITY } from "../../api/pod/traits.ts";
import { nameOfRef, nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { usesClaims } from "../../api/storage/claims.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { hasKubelet, KUBELET_RESTART } from "../nodes/liveness.ts";
import { orphan } from "../nodes/pod-collector.ts";
import { awaitVolumes } from "../volumes/attacher.ts";
import { podsAwaitingVolumes } from "../volumes/attachments.ts";
import { rejectionOf } from "./admission.ts";
import { KUBELET, POD_DEADLINE, type PodLifecycle } from "./lifecycle.ts";
import { isAwaitingObjects, missingObjectBlockers, START_RETRY, stopAwaitingObjects } from "./missing-objects.ts";
import { failPod } from "./pod-status.ts";
import { doubtEviction, isRefusedUnder, pressureBlockers, pressuresOn } from "./pressure.ts";
import { readinessProbes, stopProbing } from "./probes.ts";
import { notReadyBlockers } from "./why-not-ready.ts";

const ADMISSION = "kubelet-admission";
/** The scheduler may send each replacement to the same node, and the clock must move on meanwhile. */
const REFUSAL_TAKES_MS = SECOND_MS;

const awaitingAdmission = new Table<true>("awaiting-kubelet-admission", { followsObject: true });
/** Has a row once the objects that were already there are in; only later pods face admission. */
const loaded = new Table<true>("kubelet-loaded", { fingerprint: false });

/** Such a pod has no task yet. One under its name was left by the StatefulSet's pod before it. */
const isHeldBack = (world: World, ref: Ref) =>
  podsAwaitingVolumes.get(world, ref) !== undefined ||
  awaitingAdmission.get(world, ref) !== undefined ||
  isAwaitingObjects(world, ref);

export function kubeletComponents(lifecycle: PodLifecycle): Component[] {
  function accept(world: World, ref: Ref, pod: Pod): void {
    lifecycle.watchDeadline(world, ref, pod);
    if (usesClaims(pod)) awaitVolumes(world, ref);
    else lifecycle.start(world, ref, pod);
  }

  function acceptNew(world: World, ref: Ref, pod: Pod): void {
    doubtEviction(world, pod, false);
    accept(world, ref, pod);
  }

  function resume(world: World, pod: Pod, isAfterOutage: boolean): void {
    const ref = refOf(pod);
    if (isTerminating(pod)) lifecycle.stop(world, ref, pod);
    else if (isFinished(pod)) return;
    else if (awaitingAdmission.get(world, ref)) world.wake(ADMISSION, ref);
    else if (pod.status.phase === "Pending") accept(world, ref, pod);
    else {
      lifecycle.watchDeadline(world, ref, pod);
      lifecycle.carryOn(world, ref, pod, isAfterOutage);
    }
  }

  function onPodChange({ ref, before, after, object }: Change<Pod>, world: World): void {
    if (object.spec.nodeName === undefined) return;
    if (!after) forget(world, ref);
    else if (!before) {
      if (loaded.get(world, "")) awaitAdmission(world, ref);
    } else if (before.spec.nodeName === undefined) {
      if (isRefusedUnder(pressuresOn(world, after), after)) awaitAdmission(world, ref, REFUSAL_TAKES_MS);
      else acceptNew(world, ref, after);
    } else if (isActive(before) && !isActive(after)) {
      forget(world, ref);
      if (isTerminating(after)) lifecycle.stop(world, ref, after);
    } else if (before.spec.activeDeadlineSeconds !== after.spec.activeDeadlineSeconds) {
      lifecycle.watchDeadline(world, ref, after);
    }
  }

  const kubelet: Component = {
    name: KUBELET,
    watches: { Pod: onPodChange },
    start(world) {
      loaded.set(world, "", true);
      for (const pod of world.store.list<Pod>("Pod")) {
        if (pod.spec.nodeName === undefined) continue;
        if (holdsNode(pod) && !world.store.get(nodeRef(pod.spec.nodeName))) noteMissingNode(world, pod.spec.nodeName);
        if (isActive(pod)) doubtEviction(world, pod, true);
        resume(world, pod, false);
      }
    },
    step(ref, world) {
      // A timer that is set again has overtaken this task: the pod was deleted while the task waited.
      if (world.timerOf(KUBELET, ref) !== undefined) return;
      const pod = podWithKubelet(world, ref);
      if (pod && (isTerminating(pod) || !isHeldBack(world, ref))) lifecycle.advance(world, ref, pod);
    },
    blockers: notReadyBlockers,
  };

  const admission: Component = {
    name: ADMISSION,
    immediate: true,
    step(ref, world) {
      const pod = podWithKubelet(world, ref);
      if (pod && isActive(pod) && admit(world, ref, pod)) acceptNew(world, ref, pod);
    },
    blockers: (world) =>
      pressureBlockers(
        world,
        awaitingAdmission.rows(world).map(([ref]) => world.store.get<Pod>(ref)!),
      ),
  };

  const restart: Component = {
    name: KUBELET_RESTART,
    immediate: true,
    step(node, world) {
      for (const pod of world.store.podsOn(nameOfRef(node))) resume(world, pod, true);
    },
  };

  const startRetry: Component = {
    name: START_RETRY,
    step(ref, world) {
      const pod = podWithKubelet(world, ref);
      if (!pod || !isAwaitingObjects(world, ref)) return;
      if (pod.status.phase === "Pending") lifecycle.start(world, ref, pod);
      else lifecycle.restart(world, ref, pod);
    },
    blockers: missingObjectBlockers,
  };

  return [kubelet, admission, restart, startRetry, deadlines, readinessProbes];
}

const deadlines: Component = {
  name: POD_DEADLINE,
  step(ref, world) {
    const pod = podWithKubelet(world, ref);
    if (!pod || !isActive(pod)) return;
    failPod(world, ref, pod, "DeadlineExceeded", "Pod was active on the node longer than the specified deadline");
  },
};

/** The pod, if it is bound and there is a kubelet to act on it. */
function podWithKubelet(world: World, ref: Ref): Pod | undefined {
  const pod = world.store.get<Pod>(ref);
  return pod?.spec.nodeName !== undefined && hasKubelet(world, ref, pod.spec.nodeName) ? pod : undefined;
}

function forget(world: World, ref: Ref): void {
  world.cancelTimer(KUBELET, ref);
  world.cancelTimer(POD_DEADLINE, ref);
  stopProbing(world, ref);
  stopAwaitingObjects(world, ref);
  if (awaitingAdmission.get(world, ref)) world.cancelTimer(ADMISSION, ref);
}

function awaitAdmission(world: World, ref: Ref, delayMs = 0): void {
  awaitingAdmission.set(world, ref, true);
  if (delayMs > 0) world.wakeAt(ADMISSION, ref, world.nowMs + delayMs);
  else world.wake(ADMISSION, ref);
}

function admit(world: World, ref: Ref, pod: Pod): boolean {
  const nodeName = pod.spec.nodeName!;
  const node = world.store.get<Node>(nodeRef(nodeName));
  if (!node) {
    orphan(world, ref);
    return false;
  }
  const admitted = world.store
    .podsOn(nodeName)
    .filter((other) => holdsNode(other) && !awaitingAdmission.get(world, refOf(other)));
  awaitingAdmission.delete(world, ref);
  const rejection = rejectionOf(pod, node, admitted, pressuresOn(world, pod), world.features);
  if (!rejection) return true;
  if (rejection.reason.startsWith("OutOf") && (pod.spec.priority ?? 0) >= CRITICAL_PRIORITY) {
    giveNotice(world, {
      kind: "unmodelled",
      id: "kubelet/critical-pod-preemption",
      object: workloadOf(world.store, pod),
      message: `A critical pod names the full node ${nodeName}. Its kubelet would stop other pods to make room; here the pod is rejected.`,
    });
  }
  failPod(world, ref, pod, rejection.reason, rejection.message, "Pod was rejected: ");
  return false;
}

function noteMissingNode(world: World, nodeName: string): void {
  giveNotice(world, {
    kind: "warning",
    id: "node/missing",
    object: nodeRef(nodeName),
    message: `Pods run on nodes that are not in the input, such as ${nodeName}. They stay there, and no new pod can join them. Include the nodes: kubectl get nodes -o yaml.`,
  });
}
