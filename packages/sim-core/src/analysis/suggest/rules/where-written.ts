// Where a part of a pod's spec is written: in its workload, or in the policy that patches it in.

import { ruleBehind } from "../../../admission/mutations.ts";
import { type Ref, refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { templatePathOf } from "../../../api/workload.ts";
import type { World } from "../../../engine/world.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { isMap, type JsonMap, nested } from "../../../support/json.ts";
import type { Patch } from "../change.ts";
import type { Incident } from "../incident.ts";

export interface Written {
  object: Ref;
  path: FieldPath;
  /** The entries of a list, or a map by itself. */
  entries: JsonMap[];
  /** The map that holds it. */
  parent: unknown;
}

export const pointer = (path: FieldPath): string =>
  path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

/** Merges `fields` into the workload's pod template. */
export const toTemplate = (workload: Workload, fields: JsonMap): Patch => ({
  target: refOf(workload),
  merge: nested(templatePathOf(workload.kind), fields),
});

/** Policies wrap keys in anchors: `+(affinity)`. */
const endsWith = (path: FieldPath, keys: readonly string[]) =>
  keys.every((key, at) => String(path[path.length - keys.length + at]).replace(/^\W?\((.*)\)$/, "$1") === key);

function placesIn(object: Ref, value: unknown, keys: readonly string[], path: FieldPath, parent?: unknown): Written[] {
  const children = Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : undefined;
  if (children && endsWith(path, keys)) return [{ object, path, entries: [value].flat().filter(isMap), parent }];
  return (children ?? []).flatMap(([key, child]) => placesIn(object, child, keys, [...path, key], value));
}

function authorOf(world: World, workload: Workload, keys: readonly string[]): KubeObject {
  const [pod] = world.store
    .podsOf(refOf(workload))
    .sort((a, b) => Number(!!a.spec.nodeName) - Number(!!b.spec.nodeName));
  const policy = pod && ruleBehind(world, pod, ["spec", ...keys])?.source?.object;
  return (policy && world.store.get(policy)) || workload;
}

/** `keys` lead from the pod's spec to the part. */
export function whereWritten({ world }: Incident, workloads: readonly Workload[], keys: readonly string[]): Written[] {
  const authors = new Map(
    workloads.map((workload) => authorOf(world, workload, keys)).map((author) => [refOf(author), author]),
  );
  return [...authors].flatMap(([ref, { spec }]) => placesIn(ref, spec, keys, ["spec"]));
}
