// Generic ephemeral volumes: each gets a claim that its pod owns, and that therefore goes when the pod does.

import { isActive } from "../../api/pod/state.ts";
import { controllerRefOf, ownedBy, type Ref } from "../../api/ref.ts";
import type { Pod, Volume } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { CLAIM, claimNameOf } from "../../api/storage/claims.ts";
import { createObject } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { concludeSync, type RefusedRequest } from "../owned/refusals.ts";

const NAME = "ephemeral-volume";

function ensureClaim(world: World, ref: Ref, pod: Pod, volume: Volume): RefusedRequest | undefined {
  const template = volume.ephemeral?.volumeClaimTemplate;
  if (!template) return undefined;
  const { namespace } = pod.metadata;
  const name = claimNameOf(pod, volume);
  const warn = (why: string) =>
    world.report({
      type: "Warning",
      reason: "FailedBinding",
      object: ref,
      message: `ephemeral volume ${volume.name}: ${why}`,
    });
  const existing = world.store.find<PersistentVolumeClaim>(CLAIM, namespace, name);
  if (existing) {
    const why = `PVC ${namespace}/${name} was not created for pod ${namespace}/${pod.metadata.name} (pod is not owner)`;
    if (controllerRefOf(existing) !== ref) warn(why);
    return undefined;
  }
  const metadata = { ...template.metadata, name, namespace, ownerReferences: [ownedBy(pod)] };
  const answer = createObject(
    world,
    { apiVersion: "v1", kind: CLAIM, metadata, spec: template.spec },
    "ephemeral-volume-controller",
  );
  if (answer.admitted) return undefined;
  warn(`create PVC ${name}: ${answer.message}`);
  return { what: `The claim of its ephemeral volume ${volume.name}`, refusal: answer };
}

export const ephemeralVolumes: Component = {
  name: NAME,
  immediate: true,
  watches: {
    Pod({ ref, before, after, object }: Change<Pod>, world) {
      if (!(before && after) && object.spec.volumes?.some(({ ephemeral }) => ephemeral)) world.wake(NAME, ref);
    },
  },
  step(ref, world) {
    const pod = world.store.get<Pod>(ref);
    const wanting = pod && isActive(pod) && pod.status.phase === "Pending";
    const refused = wanting ? pod.spec.volumes!.map((volume) => ensureClaim(world, ref, pod, volume)) : [];
    concludeSync(world, NAME, ref, refused.find(Boolean));
  },
};
