import type { Node } from "../../api/shapes/node.ts";
import { isTolerated } from "../../api/taints.ts";
import { UNSCHEDULABLE_TAINT } from "../../api/well-known.ts";
import { keepZeros, obstacle, type Plugin, unresolvable } from "../plugin.ts";

const NAME = "NodeUnschedulable";
const CORDONED = unresolvable(NAME, "node(s) were unschedulable");

const cordonOf = (node: Node) => (node.spec.unschedulable ? 1 : 0);

export const nodeUnschedulable: Plugin = {
  name: NAME,
  ignoresPods: true,
  filter({ pod, cluster }) {
    const { values, largest } = cluster.column("is cordoned", cordonOf);
    if (largest === 0 || isTolerated({ key: UNSCHEDULABLE_TAINT, effect: "NoSchedule" }, pod.spec.tolerations)) {
      return undefined;
    }
    return {
      check: (slot) => (values[slot] ? CORDONED : undefined),
      sift: (slots, from, to) => keepZeros(values, slots, from, to),
      explain: () => [obstacle(CORDONED, "cordoned")],
    };
  },
  retryWhen: {
    nodeChanged: (_pod, before, after) => !!after && !cordonOf(after) && (!before || cordonOf(before) > 0),
  },
};
