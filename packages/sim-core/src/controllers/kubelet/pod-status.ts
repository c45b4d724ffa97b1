import { withCondition } from "../../api/conditions.ts";
import type { EventKind, WarningReason } from "../../api/events.ts";
import type { Ref } from "../../api/ref.ts";
import { withWholeStatus } from "../../api/revised.ts";
import type { Timestamp } from "../../api/shapes/meta.ts";
import type { Pod, PodStatus } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { memoOfLast } from "../../support/memo.ts";

/** The last is ours: it marks a pod that was well until its node stopped reporting. */
type NotReadyReason = "ContainersNotReady" | "PodCompleted" | "PodFailed" | "NodeNotReady";

function nextStatus(before: PodStatus, fields: PodStatus, lastTransitionTime: Timestamp, notReady?: NotReadyReason) {
  const conditions = withCondition(
    before.conditions,
    notReady
      ? { type: "Ready", status: "False", reason: notReady, lastTransitionTime }
      : { type: "Ready", status: "True", lastTransitionTime },
  );
  return Object.assign({}, before, fields, { conditions });
}

/** Writes the Ready condition, which is true unless a reason is given, along with other fields of the status. */
export const writePodStatus = (world: World, ref: Ref, pod: Pod, fields: PodStatus, notReady?: NotReadyReason): Pod =>
  world.write(withWholeStatus(pod, nextStatus(pod.status, fields, world.timestamp, notReady)), ref);

/** Replicas that start within one second share it. */
const startedStatus = memoOfLast((before: PodStatus, startTime: Timestamp, now: Timestamp) =>
  nextStatus(before, { phase: "Running", startTime }, now),
);

export const writeRunningAndReady = (world: World, ref: Ref, pod: Pod, startTime: Timestamp): Pod =>
  world.write(withWholeStatus(pod, startedStatus(pod.status, startTime, world.timestamp)), ref);

/** The kubelet ends the pod, with the same reason on its status and in an event. */
export function failPod(world: World, ref: Ref, pod: Pod, reason: WarningReason, message: string, prefix = ""): void {
  const event: EventKind = reason === "DeadlineExceeded" ? { type: "Normal", reason } : { type: "Warning", reason };
  world.cause = world.report({ ...event, object: ref, message });
  writePodStatus(world, ref, pod, { phase: "Failed", reason, message: prefix + message }, "PodFailed");
}
