import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Component } from "../../engine/component.ts";
import { loadSelectors } from "../../scheduler/plugins/dynamic-resources/selectors.ts";
import { Coverage } from "./coverage.ts";
import { deviceDoubts, type Provisioning } from "./doubts.ts";
import { podClaims } from "./pod-claims.ts";
import { claimRelease } from "./release.ts";
import { devicesOfRunningPods } from "./running-pods.ts";

/** `given` is every object of the input, with those that a variant removes or the timeline brings. */
export async function loadResourceClaims(
  given: readonly KubeObject[],
  provisioning: Provisioning,
): Promise<Component[]> {
  await loadSelectors(given);
  const coverage = new Coverage(given);
  const claims = [podClaims(coverage), claimRelease, devicesOfRunningPods];
  return coverage.hasKind("DeviceClass") ? [...claims, deviceDoubts(coverage, provisioning)] : claims;
}
