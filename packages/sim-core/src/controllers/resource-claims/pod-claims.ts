// Makes a pod's claims from their templates, and waives those that the input does not cover.

import { CLAIM_TEMPLATE, claimRefOf, claimStatusOf, isWaived, reservedFor } from "../../api/devices/claims.ts";
import { withMetadata, withStatus } from "../../api/edits.ts";
import { isActive } from "../../api/pod/state.ts";
import { makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { ResourceClaim, ResourceClaimTemplate } from "../../api/shapes/devices.ts";
import type { Pod, PodResourceClaim } from "../../api/shapes/pod.ts";
import { createObject } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { claimOwnedBy } from "../../scheduler/plugins/dynamic-resources/reserve.ts";
import { concludeSync, type RefusedRequest } from "../owned/refusals.ts";
import type { Coverage } from "./coverage.ts";

const NAME = "resource-claims";

export function claimFrom({ spec }: ResourceClaimTemplate, pod: Pod, { name }: PodResourceClaim): ResourceClaim {
  const annotations = { ...spec.metadata?.annotations, "resource.kubernetes.io/pod-claim-name": name };
  return withMetadata(claimOwnedBy(pod, name, spec.spec), { labels: spec.metadata?.labels, annotations });
}

export const templateRefOf = (pod: Pod, entry: PodResourceClaim): Ref =>
  makeRef(CLAIM_TEMPLATE, pod.metadata.namespace, entry.resourceClaimTemplateName ?? "");

/** With no claim's name, the entry is waived. */
export function setClaimStatus(world: World, ref: Ref, { name }: PodResourceClaim, resourceClaimName?: string): void {
  const pod = world.store.get<Pod>(ref)!;
  const others = pod.status.resourceClaimStatuses?.filter((status) => status.name !== name) ?? [];
  world.write(withStatus(pod, { resourceClaimStatuses: [...others, { name, resourceClaimName }] }));
}

function generateClaim(world: World, pod: Pod, entry: PodResourceClaim): RefusedRequest | undefined {
  const [ref, templateRef] = [refOf(pod), templateRefOf(pod, entry)];
  const template = world.store.get<ResourceClaimTemplate>(templateRef);
  const notFound = `resource claim template "${entry.resourceClaimTemplateName}" not found`;
  const answer = template
    ? createObject(world, claimFrom(template, pod, entry), "resource-claim-controller")
    : {
        admitted: false as const,
        message: notFound,
        rule: CLAIM_TEMPLATE,
        kind: "MissingObject" as const,
        waitsOn: [templateRef],
      };
  if (answer.admitted) {
    setClaimStatus(world, ref, entry, answer.object.metadata.name);
    return undefined;
  }
  const message = `PodResourceClaim ${entry.name}: ${answer.message}`;
  world.report({ type: "Warning", reason: "FailedResourceClaimCreation", object: ref, message });
  return { what: `Its resource claim ${entry.name}`, refusal: answer };
}

export function podClaims(coverage: Coverage): Component {
  function doubt(world: World, object: Ref, message: string): void {
    const impact = {
      effect: "delay",
      workload: object,
      preexisting: world.nowMs === 0 && coverage.has(object),
    } as const;
    giveNotice(world, { kind: "unmodelled", id: "scheduler/resource-claims", message, object, impact });
  }

  function tend(world: World, pod: Pod, entry: PodResourceClaim): RefusedRequest | undefined {
    const ref = refOf(pod);
    if (pod.spec.nodeName) {
      const claim = world.store.get<ResourceClaim>(claimRefOf(pod, entry) ?? "");
      if (claim?.status?.allocation) world.write(reservedFor(claim, pod));
      else
        doubt(world, ref, "A pod that names its node gets no devices from the scheduler. It is run as if it had them.");
      return undefined;
    }
    const gap = coverage.gapOf(pod, entry, world.store);
    if (gap || isWaived(pod, entry)) {
      doubt(
        world,
        ref,
        `The input lacks ${gap ?? "a claim"}, so pods that need it are placed as if their devices were on every node.`,
      );
      setClaimStatus(world, ref, entry);
      return undefined;
    }
    return entry.resourceClaimName || claimStatusOf(pod, entry) ? undefined : generateClaim(world, pod, entry);
  }

  return {
    name: NAME,
    immediate: true,
    watches: {
      Pod({ ref, before, after, object }: Change<Pod>, world) {
        if (!(before && after) && object.spec.resourceClaims && !(world.isLoading && object.spec.nodeName))
          world.wake(NAME, ref);
      },
    },
    step(ref, world) {
      const pod = world.store.get<Pod>(ref);
      const refused = pod && isActive(pod) ? pod.spec.resourceClaims?.map((entry) => tend(world, pod, entry)) : [];
      concludeSync(world, NAME, ref, refused?.find(Boolean));
    },
  };
}
