// Which nodes the disruption loop may touch at one instant, and what keeps it from the others.

import { DO_NOT_DISRUPT_ANNOTATION } from "../../../api/karpenter-names.ts";
import { type Ref, refOf } from "../../../api/ref.ts";
import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import type { DisruptionReason, NodePool } from "../../../api/shapes/karpenter.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { entryOf, sumOf } from "../../../support/collections.ts";
import { formatDuration } from "../../../support/duration.ts";
import { once } from "../../../support/memo.ts";
import { listed } from "../../../support/phrases.ts";
import type { StayReason } from "../../provisioner.ts";
import type { Claim } from "../node-claims.ts";
import { consolidateAfterMsOf, isStatic, poolNamed } from "../node-pool.ts";
import { budgetsAgainst, isReschedulable, pendingPodsIn, protectedUntilMs } from "../pods.ts";
import { nominatedUntilMs } from "../provisioning/nominations.ts";
import { podsOfLeavingNodes } from "../provisioning/pass.ts";
import type { ClusterState, StateNode } from "../scheduling/cluster-state.ts";
import type { Ties } from "../scheduling/placement.ts";
import { type Allowance, allowanceOf } from "./budgets.ts";
import { whyDrifted } from "./drift.ts";
import { lastPodEventAtMs } from "./pod-events.ts";

export interface Obstacle extends StayReason {
  /** Of Karpenter's event, where it has one. */
  message?: string;
  /** It goes with time alone. */
  isPassing?: boolean;
}

export interface Candidate extends StateNode {
  claim: Claim;
  pool: NodePool;
  isEmpty: boolean;
  /** Of moving its pods; the lowest goes first. */
  cost: number;
  drift: string | undefined;
  /** Against any disruption. */
  ofNode: Obstacle | undefined;
  /** Likewise, but a drift goes ahead where there is a `terminationGracePeriod`. */
  ofPods: Obstacle | undefined;
  /** Against emptiness and consolidation. */
  ofPolicy: Obstacle | undefined;
}

const allowsNone = ({ status }: PodDisruptionBudget) => !status?.disruptionsAllowed;
const shortName = (ref: Ref) => ref.slice(ref.indexOf("/") + 1);

function evictionCost({ spec, metadata }: Pod): number {
  const deletionCost = Number(metadata.annotations?.["controller.kubernetes.io/pod-deletion-cost"]) || 0;
  return Math.max(-10, Math.min(10, 1 + (spec.priority ?? 0) / 2 ** 25 + deletionCost / 2 ** 27));
}

export class Survey {
  readonly state: ClusterState;
  readonly ties: Ties;
  /** Every node of Karpenter's that has registered and is not going. */
  readonly nodes: readonly Candidate[];
  /** Every trial must leave room for these too. */
  readonly waiting = once(() => ({
    pending: pendingPodsIn(this.state.world),
    leaving: podsOfLeavingNodes(this.state),
  }));
  /** The first instant at which something that was looked at comes out otherwise. */
  deadlineMs = Infinity;
  readonly #allowances = new Map<string, Allowance>();

