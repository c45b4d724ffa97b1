// Which VerticalPodAutoscaler is in charge of a pod.

import { controllerRefOf, type Ref } from "../../api/ref.ts";
import type { UpdateMode, VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { compareText } from "../../support/json.ts";
import { autoscalersOf } from "../targets.ts";

export const VPA = "VerticalPodAutoscaler";

export const modeOf = ({ spec }: VerticalPodAutoscaler): UpdateMode => spec.updatePolicy?.updateMode ?? "Auto";

export const hasRecommendation = ({ status }: VerticalPodAutoscaler): boolean => status?.recommendation !== undefined;

/** The pod's workload, and the custom resource above that: either may count as its top controller. */
export function topControllersOf(store: StoreReader, pod: Pod): Ref[] {
  if (controllerRefOf(pod) === undefined) return [];
  const ref = workloadOf(store, pod);
  const workload = store.get(ref);
  const operator = workload && controllerRefOf(workload);
  return operator ? [ref, operator] : [ref];
}

const oldestFirst = ({ metadata: a }: VerticalPodAutoscaler, { metadata: b }: VerticalPodAutoscaler) =>
  compareText(a.creationTimestamp ?? "", b.creationTimestamp ?? "") || compareText(a.name, b.name);

/** The webhook and the updater each look only at the modes that they act on, so they can pick different ones. */
export function vpaInCharge(world: World, pod: Pod, modes: readonly UpdateMode[]): VerticalPodAutoscaler | undefined {
  return topControllersOf(world.store, pod)
    .flatMap((controller) => autoscalersOf<VerticalPodAutoscaler>(world, VPA, controller))
    .filter((vpa) => modes.includes(modeOf(vpa)))
    .sort(oldestFirst)[0];
}
