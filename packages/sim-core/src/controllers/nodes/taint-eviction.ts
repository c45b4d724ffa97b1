// Deletes pods from nodes with NoExecute taints, at once or when their tolerations run out. Budgets have no say.

import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { tolerates } from "../../api/taints.ts";
import { deleteObject } from "../../engine/api.ts";
import type { Change, Component, Index } from "../../engine/component.ts";
import { liftRefusal, standRefused } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { nodeOf } from "./liveness.ts";
import { isOutageTaint } from "./outage-taints.ts";

export const TAINT_EVICTION = "taint-eviction";
/** Admission gives every real pod this toleration, so it holds for pods that were already there too. */
const DEFAULT_OUTAGE_SECONDS = 300;
const FOR_EVER = Number.POSITIVE_INFINITY;

const isNoExecute = ({ effect }: Taint) => effect === "NoExecute";
const hasNoExecute = (node: Node | undefined) => node?.spec.taints?.some(isNoExecute) ?? false;

const evictingNodes: Index<{ count: number }> = {
  build: ({ store }) => ({ count: countOf(store.list<Node>("Node"), hasNoExecute) }),
  watches: {
    Node({ before, after }: Change<Node>, nodes) {
      nodes.count += Number(hasNoExecute(after)) - Number(hasNoExecute(before));
    },
  },
  fork: ({ count }) => ({ count }),
};

/** The first toleration that matches is the one that counts. */
function toleratedMs(pod: Pod, taint: Taint): number {
  const toleration = pod.spec.tolerations?.find((candidate) => tolerates(candidate, taint));
  if (!toleration) return isOutageTaint(taint) ? DEFAULT_OUTAGE_SECONDS * SECOND_MS : 0;
  return Math.max(0, toleration.tolerationSeconds ?? FOR_EVER) * SECOND_MS;
}

/** The node's NoExecute taint that the pod tolerates for the shortest time; without `seconds`, for ever. */
export function firstToRunOut(pod: Pod, node: Node): { taint: Taint; seconds?: number } | undefined {
  const [taint] = (node.spec.taints ?? [])
    .filter(isNoExecute)
    .sort((a, b) => toleratedMs(pod, a) - toleratedMs(pod, b));
  if (!taint) return undefined;
  const spanMs = toleratedMs(pod, taint);
  return { taint, seconds: spanMs === FOR_EVER ? undefined : spanMs / SECOND_MS };
}

function evictionAtMs(pod: Pod, node: Node | undefined, countsFromMs: (taint: Taint) => number): number {
  if (isTerminating(pod) || isMirrorPod(pod)) return FOR_EVER;
  const taints = node?.spec.taints?.filter(isNoExecute) ?? [];
  return Math.min(...taints.map((taint) => countsFromMs(taint) + toleratedMs(pod, taint)));
}

function announce(world: World, ref: Ref, what: string) {
  return world.report({
    type: "Normal",
    reason: "TaintManagerEviction",
    object: ref,
    message: `${what} ${ref.replace("/", " ")}`,
  });
}

/** A countdown that has begun is not restarted by further taints. */
function review(world: World, ref: Ref, pod: Pod, node: Node | undefined): void {
  const atMs = evictionAtMs(pod, node, () => world.nowMs);
  const isCounting = world.timerOf(TAINT_EVICTION, ref) !== undefined;
  if (atMs === FOR_EVER) {
    world.cancelTimer(TAINT_EVICTION, ref);
    liftRefusal(world, TAINT_EVICTION, ref);
    if (isCounting && node) announce(world, ref, "Cancelling deletion of");
  } else if (!isCounting || atMs === world.nowMs) world.wakeAt(TAINT_EVICTION, ref, atMs);
}

function onNodeChange({ before, after, object }: Change<Node>, world: World): void {
  if (!before || before.spec.taints === after?.spec.taints || !(hasNoExecute(before) || hasNoExecute(after))) return;
  for (const pod of world.store.podsOn(object.metadata.name)) review(world, refOf(pod), pod, after);
}

function onPodChange({ ref, before, after, object }: Change<Pod>, world: World): void {
  if (object.spec.nodeName === undefined) return;
  if (!after || isTerminating(after)) world.cancelTimer(TAINT_EVICTION, ref);
  // A search must know which node was read.
  else if (before?.spec !== after.spec && (world.footprint || world.index(evictingNodes).count > 0)) {
    const node = nodeOf(world, after);
    if (hasNoExecute(node)) review(world, ref, after, node);
  }
}

/** In a dump, the countdown began when the taint and the pod first met. */
function resumeCountdowns(world: World): void {
  const instantOf = (timestamp?: string) => (timestamp ? Math.min(0, world.wiring.calendar.instantOf(timestamp)) : 0);
  for (const node of world.store.list<Node>("Node").filter(hasNoExecute)) {
    for (const pod of world.store.podsOn(node.metadata.name)) {
      const startedAtMs = pod.status.startTime ? instantOf(pod.status.startTime) : -FOR_EVER;
      const atMs = evictionAtMs(pod, node, ({ timeAdded }) => Math.max(instantOf(timeAdded), startedAtMs));
      if (atMs !== FOR_EVER) world.wakeAt(TAINT_EVICTION, refOf(pod), atMs);
    }
  }
}

export const taintEviction: Component = {
  name: TAINT_EVICTION,
  watches: { Node: onNodeChange, Pod: onPodChange },
  start: resumeCountdowns,
  step(ref, world) {
    const pod = world.store.get<Pod>(ref);
    if (pod?.spec.nodeName === undefined || world.timerOf(TAINT_EVICTION, ref) !== undefined) return;
    if (evictionAtMs(pod, nodeOf(world, pod), () => world.nowMs) === FOR_EVER) return;
    world.cause = announce(world, ref, "Marking for deletion");
    const message = "Taint manager: deleting due to NoExecute taint";
    const disruption = isFinished(pod) ? undefined : ({ reason: "DeletionByTaintManager", message } as const);
    const refusal = deleteObject(world, ref, { requester: "node-controller", disruption });
    // It gives up after a few tries within a second, until the node's taints or the pod's tolerations change.
    if (refusal) standRefused(world, TAINT_EVICTION, ref, { what: `The taint manager's deletion of ${ref}`, refusal });
    else liftRefusal(world, TAINT_EVICTION, ref);
  },
};
