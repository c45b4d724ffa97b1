// Deleting an object deletes what it controls. It acts on deletions only, so an owner that a dump leaves out orphans nothing.

import { isTerminating } from "../../api/pod/state.ts";
import { kindOfRef, nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { DeleteOptions } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { deleteOrRetry } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";

const NAME = "garbage-collector";

export function dependentsOf({ store }: World, ref: Ref): KubeObject[] {
  if (kindOfRef(ref) !== "Namespace") return store.childrenOf(ref);
  return store.kinds().flatMap((kind) => store.listIn(kind, nameOfRef(ref)));
}

export const GARBAGE_COLLECTOR = "generic-garbage-collector";

export function deleteDependents(world: World, ref: Ref, propagation?: DeleteOptions["propagation"]): void {
  const [who, requester] =
    kindOfRef(ref) === "Namespace"
      ? ["The namespace controller", "namespace-controller"]
      : ["The garbage collector", GARBAGE_COLLECTOR];
  for (const dependent of dependentsOf(world, ref)) {
    if (!isTerminating(dependent)) deleteOrRetry(world, refOf(dependent), who, { requester, propagation });
  }
}

export const garbageCollector: Component = {
  name: NAME,
  immediate: true,
  watches: {
    "*"({ ref, after }: Change<KubeObject>, world) {
      if (!after && dependentsOf(world, ref).length > 0) world.wake(NAME, ref);
    },
  },
  step: (ref, world) => deleteDependents(world, ref),
};
