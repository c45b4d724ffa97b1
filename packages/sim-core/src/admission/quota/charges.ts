// What an object counts for under a ResourceQuota, and whether it falls within the quota's scopes.

import { podLimits, podRequests, qosClassOf } from "../../api/pod/resources.ts";
import { isFinished } from "../../api/pod/state.ts";
import { wholeValue } from "../../api/quantity.ts";
import { meetsRequirement } from "../../api/selector.ts";
import type { ResourceQuota } from "../../api/shapes/cluster.ts";
import type { KubeObject, Requirement } from "../../api/shapes/meta.ts";
import type { PodSpec } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { storageClassNameOf } from "../../api/storage/claims.ts";
import { isPod } from "../../api/workload.ts";
import { countOf } from "../../support/collections.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { resourceOf } from "../refusal.ts";

/** By the names that `spec.hard` uses: millicores for CPU, whole units for the rest. */
export type Charges = ReadonlyMap<string, number>;

/** The resource whose unit a name in `spec.hard` is measured in. */
export const unitOf = (name: string): string => name.replace(/^(?:requests|limits)\./, "");

/** A pod's object counts for as long as it exists. */
export const POD_OBJECT_ONLY: Charges = new Map([["count/pods", 1]]);
const COMPUTE = new Set(["cpu", "memory", "ephemeral-storage"]);
/** These can also be limited without `count/`. */
const PLAIN_COUNTS = new Set(["configmaps", "secrets", "services", "resourcequotas", "replicationcontrollers"]);

/** Whether a name in `spec.hard` counts objects, or the load balancers and node ports of Services. */
export const isCount = (name: string): boolean => /^(?:count\/|services\.)/.test(name) || PLAIN_COUNTS.has(name);

const podCharges = memoByIdentity((spec: PodSpec): Charges => {
  const charges = new Map([...POD_OBJECT_ONLY, ["pods", 1]]);
  for (const [resource, amount] of Object.entries(podRequests(spec))) {
    charges.set(`requests.${resource}`, amount);
    if (!resource.includes("/")) charges.set(resource, amount);
  }
  for (const [resource, amount] of Object.entries(podLimits(spec))) {
    if (COMPUTE.has(resource)) charges.set(`limits.${resource}`, amount);
  }
  return charges;
});

function claimCharges(claim: PersistentVolumeClaim): Charges {
  const className = storageClassNameOf(claim);
  const bytes = wholeValue(claim.spec.resources?.requests?.storage ?? 0);
  const charges = new Map([["count/persistentvolumeclaims", 1]]);
  for (const prefix of className ? ["", `${className}.storageclass.storage.k8s.io/`] : [""]) {
    charges.set(`${prefix}persistentvolumeclaims`, 1).set(`${prefix}requests.storage`, bytes);
  }
  return charges;
}

interface ServiceSpec {
  type?: string;
  ports?: { nodePort?: number }[];
  allocateLoadBalancerNodePorts?: boolean;
}

function serviceCharges({ type, ports, allocateLoadBalancerNodePorts }: ServiceSpec = {}): Charges {
  const isBalancer = type === "LoadBalancer";
  const takesNodePort = (port: { nodePort?: number }) =>
    type === "NodePort" || (isBalancer && (allocateLoadBalancerNodePorts !== false || Boolean(port.nodePort)));
  return new Map([
    ["count/services", 1],
    ["services", 1],
    ["services.loadbalancers", Number(isBalancer)],
    ["services.nodeports", Array.isArray(ports) ? countOf(ports, takesNodePort) : 0],
  ]);
}

export function quotaUsageOf(object: KubeObject): Charges {
  if (isPod(object)) return isFinished(object) ? POD_OBJECT_ONLY : podCharges(object.spec);
  if (object.kind === "PersistentVolumeClaim") return claimCharges(object as PersistentVolumeClaim);
  const resource = resourceOf(object);
  if (resource === "services") return serviceCharges(object.spec as ServiceSpec | undefined);
  return new Map([`count/${resource}`, ...(PLAIN_COUNTS.has(resource) ? [resource] : [])].map((name) => [name, 1]));
}

function looksAcrossNamespaces({ affinity }: PodSpec): boolean {
  return [affinity?.podAffinity, affinity?.podAntiAffinity]
    .flatMap((rules) => [
      ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ podAffinityTerm }) => podAffinityTerm),
    ])
    .some(({ namespaces, namespaceSelector }) => namespaces?.length || namespaceSelector);
}

type QuotaScope = Omit<Requirement, "key"> & { scopeName: string };

const hasClass = (scope: QuotaScope, name: string | undefined) =>
  meetsRequirement({ ...scope, key: "class" }, name ? { class: name } : {});

function isInScope(object: KubeObject, scope: QuotaScope): boolean {
  if (!isPod(object)) {
    if (object.kind !== "PersistentVolumeClaim" || scope.scopeName !== "VolumeAttributesClass") return false;
    return hasClass(scope, (object.spec as { volumeAttributesClassName?: string }).volumeAttributesClassName);
  }
  const { spec } = object;
  switch (scope.scopeName) {
    case "Terminating":
      return spec.activeDeadlineSeconds !== undefined;
    case "NotTerminating":
      return spec.activeDeadlineSeconds === undefined;
    case "BestEffort":
      return qosClassOf(spec) === "BestEffort";
    case "NotBestEffort":
      return qosClassOf(spec) !== "BestEffort";
    case "PriorityClass":
      return hasClass(scope, spec.priorityClassName);
    case "CrossNamespacePodAffinity":
      return looksAcrossNamespaces(spec);
    default:
      return false;
  }
}

export function isCoveredBy({ spec: { scopes, scopeSelector } }: ResourceQuota, object: KubeObject): boolean {
  return (
    (scopes ?? []).every((scopeName) => isInScope(object, { scopeName, operator: "Exists" })) &&
    (scopeSelector?.matchExpressions ?? []).every((scope) => isInScope(object, scope))
  );
}
