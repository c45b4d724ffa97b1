// The drain of a deleted node. Karpenter taints it rather than cordon it, and evicts its pods in four waves.

import { DO_NOT_DISRUPT_ANNOTATION } from "../../../api/karpenter-names.ts";
import { isFinished, isTerminating } from "../../../api/pod/state.ts";
import { nameOfRef, nodeRef, type Ref, refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { DEFAULT_GRACE_SECONDS } from "../../../api/well-known.ts";
import { isDaemonSetPod } from "../../../api/workload.ts";
import { refusedEvictions } from "../../../controllers/disruption/drain-state.ts";
import { evictPod } from "../../../controllers/disruption/eviction.ts";
import { blockersOfDrain } from "../../../controllers/disruption/why-drain-waits.ts";
import { removeMachine } from "../../../controllers/nodes/removal.ts";
import type { Blocker } from "../../../engine/blocker.ts";
import type { Change, Component } from "../../../engine/component.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import { deleteOrRetry } from "../../../engine/refused-requests.ts";
import { forgetRetry, retryLater } from "../../../engine/retry.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy } from "../../../support/collections.ts";
import { MINUTE_MS, SECOND_MS } from "../../../support/duration.ts";
import { counted } from "../../../support/phrases.ts";
import type { KarpenterConfig } from "../config.ts";
import { isRunning } from "../controller.ts";
import { markedForDeletion, nodeClaims } from "../node-claims.ts";
import { isDrainable, isProtected, protectedUntilMs } from "../pods.ts";
import { setDisruptedTaint } from "./taint.ts";
import { REQUESTER, terminationReasons } from "./terminate.ts";

const DRAIN = "karpenter-drain";
const EVICTION = "karpenter-eviction";
const EVICTION_RETRY = { firstDelayMs: 100, longestDelayMs: 10 * SECOND_MS };
const SHORTEST_DRAIN_MS = 5 * SECOND_MS;
/** Past its deletion timestamp. A pod on a dead node is not waited for any longer. */
const STUCK_AFTER_MS = MINUTE_MS;

const drains = new Table<{ startedAtMs: number; deadlineAtMs?: number }>("karpenter-drains", { followsObject: true });
const requested = new Table<true>("karpenter-requested-evictions", { followsObject: true });

const waveOf = (pod: Pod) =>
  2 * Number(/^system-(?:node|cluster)-critical$/.test(pod.spec.priorityClassName ?? "")) + Number(isDaemonSetPod(pod));

const awaitedUntilMs = ({ wiring }: World, { metadata: { deletionTimestamp } }: Pod) =>
  deletionTimestamp ? wiring.calendar.instantOf(deletionTimestamp) + STUCK_AFTER_MS : Infinity;

const awaitedOn = (world: World, node: Ref) =>
  world.store.podsOn(nameOfRef(node)).filter((pod) => isDrainable(pod) && awaitedUntilMs(world, pod) > world.nowMs);

function currentWave(pods: readonly Pod[]): Pod[] {
  const first = Math.min(...pods.map(waveOf));
  return pods.filter((pod) => waveOf(pod) === first && !isTerminating(pod));
}

function begin(world: World, node: Node) {
  const [object, { name, deletionTimestamp }] = [refOf(node), node.metadata];
  const { gracePeriodMs } = nodeClaims.get(world, name)!;
  const deletedAtMs = world.wiring.calendar.instantOf(deletionTimestamp!);
  const drain = {
    startedAtMs: world.nowMs,
    deadlineAtMs: gracePeriodMs === undefined ? undefined : deletedAtMs + gracePeriodMs,
  };
  drains.set(world, object, drain);
  markedForDeletion.set(world, name, true);
  const message = `${counted(awaitedOn(world, object).length, "pod")} to evict, by Karpenter`;
  world.cause = world.report({ type: "Note", reason: "DrainStarted", object, message });
  setDisruptedTaint(world, name, true);
  return drain;
}

/** Whatever its budget or annotation, so that it has its own grace period before the node's runs out. */
function deleteByDeadline(world: World, pod: Pod, deadlineAtMs: number): number {
  const dueAtMs = deadlineAtMs - (pod.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * SECOND_MS;
  if (isTerminating(pod) || dueAtMs > world.nowMs) return dueAtMs;
  const gracePeriodSeconds = Math.max(1, Math.floor((deadlineAtMs - world.nowMs) / SECOND_MS));
  const message = `Deleting the pod to accommodate the terminationTime of the node. The pod was granted ${gracePeriodSeconds} seconds of grace-period. This bypasses the PDB of the pod and the do-not-disrupt annotation.`;
  world.report({ type: "Normal", reason: "Disrupted", object: refOf(pod), message });
  deleteOrRetry(world, refOf(pod), "Karpenter", { requester: REQUESTER, gracePeriodSeconds });
  return dueAtMs;
}

function drainNode(world: World, config: KarpenterConfig, ref: Ref): void {
  const node = world.store.get<Node>(ref);
  if (!node || !isTerminating(node) || !nodeClaims.get(world, node.metadata.name) || !isRunning(world, config)) return;
  const { startedAtMs, deadlineAtMs } = drains.get(world, ref) ?? begin(world, node);
  const deletions =
    deadlineAtMs === undefined ? [] : awaitedOn(world, ref).map((pod) => deleteByDeadline(world, pod, deadlineAtMs));
  const awaited = awaitedOn(world, ref);
  for (const pod of currentWave(awaited)) {
    if (isProtected(world, pod) || requested.get(world, refOf(pod))) continue;
    requested.set(world, refOf(pod), true);
    world.wake(EVICTION, refOf(pod));
  }
  const instants = awaited.flatMap((pod) => [awaitedUntilMs(world, pod), protectedUntilMs(world, pod)]);
  const nextAtMs = Math.min(
    ...[...instants, ...deletions, startedAtMs + SHORTEST_DRAIN_MS].filter((atMs) => atMs > world.nowMs),
  );
  if (Number.isFinite(nextAtMs) && (awaited.length > 0 || world.nowMs < startedAtMs + SHORTEST_DRAIN_MS))
    world.wakeAt(DRAIN, ref, nextAtMs);
  else {
    world.cancelTimer(DRAIN, ref);
    if (awaited.length > 0) return;
    drains.delete(world, ref);
    world.cause = world.report({
      type: "Note",
      reason: "DrainFinished",
      object: ref,
      message: "Karpenter terminates the machine",
    });
    removeMachine(world, ref);
  }
}

function evict(ref: Ref, world: World): void {
  const pod = world.store.get<Pod>(ref);
  if (!pod || isTerminating(pod) || !requested.get(world, ref)) return void forgetRetry(world, EVICTION, ref);
  const answer = evictPod(world, ref, { requester: REQUESTER });
  if (!answer.evicted && answer.refusal) refusedEvictions.set(world, ref, answer.refusal);
  else refusedEvictions.delete(world, ref);
  if (answer.evicted) {
    forgetRetry(world, EVICTION, ref);
    const reason = terminationReasons.get(world, nodeRef(pod.spec.nodeName!)) ?? "Forceful Termination";
    world.report({ type: "Normal", reason: "Evicted", object: ref, message: `Evicted pod: ${reason}` });
  } else {
    world.report({ type: "Note", reason: "EvictionRefused", object: ref, message: answer.message });
    retryLater(world, EVICTION, ref, EVICTION_RETRY, answer);
  }
}

function blockers(world: World): Blocker[] {
  return drains.rows(world).flatMap(([node]) => {
    const wave = currentWave(awaitedOn(world, node));
    const kept = wave.filter((pod) => isProtected(world, pod));
    const annotated = [...groupBy(kept, (pod) => workloadOf(world.store, pod))].map(([workload, pods]): Blocker => {
      const summary = `The drain of ${nameOfRef(node)} waits for ${counted(pods.length, "pod")} with ${DO_NOT_DISRUPT_ANNOTATION}, and its NodePool sets no terminationGracePeriod.`;
      return {
        workload,
        problem: "drainBlocked",
        node,
        pods: pods.map(refOf),
        summary,
        rules: [DO_NOT_DISRUPT_ANNOTATION],
        kinds: ["DoNotDisrupt"],
      };
    });
    return [
      ...annotated,
      ...blockersOfDrain(
        world,
        node,
        wave.filter((pod) => !kept.includes(pod)),
      ),
    ];
  });
}

export function resumeDrains(world: World): void {
  for (const node of world.store.list<Node>("Node")) if (isTerminating(node)) world.wake(DRAIN, refOf(node));
}

const changesDrain = (before: Pod | undefined, after: Pod | undefined) =>
  !before ||
  !after ||
  before.metadata !== after.metadata ||
  before.spec !== after.spec ||
  isFinished(before) !== isFinished(after);

export const drainComponents = (config: KarpenterConfig): Component[] => [
  {
    name: DRAIN,
    watches: {
      Node({ ref, before, after }: Change<Node>, world) {
        if (!after) world.cancelTimer(DRAIN, ref);
        else if (isTerminating(after) && !(before && isTerminating(before))) world.wake(DRAIN, ref);
      },
      Pod({ ref, before, after, object }: Change<Pod>, world) {
        const node = object.spec.nodeName && nodeRef(object.spec.nodeName);
        if (!after && requested.get(world, ref)) forgetRetry(world, EVICTION, ref);
        if (node && changesDrain(before, after) && drains.get(world, node)) world.wake(DRAIN, node);
      },
    },
    step: (ref, world) => drainNode(world, config, ref),
    blockers,
  },
  { name: EVICTION, step: evict },
];
