// Label selectors and node selectors.
import { own } from "../support/json.ts";
import type { LabelSelector, Labels, Requirement } from "./shapes/meta.ts";
import type { Node, NodeSelector, NodeSelectorTerm } from "./shapes/node.ts";
import type { PodSpec } from "./shapes/pod.ts";

const INTEGER = /^[+-]?\d+$/;

function satisfies({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    default: {
      const bound = values[0] ?? "";
      if (value === undefined || !INTEGER.test(value) || !INTEGER.test(bound)) return false;
      return operator === "Gt" ? BigInt(value) > BigInt(bound) : BigInt(value) < BigInt(bound);
    }
  }
}

export const meetsRequirement = (requirement: Requirement, labels: Labels | undefined): boolean =>
  satisfies(requirement, own(labels, requirement.key));

export function hasLabels(wanted: Labels | undefined, labels: Labels | undefined): boolean {
  for (const key in wanted) if (labels?.[key] !== wanted[key]) return false;
  return true;
}

/** An absent selector matches nothing; an empty one matches everything. */
export function matchesSelector(selector: LabelSelector | undefined, labels: Labels | undefined): boolean {
  if (!selector || !hasLabels(selector.matchLabels, labels)) return false;
  return selector.matchExpressions?.every((requirement) => meetsRequirement(requirement, labels)) ?? true;
}

/** A term with no requirements matches no node. */
export function matchesNodeTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm, node: Node): boolean {
  const { name, labels } = node.metadata;
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((requirement) => meetsRequirement(requirement, labels)) &&
    matchFields.every((requirement) => satisfies(requirement, requirement.key === "metadata.name" ? name : ""))
  );
}

/** An absent selector allows every node. */
export const matchesNodeSelector = (selector: NodeSelector | undefined, node: Node): boolean =>
  selector?.nodeSelectorTerms.some((term) => matchesNodeTerm(term, node)) ?? true;

/** The pod's `nodeSelector` and its required node affinity together. */
export const allowsNode = ({ nodeSelector, affinity }: PodSpec, node: Node): boolean =>
  hasLabels(nodeSelector, node.metadata.labels) &&
  matchesNodeSelector(affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution, node);
