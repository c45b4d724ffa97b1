// Why a Deployment's rollout does not move on.

import { isActive, isFinished } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import type { World } from "../../engine/world.ts";
import { sumOf } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import type { Stall } from "../owned/stall.ts";
import { fewestAvailableOf, givenBounds, isRolling, maxUnavailableOf } from "./bounds.ts";
import { availableIn, type Generations, generationsOf, sizeOf, totalSize } from "./replica-sets.ts";
import { nextCurrentSize, rescale, shrinkOld, wasScaled } from "./sizing.ts";

function unavailabilityText(deployment: Deployment, generations: Generations): string {
  const { replicas } = deployment.spec;
  const given = givenBounds(deployment).maxUnavailable;
  const allowed = maxUnavailableOf(deployment);
  const isShare = typeof given === "string" && given !== "0%";
  if (allowed === 0) {
    return `No old pod may stop: maxUnavailable ${isShare ? `${given} of ${replicas} rounds down to 0` : "is 0"}.`;
  }
  const available = sumOf(generations.all, availableIn);
  const needed = `${fewestAvailableOf(deployment)} of ${replicas} must stay available`;
  return `No more old pods may stop: with maxUnavailable ${given}, ${needed}, and ${available} ${available === 1 ? "is" : "are"}.`;
}

export function stallOf(world: World, deployment: Deployment): Stall | undefined {
  const generations = generationsOf(world.store, deployment);
  const { current, old } = generations;
  const { paused, replicas } = deployment.spec;
  if (paused) {
    const isPending = replicas > 0 && (!current || totalSize(old) > 0);
    return isPending
      ? { summary: "The rollout is paused, and goes on when it is resumed.", path: ["paused"], kind: "RolloutPaused" }
      : undefined;
  }
  if (wasScaled(deployment, generations)) {
    if (rescale(deployment, generations).length > 0 || (current && totalSize(old) === 0)) return undefined;
    const summary =
      "The controller still takes the last change of replicas as unfinished, and starts no rollout until replicas changes again.";
    return { summary, path: ["replicas"] };
  }
  if (!isRolling(deployment)) {
    const pods = old.flatMap((set) => world.store.podsOf(refOf(set))).filter((pod) => !isFinished(pod));
    if (pods.length === 0 || pods.some(isActive) || (current && sizeOf(current) > 0)) return undefined;
    const summary = `No new pod may start: Recreate waits for ${counted(pods.length, "old pod")} to finish terminating.`;
    return { summary, path: ["strategy", "type"], rule: "Recreate", pods: pods.map(refOf) };
  }
  if (!current || totalSize(old) === 0) return undefined;
  // A ReplicaSet that cannot delete its surplus pods holds the rollout, and the refusal says so.
  if (old.some((set) => availableIn(set) > sizeOf(set))) return undefined;
  const canMove =
    nextCurrentSize(deployment, generations) !== sizeOf(current) || shrinkOld(deployment, current, old).length > 0;
  if (canMove) return undefined;
  return {
    summary: unavailabilityText(deployment, generations),
    path: ["strategy", "rollingUpdate", "maxUnavailable"],
  };
}
