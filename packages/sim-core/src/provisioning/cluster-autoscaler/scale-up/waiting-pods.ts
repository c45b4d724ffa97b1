import { isUnschedulable } from "../../../api/pod/state.ts";
import { refOf } from "../../../api/ref.ts";
import type { Blocker } from "../../../engine/blocker.ts";
import type { CauseKind } from "../../../engine/causes.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy } from "../../../support/collections.ts";
import type { RuleReason } from "../../provisioner.ts";
import type { AutoscalerConfig } from "../config.ts";
import { type GroupAnswer, hasReason, scaleUpExplainer } from "./why-no-node.ts";

function kindsOf(reasons: readonly RuleReason<CauseKind>[], groups: readonly GroupAnswer[]): CauseKind[] {
  const nearest = groups.filter((group) => group.fits || hasReason(group, "NodeGroupTemplate"));
  if (reasons.length === 0 && nearest.length === 0) return ["NoNodeGroupFits"];
  const standing = reasons.length > 0 ? reasons : nearest.flatMap((group) => group.reasons);
  return [...new Set(standing.map(({ rule }) => rule))];
}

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
    return {
      workload,
      problem: "stranded",
      summary,
      details,
      rules,
      kinds: kindsOf(reasons, groups),
      pods: pods.map(refOf),
    };
  });
}
