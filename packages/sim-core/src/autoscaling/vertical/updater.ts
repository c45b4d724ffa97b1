// The VPA's updater: it resizes or evicts running pods whose requests are far from the recommendation.

import { conditionOf } from "../../api/conditions.ts";
import { holdsNode, isActive } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { UpdateMode, VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Component } from "../../engine/component.ts";
import { forgetRetry } from "../../engine/retry.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import { HOUR_MS, MINUTE_MS } from "../../support/duration.ts";
import { deepEqual } from "../../support/json.ts";
import { inRankOrder, tryEviction } from "../evicting.ts";
import { scheduleNextLoop } from "../periodic-loop.ts";
import type { VpaSettings } from "../settings.ts";
import { autoscalersOf, hasAny, targetRefOf } from "../targets.ts";
import { evictionToleranceOf, isStarting } from "./eviction-tolerance.ts";
import { RESIZE_PENDING, requestResize } from "./resize.ts";
import { hasRecommendation, modeOf, topControllersOf, VPA, vpaInCharge } from "./selection.ts";
import { recommendedContainers } from "./sizing.ts";
import { type UpdatePriority, updatePriorityOf } from "./update-priority.ts";

const NAME = "vpa-updater";
const UPDATING_MODES: readonly UpdateMode[] = ["Recreate", "InPlaceOrRecreate", "Auto"];
const RESIZE_TIMEOUT_MS = { deferred: 5 * MINUTE_MS, inProgress: HOUR_MS };
const EVICTED = {
  reason: "EvictedByVPA",
  message: "Pod was evicted by VPA Updater to apply resource recommendation.",
} as const;

const heldByBudget = new Table<true>("vpa-held-by-budget", { followsObject: true });

/** The updater lists only pods that have a node, so it never mends one that is too large to get any. */
const isLive = (pod: Pod) => holdsNode(pod) && isActive(pod);

/** When the updater stops waiting for the pod's resize, if one is under way. */
function givesUpAtMs({ wiring }: World, pod: Pod): number | undefined {
  const condition = conditionOf(pod, RESIZE_PENDING) ?? conditionOf(pod, "PodResizeInProgress");
  if (condition?.status !== "True") return undefined;
  const sinceMs = condition.lastTransitionTime ? wiring.calendar.instantOf(condition.lastTransitionTime) : 0;
  if (condition.reason === "Deferred") return sinceMs + RESIZE_TIMEOUT_MS.deferred + 1;
  return condition.reason ? 0 : sinceMs + RESIZE_TIMEOUT_MS.inProgress + 1;
}

function duePods(world: World, vpa: VerticalPodAutoscaler, pods: readonly Pod[], flags: VpaSettings) {
  const due = new Map<Pod, UpdatePriority>();
  for (const pod of pods) {
    const priority = updatePriorityOf(world, vpa, pod, flags);
    if (!priority) continue;
    const dueAtMs = Math.max(priority.dueAtMs, givesUpAtMs(world, pod) ?? 0);
    if (dueAtMs <= world.nowMs) due.set(pod, priority);
    else scheduleNextLoop(world, NAME, refOf(vpa), flags.interval, dueAtMs);
  }
  return due;
}

function updateReplicas(world: World, vpa: VerticalPodAutoscaler, owner: Ref, pods: Pod[], flags: VpaSettings): void {
  const minReplicas = vpa.spec.updatePolicy?.minReplicas ?? flags.minReplicas;
  let allowance = evictionToleranceOf(world.store, owner, pods, { ...flags, minReplicas });
  if (allowance === undefined) return;
  const due = duePods(world, vpa, pods, flags);
  const isInPlace = modeOf(vpa) === "InPlaceOrRecreate" && world.features.inPlacePodResize;

  const evictor = { requester: "vpa-updater", component: NAME, key: refOf(vpa), periodMs: flags.interval };
  const evict = (pod: Pod) => {
    if (tryEviction(world, pod, { ...EVICTED, why: due.get(pod)!.why, evictor })) return true;
    heldByBudget.set(world, refOf(vpa), true);
    return false;
  };
  const resize = (pod: Pod) => {
    const containers = recommendedContainers(world.store, vpa, pod);
    if (deepEqual(containers, pod.spec.containers)) return true;
    const { cause } = world;
    world.cause = world.report({
      type: "Note",
      reason: "ChosenForResize",
      object: refOf(pod),
      message: due.get(pod)!.why,
    });
    const isAccepted = requestResize(world, pod, containers);
    world.cause = cause;
    return isAccepted;
  };

  const running = [...due.keys()].filter((pod) => !isStarting(pod));
  if (!isInPlace) for (const pod of [...due.keys()].filter(isStarting)) evict(pod);
  if (allowance <= 0) return;
  for (const pod of inRankOrder(world, refOf(vpa), running, (candidate) => due.get(candidate)!.rank)) {
    const mayResize = isInPlace && givesUpAtMs(world, pod) === undefined;
    if (((mayResize && resize(pod)) || evict(pod)) && --allowance === 0) return;
  }
}

export function vpaUpdater(flags: VpaSettings): Component {
  const wake = (world: World, vpa: VerticalPodAutoscaler) => {
    if (UPDATING_MODES.includes(modeOf(vpa))) scheduleNextLoop(world, NAME, refOf(vpa), flags.interval);
  };
  const wakeThoseOf = (world: World, target: Ref) => {
    for (const vpa of autoscalersOf<VerticalPodAutoscaler>(world, VPA, target)) {
      if (hasRecommendation(vpa)) wake(world, vpa);
    }
  };
  return {
    name: NAME,
    activatedBy: VPA,
    watches: {
      [VPA]({ object }: Change<VerticalPodAutoscaler>, world: World) {
        wakeThoseOf(world, targetRefOf(object));
      },
      Pod({ object }: Change<Pod>, world: World) {
        if (!hasAny(world, VPA)) return;
        for (const target of world.withoutFootprint(() => topControllersOf(world.store, object)))
          wakeThoseOf(world, target);
      },
      LimitRange({ object }: Change<KubeObject>, world: World) {
        const neighbours = world.store.listIn<VerticalPodAutoscaler>(VPA, object.metadata.namespace);
        for (const vpa of neighbours.filter(hasRecommendation)) wake(world, vpa);
      },
      PodDisruptionBudget(_change: Change<KubeObject>, world: World) {
        for (const [ref] of heldByBudget.rows(world)) scheduleNextLoop(world, NAME, ref, flags.interval);
      },
    },
    step(ref, world) {
      heldByBudget.delete(world, ref);
      forgetRetry(world, NAME, ref);
      const vpa = world.store.get<VerticalPodAutoscaler>(ref);
      if (!vpa) return;
      const isOurs = (pod: Pod) => isLive(pod) && vpaInCharge(world, pod, UPDATING_MODES) === vpa;
      const byOwner = groupBy(world.store.podsOf(targetRefOf(vpa)).filter(isOurs), (pod) => controllerRefOf(pod)!);
      for (const [owner, pods] of byOwner) updateReplicas(world, vpa, owner, pods, flags);
    },
  };
}
