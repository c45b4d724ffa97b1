// Where the model of the VPA ends.

import { nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice, type Notice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { targetRefOf } from "../targets.ts";
import { hasRecommendation, modeOf, VPA, vpaInCharge } from "./selection.ts";
import { SIZING_MODES } from "./sizing.ts";

function noticeGaps({ ref: object, after: vpa }: Change<VerticalPodAutoscaler>, world: World): void {
  if (!vpa) return;
  if (modeOf(vpa) === "InPlace") {
    const message = `The mode InPlace of ${object} is newer than VPA 1.5. Here it only sizes new pods.`;
    giveNotice(world, {
      kind: "unmodelled",
      id: "vpa/in-place-mode",
      message,
      object,
      impact: { effect: "change", workload: targetRefOf(vpa) },
    });
  }
  if (modeOf(vpa) === "Off" || hasRecommendation(vpa)) return;
  const message = `The VPA's recommender is not simulated. Where a status has no recommendation, as in ${object}, pods keep their requests until a recommend action gives one.`;
  giveNotice(world, { kind: "assumption", id: "vpa/no-recommendation", message, object });
}

function noticeUnsizedPod(world: World, pod: Pod, recommended: ReadonlySet<Ref>): void {
  const vpa = world.withoutFootprint(() => vpaInCharge(world, pod, SIZING_MODES));
  if (!vpa || hasRecommendation(vpa) || recommended.has(refOf(vpa))) return;
  const [object, workload] = [refOf(vpa), targetRefOf(vpa)];
  giveNotice(world, {
    kind: "unmodelled",
    id: `vpa/${vpa.metadata.name}`,
    message: `${object} has no recommendation yet, so the new pods of ${workload} keep their requests here. A real VPA would resize them. To simulate that, add a recommend action to the timeline.`,
    object,
    impact: { effect: "change", workload },
  });
}

export const isOnUnsizedPods = ({ id, object }: Notice): boolean =>
  object !== undefined && id === `vpa/${nameOfRef(object)}`;

/** `recommended` are the VPAs for which the timeline stands in for the recommender. */
export const vpaNotices = (recommended: ReadonlySet<Ref>): Component => ({
  name: "vpa",
  activatedBy: VPA,
  watches: {
    [VPA]: noticeGaps,
    Pod({ before, after }: Change<Pod>, world: World) {
      if (after && !before && !world.isLoading) noticeUnsizedPod(world, after, recommended);
    },
  },
});