  constructor(state: ClusterState, ties: Ties) {
    this.state = state;
    this.ties = ties;
    this.nodes = state.nodes.flatMap((node) => this.#candidateOf(node) ?? []);
  }

  isBefore(atMs: number): boolean {
    if (atMs <= this.state.world.nowMs) return false;
    this.deadlineMs = Math.min(this.deadlineMs, atMs);
    return true;
  }

  allowanceOf(pool: NodePool, reason: DisruptionReason): Allowance {
    return entryOf(this.#allowances, `${pool.metadata.name} ${reason}`, () => allowanceOf(this.state, pool, reason));
  }

  /** When a budget that was looked at next begins or ends. */
  get budgetsChangeAtMs(): number {
    return Math.min(...Array.from(this.#allowances.values(), ({ changesAtMs }) => changesAtMs));
  }

  #candidateOf(node: StateNode): Candidate | undefined {
    const { store, nowMs } = this.state.world;
    const { claim, pods, labels } = node;
    const pool = claim && poolNamed(store, claim.pool);
    if (!claim || !pool || claim.booting || node.isMarkedForDeletion) return undefined;
    const isEmpty = !pods.some(isReschedulable);
    const lifeLeft = Math.max(0, 1 - (nowMs - claim.createdAtMs) / (claim.expireAfterMs || Infinity));
    const drift = whyDrifted(store, pool, claim, labels);
    const ofPolicy = this.#policyAgainst(node, claim, pool, isEmpty);
    const cost = sumOf(pods, evictionCost) * lifeLeft;
    return {
      ...node,
      claim,
      pool,
      isEmpty,
      cost,
      drift,
      ofPolicy,
      ofNode: this.#nodeAgainst(node),
      ofPods: this.#podsAgainst(pods),
    };
  }

  #nodeAgainst({ name, node, isInitialized }: StateNode): Obstacle | undefined {
    if (!isInitialized) return { rule: "NotInitialized", text: "it is not initialized yet" };
    if (node.metadata.annotations?.[DO_NOT_DISRUPT_ANNOTATION] === "true") {
      const message = `Disruption is blocked through the "${DO_NOT_DISRUPT_ANNOTATION}" annotation`;
      return { rule: "DoNotDisrupt", text: `it has the annotation ${DO_NOT_DISRUPT_ANNOTATION}`, message };
    }
    const untilMs = nominatedUntilMs(this.state.world, name);
    return this.isBefore(untilMs)
      ? {
          rule: "Nominated",
          text: "Karpenter has just counted on it for a waiting pod",
          isPassing: Number.isFinite(untilMs),
        }
      : undefined;
  }

  #podsAgainst(pods: readonly Pod[]): Obstacle | undefined {
    const { world } = this.state;
    const kept = pods.find((pod) => this.isBefore(protectedUntilMs(world, pod)));
    if (kept) {
      const pod = refOf(kept);
      const message = `Pod has "${DO_NOT_DISRUPT_ANNOTATION}" annotation (Pod=${shortName(pod)})`;
      return { rule: "DoNotDisrupt", text: `${pod} has the annotation ${DO_NOT_DISRUPT_ANNOTATION}`, pod, message };
    }
    for (const guarded of pods) {
      const budgets = budgetsAgainst(world, guarded, allowsNone).map(refOf).sort();
      if (budgets.length === 0) continue;
      const [pod, names] = [refOf(guarded), `[${budgets.map(shortName).join(" ")}]`];
      const [text, message] =
        budgets.length > 1
          ? [
              `${pod} is under both ${listed(budgets)}`,
              `Eviction does not support multiple PDBs (PodDisruptionBudget(s)=${names})`,
            ]
          : [`${budgets[0]} allows no eviction of ${pod}`, `Pdb prevents pod evictions (PodDisruptionBudget=${names})`];
      return { rule: "PodDisruptionBudget", text, pod, message };
    }
    return undefined;
  }

  #policyAgainst({ name }: StateNode, claim: Claim, pool: NodePool, isEmpty: boolean): Obstacle | undefined {
    const afterMs = consolidateAfterMsOf(pool);
    const rule = "ConsolidationPolicy";
    if (isStatic(pool)) return { rule, text: "its pool is static" };
    if (afterMs === undefined) return { rule, text: "its pool has consolidateAfter: Never" };
    if (!isEmpty && pool.spec.disruption?.consolidationPolicy === "WhenEmpty")
      return { rule, text: "its pool consolidates only empty nodes (WhenEmpty)" };
    const dueAtMs = (lastPodEventAtMs(this.state.world, name) ?? claim.initializedAtMs ?? Infinity) + afterMs;
    if (claim.initializedAtMs === undefined || !this.isBefore(dueAtMs)) return undefined;
    return {
      rule: "ConsolidateAfter",
      text: `consolidateAfter lasts until ${formatDuration(dueAtMs)}`,
      isPassing: true,
    };
  }
}

export const mayConsolidate = ({ ofNode, ofPods, ofPolicy }: Candidate): boolean => !ofNode && !ofPods && !ofPolicy;

export const obstacleToDrift = ({ ofNode, ofPods, claim }: Candidate): Obstacle | undefined =>
  ofNode ?? (claim.gracePeriodMs === undefined ? ofPods : undefined);
