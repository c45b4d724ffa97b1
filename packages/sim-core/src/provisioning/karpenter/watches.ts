// Which changes to the cluster wake Karpenter's two loops.

import { NODE_CLASS_KINDS } from "../../api/karpenter-names.ts";
import { holdsNode, isServing } from "../../api/pod/state.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { CLAIM, VOLUME } from "../../api/storage/claims.ts";
import type { Change, Watches } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import type { KarpenterConfig } from "./config.ts";
import { noticeChangedFlags } from "./controller.ts";
import { noteChange } from "./disruption/loop-timer.ts";
import { watchPodEvents } from "./disruption/pod-events.ts";
import { isProvisionable } from "./pods.ts";
import { retryAfterChange, trigger } from "./provisioning/batcher.ts";
import { resumeDrains } from "./termination/drain.ts";
import { hasDisruptedTaint } from "./termination/taint.ts";

export function wakeLoops(world: World, { flags }: KarpenterConfig, weight: "major" | "minor"): void {
  retryAfterChange(world, flags);
  noteChange(world, weight);
}

const blocksEviction = (budget: PodDisruptionBudget | undefined) => budget && !budget.status?.disruptionsAllowed;

export function inputWatches(config: KarpenterConfig): Watches<World> {
  const { flags, controller } = config;
  const onKinds = (weight: "major" | "minor", kinds: string[]) =>
    Object.fromEntries(
      kinds.map((kind) => [kind, (_change: Change<KubeObject>, world: World) => wakeLoops(world, config, weight)]),
    );
  return {
    ...onKinds("major", ["NodePool", "NodeOverlay", ...NODE_CLASS_KINDS]),
    ...onKinds("minor", [CLAIM, VOLUME, "StorageClass", "CSINode", "Namespace"]),
    Node({ before, after }: Change<Node>, world: World) {
      if (after && hasDisruptedTaint(after) && !(before && hasDisruptedTaint(before))) trigger(world, flags);
      wakeLoops(world, config, "major");
    },
    Pod(change: Change<Pod>, world: World) {
      const { before, after, object } = change;
      const [waited, waits] = [
        before !== undefined && isProvisionable(before),
        after !== undefined && isProvisionable(after),
      ];
      const [held, holds] = [before !== undefined && holdsNode(before), after !== undefined && holdsNode(after)];
      watchPodEvents(change, world);
      if (waits) trigger(world, flags, !waited);
      if (held !== holds) wakeLoops(world, config, "major");
      else if (
        waited !== waits ||
        (holds &&
          (before!.metadata !== after!.metadata ||
            before!.spec !== after!.spec ||
            before!.status.startTime !== after!.status.startTime))
      )
        wakeLoops(world, config, "minor");
      if (
        controller &&
        after &&
        isServing(after) &&
        !(before && isServing(before)) &&
        workloadOf(world.store, object) === controller
      ) {
        trigger(world, flags);
        noteChange(world, "major");
        resumeDrains(world);
      }
    },
    Deployment: noticeChangedFlags,
    DaemonSet({ before, after }: Change<KubeObject>, world: World) {
      if (before?.spec !== after?.spec) wakeLoops(world, config, "minor");
    },
    PodDisruptionBudget({ before, after }: Change<PodDisruptionBudget>, world: World) {
      if (before?.spec !== after?.spec || blocksEviction(before) !== blocksEviction(after))
        wakeLoops(world, config, "minor");
    },
  };
}
