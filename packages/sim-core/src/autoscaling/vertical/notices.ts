// Where the model of the VPA ends.

import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import type { VerticalPodAutoscaler } from "../../objects/shapes/autoscalers.ts";
import { targetRefOf } from "../targets.ts";
import { hasRecommendation, modeOf, VPA } from "./selection.ts";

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

export const vpaNotices: Component = { name: "vpa", watches: { [VPA]: noticeGaps } };
