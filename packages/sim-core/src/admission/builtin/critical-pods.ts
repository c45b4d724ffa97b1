// GKE's API servers admit a pod of a system-critical class only where a ResourceQuota of its namespace names the class.

import type { Refusal } from "../../api/admission.ts";
import { isActive } from "../../api/pod/state.ts";
import { makeRef } from "../../api/ref.ts";
import type { ResourceQuota } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import { giveNotice } from "../../engine/notices.ts";
import { removedRefs } from "../../engine/removals.ts";
import type { World } from "../../engine/world.ts";
import { isCoveredBy } from "../quota/charges.ts";
import { subjectOf } from "../refusal.ts";

const KIND = "ResourceQuota";
export const CRITICAL_CLASSES = ["system-node-critical", "system-cluster-critical"];
/** GKE keeps a quota in each of its own namespaces. */
const MANAGED_NAMESPACE = /^(?:kube-system|gmp-system|gke-.*)$/;

const REFUSAL: Refusal = {
  admitted: false,
  message: `insufficient quota to match these scopes: [{PriorityClass In [${CRITICAL_CLASSES.join(" ")}]}]`,
  rule: KIND,
  kind: "CriticalPodQuota",
  explanation: "GKE admits a pod of these classes only in a namespace that has a ResourceQuota for them.",
  waitsOn: [KIND],
};

const isGkeNode = ({ kind, metadata }: KubeObject) =>
  kind === "Node" && metadata.labels?.["cloud.google.com/gke-nodepool"] !== undefined;

const isCritical = (object: KubeObject): object is Pod =>
  isPod(object) && CRITICAL_CLASSES.includes(object.spec.priorityClassName ?? "");

function namesClassOf(quota: ResourceQuota, pod: Pod): boolean {
  if (quota.spec.scopes?.includes("PriorityClass")) return true;
  return (quota.spec.scopeSelector?.matchExpressions ?? []).some(
    (scope) =>
      scope.scopeName === "PriorityClass" &&
      isCoveredBy({ ...quota, spec: { scopeSelector: { matchExpressions: [scope] } } }, pod),
  );
}

/** An input that has kube-system's quota covers quotas, so it has them all. */
function showsNoQuota(world: World, namespace: string): boolean {
  const prefix = makeRef(KIND, namespace, "");
  return world.store.listIn(KIND, "kube-system").length > 0 || removedRefs(world).some((ref) => ref.startsWith(prefix));
}

/** Checks a new object. `objects` are all that the input gives. */
export function criticalPodCheck(objects: readonly KubeObject[]) {
  const isGke = objects.some(isGkeNode);
  const live = isGke
    ? objects.filter(isCritical).filter((pod) => pod.spec.nodeName && pod.status && isActive(pod))
    : [];
  const runsCriticalPods = new Set(live.map(({ metadata }) => metadata.namespace));

  return (object: KubeObject, world: World): Refusal | undefined => {
    if (!isGke || !isCritical(object)) return undefined;
    const namespace = object.metadata.namespace!;
    if (MANAGED_NAMESPACE.test(namespace)) return undefined;
    if (world.store.listIn<ResourceQuota>(KIND, namespace).some((quota) => namesClassOf(quota, object)))
      return undefined;
    if (showsNoQuota(world, namespace)) return REFUSAL;
    if (runsCriticalPods.has(namespace)) return undefined;
    const subject = subjectOf(object);
    giveNotice(world, {
      kind: "unmodelled",
      id: `critical-pods-quota/${namespace}`,
      object: subject,
      impact: { effect: "delay", workload: subject },
      message: `GKE refuses a ${object.spec.priorityClassName} pod unless a ResourceQuota in ${namespace} names that class, and the input has none. Add one, or include the cluster's: kubectl get resourcequota -A -o yaml.`,
    });
    return undefined;
  };
}
