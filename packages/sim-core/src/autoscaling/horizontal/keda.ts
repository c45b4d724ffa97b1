// KEDA's operator: it takes a workload to and from zero, and leaves the counts above that to an autoscaler that it makes.

import type { EventKind } from "../../api/events.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import { isScalable, type Scalable } from "../../api/scale.ts";
import type { ScaledObject, Trigger } from "../../api/shapes/autoscalers.ts";
import { serviceAccountUser } from "../../engine/admission-request.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { deleteOrRetry, liftRefusal } from "../../engine/refused-requests.ts";
import { Table } from "../../engine/state/table.ts";
import { reviewScale } from "../../engine/subresources.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { scheduleNextLoop } from "../periodic-loop.ts";
import { autoscalersOf, hasAny, targetRefOf } from "../targets.ts";
import { KEDA_LOOP, type LoadReader, loadOf, noticeNoLoad, replicaWatches } from "./load.ts";
import { HPA } from "./metrics.ts";
import { retryRescale } from "./rescale.ts";
import { activationMilli, hpaOf, isAnnotated, isResourceTrigger, metricNameOf, thresholdOf } from "./triggers.ts";

const SCALED_OBJECT = "ScaledObject";
const OPERATOR = serviceAccountUser("keda", "keda-operator");
const HPA_MAKER = "keda-hpa";
const DEFAULT_SECONDS = { polling: 30, cooldown: 300 };

/** No row: not active since the run began. */
const activity = new Table<"active" | { lastActiveAtMs: number }>("keda-activity", { followsObject: true });

const pollingMs = ({ spec }: ScaledObject) => (spec.pollingInterval || DEFAULT_SECONDS.polling) * SECOND_MS;

function pauseOf(scaled: ScaledObject): { replicas?: number } | undefined {
  const replicas = scaled.metadata.annotations?.["autoscaling.keda.sh/paused-replicas"] ?? "";
  if (/^\d+$/.test(replicas)) return { replicas: Number(replicas) };
  return isAnnotated(scaled, "paused") ? {} : undefined;
}

function noticeUnsimulated(world: World, scaled: ScaledObject): void {
  const { triggers, advanced } = scaled.spec;
  const part = triggers.some(({ type }) => type === "cron") ? "cron trigger" : advanced?.scalingModifiers && "formula";
  if (!part) return;
  const [object, id] = [refOf(scaled), `keda/${scaled.metadata.name}`];
  giveNotice(world, {
    kind: "unmodelled",
    id,
    message: `The ${part} of ${object} is not simulated.`,
    object,
    impact: { effect: "change", workload: targetRefOf(scaled) },
  });
}

/** Undefined when none is known to be active and the load does not give them all. */
function activeTriggers(world: World, scaled: ScaledObject, target: Ref): Trigger[] | undefined {
  const external = scaled.spec.triggers.filter((trigger) => !isResourceTrigger(trigger));
  if (external.length === 0) return scaled.spec.triggers;
  const loadOn = (trigger: Trigger) => loadOf(world, target, metricNameOf(trigger));
  const active = external.filter((trigger) => (loadOn(trigger) ?? 0) > activationMilli(trigger));
  for (const { type } of active.filter((trigger) => thresholdOf(trigger) === undefined)) {
    const message = `The ${type} trigger of ${refOf(scaled)} has no threshold that simsched can find, so it only activates.`;
    giveNotice(world, {
      kind: "unmodelled",
      id: `keda/${scaled.metadata.name}`,
      message,
      object: refOf(scaled),
      impact: { effect: "change", workload: target },
    });
  }
  return active.length > 0 || external.every((trigger) => loadOn(trigger) !== undefined) ? active : undefined;
}

function cooledAtMs(world: World, scaled: ScaledObject): number {
  const { cooldownPeriod = DEFAULT_SECONDS.cooldown, initialCooldownPeriod = 0 } = scaled.spec;
  const instantOf = (timestamp?: string) => (timestamp ? world.wiring.calendar.instantOf(timestamp) : undefined);
  const known = activity.get(world, refOf(scaled));
  const lastActiveAtMs =
    known === "active"
      ? world.nowMs - pollingMs(scaled)
      : (known?.lastActiveAtMs ?? instantOf(scaled.status?.lastActiveTime));
  if (lastActiveAtMs === undefined) {
    return (instantOf(scaled.metadata.creationTimestamp) ?? 0) + initialCooldownPeriod * SECOND_MS;
  }
  activity.set(world, refOf(scaled), { lastActiveAtMs });
  return lastActiveAtMs + cooldownPeriod * SECOND_MS;
}

interface Move {
  replicas: number;
  reason: "KEDAScaleTargetActivated" | "KEDAScaleTargetDeactivated" | "Paused" | "BelowMinimum";
  triggers?: Trigger[];
}

