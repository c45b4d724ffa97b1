import { nodeRef } from "../../api/ref.ts";
import type { PersistentVolume } from "../../api/shapes/storage.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";

let latest: { version: number | undefined; names: Set<string> } | undefined;

/** A scale-up asks once for each of its nodes. */
function namesInVolumes(store: StoreReader): Set<string> {
  const version = store.versionOf("PersistentVolume");
  if (latest && latest.version === version) return latest.names;
  const names = store
    .list<PersistentVolume>("PersistentVolume")
    .flatMap(({ spec }) => spec.nodeAffinity?.required?.nodeSelectorTerms ?? [])
    .flatMap(({ matchExpressions = [], matchFields = [] }) => [...matchExpressions, ...matchFields])
    .flatMap(({ values = [] }) => values);
  latest = { version, names: new Set(names) };
  return latest.names;
}

/**
 * `PREFIX-N`, lowest number first, so that a cluster which grows and shrinks for ever repeats itself. A name that a pod
 * or volume is still tied to is not free.
 */
export function* freeNodeNames(
  { store }: World,
  prefix: string,
  isTaken?: (name: string) => boolean,
): Generator<string, never> {
  const pinnedTo = namesInVolumes(store);
  for (let ordinal = 1; ; ordinal++) {
    const name = `${prefix}-${ordinal}`;
    if (!store.get(nodeRef(name)) && store.podsOn(name).length === 0 && !pinnedTo.has(name) && !isTaken?.(name))
      yield name;
  }
}
