// Kinds of one name in different API groups must stay apart: Longhorn's `Node` is no node, and Istio's `Gateway` is
// not the Gateway API's. So such a kind gets its group behind it, in objects and wherever they are referred to.

import { groupOf, isKnownKind, kindNamed } from "../../api/kinds.ts";
import type { KubeObject, Typed } from "../../api/shapes/meta.ts";
import { entryOf } from "../../support/collections.ts";
import { edited } from "../../support/edit.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { memoByIdentityAndText } from "../../support/memo.ts";
import { originOf, withProvenance } from "./provenance.ts";
import { isPolicy } from "./relevance.ts";

const TARGET_FIELDS = ["scaleTargetRef", "targetRef"];

const isTyped = (value: unknown): value is Typed =>
  isMap(value) && typeof value.kind === "string" && typeof value.apiVersion === "string";

/** Only a custom group has a dot in it. */
const isCustom = (typed: Typed) => groupOf(typed.apiVersion).includes(".") && !isKnownKind(typed) && !isPolicy(typed);

/** The object itself, its owners and its target. */
const typedPartsOf = (object: KubeObject): Typed[] =>
  [object, object.metadata.ownerReferences ?? [], ...TARGET_FIELDS.map((field) => valueAt(object, ["spec", field]))]
    .flat()
    .filter(isTyped);

const qualified = memoByIdentityAndText((object: KubeObject, sharedKinds: string): KubeObject => {
  const copy = edited(object, (draft) => {
    for (const part of typedPartsOf(draft))
      if (isCustom(part) && sharedKinds.split(" ").includes(part.kind)) part.kind += `.${groupOf(part.apiVersion)}`;
  });
  return withProvenance(copy, (path) => originOf(object, path));
});

/** Gives the function that qualifies any of those objects. */
export function qualifierAmong(objects: readonly KubeObject[]): (object: KubeObject) => KubeObject {
  const groupsOfKind = new Map<string, Set<string>>();
  for (const { apiVersion, kind } of objects.flatMap(typedPartsOf).filter(isCustom))
    entryOf(groupsOfKind, kind, () => new Set()).add(groupOf(apiVersion));
  const shared = [...groupsOfKind].flatMap(([kind, { size }]) =>
    size > 1 || kindNamed(kind)?.kind === kind ? kind : [],
  );
  const hasShared = (object: KubeObject) =>
    typedPartsOf(object).some((part) => shared.includes(part.kind) && isCustom(part));
  return (object) => (shared.length > 0 && hasShared(object) ? qualified(object, shared.join(" ")) : object);
}
