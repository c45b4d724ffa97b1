// What a kustomization does to the objects under it: patches, replica counts and images.
import type { Written } from "../../scenario/text/origin.ts";
import type { JsonMap } from "../../support/json.ts";
import { itemsAt, kindOf, mapAt, nameOf, partOf, textAt } from "./documents.ts";
import { type Leaf, leavesOf } from "./origins.ts";

export interface Edit {
  /** A missing field selects everything. */
  target: { kind?: string; name?: string };
  content: unknown;
  leaves(): Leaf[];
}

/** A strategic merge patch, or one operation of a JSON patch. */
export function editOfPatch(patch: Written, target?: JsonMap): Edit {
  const pointer = textAt(patch.value, "op") && textAt(patch.value, "path");
  const keys = pointer?.split("/").filter((key) => !/^(?:\d*|-)$/.test(key));
  return {
    target: target
      ? { kind: textAt(target, "kind"), name: textAt(target, "name") }
      : { kind: kindOf(patch), name: nameOf(patch) },
    content: [patch.value, target],
    leaves: () => (keys ? leavesOf(partOf(patch, "value"), keys) : leavesOf(patch)),
  };
}

const OTHER_EDITS = ["namespace", "namePrefix", "nameSuffix", "commonLabels", "labels", "commonAnnotations"];

export function editsInFields(kustomization: Written): Edit[] {
  const counts = itemsAt(kustomization, "replicas").map((entry) => ({
    target: { name: textAt(entry.value, "name") },
    content: entry.value,
    leaves: () => leavesOf(partOf(entry, "count"), ["spec", "replicas"]),
  }));
  const others = ["images", "replacements", ...OTHER_EDITS]
    .filter((field) => field in mapAt(kustomization.value))
    .map((field) => partOf(kustomization, field))
    .map((part) => ({ target: {}, content: part.value, leaves: () => leavesOf(part) }));
  return [...others, ...counts];
}

/** A name may be a pattern, or have got a prefix since. */
export const mayEdit = ({ target: { kind, name } }: Edit, document: Written): boolean =>
  (!kind || kind === kindOf(document)) && (!name || /[^\w.-]/.test(name) || nameOf(document).includes(name));

export const namesOneOf = ({ target: { kind, name } }: Edit, documents: readonly Written[]): boolean =>
  documents.some((document) => name === nameOf(document) && (!kind || kind === kindOf(document)));
