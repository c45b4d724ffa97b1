// Deleting an object deletes what it controls. It acts on deletions only, so an owner that a dump leaves out orphans nothing.

import { isTerminating } from "../../api/pod/state.ts";
import { kindOfRef, nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { deleteObject } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";

const NAME = "garbage-collector";

export function dependentsOf({ store }: World, ref: Ref): KubeObject[] {
  if (kindOfRef(ref) !== "Namespace") return store.childrenOf(ref);
  return store.kinds().flatMap((kind) => store.listIn(kind, nameOfRef(ref)));
}

export const garbageCollector: Component = {
  name: NAME,
  immediate: true,
  watches: {
    "*"({ ref, after }: Change<KubeObject>, world) {
      if (!after && dependentsOf(world, ref).length > 0) world.wake(NAME, ref);
    },
  },
  step(ref, world) {
    for (const dependent of dependentsOf(world, ref)) {
      if (!isTerminating(dependent)) deleteObject(world, refOf(dependent));
    }
  },
};
