// A pod's containers do not start while a ConfigMap, Secret or service account that they need is gone,
// or lacks a key that they name.

import { makeRef, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Container, ObjectUse, Pod, PodSpec, Volume } from "../../api/shapes/pod.ts";
import { podSpecOf } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { isRemoved } from "../../engine/removals.ts";
import { forgetRetry, type RetrySchedule, retryLater } from "../../engine/retry.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { valueAt } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { counted } from "../../support/phrases.ts";

/** Its step tries again to start the pod. */
export const START_RETRY = "kubelet-start-retry";

const MOUNT_RETRY: RetrySchedule = { firstDelayMs: 500, longestDelayMs: 122 * SECOND_MS };
const CONTAINER_RETRY: RetrySchedule = { firstDelayMs: 10 * SECOND_MS, longestDelayMs: 10 * SECOND_MS };

interface Need {
  kind: "ConfigMap" | "Secret" | "ServiceAccount";
  name: string;
  /** Absent when it is needed for the environment. */
  volume?: string;
  keys: string[];
}

const waiting = new Table<{ missing: Ref; key?: string; rule: string; message: string }>("pods-missing-objects", {
  followsObject: true,
});

const required = (kind: Need["kind"], use: ObjectUse | undefined, volume?: string): Need[] =>
  use?.name && !use.optional
    ? [{ kind, name: use.name, volume, keys: [use, ...(use.items ?? [])].flatMap(({ key }) => key ?? []) }]
    : [];

const volumeNeeds = ({ name, configMap, secret, projected }: Volume): Need[] => [
  ...required("ConfigMap", configMap, name),
  ...required("Secret", { ...secret, name: secret?.secretName }, name),
  ...(projected?.sources ?? []).flatMap((source) => [
    ...required("ConfigMap", source.configMap, name),
    ...required("Secret", source.secret, name),
  ]),
];

const environmentNeeds = ({ envFrom = [], env = [] }: Container): Need[] => [
  ...envFrom.flatMap((from) => [...required("ConfigMap", from.configMapRef), ...required("Secret", from.secretRef)]),
  ...env.flatMap(({ valueFrom }) => [
    ...required("ConfigMap", valueFrom?.configMapKeyRef),
    ...required("Secret", valueFrom?.secretKeyRef),
  ]),
];

/** In the order in which the kubelet comes to them. */
const needsOf = memoByIdentity((spec: PodSpec): Need[] => {
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  const mounts = new Set(containers.flatMap(({ volumeMounts = [] }) => volumeMounts.map(({ name }) => name)));
  // The kubelet skips a volume that no container mounts. A pod with no mounts at all is a sketch, or was trimmed.
  const volumes = (spec.volumes ?? []).filter(({ name }) => mounts.size === 0 || mounts.has(name));
  const hasToken = spec.automountServiceAccountToken !== false && spec.serviceAccountName !== "default";
  return [
    ...volumes.flatMap(volumeNeeds),
    ...(hasToken ? required("ServiceAccount", { name: spec.serviceAccountName }, "kube-api-access") : []),
    ...containers.flatMap(environmentNeeds),
  ];
});

/** The ConfigMaps, Secrets and service accounts without which the pods of that object do not start. */
export function objectsNeededBy(object: KubeObject): Ref[] {
  const spec = podSpecOf(object);
  return spec ? needsOf(spec).map(({ kind, name }) => makeRef(kind, object.metadata.namespace, name)) : [];
}

/** An object with no key at all is taken to be filled in by a controller, as tokens and CA bundles are. */
function missingKeyIn(object: KubeObject | undefined, { keys }: Need): string | undefined {
  const held = ["data", "stringData", "binaryData"].flatMap((field) => Object.keys(valueAt(object, [field]) ?? {}));
  return held.length === 0 ? undefined : keys.find((key) => !held.includes(key));
}

function kubeletErrorOf({ kind, name, volume }: Need, namespace: string | undefined, key: string | undefined): string {
  if (kind === "ServiceAccount") return `failed to fetch token: serviceaccounts "${name}" not found`;
  if (key === undefined) return `${kind.toLowerCase()} "${name}" not found`;
  if (volume === undefined) return `couldn't find key ${key} in ${kind} ${namespace}/${name}`;
  return kind === "Secret"
    ? `references non-existent secret key: ${key}`
    : `configmap references non-existent config key: ${key}`;
}

function failureOf({ volume }: Need, why: string) {
  if (volume === undefined)
    return { reason: "Failed", rule: "CreateContainerConfigError", message: `Error: ${why}` } as const;
  const message = `MountVolume.SetUp failed for volume "${volume}" : ${why}`;
  return { reason: "FailedMount", rule: "FailedMount", message } as const;
}

function doubtImagePulls(world: World, ref: Ref, { metadata, spec }: Pod): void {
  for (const { name } of spec.imagePullSecrets ?? []) {
    const secret = makeRef("Secret", metadata.namespace, name ?? "");
    if (!isRemoved(world, secret)) continue;
    giveNotice(world, {
      kind: "unmodelled",
      id: `image-pull/${secret}`,
      object: secret,
      impact: { effect: "delay", workload: ref },
      message: `${secret} is gone, and new pods name it in imagePullSecrets. They cannot start if their node needs it to pull their images.`,
    });
  }
}

/** True if the pod must wait. It is then tried again when what it lacks is back. */
export function awaitMissingObjects(world: World, ref: Ref, pod: Pod): boolean {
  doubtImagePulls(world, ref, pod);
  const refOfNeed = ({ kind, name }: Need) => makeRef(kind, pod.metadata.namespace, name);
  const missingKeyOf = (one: Need) =>
    one.keys.length > 0 ? missingKeyIn(world.store.get(refOfNeed(one)), one) : undefined;
  const need = needsOf(pod.spec).find((one) => isRemoved(world, refOfNeed(one)) || missingKeyOf(one) !== undefined);
  if (!need) {
    stopAwaitingObjects(world, ref);
    return false;
  }
  const [missing, key] = [refOfNeed(need), missingKeyOf(need)];
  const { reason, rule, message } = failureOf(need, kubeletErrorOf(need, pod.metadata.namespace, key));
  world.report({ type: "Warning", reason, object: ref, message });
  waiting.set(world, ref, { missing, key, rule, message });
  retryLater(world, START_RETRY, ref, need.volume ? MOUNT_RETRY : CONTAINER_RETRY, { waitsOn: [missing] });
  return true;
}

export const isAwaitingObjects = (world: World, pod: Ref): boolean => waiting.get(world, pod) !== undefined;

export function stopAwaitingObjects(world: World, pod: Ref): void {
  if (!isAwaitingObjects(world, pod)) return;
  waiting.delete(world, pod);
  forgetRetry(world, START_RETRY, pod);
}

export function missingObjectBlockers(world: World): Blocker[] {
  const { store } = world;
  const rows = waiting.rows(world).map(([pod, row]) => ({ pod, workload: workloadOf(store, store.get(pod)!), ...row }));
  return [...groupBy(rows, ({ workload, missing }) => `${workload} ${missing}`).values()].map((alike) => {
    const { workload, missing, key, rule, message } = alike[0]!;
    return {
      workload,
      problem: "notReady",
      summary: `${counted(alike.length, "pod")} cannot start: ${missing} ${key === undefined ? "is gone" : `has no key ${key}`} (${rule}).`,
      details: [[message]],
      rules: [rule],
      kinds: ["MissingObject"],
      pods: alike.map(({ pod }) => pod),
    };
  });
}
