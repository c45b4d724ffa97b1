import { withMetadata, withSpec } from "../../../api/edits.ts";
import { isTerminating } from "../../../api/pod/state.ts";
import { matchesNodeSelector } from "../../../api/selector.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { PersistentVolume, PersistentVolumeClaim } from "../../../api/shapes/storage.ts";
import { CLAIM, isBound, VOLUME } from "../../../api/storage/claims.ts";
import { SELECTED_NODE_ANNOTATION } from "../../../api/well-known.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import type { World } from "../../../engine/world.ts";
import { contentId } from "../../cache/content-id.ts";
import type { SchedulerCache } from "../../cache/scheduler-cache.ts";
import type { Filter, Obstacle } from "../../framework/filter.ts";
import { keepPassingNodes, rejectingInPreFilter, unresolvable } from "../../framework/filter.ts";
import type { Plugin } from "../../framework/plugin.ts";
import { describeUnmet } from "../node-affinity.ts";
import { type ClaimUse, claimsOf, classOf, storageHints, volumeOf } from "./claims.ts";
import { delayedBinder } from "./delayed-binding.ts";

const NAME = "VolumeBinding";
const KINDS = [CLAIM, VOLUME, "StorageClass", "CSINode", "CSIDriver", "CSIStorageCapacity"];
const UNBOUND = unresolvable(NAME, "pod has unbound immediate PersistentVolumeClaims");
const ELSEWHERE = "node(s) didn't match PersistentVolume's node affinity";
const ELSEWHERE_OLD_WORDING = "node(s) had volume node affinity conflict";
const GONE = "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)";
const LACKS = {
  volume: "node(s) didn't find available persistent volumes to bind",
  space: "node(s) did not have enough free storage",
};

const waitsForConsumer = (claim: PersistentVolumeClaim, store: StoreReader) =>
  !claim.spec.volumeName && classOf(claim, store)?.volumeBindingMode === "WaitForFirstConsumer";

const waitingClaims = (uses: ClaimUse[], store: StoreReader) =>
  [...new Set(uses.map(({ claim }) => claim))].filter(
    (claim): claim is PersistentVolumeClaim => !!claim && waitsForConsumer(claim, store),
  );

function faultOf({ name, claim, isEphemeral }: ClaimUse): string | undefined {
  const context = `persistentvolumeclaim "${name}"`;
  if (!claim)
    return isEphemeral ? `waiting for ephemeral volume controller to create the ${context}` : `${context} not found`;
  if (claim.status?.phase === "Lost")
    return `${context} bound to non-existent persistentvolume "${claim.spec.volumeName}"`;
  return isTerminating(claim) ? `${context} is being deleted` : undefined;
}

function preFilterRejectionOf(uses: ClaimUse[], store: StoreReader): Filter | undefined {
  for (const use of uses) {
    const fault = faultOf(use);
    if (fault) return rejectingInPreFilter(unresolvable(NAME, fault), fault, use.field);
  }
  const unbound = uses.find(({ claim }) => !isBound(claim!) && !waitsForConsumer(claim!, store));
  return (
    unbound &&
    rejectingInPreFilter(
      UNBOUND,
      `claim ${unbound.name} has no volume, and its class does not wait for a pod`,
      unbound.field,
    )
  );
}

/** For the usual pod, whose claims all have their volumes. Those of one zone share the answers. */
function affinityFilter(cache: SchedulerCache, volumes: readonly PersistentVolume[], reason: string) {
  const rules = volumes.map(({ spec }) => spec.nodeAffinity?.required);
  const { values } = cache.perNodeValues(`is away from volumes ${rules.map(contentId)}`, (node) =>
    rules.every((required) => matchesNodeSelector(required, node)) ? 0 : 1,
  );
  const rejection = unresolvable(NAME, reason);
  return {
    check: (slot: number) => (values[slot] ? rejection : undefined),
    filterBatch: (slots: Int32Array, from: number, to: number) => keepPassingNodes(values, slots, from, to),
  };
}

/** Reserves a volume for each claim that waited for this pod, or asks for one to be made on its node. */
function reserve(pod: Pod, node: Node, world: World): void {
  if (!pod.spec.volumes) return;
  const { store } = world;
  for (const { claim, volume } of delayedBinder(waitingClaims(claimsOf(pod, store), store), store)(node)) {
    const { name, namespace = "default", annotations } = claim.metadata;
    if (volume) world.write(withSpec(volume, { claimRef: { name, namespace } }));
    else {
      const selected = { ...annotations, [SELECTED_NODE_ANNOTATION]: node.metadata.name };
      world.write(withMetadata(claim, { annotations: selected }));
    }
  }
}

export const volumeBinding: Plugin = {
  name: NAME,
  needs: "a node where its volumes can be had",
  ignoresPods: true,
  preFilter({ pod, cache, store, features }) {
    const uses = claimsOf(pod, store);
    if (uses.length === 0) return undefined;
    const preFilterRejection = preFilterRejectionOf(uses, store);
    if (preFilterRejection) return preFilterRejection;
    const bound = uses
      .filter(({ claim }) => isBound(claim!))
      .map((use) => ({ use, volume: volumeOf(use.claim!, store) }));
    const bindingsOn = delayedBinder(waitingClaims(uses, store), store);
    const elsewhere = features.rewordedVolumeAffinity ? ELSEWHERE : ELSEWHERE_OLD_WORDING;

    /** Words are costly, and most rejections are never read. */
    function faultsOn(node: Node): { reason: string; use: ClaimUse; describe(): string }[] {
      const ofBound = bound.flatMap(({ use, volume }) => {
        if (!volume) return [{ reason: GONE, use, describe: () => `the volume of claim ${use.name} does not exist` }];
        const required = volume.spec.nodeAffinity?.required;
        const describe = () => `the volume of claim ${use.name} requires ${describeUnmet(required!, node)}`;
        return matchesNodeSelector(required, node) ? [] : [{ reason: elsewhere, use, describe }];
      });
      const ofWaiting = bindingsOn(node).flatMap(({ claim, problem }) => {
        if (!problem) return [];
        const use = uses.find((other) => other.claim === claim)!;
        return [{ reason: LACKS[problem.lacks], use, describe: () => problem.detail }];
      });
      return [...ofBound, ...ofWaiting];
    }

    const explain = (slot: number): Obstacle[] =>
      faultsOn(cache.nodes[slot]!).map(({ reason, use, describe }) => ({
        plugin: NAME,
        reason,
        detail: describe(),
        field: use.field,
      }));
    const volumes = bound.flatMap(({ volume }) => volume ?? []);
    if (volumes.length === uses.length) return { ...affinityFilter(cache, volumes, elsewhere), explain };
    return {
      check(slot) {
        const reasons = faultsOn(cache.nodes[slot]!).map(({ reason }) => reason);
        return reasons.length > 0 ? unresolvable(NAME, ...new Set(reasons)) : undefined;
      },
      explain,
    };
  },
  reserve,
  kinds: KINDS,
  reads: ({ filter }) => (filter ? KINDS : []),
  queueingHints: storageHints(...KINDS),
};
