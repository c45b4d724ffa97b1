// The real loop runs every scan interval, for ever. Here it keeps those boundaries but skips each scan that would only
// repeat the last one: it runs after a change that can matter, and when a deadline that it met last time has come.

import { holdsNode, isUnschedulable } from "../../api/pod/state.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { ReplicaSet } from "../../api/shapes/workloads.ts";
import type { Change, Component, Watches } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { CONSULTED_KINDS } from "../../scheduler/plugins/default-plugins.ts";
import { AUTOSCALER } from "./config.ts";
import type { AutoscalerFlags } from "./settings.ts";
import { belongsToNode } from "./taints-and-annotations.ts";

/** `idle`: no pod waits and no node may go, so most changes cannot matter. No row: nothing has changed. */
const sinceLastScan = new Table<"changed" | "idle">("autoscaler-inputs");

/** A group without machines is tried again for ever. Those tries cannot move a pod, so they keep no run going. */
export const idleScans: Component = {
  name: "cluster-autoscaler-retry",
  immediate: true,
  passive: true,
  step: (_key, world) => world.wake(AUTOSCALER, ""),
};

/** The first scan after that instant. */
export const scanAfter = (atMs: number, { "scan-interval": intervalMs }: AutoscalerFlags): number =>
  (Math.floor(atMs / intervalMs) + 1) * intervalMs;

function markChanged(world: World, flags: AutoscalerFlags, wakesIdle: boolean): void {
  // Changes wake the loop alike in any order, and the loop's own reads already conflict with them.
  world.withoutFootprint(() => {
    const state = sinceLastScan.get(world, "");
    if (state === "changed" || (state === "idle" && !wakesIdle)) return;
    sinceLastScan.set(world, "", "changed");
    world.wakeAt(AUTOSCALER, "", scanAfter(world.nowMs, flags));
  });
}

export const noteChange = (world: World, flags: AutoscalerFlags): void => markChanged(world, flags, true);

/** Tells whether anything has changed since the scan before. */
export function beginScan(world: World): boolean {
  const hasChanged = sinceLastScan.get(world, "") === "changed";
  sinceLastScan.delete(world, "");
  world.cancelTimer(AUTOSCALER, "");
  world.cancelTimer(idleScans.name, "");
  return hasChanged;
}

export interface NextScan {
  /** Both are infinite when there is no such scan. */
  nextScanAtMs: number;
  idleScanAtMs: number;
  isIdle: boolean;
}

export function endScan(world: World, { nextScanAtMs, idleScanAtMs, isIdle }: NextScan): void {
  if (sinceLastScan.get(world, "") === "changed") return;
  if (isIdle) sinceLastScan.set(world, "", "idle");
  if (Number.isFinite(nextScanAtMs)) world.wakeAt(AUTOSCALER, "", nextScanAtMs);
  if (idleScanAtMs < nextScanAtMs) world.wakeAt(idleScans.name, "", idleScanAtMs);
}

const isSeen = (pod: Pod | undefined): pod is Pod => pod !== undefined && (holdsNode(pod) || isUnschedulable(pod));

const looksTheSame = (a: Pod, b: Pod) =>
  a.spec === b.spec && a.metadata === b.metadata && a.status.nominatedNodeName === b.status.nominatedNodeName;

export function inputWatches(flags: AutoscalerFlags): Watches<World> {
  const always = (_change: Change<KubeObject>, world: World) => markChanged(world, flags, true);
  const unlessIdle = (_change: Change<KubeObject>, world: World) => markChanged(world, flags, false);
  const onController = ({ before, after }: Change<ReplicaSet>, world: World) => {
    const isResized = flags["min-replica-count"] > 0 && before?.spec.replicas !== after?.spec.replicas;
    if (!before || !after || isResized) markChanged(world, flags, false);
  };
  return {
    ...Object.fromEntries(CONSULTED_KINDS.map((kind) => [kind, unlessIdle])),
    Node: always,
    Pod({ before, after, object }: Change<Pod>, world: World) {
      if (isSeen(before) ? isSeen(after) && looksTheSame(before, after) : !isSeen(after)) return;
      markChanged(world, flags, object.spec.nodeName === undefined || belongsToNode(object));
    },
    DaemonSet({ before, after }: Change<KubeObject>, world: World) {
      if (before?.spec !== after?.spec) markChanged(world, flags, true);
    },
    PodDisruptionBudget: unlessIdle,
    ReplicaSet: onController,
    ReplicationController: onController,
    StatefulSet: onController,
    Job: onController,
  };
}
