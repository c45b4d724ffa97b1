// Creating and deleting one member of a StatefulSet, with its claims.

import type { Refusal } from "../../api/admission.ts";
import { withMetadata } from "../../api/edits.ts";
import { isTerminating } from "../../api/pod/state.ts";
import { ownedBy, refOf } from "../../api/ref.ts";
import type { OwnerReference } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { StatefulSet } from "../../api/shapes/workloads.ts";
import { createObject } from "../../engine/api.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import { deletePod } from "../owned/pod-control.ts";
import { type RefusedRequest, reportFailedCreate } from "../owned/refusals.ts";
import { claimsFor } from "./pods-and-claims.ts";

export const STATEFUL_SET_CONTROLLER = "statefulset-controller";

const memberText = (set: StatefulSet, pod: Pod) => `Pod ${pod.metadata.name} in StatefulSet ${set.metadata.name}`;

function reportCreated(world: World, set: StatefulSet, message: string): void {
  world.report({ type: "Normal", reason: "SuccessfulCreate", object: refOf(set), message });
}

function refused(world: World, set: StatefulSet, what: string, attempt: string, refusal: Refusal): RefusedRequest {
  reportFailedCreate(world, refOf(set), refusal, `create ${attempt} failed error: ${refusal.message}`);
  return { what, refusal };
}

export function createMissingClaims(world: World, set: StatefulSet, pod: Pod): RefusedRequest | undefined {
  for (const claim of claimsFor(set, pod.metadata.name)) {
    if (world.store.get(refOf(claim))) continue;
    const { name } = claim.metadata;
    const answer = createObject(world, claim, STATEFUL_SET_CONTROLLER);
    if (!answer.admitted)
      return refused(world, set, `Its claim ${name}`, `Claim ${name} for ${memberText(set, pod)}`, answer);
    reportCreated(world, set, `create Claim ${name} ${memberText(set, pod)} success`);
  }
  return undefined;
}

/** The controller waits for such a claim to go, and then makes a new one. */
function refuseTerminatingClaim(world: World, set: StatefulSet, pod: Pod): RefusedRequest | undefined {
  const claim = claimsFor(set, pod.metadata.name)
    .map((wanted) => world.store.get(refOf(wanted)))
    .find((stored) => stored && isTerminating(stored));
  if (!claim) return undefined;
  const message = `pvc ${claim.metadata.name} is being deleted`;
  const refusal: Refusal = {
    admitted: false,
    message,
    rule: claim.kind,
    kind: "PersistentVolumeClaim",
    waitsOn: [refOf(claim)],
  };
  return refused(world, set, `Its pod ${pod.metadata.name}`, memberText(set, pod), refusal);
}

export function createStatefulPod(world: World, set: StatefulSet, pod: Pod): RefusedRequest | undefined {
  const refusedClaim = createMissingClaims(world, set, pod) ?? refuseTerminatingClaim(world, set, pod);
  if (refusedClaim) return refusedClaim;
  const answer = createObject(world, pod, STATEFUL_SET_CONTROLLER);
  if (!answer.admitted) return refused(world, set, `Its pod ${pod.metadata.name}`, memberText(set, pod), answer);
  reportCreated(world, set, `create ${memberText(set, pod)} successful`);
  return undefined;
}

export function deleteStatefulPod(world: World, set: StatefulSet, pod: Pod): RefusedRequest | undefined {
  const attempt = `delete ${memberText(set, pod)}`;
  const words = { done: `${attempt} successful`, failed: `${attempt} failed error` };
  return deletePod(world, refOf(set), pod, STATEFUL_SET_CONTROLLER, words);
}

/** The retention policy works by ownership: a claim goes when the pod or set that owns it does. */
export function applyRetention(world: World, set: StatefulSet, pod: Pod, isCondemned: boolean): void {
  const { whenDeleted, whenScaled } = set.spec.persistentVolumeClaimRetentionPolicy ?? {};
  const owner = isCondemned && whenScaled === "Delete" ? pod : whenDeleted === "Delete" ? set : undefined;
  const isOurs = ({ name }: OwnerReference) => name === set.metadata.name || name === pod.metadata.name;
  for (const { metadata: template } of set.spec.volumeClaimTemplates ?? []) {
    const claim = world.store.find(
      "PersistentVolumeClaim",
      set.metadata.namespace,
      `${template.name}-${pod.metadata.name}`,
    );
    const owners = claim?.metadata.ownerReferences ?? [];
    const wanted = owner ? [ownedBy(owner)] : [];
    if (!claim || !owners.every(isOurs) || deepEqual(owners, wanted)) continue;
    world.write(withMetadata(claim, { ownerReferences: owner && wanted }));
  }
}
