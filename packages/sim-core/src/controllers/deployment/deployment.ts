import { isFinished, isTerminating } from "../../api/pod/state.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import type { Change, Component } from "../../engine/component.ts";
import { suspectsAmong } from "../../engine/suspects.ts";
import { stalledRollouts } from "../owned/stall.ts";
import { onOwnedPodChange, ownerOfKind, reconciler, wakeOnSpecChange } from "../owned/watching.ts";
import { isRolling } from "./bounds.ts";
import { stallOf } from "./stalled-rollout.ts";
import { DeploymentSync, hasPodsLeft, DEPLOYMENT_CONTROLLER as NAME } from "./sync.ts";

const wakeIfLastPod = onOwnedPodChange("ReplicaSet", (setRef, _change, world) => {
  const set = world.store.get<ReplicaSet>(setRef);
  const owner = ownerOfKind(set, "Deployment");
  const deployment = owner && world.store.get<Deployment>(owner);
  if (deployment && !isRolling(deployment) && !hasPodsLeft(world, set!)) world.wake(NAME, owner);
});

export const deploymentController: Component = {
  name: NAME,
  watches: {
    Deployment: wakeOnSpecChange(NAME),
    ReplicaSet({ before, after }: Change<ReplicaSet>, world) {
      const owner = ownerOfKind(after, "Deployment") ?? ownerOfKind(before, "Deployment");
      if (owner) world.wake(NAME, owner);
    },
    // Recreate waits for the last old pod to be gone, which no ReplicaSet's status tells.
    Pod(change: Change<Pod>, world) {
      if (change.before && isTerminating(change.before) && !isFinished(change.before)) wakeIfLastPod(change, world);
    },
  },
  step: reconciler<Deployment>(NAME, (world, deployment) => new DeploymentSync(world, deployment).run()),
  blockers: stalledRollouts(
    "Deployment",
    stallOf,
    suspectsAmong("Deployment", ["ReplicaSet", "Pod"], (world, deployment) => !stallOf(world, deployment)),
  ),
};
