// What sizes, counts and moves pods after their owners have written them.

import type { AdmissionStep } from "../admission/step.ts";
import type { Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Action } from "../engine/action.ts";
import type { Component } from "../engine/component.ts";
import { autopilotAdmission } from "./autopilot/admission.ts";
import { autopilotNotices } from "./autopilot/notices.ts";
import { deschedulerComponents } from "./descheduler/descheduler.ts";
import { horizontalAutoscaler } from "./horizontal/controller.ts";
import { kedaComponents } from "./horizontal/keda.ts";
import { loadAction } from "./horizontal/load.ts";
import type { PodAutoscalingSettings } from "./settings.ts";
import { vpaNotices } from "./vertical/notices.ts";
import { recommendAction } from "./vertical/recommend.ts";
import { deferredResizes } from "./vertical/resize.ts";
import { vpaSizing } from "./vertical/sizing.ts";
import { vpaUpdater } from "./vertical/updater.ts";

export const podAutoscalingActions: Record<string, Action> = { load: loadAction, recommend: recommendAction };

/** `objects` is every object that the scenario may ever apply. */
export function podAutoscaling(
  { vpa, hpa, descheduler, autopilot }: PodAutoscalingSettings,
  objects: readonly KubeObject[],
  timeline: readonly { action: string; args: unknown }[] = [],
): { components: Component[]; admissionSteps: AdmissionStep[] } {
  const recommended = timeline.flatMap(({ action, args }) =>
    action === "recommend" ? (args as { target: Ref }).target : [],
  );
  return {
    components: [
      vpaNotices(new Set(recommended)),
      ...(vpa.updater ? [vpaUpdater(vpa), deferredResizes] : []),
      horizontalAutoscaler(hpa),
      ...kedaComponents,
      ...deschedulerComponents(objects, descheduler.interval),
      ...(autopilot ? [autopilotNotices] : []),
    ],
    admissionSteps: [vpaSizing, ...(autopilot ? [autopilotAdmission(autopilot)] : [])],
  };
}
