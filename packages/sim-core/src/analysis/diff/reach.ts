// What a change can affect, found by comparing the cluster before and after it. It errs towards more.

import { bareKind, groupOf, pluralOf, SIMULATED_KINDS } from "../../api/kinds.ts";
import { isActive } from "../../api/pod/state.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import { namespaceOfRef, type Ref, refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod, isWorkload, podSpecOf } from "../../api/workload.ts";
import { policyIn } from "../../autoscaling/descheduler/source.ts";
import { topWorkloads, workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { contentOf } from "../../scenario/manifests/pod-owners.ts";
import { isPolicy } from "../../scenario/manifests/relevance.ts";
import { activityIn } from "../../simulation/judgement/activity.ts";
import { changesBetween } from "../../support/changes.ts";
import { formatPath } from "../../support/input-error.ts";
import { canonicalJson, deepEqual, valueAt } from "../../support/json.ts";
import { textsIn } from "../../support/walk.ts";
import type { Sample } from "./samples.ts";

export interface Reach {
  /** The workloads whose own spec or pods it changes. */
  changed: Set<Ref>;
  /** Those whose next pods may fare otherwise, though they need the same room. A restart shows that. */
  restarted: Set<Ref>;
  /** Those that may fare otherwise in any disruption. */
  disrupted: Set<Ref>;
  /** Other workloads may find less room, or room elsewhere. */
  movesRoom: boolean;
  /** Those with a new pod that may need more than the one it replaces, or that runs beside it for a while. */
  growing: Set<Ref>;
  /** It changes a rule that pods are held to, such as a policy, a quota or a class. */
  changesRules: boolean;
}

/** Controllers write these as pods come and go. */
const DERIVED = new Set([
  "Pod",
  "ReplicaSet",
  "ControllerRevision",
  "Node",
  "NodeClaim",
  "CSINode",
  "PersistentVolume",
  "PersistentVolumeClaim",
  "ResourceClaim",
  "ResourceSlice",
]);
/** Only a pod that is being created or started meets these. */
const READ_AT_START = new Set(["ConfigMap", "Secret", "ServiceAccount"]);
/** API groups that decide about devices, volumes, nodes and scaling. */
const STEERING_GROUP =
  /^(?:(?:resource|storage)\.k8s\.io|karpenter\..+|eks\.amazonaws\.com|keda\.sh|autoscaling\.x-k8s\.io)$/;
/** Fields that say what a pod runs, and not where or when. */
const OF_CONTENT =
  /[cC]ontainers\[\d+\]\.(?:image|env|envFrom)\b|\bannotations\b.*(?:checksum|restartedAt|revision)|\blabels\b.*(?:version|chart)/;
/** Those, and others that may change how a pod fares but not the room that it takes. */
const OF_NO_ROOM = new RegExp(
  `${OF_CONTENT.source}|^annotations|\\.(?:command|args|\\w+Probe|lifecycle|securityContext|serviceAccount(?:Name)?|automountServiceAccountToken|volumeMounts|imagePull\\w+)\\b`,
);

const meaningOf = (object: KubeObject) => ({
  ...contentOf(object),
  labels: object.metadata.labels,
  annotations: object.metadata.annotations,
  deletionTimestamp: object.metadata.deletionTimestamp,
});

const objectsIn = (store: StoreReader) => store.kinds().flatMap((kind) => store.list(kind));

/** Each in its later version, if it has one. */
function differing(before: StoreReader, after: StoreReader, edited: ReadonlySet<Ref>): KubeObject[] {
  const counts = (object: KubeObject) => !DERIVED.has(object.kind) || edited.has(refOf(object));
  const differs = (object: KubeObject) => {
    const old = before.get(refOf(object));
    return old !== object && !(old && deepEqual(meaningOf(old), meaningOf(object)));
  };
  const gone = objectsIn(before).filter((object) => counts(object) && !after.get(refOf(object)));
  return [...objectsIn(after).filter((object) => counts(object) && differs(object)), ...gone];
}

/** The volumes that take no room, or bind a pod to no node. */
const OF_SETTINGS = ["configMap", "secret", "projected", "downwardAPI"];

/** If only such volumes differ, that is told as a change of `volumeMounts`. */
function changedFields(old: KubeObject, current: KubeObject): string[] {
  const storageOf = (object: KubeObject) =>
    (podSpecOf(object)?.volumes ?? []).filter((volume) => !OF_SETTINGS.some((type) => type in volume));
  const fields = changesBetween(meaningOf(old), meaningOf(current)).map(({ path }) => formatPath(path));
  if (!deepEqual(storageOf(old), storageOf(current))) return fields;
  return fields.map((field) => field.replace(/\.volumes\b.*/, ".volumeMounts"));
}

/** It differs at most in images and the like, and admission has given its pods the same size and rules. */
function isAlike(workload: Ref, before: StoreReader, after: StoreReader, harmless = OF_CONTENT): boolean {
  const [old, current] = [before.get(workload), after.get(workload)];
  if (!old || !current) return false;
  const podsIn = (store: StoreReader) =>
    store
      .podsOf(workload)
      .filter(isActive)
      .map(({ spec }) =>
        canonicalJson([requestsOf(spec), spec.priority, spec.nodeSelector, spec.affinity?.podAntiAffinity]),
      )
      .sort();
  return changedFields(old, current).every((field) => harmless.test(field)) && deepEqual(podsIn(before), podsIn(after));
}

/** Of what takes room only its resources differ, and no new pod asks for more of anything than any old one. */
function onlyShrinks(workload: Ref, before: StoreReader, after: StoreReader): boolean {
  const [old, current] = [before.get(workload), after.get(workload)];
  const [was, is] = [before.podsOf(workload).filter(isActive), after.podsOf(workload).filter(isActive)];
  if (!old || !current || is.length === 0 || is.length > was.length) return false;
  const asksNoMore = (pod: Pod, other: Pod) =>
    Object.entries(requestsOf(pod.spec)).every(([name, amount]) => amount <= (requestsOf(other.spec)[name] ?? 0));
  return (
    changedFields(old, current).every(
      (field) => OF_NO_ROOM.test(field) || /\]\.resources\b|^spec\.replicas$/.test(field),
    ) && is.every((pod) => was.every((other) => asksNoMore(pod, other)))
  );
}

