// What a layer's patches make of manifests, before anything is simulated.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { deepEqual, valueAt } from "../../support/json.ts";
import type { Findings } from "../findings.ts";
import type { Layer } from "../layer.ts";
import type { Written } from "../text/origin.ts";
import { objectsAppliedBy } from "../timeline/actions.ts";
import { type Patch, patched } from "../timeline/patch.ts";
import { rememberNulls, withNulls } from "./nulls.ts";
import { originOf, withProvenance } from "./provenance.ts";

/** A message about a changed field points at the patch, and about any other at the manifest. */
export function patchedManifest(before: KubeObject, { value: patch, origin }: Written<Patch>): KubeObject {
  const after = rememberNulls(patched(before, patch), withNulls(before));
  // A patch that changes nothing gives the same object, whose origin must not come to point at itself.
  if (after === before) return before;
  const form = patch.merge ? "merge" : patch.strategic ? "strategic" : "json";
  withProvenance(after, (path) =>
    path.length === 0 || deepEqual(valueAt(before, path), valueAt(after, path))
      ? originOf(before, path)
      : origin.at(form, ...path),
  );
  return after;
}

/** A patch with `inTimeline` reaches the timeline of its own layer and of those below. */
export function withTimelinesPatched(layers: readonly Layer[], findings: Findings): Layer[] {
  const result = [...layers];
  for (const [depth, layer] of layers.entries()) {
    const isReplacedLater = layers.slice(depth + 1).some(({ replace }) => replace.includes("timeline"));
    for (const patch of layer.patch.filter(({ value }) => value.inTimeline)) {
      const { target } = patch.value;
      const isTarget = (object: KubeObject) => refOf(object) === target;
      const applies = ({ value }: Layer["timeline"][number]) => objectsAppliedBy(value).some(isTarget);
      const inEntry = (entry: Layer["timeline"][number]) => {
        const args = objectsAppliedBy(entry.value).map((object) =>
          isTarget(object) ? (findings.attempt(() => patchedManifest(object, patch), patch.origin) ?? object) : object,
        );
        return { ...entry, value: { ...entry.value, args } };
      };
      const below = result.slice(0, depth + 1);
      if (!isReplacedLater && !below.some(({ timeline }) => timeline.some(applies))) {
        const mend = "Check the target's name, or leave inTimeline out.";
        findings.add(patch.origin.at("inTimeline").problem(`the timeline applies no ${target}`, mend));
      }
      for (const [at, lower] of below.entries())
        result[at] = { ...lower, timeline: lower.timeline.map((entry) => (applies(entry) ? inEntry(entry) : entry)) };
    }
  }
  return result;
}
