// The controller of Argo Rollouts.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Rollout } from "../../api/shapes/rollout.ts";
import type { ReplicaSet } from "../../api/shapes/workloads.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { stalledRollouts } from "../owned/stall.ts";
import { ownerOfKind, reconciler, wakeOnSpecChange } from "../owned/watching.ts";
import { stallOf } from "./stalled-rollout.ts";
import { doubtRollout } from "./steps.ts";
import { ROLLOUT_CONTROLLER as NAME, RolloutSync } from "./sync.ts";

const wakeOnSpec = wakeOnSpecChange(NAME);

/** It may be what a Rollout waits for. */
function onArrival({ before, object }: Change<KubeObject>, world: World): void {
  if (before || world.isLoading) return;
  for (const rollout of world.store.listIn("Rollout", object.metadata.namespace)) world.wake(NAME, refOf(rollout));
}

export const rolloutController: Component = {
  name: NAME,
  activatedBy: "Rollout",
  watches: {
    Rollout(change: Change<Rollout>, world) {
      const { before, after } = change;
      if (before && after?.spec.restartAt && after.spec.restartAt !== before.spec.restartAt)
        doubtRollout(world, after, "change", "evicts its pods for restartAt");
      wakeOnSpec(change, world);
    },
    ReplicaSet({ before, after }: Change<ReplicaSet>, world) {
      const owner = ownerOfKind(after, "Rollout") ?? ownerOfKind(before, "Rollout");
      if (owner) world.wake(NAME, owner);
    },
    Deployment: onArrival,
    Service: onArrival,
  },
  step: reconciler<Rollout>(NAME, (world, rollout) => new RolloutSync(world, rollout).run()),
  blockers: stalledRollouts("Rollout", stallOf),
};