/** A restart leaves some of its pods as they are. */
const isHeldBack = ({ spec }: KubeObject) =>
  valueAt(spec, ["paused"]) === true ||
  valueAt(spec, ["updateStrategy", "type"]) === "OnDelete" ||
  Number(valueAt(spec, ["updateStrategy", "rollingUpdate", "partition"])) > 0;

/** Its rollout starts a pod before it stops one. */
export function surges({ kind, spec }: KubeObject): boolean {
  if (kind === "StatefulSet" || valueAt(spec, ["strategy", "type"]) === "Recreate") return false;
  const maxSurge = valueAt(spec, [kind === "DaemonSet" ? "updateStrategy" : "strategy", "rollingUpdate", "maxSurge"]);
  return maxSurge === undefined ? kind !== "DaemonSet" : Number.parseInt(String(maxSurge), 10) > 0;
}

/** Tells whether a policy or a webhook could look the object up. */
function lookupsIn(store: StoreReader): (object: KubeObject) => boolean {
  const policies = objectsIn(store).filter(isPolicy);
  const words = new Set([...textsIn(policies.map(contentOf))].flatMap((text) => text.match(/[\w.-]+/g) ?? []));
  const paramKinds = policies.map((policy) => valueAt(policy, ["spec", "paramKind", "kind"]));
  const makesCalls = policies.some((policy) => /apiCall|resource\.(?:List|Get)/.test(JSON.stringify(policy)));
  return ({ kind, metadata }) =>
    words.has(metadata.name) ||
    paramKinds.includes(bareKind(kind)) ||
    (makesCalls && words.has(pluralOf(bareKind(kind))));
}

