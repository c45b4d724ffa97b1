// Reads a cluster into a snapshot. Each object is trimmed as its page arrives, and held only as text.
import {
  type ConfigMap,
  entryOf,
  GATEKEEPER_GROUPS,
  groupOf,
  isAutoscalerStatus,
  isKnownKind,
  type JsonMap,
  type KubeObject,
  type Labels,
  policyIn,
  refOf,
  type SnapshotFacts,
  STATUS_NAME,
  UNMODELLED,
} from "@simsched/core/internal";
import { API_VERSION } from "../output.ts";
import type { Get } from "./cluster-api.ts";
import { autoscalerStatus } from "./cluster-autoscaler.ts";
import { trimmed } from "./fields/kinds.ts";
import { OPERATOR_SPECS } from "./fields/operators.ts";
import type { Trimming } from "./fields/rules.ts";
import { KindLister, type OnProgress } from "./kind-lister.ts";
import { inferNodeGroups } from "./node-groups.ts";
import { PolicyNeeds, withoutCredentials } from "./policies.ts";
import type { Naming } from "./pseudonyms.ts";

export interface Snapshot {
  facts: SnapshotFacts;
  /** The JSON of each object, by kind. */
  lines: Map<string, string[]>;
}

const POLICY_GROUPS = {
  "admissionregistration.k8s.io": /AdmissionPolicy(?:Binding)?$/,
  "kyverno.io": /^(?:ClusterPolicy|Policy|PolicyException)$/,
  "policies.kyverno.io": /Policy(?:Exception)?$/,
};
const ADD_ON_GROUPS: [group: string, kinds: RegExp][] = [
  ["autoscaling.k8s.io", /^VerticalPodAutoscaler$/],
  ["keda.sh", /^ScaledObject$/],
  ["argoproj.io", /^Rollout$/],
  ["resource.k8s.io", /^(?:Device(?:Class|TaintRule)|Resource(?:Slice|Claim|ClaimTemplate))$/],
  ...GATEKEEPER_GROUPS.map((group): [string, RegExp] => [group, /./]),
  ...Object.entries(UNMODELLED).map(([group, { kinds }]): [string, RegExp] => [group, kinds]),
];
/** Read only where there are NodePools. */
const KARPENTER_GROUPS: typeof ADD_ON_GROUPS = [
  ["karpenter.sh", /^NodeOverlay$/],
  ["karpenter.k8s.aws", /^EC2NodeClass$/],
  ["karpenter.azure.com", /^AKSNodeClass$/],
  ["eks.amazonaws.com", /^NodeClass$/],
];
/** Whatever a pod refers to is read after it, so that a pod made meanwhile never lacks its owner, claim or node. */
const BUILT_IN_KINDS =
  `Pod ReplicaSet ControllerRevision Deployment StatefulSet DaemonSet Job CronJob ReplicationController
  PersistentVolumeClaim PersistentVolume VolumeAttachment StorageClass CSINode CSIDriver CSIStorageCapacity Node
  Namespace Service PodDisruptionBudget HorizontalPodAutoscaler PriorityClass RuntimeClass ResourceQuota LimitRange
  MutatingWebhookConfiguration ValidatingWebhookConfiguration`.split(/\s+/);
const PRIORITY_EXPANDER = "cluster-autoscaler-priority-expander";

/** The part of a ConfigMap that configures the descheduler or the cluster autoscaler. */
function autoscalerSettingsIn(object: KubeObject): Labels | undefined {
  const { metadata, data = {} } = object as ConfigMap;
  const key = metadata.name === PRIORITY_EXPANDER ? "priorities" : policyIn(object)?.textPath?.[1];
  return key !== undefined && key in data ? { [key]: data[key]! } : undefined;
}

async function readPolicies(lister: KindLister): Promise<KubeObject[]> {
  const lists: KubeObject[][] = [];
  for (const [group, kinds] of Object.entries(POLICY_GROUPS)) {
    for (const resource of await lister.resourcesIn(group, kinds))
      lists.push(await lister.list(resource, (policy) => policy));
  }
  return lists.flat();
}

