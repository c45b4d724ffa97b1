import type { World } from "../../engine/world.ts";
import { withCondition } from "../../objects/conditions.ts";
import type { Ref } from "../../objects/ref.ts";
import { withStatus } from "../../objects/revised.ts";
import type { Pod, PodStatus } from "../../objects/shapes/pod.ts";

/** The last is ours: it marks a pod that was well until its node stopped reporting. */
type NotReadyReason = "ContainersNotReady" | "PodCompleted" | "PodFailed" | "NodeNotReady";

/** Writes the Ready condition, which is true unless a reason is given, along with other fields of the status. */
export function writePodStatus(world: World, ref: Ref, pod: Pod, fields: PodStatus, notReady?: NotReadyReason): Pod {
  const lastTransitionTime = world.timestamp;
  const conditions = withCondition(
    pod.status.conditions,
    notReady
      ? { type: "Ready", status: "False", reason: notReady, lastTransitionTime }
      : { type: "Ready", status: "True", lastTransitionTime },
  );
  return world.write(withStatus(pod, Object.assign({}, pod.status, fields, { conditions })), ref);
}

/** The kubelet ends the pod, with the same reason on its status and in an event. */
export function failPod(world: World, ref: Ref, pod: Pod, reason: string, message: string, prefix = ""): void {
  const type = reason === "DeadlineExceeded" ? "Normal" : "Warning";
  world.cause = world.report({ type, reason, object: ref, message });
  writePodStatus(world, ref, pod, { phase: "Failed", reason, message: prefix + message }, "PodFailed");
}