function reachIn({ base, head }: Sample, edited: ReadonlySet<Ref>): Reach {
  const [before, after] = [base.world.store, head.world.store];
  const objects = differing(before, after, edited);
  const { moved } = activityIn(head.world, before.list("Pod"), false);
  const runsPods = (object: KubeObject) => isWorkload(object) || isPod(object);
  const changed = new Set([...moved, ...objects.filter(runsPods).map(refOf)]);
  const unlike = [...changed].filter((workload) => !isAlike(workload, before, after));

  const isLookedUp = lookupsIn(after);
  const isRule = (object: KubeObject) => isPolicy(object) || policyIn(object) !== undefined || isLookedUp(object);
  const others = objects.filter(
    (object) =>
      !runsPods(object) &&
      (SIMULATED_KINDS.has(object.kind) ||
        STEERING_GROUP.test(groupOf(object.apiVersion)) ||
        READ_AT_START.has(object.kind) ||
        isRule(object)),
  );
  const homeOf = ({ kind, metadata }: KubeObject) => (kind === "Namespace" ? metadata.name : metadata.namespace);
  const hasWebhooks = objectsIn(after).some(
    ({ kind }) => kind.endsWith("WebhookConfiguration") || kind === "ClusterPolicy",
  );
  const isStopped = (workload: Ref) => before.podsOf(workload).some(isActive) && !after.podsOf(workload).some(isActive);
  const isGlobal =
    others.some((object) => homeOf(object) === undefined || isRule(object)) || (hasWebhooks && unlike.some(isStopped));

  // Workloads that share a quota or a budget with a changed one.
  const isShared = (namespace: string | undefined, workload: Ref) =>
    after.listIn("ResourceQuota", namespace).length > 0 ||
    after.listIn<PodDisruptionBudget>("PodDisruptionBudget", namespace).some(({ spec }) => {
      const selected = (store: StoreReader) =>
        store
          .listIn<Pod>("Pod", namespace)
          .filter(({ metadata }) => matchesSelector(spec.selector, metadata.labels))
          .map((pod) => workloadOf(store, pod));
      const members = new Set([...selected(before), ...selected(after)]);
      return members.has(workload) && members.size > 1;
    });
  const rules = others.filter(({ kind }) => !READ_AT_START.has(kind));
  const shared = unlike.filter((workload) => isShared(namespaceOfRef(workload), workload));
  const ruled = new Set([...rules.map(homeOf), ...shared.map(namespaceOfRef)]);
  const configured = new Set(others.map(homeOf));

  // Bare pods and operators' resources too.
  const owners = [...new Set(after.list<Pod>("Pod").map((pod) => workloadOf(after, pod)))];
  const all = [...new Set([...topWorkloads(after), ...owners.flatMap((owner) => after.get(owner) ?? [])])];
  const restarted = all.filter(
    (workload) => changed.has(refOf(workload)) || configured.has(workload.metadata.namespace),
  );
  const disrupted = [
    ...all.filter(({ metadata }) => isGlobal || ruled.has(metadata.namespace)),
    ...restarted.filter(isHeldBack),
  ];
  const grows = (workload: Ref) => {
    const isNew = (pod: Pod) => before.get(refOf(pod))?.metadata.uid !== pod.metadata.uid;
    const object = after.get(workload);
    const hasNewPods =
      object && (isPod(object) ? isNew(object) : object.kind === "CronJob" || after.podsOf(workload).some(isNew));
    if (!hasNewPods) return false;
    if (object.kind === "Job" || (object.kind !== "CronJob" && surges(object))) return true;
    return !isAlike(workload, before, after, OF_NO_ROOM) && !onlyShrinks(workload, before, after);
  };
  return {
    changed,
    restarted: new Set(restarted.map(refOf)),
    disrupted: new Set([...unlike, ...disrupted.map(refOf)]),
    movesRoom: unlike.length > 0,
    growing: new Set([...changed].filter(grows)),
    changesRules:
      isGlobal ||
      rules.some(
        ({ kind }) => !/^(?:PersistentVolumeClaim|ScaledObject|\w*TriggerAuthentication)$|Autoscaler$/.test(kind),
      ),
  };
}

/** Whom a new pod preempts, for one, differs from sample to sample. */
export function reachOf(samples: readonly Sample[], edited: ReadonlySet<Ref>): Reach {
  const each = samples.map((sample) => reachIn(sample, edited));
  const union = (part: "changed" | "restarted" | "disrupted" | "growing") =>
    new Set(each.flatMap((reach) => [...reach[part]]));
  return {
    changed: union("changed"),
    restarted: union("restarted"),
    disrupted: union("disrupted"),
    movesRoom: each.some(({ movesRoom }) => movesRoom),
    growing: union("growing"),
    changesRules: each.some(({ changesRules }) => changesRules),
  };
}

export const isWithin = ({ changed, restarted, disrupted }: Reach, workload: Ref): boolean =>
  changed.has(workload) || restarted.has(workload) || disrupted.has(workload);
