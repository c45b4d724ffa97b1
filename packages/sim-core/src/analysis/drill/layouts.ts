// Where the input does not say where its pods run, chance places them, and a drill must not rest on one such layout.

import { nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { compareText } from "../../support/json.ts";
import { hasPlacedPods } from "../sampling/chance.ts";
import { ONE_OF_EACH, startSample } from "../sampling/sampler.ts";
import type { PlannedDisruption } from "./planned-disruption.ts";
import { asSettled, playDisruption, type SettledCluster, settled } from "./settled-cluster.ts";

export interface Layout {
  /** Before the apply, if there is one. */
  start: SettledCluster;
  cluster: SettledCluster;
}

/** Shared among the layouts, since every disruption is tried on each. */
const MOST_PODS = 1000;

const layoutOf = ({ store }: World): string =>
  [
    ...store.list("Node").map(refOf),
    ...store.list<Pod>("Pod").map((pod) => `${workloadOf(store, pod)} ${pod.spec.nodeName}`),
  ]
    .sort(compareText)
    .join("\n");

export function nodesOfWorkload({ store }: World, workload: Ref): Ref[] {
  const pods = workload.startsWith("Pod/") ? [store.get<Pod>(workload)] : store.podsOf(workload);
  return pods.flatMap((pod) => (pod?.spec.nodeName ? nodeRef(pod.spec.nodeName) : []));
}

/** The cluster as that turn settles it. Pods take their usual times: it is not yet being disrupted. */
export function settledInTurn(prepared: Prepared, turn: number): SettledCluster {
  const { seed } = prepared.scenario;
  const sample = { seed, turn, noiseSeed: seed + turn, delaysFromMs: Number.POSITIVE_INFINITY };
  return settled(startSample((chooser) => new Simulation(prepared, chooser), sample));
}

/** Each differs from the given one, and from the others. */
export function otherLayouts({ start, cluster }: Layout, apply?: PlannedDisruption) {
  const { world } = cluster.simulation;
  const count = hasPlacedPods(world) ? Math.min(ONE_OF_EACH, Math.floor(MOST_PODS / world.store.count("Pod"))) : 1;
  const seen = new Set(count > 1 ? [layoutOf(world)] : []);
  const layouts: Layout[] = [];
  for (let turn = 1; turn < count; turn++) {
    const before = settledInTurn(start.simulation.prepared, turn);
    const after = apply ? asSettled(playDisruption(before, apply, turn)) : before;
    const layout = layoutOf(after.simulation.world);
    if (!seen.has(layout)) layouts.push({ start: before, cluster: after });
    seen.add(layout);
  }
  return { layouts, isLeftToOneSeed: count < 2 && hasPlacedPods(world) };
}
