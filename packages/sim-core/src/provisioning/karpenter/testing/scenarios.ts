// Small clusters on Karpenter, and what it did in them. Times are seconds.
import { messageOf } from "../../../engine/event-log.ts";
import { play } from "../../../testing/play.ts";

export const ZONE = "topology.kubernetes.io/zone";
export const TYPE = "node.kubernetes.io/instance-type";
export const CAPACITY = "karpenter.sh/capacity-type";

export const oneOf = (key, ...values) => ({ key, operator: "In", values });

export const TYPES = [
  { name: "small", cpu: 2, memory: "8Gi", zones: ["a", "b"], prices: { "on-demand": 0.1, spot: 0.04 } },
  { name: "large", cpu: 8, memory: "32Gi", zones: ["a", "b"], prices: { "on-demand": 0.4, spot: 0.16 } },
];

/** On-demand, and without consolidation, unless told otherwise. Other keys go in the template's spec. */
export function pool({ name = "default", limits, replicas, disruption, labels, ...spec } = {}) {
  const nodeClassRef = { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default" };
  const template = {
    metadata: labels && { labels },
    spec: { nodeClassRef, requirements: [oneOf(CAPACITY, "on-demand")], ...spec },
  };
  return {
    apiVersion: "karpenter.sh/v1",
    kind: "NodePool",
    metadata: { name },
    spec: { limits, replicas, template, disruption: { consolidateAfter: "Never", ...disruption } },
  };
}

export const nodeClass = (spec = {}, status) => ({
  apiVersion: "karpenter.k8s.aws/v1",
  kind: "EC2NodeClass",
  metadata: { name: "default" },
  spec,
  status,
});

export const app = (name, cpu, more = {}) => ({ name, cpu, memory: "100Mi", ...more });

export const budget = (name, spec) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name },
  spec: { selector: { matchLabels: { app: name } }, ...spec },
});

export const drift = (at, name = "default") => ({
  at,
  patch: { target: `nodepool/${name}`, merge: { spec: { template: { metadata: { labels: { v: "2" } } } } } },
});

export const dumped = (object, more = {}) => ({
  ...object,
  metadata: { ...object.metadata, uid: `uid-${object.metadata.name}`, ...more },
});

/** A node as a dump shows it, with its NodeClaim. */
export function dumpedNode(
  name,
  { type = "large", cpu = "8", labels, claim, conditions = [], createdAt = "2025-01-01T00:00:00Z" } = {},
) {
  const size = { cpu, memory: "32Gi", pods: "110" };
  const all = {
    "kubernetes.io/hostname": name,
    "karpenter.sh/nodepool": "default",
    [TYPE]: type,
    [CAPACITY]: "on-demand",
    [ZONE]: "a",
    ...labels,
  };
  const metadata = { name, labels: all, creationTimestamp: createdAt };
  return [
    dumped({
      apiVersion: "v1",
      kind: "Node",
      metadata,
      status: { capacity: size, allocatable: size, conditions: [{ type: "Ready", status: "True" }] },
    }),
    dumped({
      apiVersion: "karpenter.sh/v1",
      kind: "NodeClaim",
      metadata: { ...metadata, name: `claim-${name}` },
      spec: { expireAfter: "720h", ...claim },
      status: { nodeName: name, conditions },
    }),
  ];
}

export async function onKarpenter({ flags, seed, settings, ...scenario }) {
  const played = await play(
    { instanceTypes: TYPES, objects: [pool()], settings: { ...settings, karpenter: flags }, ...scenario },
    { seed },
  );
  const { world, result } = played;
  const events = (reason) => world.log.all().filter((event) => event.reason === reason);
  return {
    ...played,
    fleet: result.nodes.map(({ instanceType, capacityType }) => `${instanceType}/${capacityType}`).sort(),
    timesOf: (reason) => events(reason).map(({ atMs }) => atMs / 1000),
    messagesOf: (reason) => events(reason).map(messageOf),
    unmodelled: result.unmodelled.map(({ id }) => id),
    waits: result.waits.flatMap(({ summary, details = [] }) => [summary, ...details.flat()]).join(" "),
  };
}
