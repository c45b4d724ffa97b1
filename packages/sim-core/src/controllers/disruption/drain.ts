// `kubectl drain --ignore-daemonsets --delete-emptydir-data --force`: it lists the node's pods once, evicts them all
// at the same time, asks again for those that are refused, and is done when they are gone.

import type { Refusal } from "../../api/admission.ts";
import { isReady } from "../../api/conditions.ts";
import type { NoteReason } from "../../api/events.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import { nameOfRef, nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isDaemonSetPod } from "../../api/workload.ts";
import { reviewUpdate } from "../../engine/api.ts";
import { inAnyOrder, take } from "../../engine/choices/any-order.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { EventId } from "../../engine/event-log.ts";
import { liftRefusal, refusalOf, standRefused } from "../../engine/refused-requests.ts";
import type { FailedRequest } from "../../engine/retry.ts";
import { forgetRetry, retryLater } from "../../engine/retry.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { replicaKey } from "../../scheduler/cache/pod-signature.ts";
import { groupBy } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { counted } from "../../support/phrases.ts";
import { withConditionTaints } from "../nodes/condition-taints.ts";
import type { Drainer } from "./drain-state.ts";
import { drains, podsLeftOn, podsToDrain, refusedEvictions } from "./drain-state.ts";
import { budgetsGuarding, evictPod } from "./eviction.ts";
import { drainBlockers } from "./why-drain-waits.ts";

const NAME = "drain";
const CORDON = "drain-cordon";
const EVICTION = "drain-eviction";
const PROGRESS = "drain-progress";
export const DRAIN_RETRY_MS = 5 * SECOND_MS;
const RETRY = { firstDelayMs: DRAIN_RETRY_MS, longestDelayMs: DRAIN_RETRY_MS };

/** By node: what the refusals of this round wait on. */
const obstacles = new Table<FailedRequest>("drain-obstacles");

export function setCordon(world: World, ref: Ref, isCordoned: boolean, requester?: string): Refusal | undefined {
  const node = world.store.get<Node>(ref)!;
  if ((node.spec.unschedulable ?? false) === isCordoned) return undefined;
  const spec = { ...node.spec, unschedulable: isCordoned || undefined };
  const answer = reviewUpdate(world, { ...node, spec }, node, requester);
  if (!answer.admitted) return answer;
  const reason = isCordoned ? "NodeNotSchedulable" : "NodeSchedulable";
  world.report({ type: "Normal", reason, object: ref, message: `Node ${node.metadata.name} status is now: ${reason}` });
  world.write(withConditionTaints(answer.object, node), ref);
  return undefined;
}

export function staysThroughDrain(pod: Pod): boolean {
  if (isMirrorPod(pod)) return true;
  return isDaemonSetPod(pod) && !isFinished(pod);
}

const podsToEvict = (world: World, node: Ref) =>
  world.store.podsOn(nameOfRef(node)).filter((pod) => !staysThroughDrain(pod));

export function startDrain(world: World, node: Ref, drainer: Drainer = {}): void {
  const outerCause = world.cause;
  const pods = podsToEvict(world, node);
  const message = `${counted(pods.length, "pod")} to evict`;
  world.cause =
    drains.get(world, node)?.cause ?? world.report({ type: "Note", reason: "DrainStarted", object: node, message });
  drains.set(world, node, { ...drains.get(world, node), ...drainer, cause: world.cause });
  cordonAndList(world, node, pods);
  world.cause = outerCause;
}

function cordonAndList(world: World, node: Ref, pods: readonly Pod[]): void {
  const { requester, retries } = drains.get(world, node)!;
  const refusal = setCordon(world, node, true, requester);
  if (refusal) {
    standRefused(
      world,
      CORDON,
      node,
      { what: `The cordon that begins the drain of ${nameOfRef(node)}`, refusal, node },
      retries ? RETRY : undefined,
    );
    return;
  }
  liftRefusal(world, CORDON, node);
  for (const ref of pods.map(refOf)) {
    podsToDrain.set(world, ref, true);
    refusedEvictions.delete(world, ref);
  }
  world.wake(pods.length > 0 ? NAME : PROGRESS, node);
}

export const awaitsCordon = (world: World, node: Ref): boolean => refusalOf(world, CORDON, node) !== undefined;

function endDrain(world: World, node: Ref, reason: NoteReason, message: string): EventId {
  const { cause } = drains.get(world, node)!;
  for (const pod of podsLeftOn(world, node)) podsToDrain.delete(world, refOf(pod));
  drains.delete(world, node);
  obstacles.delete(world, node);
  liftRefusal(world, CORDON, node);
  forgetRetry(world, NAME, node);
  return world.report({ type: "Note", reason, object: node, message, cause });
}

