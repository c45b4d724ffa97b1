// Objects that steer placement through a controller or a plugin that is not simulated.

import type { Notice } from "../../engine/notices.ts";
import { valueAt } from "../../objects/json.ts";
import { groupOf, SIMULATED_KINDS } from "../../objects/kinds.ts";
import { refOf } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import { isWorkload } from "../../objects/workload.ts";

/** By API group. */
export const UNMODELLED: Record<string, { kinds: RegExp; topic: string; effect: string }> = {
  "karpenter.sh": {
    kinds: /^(?:NodePool|Provisioner|NodeClaim)$/,
    topic: "karpenter",
    effect: "Karpenter would add and remove nodes",
  },
  "keda.sh": { kinds: /^ScaledJob$/, topic: "keda", effect: "KEDA would start jobs" },
  "kueue.x-k8s.io": { kinds: /^ClusterQueue$/, topic: "kueue", effect: "Kueue would hold jobs back and preempt them" },
  "mutations.gatekeeper.sh": { kinds: /./, topic: "gatekeeper", effect: "Gatekeeper would change pods" },
  "constraints.gatekeeper.sh": { kinds: /./, topic: "gatekeeper", effect: "Gatekeeper could refuse pods" },
  "autoscaling.x-k8s.io": {
    kinds: /^(?:CapacityBuffer|ProvisioningRequest)$/,
    topic: "autoscaler",
    effect: "The autoscaler would keep spare nodes",
  },
};

/** Read by admission plugins that some providers turn on. */
export const NAMESPACE_PLACEMENT = [
  "scheduler.alpha.kubernetes.io/node-selector",
  "scheduler.alpha.kubernetes.io/defaultTolerations",
  "openshift.io/node-selector",
];

/** One that was dumped has its pods beside it. */
const isNewPodMaker = (object: KubeObject): boolean =>
  !isWorkload(object) &&
  !object.metadata.uid &&
  !object.status &&
  Array.isArray(valueAt(object, ["spec", "template", "spec", "containers"]));

function gapIn(object: KubeObject): { id: string; message: string } | undefined {
  const {
    kind,
    metadata: { name, annotations },
  } = object;
  const group = groupOf(object.apiVersion);
  const entry = Object.hasOwn(UNMODELLED, group) ? UNMODELLED[group] : undefined;
  if (entry?.kinds.test(kind)) {
    const id = `${entry.topic}/${kind === "NodeClaim" ? "node-claims" : name}`;
    return { id, message: `${entry.effect} for ${kind} ${name}, which is not simulated.` };
  }
  if (kind === "KubeSchedulerConfiguration") {
    return {
      id: "scheduler/configuration",
      message: "A KubeSchedulerConfiguration among the objects is not read. Put its fields under settings.scheduler.",
    };
  }
  const annotation = kind === "Namespace" && NAMESPACE_PLACEMENT.find((key) => annotations?.[key]);
  if (annotation) {
    return {
      id: `namespace/${name}`,
      message: `The annotation ${annotation} would steer the pods of namespace ${name}, which is not simulated.`,
    };
  }
  if (!isNewPodMaker(object)) return undefined;
  return {
    id: `workload/${name}`,
    message: `${kind} ${name} would create pods, which is not simulated. Stand a Deployment in for it.`,
  };
}

/** Only one that names a simulated kind of which the input has objects, or will have pods. */
function cleanupGap(policy: KubeObject, objects: readonly KubeObject[]): ReturnType<typeof gapIn> {
  const { name, namespace } = policy.metadata;
  const kindLists = JSON.stringify(valueAt(policy, ["spec", "match"]) ?? {}).match(/"kinds":\[[^\]]*/g);
  const named: string[] = kindLists?.join().match(/[A-Z]\w*|(?<=")\*(?=")/g) ?? [];
  const isInReach = (object: KubeObject) =>
    (policy.kind !== "CleanupPolicy" || object.metadata.namespace === namespace) &&
    SIMULATED_KINDS.has(object.kind) &&
    ["*", object.kind, ...(isWorkload(object) ? ["Pod"] : [])].some((kind) => named.includes(kind));
  if (!objects.some(isInReach)) return undefined;
  const id = ["policy", namespace, name].filter(Boolean).join("/");
  return { id, message: `${policy.kind} ${name} could delete objects on its schedule, which is not simulated.` };
}

const isCleanupPolicy = ({ apiVersion, kind }: KubeObject) =>
  kind.endsWith("CleanupPolicy") && groupOf(apiVersion) === "kyverno.io";

export function unmodelledAmong(objects: readonly KubeObject[]): Notice[] {
  const hasPool = objects.some(({ kind }) => kind === "NodePool");
  return objects.flatMap((object): Notice[] => {
    if (object.kind === "NodeClaim" && hasPool) return [];
    const gap = isCleanupPolicy(object) ? cleanupGap(object, objects) : gapIn(object);
    return gap ? [{ kind: "unmodelled", ...gap, object: refOf(object) }] : [];
  });
}