function poll(world: World, scaled: ScaledObject, workload: Scalable): Move | undefined {
  const [ref, target, current] = [refOf(scaled), refOf(workload), workload.spec.replicas];
  const { minReplicaCount: min = 0, idleReplicaCount: idle } = scaled.spec;
  const pause = pauseOf(scaled);
  if (pause) return { replicas: pause.replicas ?? current, reason: "Paused" };

  const triggers = activeTriggers(world, scaled, target);
  if (triggers?.length || isAnnotated(scaled, "force-activation")) {
    activity.set(world, ref, "active");
    const isAsleep = current === 0 || (idle !== undefined && current < min);
    if (!isAsleep || isAnnotated(scaled, "paused-scale-out")) return undefined;
    return { replicas: Math.max(1, min), reason: "KEDAScaleTargetActivated", triggers };
  }
  if (idle === undefined && current < min) return { replicas: min, reason: "BelowMinimum" };
  if (!triggers) {
    noticeNoLoad(world, target);
    if (current > (idle ?? 0)) activity.set(world, ref, "active");
    return undefined;
  }
  const dueAtMs = cooledAtMs(world, scaled);
  if (current <= (idle ?? 0) || (idle === undefined && min > 0)) return undefined;
  if (isAnnotated(scaled, "paused-scale-in")) return undefined;
  if (dueAtMs <= world.nowMs) return { replicas: idle ?? 0, reason: "KEDAScaleTargetDeactivated" };
  scheduleNextLoop(world, KEDA_LOOP, ref, pollingMs(scaled), dueAtMs);
  return undefined;
}

const FAILURES = {
  KEDAScaleTargetActivated: ["KEDAScaleTargetActivationFailed", "scale"],
  KEDAScaleTargetDeactivated: ["KEDAScaleTargetDeactivationFailed", "deactivate"],
} as const;

function carryOut(world: World, scaled: ScaledObject, workload: Scalable, { replicas, reason, triggers }: Move): void {
  const [object, { apiVersion, kind, metadata, spec }] = [refOf(scaled), workload];
  const change = `${apiVersion}.${kind} ${metadata.namespace}/${metadata.name} from ${spec.replicas} to ${replicas}`;
  const isNote = reason === "Paused" || reason === "BelowMinimum";
  const answer = reviewScale(world, workload, replicas, OPERATOR);
  if (!answer.admitted) {
    if (!isNote) {
      const [failure, verb] = FAILURES[reason];
      world.report({ type: "Warning", reason: failure, object, message: `Failed to ${verb} ${change}` });
    }
    retryRescale(
      world,
      { loop: KEDA_LOOP, periodMs: pollingMs(scaled), autoscaler: object, workload, replicas },
      answer,
    );
    return;
  }
  const verb = reason === "KEDAScaleTargetDeactivated" ? "Deactivated" : "Scaled";
  const tail = triggers?.length ? `, triggered by ${triggers.map(metricNameOf).join(";")}` : "";
  const message = `${verb} ${change}${tail}`;
  const event: EventKind = isNote ? { type: "Note", reason } : { type: "Normal", reason };
  world.cause = world.report({ ...event, object, message });
  if (answer.object !== workload) world.write(answer.object);
}

function reconsider(world: World, target: Ref): void {
  if (!hasAny(world, SCALED_OBJECT)) return;
  for (const scaled of autoscalersOf<ScaledObject>(world, SCALED_OBJECT, target)) {
    scheduleNextLoop(world, KEDA_LOOP, refOf(scaled), pollingMs(scaled));
  }
}

const poller: LoadReader = {
  name: KEDA_LOOP,
  reconsider,
  activatedBy: SCALED_OBJECT,
  watches: {
    ...replicaWatches(reconsider),
    [SCALED_OBJECT]({ ref, after, object }: Change<ScaledObject>, world: World) {
      if (after) noticeUnsimulated(world, after);
      world.wake(HPA_MAKER, ref);
      reconsider(world, targetRefOf(object));
    },
  },
  step(ref, world) {
    liftRefusal(world, KEDA_LOOP, ref);
    const scaled = world.store.get<ScaledObject>(ref);
    const workload = scaled && world.store.get(targetRefOf(scaled));
    if (!workload || !isScalable(workload)) return;
    const move = poll(world, scaled, workload);
    if (move && move.replicas !== workload.spec.replicas) carryOut(world, scaled, workload, move);
  },
};

const hpaMaker: Component = {
  name: HPA_MAKER,
  immediate: true,
  step(ref, world) {
    const scaled = world.store.get<ScaledObject>(ref);
    const hpa = scaled && !pauseOf(scaled) ? hpaOf(scaled) : undefined;
    for (const old of world.store.childrenOf(ref, HPA).map(refOf))
      if (old !== (hpa && refOf(hpa))) deleteOrRetry(world, old, "KEDA", { requester: OPERATOR });
    if (hpa) world.write(hpa);
  },
};

export const kedaComponents: Component[] = [poller, hpaMaker];
