// The cluster as its pod autoscalers could make it, reached by applying manifests once it has settled.

import { mergePatch } from "../../api/patches/merge-patch.ts";
import { isActive } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { HorizontalPodAutoscaler, ScaledObject, VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Container } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { isWorkload, templateOf, templatePathOf } from "../../api/workload.ts";
import { hpaOf } from "../../autoscaling/horizontal/triggers.ts";
import { targetRefOf } from "../../autoscaling/targets.ts";
import { hasRecommendation, VPA } from "../../autoscaling/vertical/selection.ts";
import { recommendedContainers } from "../../autoscaling/vertical/sizing.ts";
import type { Notice } from "../../engine/notices.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { InputError } from "../../support/input-error.ts";
import { deepEqual, deepFreeze, type JsonMap, nested, valueAt } from "../../support/json.ts";
import type { SettledCluster } from "../drill/settled-cluster.ts";
import type { WhatIf } from "./result.ts";

/** What one autoscaler could do. */
export interface Supposition {
  autoscaler: Ref;
  target: Ref;
  /** Undefined when the input does not say enough. */
  manifest?: KubeObject;
  hasComeAbout(store: StoreReader): boolean;
}

function manifestOf(stored: KubeObject, patch: JsonMap): KubeObject {
  const { status: _, metadata, ...content } = stored;
  const { name, namespace, labels, annotations } = metadata;
  return deepFreeze(mergePatch({ ...content, metadata: { name, namespace, labels, annotations } }, patch));
}

function atMaximum(store: StoreReader): Supposition[] {
  const own = store
    .list<HorizontalPodAutoscaler>("HorizontalPodAutoscaler")
    .filter((hpa) => !controllerRefOf(hpa)?.startsWith("ScaledObject/"));
  return [...own, ...store.list<ScaledObject>("ScaledObject")].map((autoscaler) => {
    const isKeda = autoscaler.kind === "ScaledObject";
    const { maxReplicas } = (isKeda ? hpaOf(autoscaler) : autoscaler).spec;
    const spec = isKeda ? { minReplicaCount: maxReplicas, idleReplicaCount: null } : { minReplicas: maxReplicas };
    const target = targetRefOf(autoscaler);
    return {
      autoscaler: refOf(autoscaler),
      target,
      manifest: manifestOf(autoscaler, { spec }),
      hasComeAbout: (later) => valueAt(later.get(target), ["spec", "replicas"]) === maxReplicas,
    };
  });
}

const requestsIn = (containers: readonly Container[]) => containers.map(({ resources }) => resources?.requests ?? {});

function asRecommended(store: StoreReader): Supposition[] {
  return store.list<VerticalPodAutoscaler>(VPA).map((vpa) => {
    const [autoscaler, target] = [refOf(vpa), targetRefOf(vpa)];
    const [workload, pod] = [store.get<Workload>(target), store.podsOf(target).find(isActive)];
    if (!workload || !isWorkload(workload) || !pod || !hasRecommendation(vpa))
      return { autoscaler, target, hasComeAbout: () => false };
    const sized = recommendedContainers(store, vpa, pod);
    const containers = templateOf(workload).spec.containers.map((container) => ({
      ...container,
      resources: sized.find(({ name }) => name === container.name)?.resources ?? container.resources,
    }));
    return {
      autoscaler,
      target,
      manifest: manifestOf(workload, nested([...templatePathOf(workload.kind), "spec"], { containers })),
      hasComeAbout: (later) =>
        later
          .podsOf(target)
          .filter(isActive)
          .every(({ spec }) => deepEqual(requestsIn(spec.containers), requestsIn(sized))),
    };
  });
}

const SUPPOSITIONS = {
  "hpa-max": { find: atMaximum, needs: "HorizontalPodAutoscaler or ScaledObject" },
  "vpa-target": { find: asRecommended, needs: VPA },
} satisfies Record<WhatIf, unknown>;

export const suppositionsIn = (store: StoreReader, whatIf: readonly WhatIf[]): Supposition[] =>
  [...new Set(whatIf)].flatMap((name) => {
    const { find, needs } = SUPPOSITIONS[name];
    const found = find(store);
    if (found.length > 0) return found;
    throw new InputError({
      message: `${name} needs a ${needs}, and the input has none`,
      mend: "Add them to the input.",
    });
  });

export function supposing(scenario: Scenario, suppositions: readonly Supposition[]): Scenario {
  const manifests = [...scenario.applied, ...suppositions.flatMap(({ manifest }) => manifest ?? [])];
  return { ...scenario, applied: [...new Map(manifests.map((manifest) => [refOf(manifest), manifest])).values()] };
}

/** Room that was never asked for must not pass as room enough. A workload that is stuck has asked. */
export function noticesOnUnmet(
  suppositions: readonly Supposition[],
  { simulation, blockers }: SettledCluster,
): Notice[] {
  const isStuck = (target: Ref) => blockers.some(({ workload }) => workload === target);
  return suppositions
    .filter(
      ({ manifest, target, hasComeAbout }) => !hasComeAbout(simulation.world.store) && !(manifest && isStuck(target)),
    )
    .map(({ autoscaler, target, manifest }) => ({
      kind: "unmodelled",
      id: `what-if/${autoscaler}`,
      object: autoscaler,
      message: manifest
        ? `${target} did not reach the size that ${autoscaler} would give it, so the answer lacks that room.`
        : `${autoscaler} has no recommendation, or ${target} has no pod to apply it to.`,
    }));
}
