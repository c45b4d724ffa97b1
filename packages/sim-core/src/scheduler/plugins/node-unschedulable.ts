import type { Node } from "../../api/shapes/node.ts";
import { isTolerated } from "../../api/taints.ts";
import { UNSCHEDULABLE_TAINT } from "../../api/well-known.ts";
import { keepPassingNodes, obstacle, unresolvable } from "../framework/filter.ts";
import type { Plugin } from "../framework/plugin.ts";

const NAME = "NodeUnschedulable";
const CORDONED = unresolvable(NAME, "node(s) were unschedulable");

const cordonOf = (node: Node) => (node.spec.unschedulable ? 1 : 0);

export const nodeUnschedulable: Plugin = {
  name: NAME,
  needs: "a node that is not cordoned",
  ignoresPods: true,
  preFilter({ pod, cache }) {
    const { values, largest } = cache.perNodeValues("is cordoned", cordonOf);
    if (largest === 0 || isTolerated({ key: UNSCHEDULABLE_TAINT, effect: "NoSchedule" }, pod.spec.tolerations)) {
      return undefined;
    }
    return {
      check: (slot) => (values[slot] ? CORDONED : undefined),
      filterBatch: (slots, from, to) => keepPassingNodes(values, slots, from, to),
      explain: () => [obstacle(CORDONED, "cordoned")],
    };
  },
  reads: () => [],
  queueingHints: {
    nodeChanged: (_pod, before, after) => !!after && !cordonOf(after) && (!before || cordonOf(before) > 0),
  },
};
