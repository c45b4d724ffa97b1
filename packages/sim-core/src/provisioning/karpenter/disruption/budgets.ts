// A pool's `disruption.budgets`: how many of its nodes may be going at once.

import { scaledValue } from "../../../api/int-or-percent.ts";
import { isNodeReady } from "../../../api/node-state.ts";
import type { DisruptionReason, NodePool, NodePoolBudget } from "../../../api/shapes/karpenter.ts";
import { scheduleOf } from "../../../controllers/job/schedule.ts";
import { countOf } from "../../../support/collections.ts";
import { parseDuration } from "../../../support/duration.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import { counted } from "../../../support/phrases.ts";
import type { ClusterState } from "../scheduling/cluster-state.ts";

export interface Allowance {
  /** How many nodes may be going at once. */
  most: number;
  /** How many more nodes may go now. */
  left: number;
  /** Why that many. */
  text: string;
  /** The next time that a schedule begins or ends. */
  changesAtMs: number;
}

const DEFAULT_NODES = "10%";
const scheduleOfBudget = memoByIdentity(({ schedule = "" }: NodePoolBudget) => scheduleOf({ schedule }));

function windowOf({ world }: ClusterState, budget: NodePoolBudget): { isActive: boolean; changesAtMs: number } {
  const schedule = budget.schedule === undefined ? undefined : scheduleOfBudget(budget);
  if (typeof schedule !== "object") return { isActive: true, changesAtMs: Infinity };
  const { epochMs } = world.wiring.calendar;
  const [nowMs, spanMs] = [epochMs + world.nowMs, parseDuration(budget.duration ?? "") ?? 0];
  const beganAtMs = schedule.latest(nowMs - spanMs, nowMs);
  return {
    isActive: beganAtMs !== undefined,
    changesAtMs: (beganAtMs === undefined ? schedule.after(nowMs) : beganAtMs + spanMs) - epochMs,
  };
}

export function allowanceOf(state: ClusterState, pool: NodePool, reason: DisruptionReason): Allowance {
  const members = state.nodes.filter(({ claim, isInitialized }) => claim?.pool === pool.metadata.name && isInitialized);
  const going = countOf(members, ({ node, isMarkedForDeletion }) => isMarkedForDeletion || !isNodeReady(node));
  const budgets = (pool.spec.disruption?.budgets ?? [{}])
    .filter(({ reasons }) => !reasons || reasons.includes(reason))
    .map((budget) => {
      const { nodes = DEFAULT_NODES } = budget;
      return {
        nodes,
        most: scaledValue(nodes.endsWith("%") ? nodes : Number(nodes), members.length, "up"),
        budget,
        ...windowOf(state, budget),
      };
    });
  const [tightest] = budgets.filter(({ isActive }) => isActive).sort((a, b) => a.most - b.most);
  const changesAtMs = Math.min(...budgets.map((one) => one.changesAtMs));
  if (!tightest) return { most: Infinity, left: Infinity, text: "no budget applies", changesAtMs };
  const when = tightest.budget.schedule ? ` for ${tightest.budget.duration} from "${tightest.budget.schedule}"` : "";
  const used = going > 0 ? `, and ${counted(going, "node is", "nodes are")} going or not Ready` : "";
  return {
    most: tightest.most,
    left: Math.max(0, tightest.most - going),
    text: `its pool's budget is ${tightest.nodes} of ${counted(members.length, "node")}${when}${used}`,
    changesAtMs,
  };
}
