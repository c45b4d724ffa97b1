// Everything that stands between a bound pod and a running one, and all that can take a node away from it.

import type { KubeObject } from "../api/shapes/meta.ts";
import type { Component } from "../engine/component.ts";
import { budgets } from "./disruption/budgets.ts";
import { drainComponents } from "./disruption/drain.ts";
import { finalizerController } from "./finalizers/finalizers.ts";
import { FailingStarts } from "./kubelet/failing-starts.ts";
import { kubeletComponents } from "./kubelet/kubelet.ts";
import { PodLifecycle } from "./kubelet/lifecycle.ts";
import { observedStartups } from "./kubelet/observed-startups.ts";
import { ReadinessGates } from "./kubelet/readiness-gates.ts";
import { conditionTaints } from "./nodes/condition-taints.ts";
import { nodeHealthComponents } from "./nodes/health.ts";
import { outageTaints } from "./nodes/outage-taints.ts";
import { podCollector } from "./nodes/pod-collector.ts";
import { taintEviction } from "./nodes/taint-eviction.ts";
import { upgradeComponents } from "./nodes/upgrade.ts";
import type { ClusterSettings } from "./settings.ts";
import { attachComponents } from "./volumes/attacher.ts";
import { binder } from "./volumes/binder.ts";
import { ephemeralVolumes } from "./volumes/ephemeral.ts";
import { reclaimComponents } from "./volumes/reclaim.ts";

export interface ClusterInput {
  /** The cluster as it was found, before any patch. Default: `existing`. */
  unpatched?: () => readonly KubeObject[];
  assume?: readonly string[];
}

/** `existing` is the cluster at time 0, whose pods show how long their successors will take to start. */
export function clusterComponents(
  settings: ClusterSettings,
  existing: readonly KubeObject[] = [],
  { unpatched = () => existing, assume = [] }: ClusterInput = {},
): Component[] {
  const lifecycle = new PodLifecycle(settings, {
    observedStartups: observedStartups(existing),
    gates: new ReadinessGates(unpatched),
    failingStarts: new FailingStarts(unpatched),
  });
  return [
    ...kubeletComponents(lifecycle),
    ...nodeHealthComponents(settings),
    conditionTaints,
    outageTaints,
    taintEviction,
    podCollector,
    budgets,
    ...drainComponents,
    ...upgradeComponents,
    ephemeralVolumes,
    binder,
    ...reclaimComponents,
    finalizerController(settings.stuckFinalizers ?? [], assume),
    ...attachComponents((world, ref, pod) => lifecycle.start(world, ref, pod)),
  ];
}
