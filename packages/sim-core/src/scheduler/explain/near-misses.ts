// The nodes that reject a pod, as people want to read them: like nodes together, and those that almost fit first.

import { NOT_READY_TAINT, UNREACHABLE_TAINT, UNSCHEDULABLE_TAINT } from "../../api/well-known.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { countOf, groupBy, sumOf } from "../../support/collections.ts";
import { foldedNames } from "../../support/phrases.ts";
import type { Obstacle } from "../framework/filter.ts";
import { defaultPluginNamed } from "../plugins/default-plugins.ts";

export interface NodesAlike {
  nodes: string[];
  /** Those of the first node, which comes nearest. */
  obstacles: Obstacle[];
  /** The other nodes fail the same rules, but by other amounts or because of other pods. */
  varies: boolean;
}

const MOST_EXACT_GROUPS = 8;

/** It would remain however many pods left. */
export const isFixed = ({ plugin }: Obstacle): boolean => defaultPluginNamed(plugin)?.ignoresPods ?? false;

const shareMissing = ({ shortage }: Obstacle) =>
  shortage ? shortage.shortfall / shortage.need : Number.MAX_SAFE_INTEGER;

/** A cordon fails two rules, and is one fact. */
const withCordonOnce = (obstacles: Obstacle[]): Obstacle[] =>
  obstacles.some(({ plugin }) => plugin === "NodeUnschedulable")
    ? obstacles.filter(({ taint }) => taint !== UNSCHEDULABLE_TAINT)
    : obstacles;

export function groupRejections(rejected: ReadonlyMap<string, Obstacle[]>): NodesAlike[] {
  const ranked = [...rejected]
    .map(([node, obstacles]) => [node, withCordonOnce(obstacles)] as const)
    .map(([node, obstacles]) => ({
      node,
      obstacles,
      fixed: countOf(obstacles, isFixed),
      missing: sumOf(obstacles, shareMissing),
    }))
    .sort((a, b) => a.fixed - b.fixed || a.obstacles.length - b.obstacles.length || a.missing - b.missing);
  const wordsOf = ({ obstacles }: (typeof ranked)[number]) => obstacles.map(({ detail }) => detail).join("\n");
  const exact = groupBy(ranked, wordsOf);
  const groups =
    exact.size <= MOST_EXACT_GROUPS
      ? exact
      : groupBy(ranked, ({ obstacles }) => obstacles.map((one) => (isFixed(one) ? one.detail : one.reason)).join("\n"));
  return [...groups.values()].map((alike) => ({
    nodes: alike.map(({ node }) => node),
    obstacles: alike[0]!.obstacles,
    varies: alike.some((other) => wordsOf(other) !== wordsOf(alike[0]!)),
  }));
}

/** Enough to show what fills them, and few enough to look through in every trial of a drill. */
const MOST_CROWDED_NODES = 10;

/** What the nearest nodes that would take the pod with fewer pods on them are short of. */
export function shortageIn(groups: readonly NodesAlike[]): Blocker["shortage"] {
  const crowded = groups.flatMap(({ nodes, obstacles }) => {
    const isHopeless = obstacles.some((one) => isFixed(one) || one.exceedsNode);
    const { resource } = obstacles.find(({ shortage }) => shortage)?.shortage ?? {};
    return isHopeless || resource === undefined ? [] : { resource, nodes };
  });
  const resource = crowded[0]?.resource;
  if (resource === undefined) return undefined;
  const nodes = crowded.filter((group) => group.resource === resource).flatMap((group) => group.nodes);
  return { resource, nodes: nodes.slice(0, MOST_CROWDED_NODES) };
}

const isOutage = ({ taint }: Obstacle): boolean => taint === UNREACHABLE_TAINT || taint === NOT_READY_TAINT;

/** Those that nothing else rules out for good. */
export const downNodesIn = (groups: readonly NodesAlike[]): string[] =>
  groups
    .filter(({ obstacles }) => obstacles.some(isOutage) && obstacles.filter(isFixed).every(isOutage))
    .flatMap(({ nodes }) => nodes);

/** A row for each rule of each group, with the nodes' names beside the first. */
export function groupRows(groups: readonly NodesAlike[], mostGroups: number): string[][] {
  const rows = groups
    .slice(0, mostGroups)
    .flatMap(({ nodes, obstacles, varies }) =>
      obstacles.map((one, position) => [
        position === 0 ? foldedNames(nodes, 3) : "",
        varies && !isFixed(one) ? `${one.detail} (on ${nodes[0]}, the nearest)` : one.detail,
      ]),
    );
  const hidden = groups.slice(mostGroups).flatMap(({ nodes }) => nodes);
  return hidden.length > 0 ? [...rows, [foldedNames(hidden, 2), "further from fitting"]] : rows;
}
