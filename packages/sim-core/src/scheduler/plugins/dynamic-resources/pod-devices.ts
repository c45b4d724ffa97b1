// All that one pod needs of devices, and what a node can make of it.

import {
  CLAIM_TEMPLATE,
  claimRefOf,
  DEVICE_CLASS,
  isReservedFor,
  isWaived,
  RESOURCE_CLAIM,
  requestsIn,
} from "../../../api/devices/claims.ts";
import type { Features } from "../../../api/features.ts";
import { isTerminating } from "../../../api/pod/state.ts";
import { nameOfRef } from "../../../api/ref.ts";
import { matchesNodeSelector } from "../../../api/selector.ts";
import type { ResourceClaim, ResourceClaimSpec, ResourceClaimTemplate } from "../../../api/shapes/devices.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod, PodResourceClaim } from "../../../api/shapes/pod.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { deepEqual } from "../../../support/json.ts";
import type { Demand } from "./allocator.ts";
import { candidatesFor } from "./candidates.ts";
import { leftToClasses, type ServedResource, servedResourcesOf } from "./extended-resources.ts";
import { poolsByNode } from "./inventory.ts";

const MOST_CONSUMERS = 256;

export interface ClaimUse {
  entry: PodResourceClaim;
  claim: ResourceClaim;
  field: FieldPath;
}

/** It keeps the pod from every node. */
export interface ClaimFault {
  /** Kubernetes' own words. */
  reason: string;
  detail: string;
  field: FieldPath;
}

export interface PodDemand extends Demand {
  spec: ResourceClaimSpec;
  /** Absent for the extended resources, whose claim is made once the node is known. */
  use?: ClaimUse;
}

const claimFor = (served: readonly ServedResource[]): ResourceClaimSpec => ({
  devices: { requests: served.map(({ resource, ...exactly }) => ({ name: resource.split("/")[1]!, exactly })) },
});

export class PodDevices {
  readonly uses: ClaimUse[] = [];
  readonly served: ServedResource[];
  readonly fault: ClaimFault | undefined;
  readonly #pod: Pod;
  readonly #store: StoreReader;
  readonly #features: Features;

  constructor(pod: Pod, store: StoreReader, features: Features) {
    this.#pod = pod;
    this.#store = store;
    this.#features = features;
    this.served = servedResourcesOf(pod, store, features);
    for (const [position, entry] of (pod.spec.resourceClaims ?? []).entries()) {
      const field = ["spec", "resourceClaims", position];
      const fault = isWaived(pod, entry) ? undefined : this.#add(entry, field);
      this.fault ??= fault && { ...fault, field };
    }
  }

  get isEmpty(): boolean {
    return this.uses.length + this.served.length === 0 && !this.fault;
  }

  /** Whether a replica's claims, made from the same templates, would be like these. */
  get isLikeReplicas(): boolean {
    const { namespace } = this.#pod.metadata;
    const isFresh = ({ entry: { resourceClaimTemplateName: name }, claim }: ClaimUse) => {
      if (!name) return !isReservedFor(claim, this.#pod);
      const template = this.#store.find<ResourceClaimTemplate>(CLAIM_TEMPLATE, namespace, name);
      return !claim.status?.allocation && deepEqual(template?.spec.spec, claim.spec);
    };
    return !this.fault && this.uses.length === (this.#pod.spec.resourceClaims?.length ?? 0) && this.uses.every(isFresh);
  }

  /** Its claims that have devices already, which the node cannot reach. */
  unavailableOn(node: Node): ClaimUse[] {
    return this.uses.filter(({ claim }) => !matchesNodeSelector(claim.status?.allocation?.nodeSelector, node));
  }

  /** What has yet to be allocated. */
  demandsOn(node: Node): PodDemand[] {
    const pools = poolsByNode(this.#store)(node);
    const demandOf = (spec: ResourceClaimSpec, use?: ClaimUse): PodDemand => ({
      spec,
      use,
      constraints: spec.devices?.constraints ?? [],
      requests: requestsIn(spec).map((alternatives) =>
        alternatives.map((request, at) => candidatesFor(request, pools, this.#store, this.#features, at)),
      ),
    });
    const served = leftToClasses(this.served, node);
    return [
      ...this.uses.filter(({ claim }) => !claim.status?.allocation).map((use) => demandOf(use.claim.spec, use)),
      ...(served.length > 0 ? [demandOf(claimFor(served))] : []),
    ];
  }

  #add(entry: PodResourceClaim, field: FieldPath): Omit<ClaimFault, "field"> | undefined {
    const { name: podName, namespace } = this.#pod.metadata;
    const ref = claimRefOf(this.#pod, entry);
    if (!ref) {
      const template = entry.resourceClaimTemplateName!;
      const why = this.#store.find(CLAIM_TEMPLATE, namespace, template)
        ? "has not been made into a claim"
        : "does not exist";
      return {
        reason: `pod "${namespace}/${podName}": ResourceClaim not created yet`,
        detail: `${CLAIM_TEMPLATE} ${template} ${why}`,
      };
    }
    const [name, claim] = [nameOfRef(ref), this.#store.get<ResourceClaim>(ref)];
    const fault = (reason: string, state: string) => ({ reason, detail: `${RESOURCE_CLAIM} ${name} ${state}` });
    if (!claim) return fault(`could not find ResourceClaim "${namespace}/${name}"`, "does not exist");
    if (isTerminating(claim)) return fault(`resourceclaim "${name}" is being deleted`, "is being deleted");
    if (!this.uses.some((use) => use.claim === claim)) this.uses.push({ entry, claim, field });
    if (claim.status?.allocation) {
      const isFull = (claim.status.reservedFor?.length ?? 0) >= MOST_CONSUMERS && !isReservedFor(claim, this.#pod);
      return isFull
        ? fault("resourceclaim in use", `is shared by ${MOST_CONSUMERS} pods, the most allowed`)
        : undefined;
    }
    const classless = requestsIn(claim.spec)
      .flat()
      .find(({ deviceClassName = "" }) => !this.#store.find(DEVICE_CLASS, undefined, deviceClassName));
    const reason = classless && `request ${classless.name}: device class ${classless.deviceClassName} does not exist`;
    return reason ? { reason, detail: `claim ${entry.name}, ${reason}` } : undefined;
  }
}
