// From a pod autoscaler to the workload that it acts on, and back.

import { makeRef, type Ref, refOf } from "../api/ref.ts";
import type { HorizontalPodAutoscaler, ScaledObject, VerticalPodAutoscaler } from "../api/shapes/autoscalers.ts";
import type { Change, Index } from "../engine/component.ts";
import { Groups } from "../engine/state/groups.ts";
import type { World } from "../engine/world.ts";

export type PodAutoscaler = VerticalPodAutoscaler | HorizontalPodAutoscaler | ScaledObject;

const KINDS = ["VerticalPodAutoscaler", "HorizontalPodAutoscaler", "ScaledObject"] as const;

export function targetRefOf({ metadata, spec }: PodAutoscaler): Ref {
  const { kind = "Deployment", name } = "targetRef" in spec ? spec.targetRef : spec.scaleTargetRef;
  return makeRef(kind, metadata.namespace, name);
}

type ByTarget = Groups<Ref, PodAutoscaler>;

function follow({ ref, before, after }: Change<PodAutoscaler>, byTarget: ByTarget): void {
  if (before) byTarget.delete(targetRefOf(before), ref);
  if (after) byTarget.set(targetRefOf(after), ref, after);
}

const byTargetIndex: Index<ByTarget> = {
  build({ store }) {
    const byTarget: ByTarget = new Groups();
    for (const autoscaler of KINDS.flatMap((kind) => store.list<PodAutoscaler>(kind))) {
      byTarget.set(targetRefOf(autoscaler), refOf(autoscaler), autoscaler);
    }
    return byTarget;
  },
  watches: Object.fromEntries(KINDS.map((kind) => [kind, follow])),
  fork: (byTarget) => new Groups(byTarget),
};

export function autoscalersOf<T extends PodAutoscaler>(world: World, kind: T["kind"], target: Ref): T[] {
  return [...world.index(byTargetIndex).of(target).values()].filter((found): found is T => found.kind === kind);
}

/** For watchers on the hot path, which mostly find none. */
export const hasAny = (world: World, kind: PodAutoscaler["kind"]): boolean =>
  world.withoutFootprint(() => world.store.count(kind) > 0);
