// The merge of server-side apply, with no field managers: it adds and overwrites, and removes nothing.

import { isKnownKind } from "../../api/kinds.ts";
import { mergeKeysOf } from "../../api/patches/merge-keys.ts";
import { PatchError } from "../../api/patches/patch-error.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { isMap, type JsonMap, own, setOwn, valueAt } from "../../support/json.ts";
import { Unmodelled } from "../policies/unmodelled.ts";
import { unknownFields } from "./unknown-fields.ts";

/** Maps and structs that the built-in kinds treat as one value. A list's name stands for its entries. */
const ATOMIC = new Set(
  `nodeSelector selector labelSelector namespaceSelector objectSelector requiredDuringSchedulingIgnoredDuringExecution
  secretKeyRef configMapKeyRef fieldRef resourceFieldRef fileKeyRef secretRef nodePublishSecretRef dataSource claimRef roleRef
  imagePullSecrets ownerReferences secrets`.split(/\s+/),
);
/** Their keys are the user's, and mean nothing to the merge. */
const FREE_FORM = new Set(["labels", "annotations", "data"]);

const UNTYPABLE = "failed to convert patch object to typed object";

interface Place {
  field: string;
  parent: string;
  /** As the API server prints it. */
  path: string;
}

const keysOf = ({ field, parent }: Place) => (field === "claims" ? ["name"] : mergeKeysOf(field, parent));

/** An entry of a list goes by its name where it has one: `.spec.containers[name="web"].image`. */
function spelled(path: FieldPath, root: JsonMap): string {
  const steps = path.map((key, at) => {
    if (typeof key === "string") return `.${key}`;
    const name = valueAt(root, [...path.slice(0, at + 1), "name"]);
    return name === undefined ? `[${key}]` : `[name=${JSON.stringify(name)}]`;
  });
  return steps.join("");
}

/** Kubernetes refuses to touch an atomic field; Kyverno may be set to replace it. */
export function applyConfiguration(object: KubeObject, configuration: JsonMap, replacesAtomic: boolean): KubeObject {
  const atomicPaths: string[] = [];

  function merge(live: unknown, patch: unknown, place: Place): unknown {
    if (typeof patch !== "object" || patch === null) return patch;
    if (Array.isArray(patch) && !isKnownKind(object) && place.parent !== "metadata") {
      throw new Unmodelled(`how ${place.path} merges depends on the schema of ${object.kind}`);
    }
    const keys = keysOf(place);
    if (Array.isArray(patch) && keys) return mergeList(Array.isArray(live) ? live : [], patch, keys, place);
    if (isMap(patch) && !(ATOMIC.has(place.field) && isKnownKind(object))) return mergeMap(live, patch, place);
    atomicPaths.push(place.path);
    return patch;
  }

  function mergeMap(live: unknown, patch: JsonMap, { field, path }: Place): JsonMap {
    const merged: JsonMap = isMap(live) ? { ...live } : {};
    for (const [key, value] of Object.entries(patch)) {
      const place = { field: key, parent: field, path: `${path}.${key}` };
      setOwn(merged, key, FREE_FORM.has(field) ? value : merge(own(merged, key), value, place));
    }
    return merged;
  }

  /** Entries that only the live list has keep their places; the others come in the order of the patch. */
  function mergeList(live: unknown[], patch: unknown[], keys: readonly string[], place: Place): unknown[] {
    const liveIds = live.map((entry) => identify(entry, keys));
    const positions = new Map(liveIds.map((id, at) => [id, at]));
    const patched = new Map(patch.map((entry) => [identify(entry, keys), entry]));
    if (patched.has("") || patched.size < patch.length) {
      throw new PatchError(`${UNTYPABLE}: ${place.path}: each entry needs its own ${keys.join(" and ") || "value"}`);
    }
    const shared = [...patched.keys()].filter((id) => positions.has(id)).reverse();
    const merged: unknown[] = [];
    let cursor = 0;
    const keepUpTo = (id: string | undefined) => {
      for (; cursor < live.length && liveIds[cursor] !== id; cursor++) {
        if (!patched.has(liveIds[cursor]!)) merged.push(live[cursor]);
      }
    };
    for (const [index, [id, entry]] of [...patched].entries()) {
      keepUpTo(shared.at(-1));
      if (id === shared.at(-1)) shared.pop();
      merged.push(merge(live[positions.get(id) ?? live.length], entry, { ...place, path: `${place.path}[${index}]` }));
    }
    keepUpTo(undefined);
    return merged;
  }

  const typed = { ...configuration, apiVersion: object.apiVersion, kind: object.kind };
  const [unknown] = unknownFields(typed as KubeObject);
  if (unknown) throw new PatchError(`${UNTYPABLE}: ${spelled(unknown, typed)}: field not declared in schema`);
  const merged = mergeMap(object, typed, { field: "", parent: "", path: "" });
  if (atomicPaths.length > 0 && !replacesAtomic) {
    throw new PatchError(
      `invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: ${atomicPaths.join(", ")}`,
    );
  }
  return merged as unknown as KubeObject;
}

/** Empty for an entry that lacks a key. */
function identify(entry: unknown, keys: readonly string[]): string {
  if (keys.length === 0) return JSON.stringify(entry);
  const values = keys.map(
    (key) => (isMap(entry) ? own(entry, key) : undefined) ?? (key === "protocol" ? "TCP" : undefined),
  );
  return values.includes(undefined) ? "" : JSON.stringify(values);
}
