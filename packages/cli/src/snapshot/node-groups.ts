// The pools that cloud providers' labels show. Their limits are in no Kubernetes object, so the user confirms them.

import { compareText, entryOf, type InferredGroup, type Labels, PROVIDER_POOL_LABELS } from "@simsched/core/internal";
import type { Naming } from "./pseudonyms.ts";

export function inferNodeGroups(labelsOfNodes: readonly Labels[], naming: Naming): InferredGroup[] {
  const groups = new Map<string, InferredGroup>();
  const names = new Set<string>();
  for (const labels of labelsOfNodes) {
    const label = PROVIDER_POOL_LABELS.find((candidate) => labels[candidate]);
    if (!label) continue;
    const [key, value] = [naming.key(label), naming.name(labels[label]!)];
    entryOf(groups, `${key}=${value}`, () => {
      const stem = value.toLowerCase().replace(/[^a-z\d]+/g, "-");
      let name = stem;
      for (let ordinal = 2; names.has(name); ordinal++) name = `${stem}-${ordinal}`;
      names.add(name);
      return { name, size: 0, nodeSelector: { [key]: value } };
    }).size++;
  }
  return [...groups.values()].sort((a, b) => compareText(a.name, b.name));
}
