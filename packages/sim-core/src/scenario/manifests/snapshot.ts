// What a file from `simsched snapshot` says about itself. Its `items` are ordinary manifests.

import * as z from "zod";
import { withDefaults } from "../../api/defaults/defaults.ts";
import { bareKind } from "../../api/kinds.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { StatefulSet, Workload } from "../../api/shapes/workloads.ts";
import { isWorkload, podSpecOf, templateOf } from "../../api/workload.ts";
import { WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import { SHIPPED_MODELS } from "../../controllers/operators/shipped.ts";
import type { Impact, Notice } from "../../engine/notices.ts";
import { canonicalJson, valueAt } from "../../support/json.ts";
import { counted, listed } from "../../support/phrases.ts";
import type { Findings } from "../findings.ts";
import { parseWith } from "../format/parse.ts";
import type { Written } from "../text/origin.ts";

export const UNCONFIRMED_GROUPS = "snapshot/node-groups";
/** On a pod template that has lost fields: a number, the same for templates that were the same. */
export const TRIMMED_ANNOTATION = "simsched/trimmed-template";

/** Unknown fields and reasons are let through, so that a later release's snapshot opens too. */
const gapSchema = z.object({ subject: z.string(), reason: z.string() });
const groupSchema = z.object({
  name: z.string(),
  size: z.int().min(0),
  nodeSelector: z.record(z.string(), z.string()),
});
const factsSchema = z.object({
  takenAt: z.string().optional(),
  serverVersion: z.string().optional(),
  anonymized: z.boolean().default(false),
  gaps: z.array(gapSchema).default([]),
  nodeGroups: z.array(groupSchema).default([]),
});

export type Gap = z.output<typeof gapSchema>;
export type InferredGroup = z.output<typeof groupSchema>;
export type SnapshotFacts = z.output<typeof factsSchema>;

function describeGap({ subject, reason }: Gap): string {
  if (reason === "forbidden") return `The snapshot has no ${subject}: the account that took it may not list them.`;
  if (reason === "withheld")
    return `The snapshot leaves out the cluster's ${subject} objects, which cannot be anonymized.`;
  if (reason === "trimmed")
    return `${subject} uses something that a snapshot leaves out, such as env values, commands or Secrets, so it may behave differently in the simulation.`;
  return `The snapshot lacks ${subject} (${reason}).`;
}

/** By the kind, API group or object that is missing. Without the pods, nodes or workloads, anything can happen. */
const EFFECTS: [subject: RegExp, effect: Impact["effect"]][] = [
  [/^(?:ResourceQuota|PodDisruptionBudget|Validating\w+|constraints\.gatekeeper\.sh)(?:\/|$)/, "delay"],
  [
    /^(?:Node(?:Pool|Claim|Overlay)|\w*NodeClass|Provisioner|CapacityBuffer|ProvisioningRequest|karpenter\..*|autoscaling\.x-k8s\.io)$/,
    "nodes",
  ],
  [new RegExp(`^(?:Pod|Node|Namespace|${WORKLOAD_KINDS.join("|")})$`), "any"],
];
const OF_VOLUMES = /^snapshot\/(?:PersistentVolume(?:Claim)?|StorageClass|VolumeAttachment|CSI\w+)$/;
/** Their pods are in the snapshot, and what waits in a queue or needs devices says so itself. */
const OF_NO_EFFECT =
  /^(?:ReplicationController|ScaledJob|ClusterQueue|kueue\.x-k8s\.io|Device\w+|Resource(?:Slice|Claim\w*)|resource\.k8s\.io)$/;

/** Their pods are in the snapshot too, and a change to a resource that it lacks has a notice of its own. */
const isOfOperator = (subject: string) =>
  [...Object.keys(SHIPPED_MODELS), "Rollout.argoproj.io"].some((type) =>
    [bareKind(type), type.slice(type.indexOf(".") + 1)].includes(subject),
  );

function noticeOnGap(gap: Gap): Notice {
  const notice = { id: `snapshot/${gap.subject}`, message: describeGap(gap) };
  if (OF_NO_EFFECT.test(gap.subject) || isOfOperator(gap.subject)) return { kind: "assumption", ...notice };
  const effect = EFFECTS.find(([subject]) => subject.test(gap.subject))?.[1] ?? "change";
  return { kind: "unmodelled", ...notice, impact: { effect, preexisting: effect !== "any" } };
}

function usesClaims(object: KubeObject): boolean {
  const templates = object.kind === "StatefulSet" ? (object as StatefulSet).spec.volumeClaimTemplates : undefined;
  const volumes = podSpecOf(object)?.volumes ?? [];
  return Boolean(templates?.length) || volumes.some((volume) => volume.persistentVolumeClaim || volume.ephemeral);
}

/** Narrows a gap in the storage kinds to the workloads that have claims. Other notices stay as they are. */
export function narrowedGap(notice: Notice, objects: readonly KubeObject[]): Notice[] {
  if (!OF_VOLUMES.test(notice.id)) return [notice];
  const users = objects
    .filter(usesClaims)
    .map((user) => (isWorkload(user) ? refOf(user) : (controllerRefOf(user) ?? refOf(user))));
  if (users.length === 0) return [{ kind: "assumption", id: notice.id, message: notice.message }];
  return users.map((workload) => ({ ...notice, impact: { effect: "change", workload, preexisting: true } }));
}

export function noticesOnGaps(gaps: readonly Gap[]): Notice[] {
  const absent = gaps.filter(({ reason }) => reason === "absent").map(({ subject }) => subject);
  const notices = gaps.filter(({ reason }) => reason !== "absent").map(noticeOnGap);
  const message = `The cluster did not serve ${listed(absent, absent.length)}, so the snapshot has nothing of those.`;
  return absent.length > 0 ? [...notices, { kind: "assumption", id: "snapshot/absent", message }] : notices;
}

export const readSnapshot = (written: Written, findings: Findings) =>
  parseWith(factsSchema.extend({ items: z.array(z.unknown()) }), written, findings);

export function noticesOnSnapshot({ gaps, nodeGroups }: SnapshotFacts): Notice[] {
  const names = listed(nodeGroups.map(({ name }) => name));
  const message = `The snapshot's nodes are in ${counted(nodeGroups.length, "group")} (${names}). A group autoscales only if a scenario lists it under nodeGroups; simsched init writes the entries.`;
  const groups: Notice[] = nodeGroups.length > 0 ? [{ kind: "assumption", id: UNCONFIRMED_GROUPS, message }] : [];
  return [...noticesOnGaps(gaps), ...groups];
}

export function noticesOnUpdates(updated: Iterable<Ref>, objects: ReadonlyMap<Ref, KubeObject>): Notice[] {
  const marked = [...updated].filter((ref) => {
    const live = objects.get(ref);
    return live && isWorkload(live) && templateOf(live).metadata?.annotations?.[TRIMMED_ANNOTATION];
  });
  const message = `A snapshot has no env values or commands to compare with, so the manifests of ${listed(marked)} are assumed to change them and start a rollout.`;
  return marked.length > 0 ? [{ kind: "assumption", id: "snapshot/trimmed-templates", message }] : [];
}

/** As far as a snapshot can tell, the workload is what this manifest made. To apply that would start a false rollout. */
export function isSnapshotOf(live: KubeObject, manifest: KubeObject): boolean {
  if (!isWorkload(live) || !isWorkload(manifest) || !templateOf(live).metadata?.annotations?.[TRIMMED_ANNOTATION])
    return false;
  const placement = (workload: Workload) => {
    const { metadata, spec } = templateOf(workload);
    const { affinity, nodeSelector, tolerations, topologySpreadConstraints, priorityClassName } = spec;
    const rules = { affinity, nodeSelector, tolerations, topologySpreadConstraints, priorityClassName };
    const strategy = ["strategy", "updateStrategy"].map((field) => valueAt(workload.spec, [field]));
    return canonicalJson([metadata?.labels, requestsOf(spec), rules, strategy]);
  };
  const replicas = valueAt(manifest, ["spec", "replicas"]);
  const isAsMany = replicas === undefined || replicas === valueAt(live, ["spec", "replicas"]);
  return isAsMany && placement(withDefaults(live)) === placement(withDefaults(manifest));
}
