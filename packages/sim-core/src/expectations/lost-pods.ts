// Bare pods that were evicted or failed. Nothing replaces them, so without a record they would simply stop being wanted.

import { disruptionOf, isActive } from "../api/pod/state.ts";
import { isMirrorPod } from "../api/pod/traits.ts";
import { controllerOf, type Ref } from "../api/ref.ts";
import type { ObjectMeta } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Change } from "../engine/component.ts";
import { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";

type LostPod = Pick<ObjectMeta, "namespace" | "labels">;

const lost = new Table<LostPod>("lost-bare-pods");

export const lostPods = (world: World): [Ref, LostPod][] => lost.rows(world);

export function noteLostPod({ ref, before, after, object }: Change<Pod>, world: World): void {
  if (controllerOf(object) || isMirrorPod(object)) return;
  const { namespace, labels } = object.metadata;
  if (!before) lost.delete(world, ref);
  else if (after && isActive(before) && (disruptionOf(after) || after.status.phase === "Failed"))
    lost.set(world, ref, { namespace, labels });
}
