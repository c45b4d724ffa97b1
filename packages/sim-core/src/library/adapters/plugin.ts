import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { CustomPlugin } from "../../scheduler/extensions.ts";
import { deepFreeze } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { inOrder } from "../cluster.ts";
import type { PodToPlace, SchedulerPlugin } from "../extensions.ts";
import { refusalMessageOf } from "./refusal-message.ts";

const withoutStatus = memoByIdentity(({ status: _, ...pod }: Pod): PodToPlace => deepFreeze(pod));

const shown = (pod: Pod, node: Node, podsOnNode: Pod[]) =>
  [withoutStatus(pod), deepFreeze(node), inOrder(podsOnNode).map(withoutStatus)] as const;

export function enginePlugin(plugin: SchedulerPlugin): CustomPlugin {
  const { name, weight } = plugin;
  return {
    name,
    weight,
    filter:
      plugin.filter && ((...seen) => refusalMessageOf(plugin.filter!(...shown(...seen)), `the filter of ${name}`)),
    score: plugin.score && ((...seen) => plugin.score!(...shown(...seen))),
  };
}
