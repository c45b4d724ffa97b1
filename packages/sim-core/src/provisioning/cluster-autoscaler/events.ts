// Events that upstream repeats for as long as they hold. Here each is logged when it begins or its text changes.

import type { WarningReason } from "../../api/events.ts";
import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { EventId, LoggedEvent } from "../../engine/event-log.ts";
import { isFailedAttempt } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { type Scan, statusRefOf } from "./scan.ts";

const RECORD = { fingerprint: false, followsObject: true } as const;
const lastRefusals = new Table<EventId>("autoscaler-scheduling-failures", RECORD);
const lastMessages = new Table<string>("autoscaler-last-words", RECORD);

export function noteSchedulingFailure(event: LoggedEvent, world: World): void {
  if (isFailedAttempt(event)) lastRefusals.set(world, event.object, event.id);
}

/** The cause is the scheduler's last refusal of the pod. */
function aboutPod(world: World, pod: Pod, message: string) {
  const object = refOf(pod);
  lastMessages.set(world, object, message);
  return { type: "Normal", object, message, cause: lastRefusals.get(world, object) } as const;
}

export const reportTrigger = (world: World, pod: Pod, increases: string, groups: readonly string[]): EventId =>
  world.report({
    ...aboutPod(world, pod, `pod triggered scale-up: [${increases}]`),
    reason: "TriggeredScaleUp",
    detail: { groups },
  });

export function reportNoTrigger(world: World, pods: readonly Pod[], why: string): void {
  const message = `pod didn't trigger scale-up: ${why}`;
  for (const pod of pods) {
    if (lastMessages.get(world, refOf(pod)) !== message)
      world.report({ ...aboutPod(world, pod, message), reason: "NotTriggerScaleUp" });
  }
}

/** Warns when a state of the whole cluster begins to hold, and gives back whether it holds. */
export function warnWhile({ world, flags }: Scan, holds: boolean, reason: WarningReason, message: string): boolean {
  if (!holds) lastMessages.delete(world, reason);
  else if (lastMessages.get(world, reason) === undefined) {
    lastMessages.set(world, reason, message);
    world.report({ type: "Warning", reason, object: statusRefOf(flags), message });
  }
  return holds;
}
