// Objects that steer placement through a controller or a plugin that is not simulated.

import { NODE_POOL_LABEL } from "../../api/karpenter-names.ts";
import { bareKind, groupOf, SIMULATED_KINDS } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isWorkload } from "../../api/workload.ts";
import type { Notice } from "../../engine/notices.ts";
import { isNodePool } from "../../provisioning/karpenter/node-pool.ts";
import { own, valueAt } from "../../support/json.ts";
import { valuesOfField } from "../../support/walk.ts";
import { isDumped, isLive } from "./live.ts";

/** By API group. */
export const UNMODELLED: Record<string, { kinds: RegExp; topic: string; effect: string }> = {
  "karpenter.sh": {
    kinds: /^(?:NodePool|Provisioner|NodeClaim)$/,
    topic: "karpenter",
    effect: "Karpenter would add and remove nodes",
  },
  "keda.sh": { kinds: /^ScaledJob$/, topic: "keda", effect: "KEDA would start jobs" },
  "kueue.x-k8s.io": { kinds: /^ClusterQueue$/, topic: "kueue", effect: "Kueue would hold jobs back and preempt them" },
  "autoscaling.x-k8s.io": {
    kinds: /^(?:CapacityBuffer|ProvisioningRequest)$/,
    topic: "autoscaler",
    effect: "The autoscaler would keep spare nodes",
  },
};

const MOVES_NODES = new Set(["karpenter", "autoscaler"]);

/** For an object of one of those kinds. It has no impact yet. */
export function addOnGap(object: KubeObject): Notice | undefined {
  const { kind, metadata } = object;
  const entry = own(UNMODELLED, groupOf(object.apiVersion));
  if (!entry?.kinds.test(bareKind(kind)) || isNodePool(object)) return undefined;
  const pool = metadata.labels?.[NODE_POOL_LABEL] ?? "node-claims";
  const id = `${entry.topic}/${kind === "NodeClaim" ? pool : metadata.name}`;
  const message = `${entry.effect} for ${kind} ${metadata.name}, which is not simulated.`;
  return { kind: "unmodelled", id, object: refOf(object), message };
}

/** A change to one that is already there gets its notice when it is made. */
function noticesOnAddOn(
  gap: Notice,
  object: KubeObject,
  objects: readonly KubeObject[],
  hasProvisioner: boolean,
): Notice[] {
  const preexisting = isLive(object);
  const isUpdate = () => objects.some((other) => isLive(other) && refOf(other) === gap.object);
  if (!preexisting && isUpdate()) return [];
  // It only asks for nodes, and an input that was written by hand says whether any can be added.
  if (object.kind === "CapacityBuffer" && !preexisting && !hasProvisioner && !objects.some(isDumped))
    return [{ ...gap, impact: { effect: "add" } }];
  if (MOVES_NODES.has(gap.id.split("/")[0]!)) {
    const isPoolGiven = object.kind === "NodeClaim" && objects.some(({ kind }) => kind === "NodePool");
    return isPoolGiven ? [] : [{ ...gap, impact: { effect: "nodes", preexisting } }];
  }
  // A queue acts only on what is sent to it, which has a notice of its own.
  if (object.kind === "ClusterQueue") return [];
  if (object.kind !== "ScaledJob") return [gap];
  const message = `${gap.object} is assumed to start no new Jobs.`;
  return [preexisting ? { ...gap, kind: "assumption", message } : { ...gap, impact: { effect: "add" } }];
}

/** What is in a dump beside the policy has outlived it, so a dumped policy threatens only what is new. */
function noticesOnCleanup(policy: KubeObject, objects: readonly KubeObject[]): Notice[] {
  const { name, namespace } = policy.metadata;
  const named = valuesOfField(valueAt(policy, ["spec", "match"]), "kinds").flatMap((kind) => String(kind).split("/"));
  const isInReach = (object: KubeObject) =>
    (policy.kind !== "CleanupPolicy" || object.metadata.namespace === namespace) &&
    SIMULATED_KINDS.has(object.kind) &&
    ["*", object.kind, ...(isWorkload(object) ? ["Pod"] : [])].some((kind) => named.includes(kind)) &&
    !(isLive(policy) && isLive(object));
  const id = ["policy", namespace, name].filter(Boolean).join("/");
  const message = `${policy.kind} ${name} could delete objects on its schedule, which is not simulated.`;
  return objects.filter(isInReach).map((object) => ({
    kind: "unmodelled",
    id,
    object: refOf(policy),
    message,
    impact: isWorkload(object) ? { effect: "change", workload: refOf(object) } : { effect: "any" },
  }));
}

const isCleanupPolicy = ({ apiVersion, kind }: KubeObject) =>
  kind.endsWith("CleanupPolicy") && groupOf(apiVersion) === "kyverno.io";

export const unmodelledAmong = (objects: readonly KubeObject[], hasProvisioner = false): Notice[] =>
  objects.flatMap((object): Notice[] => {
    if (isCleanupPolicy(object)) return noticesOnCleanup(object, objects);
    if (object.kind === "KubeSchedulerConfiguration") {
      const message =
        "A KubeSchedulerConfiguration among the objects is not read. Put its fields under settings.scheduler.";
      return [{ kind: "unmodelled", id: "scheduler/configuration", object: refOf(object), message }];
    }
    const gap = addOnGap(object);
    return gap ? noticesOnAddOn(gap, object, objects, hasProvisioner) : [];
  });
