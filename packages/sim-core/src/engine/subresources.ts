// Requests to subresources. Policies and webhooks for the parent's own kind do not see them.

import type { Refusal } from "../api/admission.ts";
import { type Scalable, scaledTo } from "../api/scale.ts";
import { formatSelector } from "../api/selector-text.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Answer, PolicyRequest } from "./admission-request.ts";
import type { World } from "./world.ts";

export const SCHEDULER_USER = "system:kube-scheduler";

const namesOf = ({ metadata: { name, namespace } }: KubeObject) => ({ name, namespace });

export function bindingOf(parent: Pod): PolicyRequest {
  const target = { kind: "Node", name: parent.spec.nodeName };
  const object = { apiVersion: "v1", kind: "Binding", metadata: namesOf(parent), target };
  return { operation: "CREATE", object, subresource: { name: "binding", parent }, requester: SCHEDULER_USER };
}

export function evictionOf(parent: Pod, requester?: string): PolicyRequest {
  const object = { apiVersion: "policy/v1", kind: "Eviction", metadata: namesOf(parent) };
  return { operation: "CREATE", object, subresource: { name: "eviction", parent }, requester };
}

/** Asked before the pod's budget is. The deletion that follows meets no admission. */
export function reviewEviction(world: World, parent: Pod, requester?: string): Refusal | undefined {
  const { review } = world.wiring;
  if (!review) return undefined;
  const answer = review(evictionOf(parent, requester), world);
  return answer.admitted ? undefined : answer;
}

/** A count of 0 is left out, as the API server leaves it out. */
const scaleOf = (workload: Scalable, replicas: number): KubeObject => ({
  apiVersion: "autoscaling/v1",
  kind: "Scale",
  metadata: namesOf(workload),
  spec: replicas === 0 ? {} : { replicas },
  status: { replicas: workload.status?.replicas ?? 0, selector: formatSelector(workload.spec.selector) },
});

/** Gives the workload for the caller to write. A policy may have changed the count. */
export function reviewScale<T extends Scalable>(
  world: World,
  parent: T,
  wanted: number,
  requester?: string,
): Answer<T> {
  const { review } = world.wiring;
  if (!review) return { admitted: true, object: scaledTo(parent, wanted) };
  const [object, oldObject] = [scaleOf(parent, wanted), scaleOf(parent, parent.spec.replicas)];
  const subresource = { name: "scale", parent } as const;
  const answer = review({ operation: "UPDATE", object, oldObject, subresource, requester }, world);
  if (!answer.admitted) return answer;
  const { replicas = 0 } = (answer.object.spec ?? {}) as { replicas?: number };
  if (Number.isInteger(replicas) && replicas >= 0)
    return { admitted: true, object: replicas === parent.spec.replicas ? parent : scaledTo(parent, replicas) };
  const message = `Scale.autoscaling "${parent.metadata.name}" is invalid: spec.replicas: Invalid value: ${JSON.stringify(replicas)}: must be greater than or equal to 0`;
  return { admitted: false, message, rule: "validation", kind: "Invalid", waitsOn: [] };
}