export async function takeSnapshot(get: Get, naming: Naming, onProgress?: OnProgress): Promise<Snapshot> {
  const takenAt = new Date().toISOString().replace(/\.\d+/, "");
  const lister = new KindLister(get, onProgress);
  await lister.discover();
  const version = await lister.version();
  // A build's suffix can name its vendor or its owner.
  const serverVersion = naming.isAnonymous ? version?.replace(/[-+].*/, "") : version;
  const policies = await readPolicies(lister);
  const needs = new PolicyNeeds(naming.isAnonymous ? [] : policies);
  const ordinals = new Map<string, number>();
  const trimming: Trimming = {
    ...naming,
    isPolicyAnnotation: (key) => needs.namesAnnotation(key),
    ordinalOf: (fingerprint) => entryOf(ordinals, fingerprint, () => ordinals.size + 1),
  };
  const lineOf = (object: KubeObject, body?: JsonMap) => {
    const { apiVersion, kind, ...rest } = trimmed(object, trimming);
    return JSON.stringify({ apiVersion, kind, ...rest, ...body });
  };
  const lines = new Map<string, string[]>();
  const add = (kind: string, more: readonly string[]) => {
    for (const line of more) entryOf(lines, kind, () => []).push(line);
  };
  const withhold = (kinds: readonly string[]) => {
    for (const subject of new Set(kinds)) lister.gaps.push({ subject, reason: "withheld" });
  };

  if (naming.isAnonymous) withhold(policies.map(({ kind }) => kind));
  else for (const policy of policies) add(policy.kind, [lineOf(policy, { spec: withoutCredentials(policy.spec) })]);
  for (const policy of needs.readingDroppedFields) lister.gaps.push({ subject: refOf(policy), reason: "trimmed" });

  const nodeLabels = new Map<string, Labels>();
  for (const kind of [...BUILT_IN_KINDS, ...(needs.readsRoles ? ["RoleBinding", "ClusterRoleBinding"] : [])]) {
    const kept = await lister.list(kind, (object) => {
      if (kind === "Node") nodeLabels.set(object.metadata.name, object.metadata.labels ?? {});
      return lineOf(object);
    });
    add(kind, kept);
  }
  const readGroups = async (groups: typeof ADD_ON_GROUPS) => {
    for (const [group, kinds] of groups) {
      for (const resource of await lister.resourcesIn(group, kinds))
        add(resource.kind, await lister.list(resource, (object) => lineOf(object)));
    }
  };
  await readGroups(ADD_ON_GROUPS);
  if (lines.has("NodePool")) await readGroups(KARPENTER_GROUPS);

  for (const [group, specs] of Object.entries(OPERATOR_SPECS)) {
    for (const resource of await lister.resourcesIn(group, new RegExp(`^(?:${Object.keys(specs).join("|")})$`))) {
      const kept = await lister.list(resource, (object) => lineOf(object));
      // A model finds its objects by their names and labels, which pseudonyms do not keep.
      if (naming.isAnonymous) withhold(kept.map(() => resource.kind));
      else add(resource.kind, kept);
    }
  }

  const statuses = new Map<string, ConfigMap>();
  const configMaps = await lister.list("ConfigMap", (object) => {
    if (isAutoscalerStatus(object)) return void statuses.set(refOf(object), object);
    const data = needs.reads(object) ? ((object as ConfigMap).data ?? {}) : autoscalerSettingsIn(object);
    return data && lineOf(object, { data });
  });
  if (naming.isAnonymous) withhold(configMaps.map(() => "ConfigMap"));
  else add("ConfigMap", configMaps);
  const nodes = [...nodeLabels].map(([name, labels]) => ({ metadata: { name, labels } }));
  for (const status of statuses.values()) {
    const metadata = { ...trimmed(status, trimming).metadata, name: STATUS_NAME };
    add("ConfigMap", [lineOf(status, { metadata, data: { status: autoscalerStatus(status, nodes, naming) } })]);
  }

  const customParameters = needs.parameters.filter((parameters) => !isKnownKind(parameters));
  for (const { kind, apiVersion } of new Map(customParameters.map((entry) => [entry.kind, entry])).values()) {
    for (const resource of await lister.resourcesIn(groupOf(apiVersion), /./)) {
      if (resource.kind !== kind) continue;
      const kept = await lister.list(resource, (object) => {
        const { metadata: _, ...body } = object;
        return needs.reads(object) ? lineOf(object, body) : undefined;
      });
      add(kind, kept);
    }
  }

  const gaps = [...new Map(lister.gaps.map((gap) => [`${gap.subject} ${gap.reason}`, gap])).values()];
  const nodeGroups = inferNodeGroups([...nodeLabels.values()], naming);
  return { facts: { takenAt, serverVersion, anonymized: naming.isAnonymous, gaps, nodeGroups }, lines };
}

const LINES_PER_WRITE = 1000;

/** One JSON document, with an object on each line. */
export function* textOf({ facts, lines }: Snapshot): Generator<string> {
  const head = JSON.stringify({ apiVersion: API_VERSION, kind: "Snapshot", ...facts }, null, 2);
  yield `${head.slice(0, -"\n}".length)},\n  "items": [\n`;
  const all = [...lines.values()].flat();
  for (let start = 0; start < all.length; start += LINES_PER_WRITE)
    yield (start > 0 ? ",\n" : "") + all.slice(start, start + LINES_PER_WRITE).join(",\n");
  yield "\n]}\n";
}
