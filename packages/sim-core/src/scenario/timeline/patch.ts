// A patch, as the timeline and variants both write it.
import * as z from "zod";
import { refField } from "../../api/field-schemas.ts";
import { jsonPatch } from "../../api/patches/json-patch.ts";
import { mergePatch } from "../../api/patches/merge-patch.ts";
import { PatchError } from "../../api/patches/patch-error.ts";
import { strategicMerge } from "../../api/patches/strategic-merge.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { InputError } from "../../support/input-error.ts";
import { isMap } from "../../support/json.ts";
import { mapField } from "../format/fields.ts";
import { tidied } from "../manifests/tidy.ts";

export const patchSchema = z
  .strictObject({
    target: refField,
    merge: mapField.optional().describe("A JSON merge patch: maps merge, lists are replaced, null removes."),
    strategic: mapField.optional().describe("A strategic merge patch: containers and the like merge by name."),
    json: z.array(mapField).optional().describe("A JSON patch: a list of op, path and value."),
  })
  .refine(({ merge, strategic, json }) => [merge, strategic, json].filter(Boolean).length === 1, {
    message:
      "a patch needs exactly one of merge, strategic and json\nGive one, as in merge: { spec: { replicas: 3 } }.",
  });

export type Patch = z.output<typeof patchSchema>;

export const layerPatchSchema = patchSchema.safeExtend({
  inTimeline: z.boolean().optional().describe("Also changes each manifest of the target that the timeline applies."),
});

export type LayerPatch = z.output<typeof layerPatchSchema>;

function rawResult(object: KubeObject, { target, merge, strategic, json }: Patch): unknown {
  try {
    return merge ? mergePatch(object, merge) : strategic ? strategicMerge(object, strategic) : jsonPatch(object, json);
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    throw new InputError({ message: `the patch does not apply to ${target}: ${error.message}` });
  }
}

const isObject = (value: unknown): value is KubeObject => isMap(value) && isMap(value.metadata);

/** Throws `InputError`, with no location. The result's shape is for the caller to check. */
export function patched(object: KubeObject, patch: Patch): KubeObject {
  const result = rawResult(object, patch);
  if (isObject(result) && result.apiVersion === object.apiVersion && refOf(result) === refOf(object))
    return tidied(result);
  throw new InputError({
    message: `the patch changes the kind, name or namespace of ${patch.target}`,
    mend: "Remove the object and add another instead.",
  });
}
