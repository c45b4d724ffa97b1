// Karpenter, as a provisioner.

import type { Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { MINUTE_MS } from "../../support/duration.ts";
import type { Provisioner } from "../provisioner.ts";
import { adoption } from "./adoption.ts";
import type { KarpenterConfig } from "./config.ts";
import { replacements } from "./disruption/commands.ts";
import { hasDriftedNodes } from "./disruption/drift.ts";
import { disruptionLoop } from "./disruption/loop.ts";
import { explainStay } from "./disruption/why-node-stays.ts";
import { instanceTypesFor } from "./instance-types/of-pool.ts";
import { covers, forgetWhatIsBack } from "./instance-types/stock.ts";
import { markedForDeletion } from "./node-claims.ts";
import { poolsIn } from "./node-pool.ts";
import { PROVISIONER } from "./provisioning/batcher.ts";
import { runPass } from "./provisioning/pass.ts";
import { initialization, registration } from "./provisioning/registration.ts";
import { STATIC_POOLS, staticPools } from "./provisioning/static-pools.ts";
import { explainWaits, podsWaitingForNodes } from "./provisioning/why-no-node.ts";
import { drainComponents } from "./termination/drain.ts";
import { forcedTerminations } from "./termination/forced.ts";
import { terminate } from "./termination/terminate.ts";
import { inputWatches, wakeLoops } from "./watches.ts";

const OFFERINGS = "karpenter-offerings";
/** For this long, Karpenter does not ask again for what it could not get. */
const UNAVAILABLE_MS = 3 * MINUTE_MS;

const retryOfferings = (world: World) => world.wakeAt(OFFERINGS, "", world.nowMs + UNAVAILABLE_MS);

export function karpenter(config: KarpenterConfig): Provisioner {
  const hasStaticPools = config.flags["feature-gates"].StaticCapacity === true;
  function lookAgain(world: World): void {
    wakeLoops(world, config, "major");
    if (hasStaticPools) for (const name of config.poolNames) world.wake(STATIC_POOLS, name);
  }
  const provisioner: Component = {
    name: PROVISIONER,
    watches: inputWatches(config),
    step: (_key, world) => runPass(world, config),
    blockers: (world) => podsWaitingForNodes(world, config),
  };
  const offerings: Component = {
    name: OFFERINGS,
    step(_key, world) {
      forgetWhatIsBack(world);
      lookAgain(world);
    },
  };
  return {
    // Adoption comes first, since the others' watchers read the claims.
    components: [
      adoption(config),
      provisioner,
      offerings,
      registration((world, name) => {
        terminate(world, name, "its node did not register within 15m");
        lookAgain(world);
      }),
      initialization(config.flags),
      ...(hasStaticPools ? [staticPools(config)] : []),
      ...disruptionLoop(config),
      replacements,
      ...drainComponents(config),
      ...forcedTerminations(config, retryOfferings),
    ],
    onCloudChange: retryOfferings,
    offers: (world, machines) =>
      poolsIn(world.store)
        .flatMap((pool) => instanceTypesFor(world, config, pool))
        .some(({ name, offerings }) =>
          offerings.some((offering) => covers(machines, { ...offering, instanceType: name })),
        ),
    hasNodesToRemove: (world) => markedForDeletion.size(world) > 0 || hasDriftedNodes(world),
    whyNoNewNode: (world, pod) => explainWaits(world, config, [pod])[0]!,
    whyNodeStays: (world, node) => explainStay(world, config, node),
  };
}

export const hasKarpenter = ({ wiring }: World): boolean => wiring.components.some(({ name }) => name === PROVISIONER);
