// The VPA's admission controller: it sizes each new pod, and never asks whether the result fits a node.
import type { AdmissionStep } from "../../admission/step.ts";
import { quantityOf } from "../../api/quantity.ts";
import type { UpdateMode, VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { Container, Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { type CappedRecommendation, recommendationFor } from "./capping.ts";
import { limitFor, type Range, rangeIn } from "./limits.ts";
import { VPA, vpaInCharge } from "./selection.ts";

export const OBSERVED_ANNOTATION = "vpaObservedContainers";
export const SIZING_MODES: readonly UpdateMode[] = ["Initial", "Recreate", "InPlaceOrRecreate", "InPlace", "Auto"];

function resized({ container, policy, size, target }: CappedRecommendation, range: Range): Container {
  let { resources } = container;
  for (const [resource, request] of Object.entries(target)) {
    const limit = policy.controlledValues === "RequestsOnly" ? 0 : limitFor(resource, request, size, range);
    resources = { ...resources, requests: { ...resources?.requests, [resource]: quantityOf(resource, request) } };
    if (limit > 0) resources.limits = { ...resources.limits, [resource]: quantityOf(resource, limit) };
  }
  return resources === container.resources ? container : { ...container, resources };
}

export function recommendedContainers(store: StoreReader, vpa: VerticalPodAutoscaler, pod: Pod): Container[] {
  const range = rangeIn(store, pod.metadata.namespace, "Container");
  return recommendationFor(store, vpa, pod).map((recommendation) => resized(recommendation, range));
}

export const vpaSizing: AdmissionStep = {
  name: VPA,
  kinds: ["Pod"],
  reads: [VPA, "LimitRange"],
  mutate({ object, oldObject }, world) {
    if (oldObject || !isPod(object) || world.store.count(VPA) === 0) return object;
    const vpa = vpaInCharge(world, object, SIZING_MODES);
    if (!vpa) return object;
    const containers = recommendedContainers(world.store, vpa, object);
    const annotations = {
      ...object.metadata.annotations,
      [OBSERVED_ANNOTATION]: containers.map(({ name }) => name).join(", "),
    };
    return { ...object, metadata: { ...object.metadata, annotations }, spec: { ...object.spec, containers } };
  },
};