export const abandonDrain = (world: World, node: Ref, why: string): EventId =>
  endDrain(world, node, "DrainAbandoned", `${why}, with ${counted(podsLeftOn(world, node).length, "pod")} left`);

/** Pods with the same signature can stand in for each other, so which of them goes first is no choice. */
const signatureOf = (pod: Pod): string => `${replicaKey(pod)} ${pod.metadata.creationTimestamp}`;

/** The requests race, but the order shows only where more Ready pods want a budget than it has room for. */
function inOrderOfArrival(world: World, budget: Ref, competing: Pod[]): Pod[] {
  const room = world.store.get<PodDisruptionBudget>(budget)!.status?.disruptionsAllowed ?? 0;
  if (room >= competing.length) return competing;
  const piles = [...groupBy(competing, signatureOf).values()].map((alike) => alike.reverse());
  return [...take(inAnyOrder(world, "tie", budget, piles, refOf), room), ...piles.flat()];
}

function requestEvictions(node: Ref, world: World): void {
  const drain = drains.get(world, node);
  if (!drain) return;
  forgetRetry(world, NAME, node);
  const pods = podsLeftOn(world, node).filter(
    (pod) => !isTerminating(pod) && (drain.retries || !refusedEvictions.get(world, refOf(pod))),
  );
  const byBudget = groupBy(pods, (pod) => {
    const guards = budgetsGuarding(world, pod);
    return guards.length === 1 && isReady(pod) ? guards[0] : undefined;
  });
  const ordered = byBudget.get(undefined) ?? [];
  for (const [budget, competing] of byBudget) if (budget) ordered.push(...inOrderOfArrival(world, budget, competing));

  obstacles.delete(world, node);
  world.cause = drain.cause;
  for (const pod of ordered) world.wake(EVICTION, refOf(pod));
}

/** A step of its own, since a replacement may be scheduled between two requests. */
function evict(ref: Ref, world: World): void {
  const pod = world.store.get<Pod>(ref);
  if (!pod || !podsToDrain.get(world, ref) || isTerminating(pod)) return;
  const node = nodeRef(pod.spec.nodeName!);
  const { requester, retries } = drains.get(world, node) ?? {};
  const answer = evictPod(world, ref, { requester });
  if (!answer.evicted && answer.refusal) refusedEvictions.set(world, ref, answer.refusal);
  else refusedEvictions.delete(world, ref);
  if (answer.evicted) {
    world.report({ type: "Note", reason: "Evicted", object: ref, message: `by the drain of ${node}` });
    return;
  }
  world.report({ type: "Note", reason: "EvictionRefused", object: ref, message: answer.message });
  if (answer.refusal && !retries) return;
  const earlier = obstacles.get(world, node);
  const waitsOn = [...new Set([...(earlier?.waitsOn ?? []), ...answer.waitsOn])].sort();
  const failure = { waitsOn, transient: earlier?.transient || answer.transient };
  obstacles.set(world, node, failure);
  retryLater(world, NAME, node, RETRY, failure);
}

/** A pod can leave a budget, as a former primary does, while the budget's counts stay the same. */
function onRelabel({ ref, before, after }: Change<Pod>, world: World): void {
  if (!before || !after || before.metadata.labels === after.metadata.labels || !podsToDrain.get(world, ref)) return;
  const node = nodeRef(after.spec.nodeName!);
  if (obstacles.get(world, node)) world.wakeAt(NAME, node, world.nowMs + RETRY.firstDelayMs);
}

const progress: Component = {
  name: PROGRESS,
  immediate: true,
  watches: {
    Pod({ ref, after, object }: Change<Pod>, world) {
      if (!after && podsToDrain.get(world, ref)) world.wake(PROGRESS, nodeRef(object.spec.nodeName!));
    },
    Node({ ref, before, after }: Change<Node>, world) {
      if (before?.spec.unschedulable && after && !after.spec.unschedulable) world.wake(PROGRESS, ref);
    },
  },
  step(ref, world) {
    if (!drains.get(world, ref) || awaitsCordon(world, ref)) return;
    const node = world.store.get<Node>(ref);
    if (podsLeftOn(world, ref).length === 0) endDrain(world, ref, "DrainFinished", "every evicted pod is gone");
    else if (node && !node.spec.unschedulable) abandonDrain(world, ref, "uncordoned");
  },
};

export const drainComponents: Component[] = [
  { name: NAME, watches: { Pod: onRelabel }, step: requestEvictions, blockers: drainBlockers },
  {
    name: CORDON,
    step(node, world) {
      if (awaitsCordon(world, node)) cordonAndList(world, node, podsToEvict(world, node));
    },
  },
  { name: EVICTION, step: evict },
  progress,
];
