// Why Karpenter buys no node for a pod, or which one it is waiting for.

import { isUnschedulable } from "../../../api/pod/state.ts";
import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { formatTaint } from "../../../api/taints.ts";
import { isDaemonSetPod } from "../../../api/workload.ts";
import type { Blocker } from "../../../engine/blocker.ts";
import type { NodePoolReason } from "../../../engine/causes.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy } from "../../../support/collections.ts";
import type { GroupReasons, NoNewNode } from "../../provisioner.ts";
import type { KarpenterConfig } from "../config.ts";
import { isRunning } from "../controller.ts";
import { isStatic, poolRef, poolsIn } from "../node-pool.ts";
import { pendingPodsIn, whyIgnored } from "../pods.ts";
import { ClusterState, type StateNode } from "../scheduling/cluster-state.ts";
import { FIRST_OPTIONS } from "../scheduling/placement.ts";
import type { Plan } from "../scheduling/simulate.ts";
import { isOverLimit } from "./launch.ts";
import { reasonOf } from "./misfit-words.ts";
import { planFor, podsOfLeavingNodes } from "./pass.ts";
import { startupTaintsOn } from "./registration.ts";

type PoolReasons = GroupReasons<NodePoolReason>;
type Explained = NoNewNode<PoolReasons, NodePoolReason>;
type Answer = Pick<Explained, "summary" | "reasons" | "groups">;

const refusal = (rule: NodePoolReason, text: string): Answer => ({
  summary: `Karpenter adds no node: ${text}.`,
  reasons: [{ rule, text }],
  groups: [],
});

const helping = (group: string, summary: string): Answer => ({
  summary,
  reasons: [],
  groups: [{ group, reasons: [] }],
});

function onExisting({ name, node, claim, isInitialized }: StateNode, { config }: ClusterState): Answer {
  if (!claim || isInitialized) return refusal("ExistingNode", `by its own reckoning the pod fits on ${name}`);
  const staying = claim.booting
    ? undefined
    : startupTaintsOn(node, claim).find(({ key }) => !config.flags.removedStartupTaints.includes(key));
  return staying
    ? refusal(
        "StartupTaint",
        `it counts on ${name}, whose startup taint ${formatTaint(staying)} nothing is known to remove (see settings.karpenter.removedStartupTaints)`,
      )
    : helping(claim.pool, `A node that would take the pod is on its way: ${name}.`);
}

function answerFor(pod: Pod, state: ClusterState, { existing, claims, failures }: Plan): Answer {
  const node = existing.find(({ pods }) => pods.includes(pod));
  if (node) return onExisting(node.state, state);
  const { template } = claims.find(({ pods }) => pods.includes(pod)) ?? {};
  if (template && isOverLimit(state, template))
    return refusal("Limits", `NodePool ${template.name} is past its limits`);
  if (template)
    return helping(
      template.name,
      `Karpenter can add a node for the pod in ${template.name}${isUnschedulable(pod) ? "" : " if the scheduler finds it none"}.`,
    );
  const tried = [...failures.get(pod)!].map(
    ([one, misfit]): PoolReasons => ({ group: one.name, reasons: [reasonOf(misfit, one)] }),
  );
  const untried = poolsIn(state.world.store).flatMap((pool): PoolReasons[] => {
    const text = state.whyNotReady(pool) ?? (isStatic(pool) ? "it is static, and buys nothing for pods" : undefined);
    return text ? [{ group: pool.metadata.name, reasons: [{ rule: "NotReady", text }] }] : [];
  });
  const groups = [...tried, ...untried];
  return groups.length > 0
    ? { summary: "Karpenter adds no node: no NodePool has one for the pod.", reasons: [], groups }
    : refusal("NoNodePool", "there is no NodePool");
}

function passedOver(world: World, config: KarpenterConfig, pod: Pod): Answer | undefined {
  if (!isRunning(world, config)) return refusal("KarpenterDown", `${config.controller} has no Ready pod`);
  if (isDaemonSetPod(pod)) return refusal("DaemonSet", "it never buys one for a DaemonSet's pod");
  const fault = whyIgnored(world, pod);
  return fault === undefined ? undefined : refusal("Ignored", `it passes the pod over (${fault})`);
}

/** Plans once for those pods and all that wait. It changes nothing. */
export function explainWaits(world: World, config: KarpenterConfig, pods: readonly Pod[]): Explained[] {
  const state = new ClusterState(world, config);
  const refusals = pods.map((pod) => passedOver(world, config, pod));
  const all = new Set([
    ...pendingPodsIn(world),
    ...pods.filter((_pod, at) => !refusals[at]),
    ...podsOfLeavingNodes(state),
  ]);
  const plan = planFor(state, [...all], FIRST_OPTIONS);
  return pods.map((pod, at) => {
    const answer = refusals[at] ?? answerFor(pod, state, plan);
    const details = answer.groups.flatMap(({ group, reasons }) => reasons.map(({ text }) => [group, text]));
    const width = Math.max(...answer.groups.map(({ group }) => group.length));
    const lines = [answer.summary, ...details.map(([name, text]) => `  ${name!.padEnd(width)}  ${text}`)];
    return { pod: refOf(pod), ...answer, details, lines };
  });
}

const FIELDS: Record<string, string[]> = {
  Limits: ["spec", "limits"],
  Requirements: ["spec", "template", "spec", "requirements"],
  InstanceSize: ["spec", "template", "spec", "requirements"],
  MinValues: ["spec", "template", "spec", "requirements"],
};

/** For each workload with pods that no node takes, why no new node comes. */
export function podsWaitingForNodes(world: World, config: KarpenterConfig): Blocker[] {
  const { store } = world;
  const byWorkload = [...groupBy(store.unboundPods().filter(isUnschedulable), (pod) => workloadOf(store, pod))];
  if (byWorkload.length === 0) return [];
  const answers = explainWaits(
    world,
    config,
    byWorkload.map(([, [pod]]) => pod!),
  );
  return byWorkload.map(([workload, pods], at) => {
    const { summary, details, reasons, groups } = answers[at]!;
    const rules = [...reasons, ...groups.flatMap((group) => group.reasons)].map(
      ({ rule }) => `NodePool${rule}` as const,
    );
    const fields = groups.flatMap(({ group, reasons: [reason] }) =>
      reason && FIELDS[reason.rule] ? [{ object: poolRef(group), path: FIELDS[reason.rule]! }] : [],
    );
    return {
      workload,
      problem: "stranded",
      summary,
      details,
      rules: ["Karpenter", ...new Set(rules)],
      kinds: [...new Set(rules)],
      fields,
      pods: pods.map(refOf),
    };
  });
}
