// The merge of server-side apply, with no field managers: it adds and overwrites, and removes nothing.

import { PatchError } from "../../api/patches/patch-error.ts";
import { type Schema, schemaAt, schemaOf, unknownFields } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { isMap, type JsonMap, own, setOwn, valueAt } from "../../support/json.ts";
import { Unmodelled } from "../policies/unmodelled.ts";

const UNTYPABLE = "failed to convert patch object to typed object";

interface Place {
  schema: Schema | undefined;
  /** As the API server prints it. */
  path: string;
}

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
    if (Array.isArray(patch) && !place.schema) {
      throw new Unmodelled(`how ${place.path} merges depends on the schema of ${object.kind}`);
    }
    const keys = place.schema?.listKeys;
    if (Array.isArray(patch) && keys) return mergeList(Array.isArray(live) ? live : [], patch, keys, place);
    if (isMap(patch) && !place.schema?.atomic) return mergeMap(live, patch, place);
    atomicPaths.push(place.path);
    return patch;
  }

  function mergeMap(live: unknown, patch: JsonMap, { schema, path }: Place): JsonMap {
    const merged: JsonMap = isMap(live) ? { ...live } : {};
    for (const [key, value] of Object.entries(patch)) {
      const place = { schema: schemaAt(schema, key), path: `${path}.${key}` };
      setOwn(merged, key, merge(own(merged, key), value, place));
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
      merged.push(
        merge(live[positions.get(id) ?? live.length], entry, {
          schema: place.schema?.items,
          path: `${place.path}[${index}]`,
        }),
      );
    }
    keepUpTo(undefined);
    return merged;
  }

  const typed = { ...configuration, apiVersion: object.apiVersion, kind: object.kind };
  const [unknown] = unknownFields(typed as KubeObject);
  if (unknown) throw new PatchError(`${UNTYPABLE}: ${spelled(unknown.path, typed)}: field not declared in schema`);
  const merged = mergeMap(object, typed, { schema: schemaOf(object), path: "" });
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
