// What sizes, counts and moves pods after their owners have written them.
import type { AdmissionStep } from "../admission/step.ts";
import type { Component } from "../engine/component.ts";
import { vpaSizing } from "./vertical/sizing.ts";

export function podAutoscaling(): { components: Component[]; admissionSteps: AdmissionStep[] } {
  return { components: [], admissionSteps: [vpaSizing] };
}
