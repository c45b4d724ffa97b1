import { nodeRef } from "../../api/ref.ts";
import type { PersistentVolume } from "../../api/shapes/storage.ts";
import type { World } from "../../engine/world.ts";

/**
 * `PREFIX-N`, lowest number first, so that a cluster which grows and shrinks for ever repeats itself. A name that a pod
 * or volume is still tied to is not free.
 */
export function* freeNodeNames(
  { store }: World,
  prefix: string,
  isTaken?: (name: string) => boolean,
): Generator<string, never> {
  const pinnedTo = new Set(
    store
      .list<PersistentVolume>("PersistentVolume")
      .flatMap(({ spec }) => spec.nodeAffinity?.required?.nodeSelectorTerms ?? [])
      .flatMap(({ matchExpressions = [], matchFields = [] }) => [...matchExpressions, ...matchFields])
      .flatMap(({ values = [] }) => values),
  );
  for (let ordinal = 1; ; ordinal++) {
    const name = `${prefix}-${ordinal}`;
    if (!store.get(nodeRef(name)) && store.podsOn(name).length === 0 && !pinnedTo.has(name) && !isTaken?.(name))
      yield name;
  }
}
