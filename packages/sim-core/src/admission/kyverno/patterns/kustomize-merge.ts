// Kyverno merges with Kustomize's library, which differs from the API server in the ways set out here.
import { groupOf } from "../../../api/kinds.ts";
import { isSameEntry, type MergeDialect, strategicMerge } from "../../../api/patches/strategic-merge.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { fieldOf } from "../values.ts";

const BUILT_IN_GROUP = /^(?:[a-z]*|admissionregistration\.k8s\.io)$/;
/** Its schema is that of Kubernetes 1.21. */
const NEWER_LISTS = ["schedulingGates", "resourceClaims", "matchConditions", "variables"];

const BUILT_IN: MergeDialect = {
  keysOf: (list, field) =>
    list?.patchKeys && !NEWER_LISTS.includes(field) ? (list.listKeys ?? list.patchKeys) : undefined,
  // Passed over: a second entry for the same thing, and one that gives only half the key of an entry that is there.
  heeded: (entries, original, keys) =>
    entries.filter((entry, at) => {
      const isSame = (other: unknown) => isSameEntry(entry, other, keys);
      const isVague = (key: string) =>
        fieldOf(entry, key) === undefined && fieldOf(original.find(isSame), key) !== undefined;
      return entries.findIndex(isSame) === at && !keys.some(isVague);
    }),
  // The patch's entries go first; under a two-part key, only its new ones do.
  arrange(patched, untouched, original, keys) {
    const merged = [...patched, ...untouched];
    const placeOf = (entry: unknown) => original.findIndex((other) => isSameEntry(entry, other, keys));
    return keys.length > 1 ? merged.sort((a, b) => placeOf(a) - placeOf(b)) : merged;
  },
};

/** With no schema, every list is replaced. */
const CUSTOM: MergeDialect = { ...BUILT_IN, keysOf: () => undefined };

export const kustomizeMerge = (object: KubeObject, patch: unknown): KubeObject =>
  strategicMerge(object, patch, BUILT_IN_GROUP.test(groupOf(object.apiVersion)) ? BUILT_IN : CUSTOM);
