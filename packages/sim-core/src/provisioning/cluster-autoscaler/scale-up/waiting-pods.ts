import { isUnschedulable } from "../../../api/pod/state.ts";
import { refOf } from "../../../api/ref.ts";
import type { Blocker } from "../../../engine/blocker.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy } from "../../../support/collections.ts";
import type { AutoscalerConfig } from "../config.ts";
import { hasReason, scaleUpExplainer } from "./why-no-node.ts";

/** For each workload with pods that no node takes, why no new node comes. */
export function podsWaitingForNodes(world: World, config: AutoscalerConfig): Blocker[] {
  const { store } = world;
  const stranded = store.unboundPods().filter(isUnschedulable);
  if (stranded.length === 0) return [];
  const explain = scaleUpExplainer(world, config);
  return [...groupBy(stranded, (pod) => workloadOf(store, pod))].map(([workload, pods]) => {
    const { summary, details, reasons, groups } = explain(pods[0]!);
    const wouldHelp = groups.filter(({ fits }) => fits && reasons.length === 0);
    const isAtMax = wouldHelp.some(
      (group) => hasReason(group, "NodeGroupMax") && !hasReason(group, "NodeGroupTemplate"),
    );
    const rules = ["ClusterAutoscaler", ...(isAtMax ? ["NodeGroupMax"] : reasons.map(({ rule }) => rule))];
    return { workload, problem: "stranded", summary, details, rules, pods: pods.map(refOf) };
  });
}
