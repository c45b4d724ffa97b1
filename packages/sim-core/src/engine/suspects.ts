// Finds the few objects of a kind that may be in trouble, without a look at those that were well and have not changed.

import type { Ref } from "../api/ref.ts";
import { controllerRefOf, kindOfRef, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Change, Index } from "./component.ts";
import type { StoreReader } from "./state/store.ts";
import type { World } from "./world.ts";

/** The object of that kind which this one is, or belongs to through one of `partKinds`. */
function wholeOf(store: StoreReader, ref: Ref, kind: string, partKinds: readonly string[]): Ref | undefined {
  if (kindOfRef(ref) === kind) return ref;
  const part = partKinds.includes(kindOfRef(ref)) ? store.get(ref) : undefined;
  return part && controllerRefOf(part);
}

/**
 * Gives the objects that are not clear, in the store's order. `isClear` may read only the object, and the objects of
 * `partKinds` that it controls, two deep at most: then only a change to one of those can end its being clear.
 */
export function suspectsAmong<T extends KubeObject>(
  kind: T["kind"],
  partKinds: readonly string[],
  isClear: (world: World, object: T) => boolean,
): (world: World) => T[] {
  const markOwners = ({ before, after }: Change<KubeObject>, marked: Set<Ref>) => {
    for (const part of [before, after]) {
      const owner = part && controllerRefOf(part);
      if (owner !== undefined) marked.add(owner);
    }
  };
  const index: Index<Set<Ref>> = {
    build: ({ store }) => new Set(store.list(kind).map(refOf)),
    watches: {
      ...Object.fromEntries(partKinds.map((partKind) => [partKind, markOwners])),
      [kind]: ({ ref }: Change<T>, marked) => marked.add(ref),
    },
    fork: (marked) => new Set(marked),
  };
  return (world) => {
    const { store } = world;
    const marked = world.index(index);
    const wholes = new Set([...marked].flatMap((ref) => wholeOf(store, ref, kind, partKinds) ?? []));
    const suspects = store.pick<T>(kind, wholes).filter((object) => !isClear(world, object));
    marked.clear();
    for (const object of suspects) marked.add(refOf(object));
    return suspects;
  };
}
