// One provisioning pass: plan a place for every waiting pod, and launch the nodes that the plan needs.

import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { World } from "../../../engine/world.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import type { KarpenterConfig } from "../config.ts";
import { isRunning } from "../controller.ts";
import { noteChange } from "../disruption/loop-timer.ts";
import { reportOnce } from "../events.ts";
import { poolRef } from "../node-pool.ts";
import { isProvisionable, podsToMove, whyIgnored } from "../pods.ts";
import { ClusterState } from "../scheduling/cluster-state.ts";
import type { Ties } from "../scheduling/placement.ts";
import { type Plan, simulate } from "../scheduling/simulate.ts";
import { endPass, isRedraw } from "./batcher.ts";
import { isOverLimit, launch, purchaseOf } from "./launch.ts";
import { failureMessage } from "./misfit-words.ts";
import { endRenewals, nominate } from "./nominations.ts";
import { doubtUnknownTypes } from "./unknown-types.ts";

export const podsOfLeavingNodes = ({ world, nodes }: ClusterState): Pod[] =>
  nodes.filter(({ isMarkedForDeletion }) => isMarkedForDeletion).flatMap(({ pods }) => podsToMove(world, pods));

export const planFor = (state: ClusterState, pods: readonly Pod[], ties: Ties): Plan =>
  simulate(
    state,
    pods,
    state.nodes.filter(({ isMarkedForDeletion }) => !isMarkedForDeletion),
    ties,
  );

function report(
  state: ClusterState,
  { existing, claims, failures }: Plan,
  names: readonly (string | undefined)[],
): void {
  const { world } = state;
  const tell = (pods: readonly Pod[], place: string) => {
    for (const pod of pods) reportOnce(world, "Nominated", refOf(pod), `Pod should schedule on: ${place}`);
  };
  for (const { pods, state: node } of existing)
    tell(pods, `${node.claim?.booting ? "nodeclaim" : "node"}/${node.name}`);
  for (const [at, { pods }] of claims.entries()) if (names[at]) tell(pods, `nodeclaim/${names[at]}`);
  const messageOf = memoByIdentity(failureMessage);
  for (const [pod, misfits] of failures)
    reportOnce(world, "FailedScheduling", refOf(pod), `Failed to schedule pod, ${messageOf(misfits)}`);
  for (const { name, types } of state.templates()) {
    if (types.length === 0)
      reportOnce(
        world,
        "NoCompatibleInstanceTypes",
        poolRef(name),
        "NodePool requirements filtered out all compatible available instance types",
      );
  }
}

/** Gives what the batcher is to do next. */
function provision(world: World, config: KarpenterConfig): Parameters<typeof endPass>[2] {
  const waiting = world.store.unboundPods().filter(isProvisionable);
  if (!isRunning(world, config)) return "resting";
  const pending = waiting.filter((pod) => {
    const fault = whyIgnored(world, pod);
    if (fault) reportOnce(world, "FailedScheduling", refOf(pod), `Failed to schedule pod, ${fault}`);
    return !fault;
  });
  const state = new ClusterState(world, config);
  const pods = [...pending, ...podsOfLeavingNodes(state)];
  if (pods.length === 0)
    return waiting.length > 0 || state.nodes.some((node) => node.isMarkedForDeletion) ? "resting" : undefined;

  const triesAll = isRedraw(world);
  let hasDrawn = false;
  const choose: World["choose"] = (kind, subject, options, label) => {
    hasDrawn ||= options.length > 1;
    return world.choose(kind, subject, options, label);
  };
  const plan = planFor(state, pods, { choose, triesAll });
  nominate(
    world,
    config.flags,
    plan.existing.map((node) => node.state.name),
    true,
  );
  report(state, plan, launch(state, plan.claims.map(purchaseOf), "for waiting pods"));
  doubtUnknownTypes(state, plan.failures.values());
  if (plan.claims.some(({ template }) => !isOverLimit(state, template))) return "changed";
  return plan.failures.size > 0 && hasDrawn && !triesAll ? "redrawing" : "resting";
}

export function runPass(world: World, config: KarpenterConfig): void {
  // A pass answers to the state of the cluster, not to whichever change woke it.
  world.cause = undefined;
  if (endRenewals(world, config.flags)) noteChange(world, "minor");
  endPass(world, config.flags, provision(world, config));
}
