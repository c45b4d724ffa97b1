// The labels that the API server copies from a node to a pod as it is bound.
import type { ObjectMeta } from "../shapes/meta.ts";
import type { Node } from "../shapes/node.ts";

const isTopology = ([key]: [string, string]) => /^topology\.kubernetes\.io\/(?:zone|region)$/.test(key);

export function withTopologyOf(node: Node, metadata: ObjectMeta): ObjectMeta {
  const copied = Object.entries(node.metadata.labels ?? {}).filter(isTopology);
  return copied.length === 0
    ? metadata
    : { ...metadata, labels: { ...metadata.labels, ...Object.fromEntries(copied) } };
}

export const withoutTopology = (labels: ObjectMeta["labels"]): ObjectMeta["labels"] =>
  labels && Object.fromEntries(Object.entries(labels).filter((label) => !isTopology(label)));
