import type { Node, Taint, Toleration } from "../../api/shapes/node.ts";
import { blockingTaint, formatTaint, isTolerated } from "../../api/taints.ts";
import { NOT_READY_TAINT, UNREACHABLE_TAINT } from "../../api/well-known.ts";
import { memoByValue } from "../../support/memo.ts";
import { contentId } from "../cache/content-id.ts";
import { keepPassingNodes, obstacle, unresolvable } from "../framework/filter.ts";
import { MAX_SCORE, type Plugin } from "../framework/plugin.ts";
import { defaultNormalizeScore } from "./normalize.ts";

const OUTAGES = new Map([
  [UNREACHABLE_TAINT, ": the node is down"],
  [NOT_READY_TAINT, ": the node is not Ready"],
]);

const NAME = "TaintToleration";
const TAINTED = unresolvable(NAME, "node(s) had untolerated taint(s)");

const taintedBy = memoByValue((taint: string) => unresolvable(NAME, `node(s) had untolerated taint {${taint}}`));

const taintCountOf = (node: Node) => node.spec.taints?.length ?? 0;
const isSoft = ({ effect }: Taint) => effect === "PreferNoSchedule";

const untolerated = (node: Node, tolerations: Toleration[] | undefined): Taint[] =>
  node.spec.taints?.filter((taint) => !isTolerated(taint, tolerations)) ?? [];

export const taintToleration: Plugin = {
  name: NAME,
  needs: "a node whose taints it tolerates",
  ignoresPods: true,
  preFilter({ pod, cache, features }) {
    if (cache.perNodeValues("taint count", taintCountOf).largest === 0) return undefined;
    const { tolerations } = pod.spec;
    const { values } = cache.perNodeValues(`has untolerated taint ${contentId(tolerations)}`, (node) =>
      blockingTaint(node, tolerations) ? 1 : 0,
    );
    const rejectionFor = ({ key, value = "" }: Taint) =>
      features.taintsUnnamedInMessages ? TAINTED : taintedBy(`${key}: ${value}`);
    return {
      check: (slot) => (values[slot] ? rejectionFor(blockingTaint(cache.nodes[slot]!, tolerations)!) : undefined),
      filterBatch: (slots, from, to) => keepPassingNodes(values, slots, from, to),
      explain: (slot) =>
        untolerated(cache.nodes[slot]!, tolerations)
          .filter((taint) => !isSoft(taint))
          .map((taint) => ({
            ...obstacle(
              rejectionFor(taint),
              `taint ${formatTaint(taint)} is not tolerated${OUTAGES.get(taint.key) ?? ""}`,
              ["spec", "tolerations"],
            ),
            taint: taint.key,
          })),
    };
  },
  score({ pod, cache }, slots, scores) {
    if (cache.perNodeValues("taint count", taintCountOf).largest === 0) return MAX_SCORE;
    const { tolerations } = pod.spec;
    const { values } = cache.perNodeValues(
      `untolerated PreferNoSchedule taints ${contentId(tolerations)}`,
      (node) => untolerated(node, tolerations).filter(isSoft).length,
    );
    if (defaultNormalizeScore(values, slots, scores) === 0) return MAX_SCORE;
    for (let at = 0; at < slots.length; at++) scores[at] = MAX_SCORE - scores[at]!;
    return scores;
  },
  reads: () => [],
  queueingHints: {
    nodeChanged: ({ spec: { tolerations } }, before, after) =>
      !!after && !blockingTaint(after, tolerations) && (!before || !!blockingTaint(before, tolerations)),
  },
};
