import { allowsNode, matchesNodeSelector, matchesNodeTerm, meetsRequirement } from "../../api/selector.ts";
import { formatRequirement } from "../../api/selector-text.ts";
import type { Node, NodeSelector, NodeSelectorTerm } from "../../api/shapes/node.ts";
import type { NodeAffinity, PodSpec } from "../../api/shapes/pod.ts";
import { REQUIRED } from "../../api/well-known.ts";
import { sumOf } from "../../support/collections.ts";
import { own } from "../../support/json.ts";
import { contentId } from "../cache/content-id.ts";
import type { Obstacle } from "../framework/filter.ts";
import { keepPassingNodes, obstacle, rejectingInPreFilter, unresolvable } from "../framework/filter.ts";
import { isNewOrRelabelled, type Plugin } from "../framework/plugin.ts";
import { defaultNormalizeScore } from "./normalize.ts";

const NAME = "NodeAffinity";
const MISMATCH = unresolvable(NAME, "node(s) didn't match Pod's node affinity/selector");
const ENFORCED = unresolvable(NAME, "node(s) didn't match scheduler-enforced node affinity");
const CONFLICT = unresolvable(NAME, "pod affinity terms conflict");
const REQUIRED_FIELD = ["spec", "affinity", "nodeAffinity", REQUIRED];

/** Equal for pods whose selector and required affinity allow the same nodes. */
export const nodeRulesKey = ({ nodeSelector, affinity }: PodSpec): string =>
  `${contentId(nodeSelector)} ${contentId(affinity?.nodeAffinity?.[REQUIRED])}`;

/** When every term names its nodes, as those of a DaemonSet's pods do, the nodes that they name. */
function namedNodes(selector: NodeSelector | undefined): Set<string> | undefined {
  if (!selector?.nodeSelectorTerms.length) return undefined;
  const names = new Set<string>();
  for (const { matchFields = [] } of selector.nodeSelectorTerms) {
    const lists = matchFields.flatMap(({ key, operator, values = [] }) =>
      key === "metadata.name" && operator === "In" ? [values] : [],
    );
    if (lists.length === 0) return undefined;
    for (const name of lists[0]!) if (lists.every((list) => list.includes(name))) names.add(name);
  }
  return names;
}

/** What each term asks that the node does not have. */
export function describeUnmet({ nodeSelectorTerms }: NodeSelector, node: Node): string {
  const unmet = ({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm) => [
    ...matchExpressions.filter((requirement) => !meetsRequirement(requirement, node.metadata.labels)),
    ...matchFields.filter((requirement) => !matchesNodeTerm({ matchFields: [requirement] }, node)),
  ];
  return nodeSelectorTerms.map((term) => unmet(term).map(formatRequirement).join(",") || "an empty term").join(" or ");
}

function obstaclesOn(node: Node, { nodeSelector = {}, affinity }: PodSpec, enforced?: NodeSelector): Obstacle[] {
  const obstacles: Obstacle[] = [];
  if (!matchesNodeSelector(enforced, node)) {
    obstacles.push(obstacle(ENFORCED, `the scheduler profile requires ${describeUnmet(enforced!, node)}`));
  }
  const missing = Object.entries(nodeSelector).filter(([key, value]) => own(node.metadata.labels, key) !== value);
  if (missing.length > 0) {
    const labels = missing.map(([key, value]) => `${key}=${value}`).join(",");
    obstacles.push(obstacle(MISMATCH, `nodeSelector requires ${labels}`, ["spec", "nodeSelector"]));
  }
  const required = affinity?.nodeAffinity?.[REQUIRED];
  if (!matchesNodeSelector(required, node)) {
    const namesOtherNodes = namedNodes(required)?.has(node.metadata.name) === false;
    const detail = `node affinity requires ${describeUnmet(required!, node)}`;
    obstacles.push({ ...obstacle(MISMATCH, detail, REQUIRED_FIELD), namesOtherNodes });
  }
  return obstacles;
}

const preferencesIn = (affinity: NodeAffinity | undefined) => affinity?.preferredDuringSchedulingIgnoredDuringExecution;

export const nodeAffinity: Plugin = {
  name: NAME,
  needs: "a node that its node selector and affinity allow",
  ignoresPods: true,
  preFilter({ pod: { spec }, cache, args }) {
    const enforced = args.NodeAffinity?.addedAffinity?.[REQUIRED];
    const required = spec.affinity?.nodeAffinity?.[REQUIRED];
    if (!enforced && !required && !spec.nodeSelector) return undefined;
    const onlyNodes = namedNodes(required);
    if (onlyNodes?.size === 0)
      return rejectingInPreFilter(CONFLICT, "its node affinity names two nodes at once", REQUIRED_FIELD);
    const statuses = [undefined, ENFORCED, MISMATCH];
    const verdictOf = (node: Node) => (!matchesNodeSelector(enforced, node) ? 1 : allowsNode(spec, node) ? 0 : 2);
    const explain = (slot: number) => obstaclesOn(cache.nodes[slot]!, spec, enforced);
    if (onlyNodes) return { onlyNodes, explain, check: (slot) => statuses[verdictOf(cache.nodes[slot]!)] };
    const { values } = cache.perNodeValues(`node rules ${nodeRulesKey(spec)} ${contentId(enforced)}`, verdictOf);
    return {
      explain,
      check: (slot) => statuses[values[slot]!],
      filterBatch: (slots, from, to) => keepPassingNodes(values, slots, from, to),
    };
  },
  score({ pod, cache, args }, slots, scores) {
    const wanted = preferencesIn(pod.spec.affinity?.nodeAffinity);
    const added = preferencesIn(args.NodeAffinity?.addedAffinity);
    if (!wanted?.length && !added?.length) return undefined;
    const { values } = cache.perNodeValues(`node preferences ${contentId(wanted)} ${contentId(added)}`, (node) =>
      sumOf([...(wanted ?? []), ...(added ?? [])], ({ weight, preference }) =>
        matchesNodeTerm(preference, node) ? weight : 0,
      ),
    );
    return defaultNormalizeScore(values, slots, scores);
  },
  reads: () => [],
  queueingHints: {
    nodeChanged: (pod, before, after) => isNewOrRelabelled(pod, before, after) && allowsNode(pod.spec, after!),
  },
};
