// When a pod has finished or is gone, its claims let go of their devices, and those that were made for it are deleted.

import { claimRefOf, RESOURCE_CLAIM, releasedBy } from "../../api/devices/claims.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { controllerOf, type Ref, refOf } from "../../api/ref.ts";
import type { ResourceClaim } from "../../api/shapes/devices.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { deleteObject, finishDeletion } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { Table } from "../../engine/state/table.ts";

const NAME = "resource-claim-release";

/** By claim, the names of the pods that have done with it. */
const leavers = new Table<string[]>("claim-leavers", { followsObject: true });

/** With the one for its extended resources, which its spec does not name. */
export function claimsOf(pod: Pod, store: StoreReader): ResourceClaim[] {
  const named = (pod.spec.resourceClaims ?? []).flatMap((entry): Ref[] => [claimRefOf(pod, entry) ?? []].flat());
  const refs = new Set([...named, ...store.childrenOf(refOf(pod), RESOURCE_CLAIM).map(refOf)]);
  return [...refs].flatMap((ref) => store.get<ResourceClaim>(ref) ?? []);
}

export const claimRelease: Component = {
  name: NAME,
  activatedBy: RESOURCE_CLAIM,
  watches: {
    Pod({ before, after, object }: Change<Pod>, world) {
      if ((after && !isFinished(after)) || (before && isFinished(before))) return;
      for (const ref of claimsOf(object, world.store).map(refOf)) {
        leavers.set(world, ref, [...(leavers.get(world, ref) ?? []), object.metadata.name].sort());
        world.wake(NAME, ref);
      }
    },
  },
  step(ref, world) {
    const claim = world.store.get<ResourceClaim>(ref);
    if (!claim) return;
    const podNames = leavers.get(world, ref) ?? [];
    leavers.delete(world, ref);
    const released = releasedBy(claim, podNames);
    if (released !== claim) world.write(released);
    const owner = controllerOf(claim);
    if (isTerminating(claim)) finishDeletion(world, ref);
    else if (owner?.kind === "Pod" && podNames.includes(owner.name))
      deleteObject(world, ref, { requester: "resource-claim-controller" });
  },
};
