import { describe, expect, test } from "vitest";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { idsToAssume } from "../../simulation/judgement/doubts.ts";
import { prepare } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { scenarioFromText } from "../load.ts";

const thing = (apiVersion, kind, spec, metadata) => ({ apiVersion, kind, metadata: { name: "it", ...metadata }, spec });
const dumped = (object) => ({
  ...object,
  metadata: { namespace: "default", ...object.metadata, uid: "u" },
  status: { observedGeneration: 1 },
});
const ownedBy = ({ apiVersion, kind }) => ({ ownerReferences: [{ apiVersion, kind, name: "it", controller: true }] });
const labels = { app: "it" };
const containers = [{ name: "it", image: "it" }];
const template = { metadata: { labels }, spec: { containers } };
const podOf = (owner, restartPolicy = "Always") => ({
  ...thing("v1", "Pod", { containers, nodeName: "n-1", restartPolicy }, { name: "it-1", ...ownedBy(owner) }),
  status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] },
});
const deployment = (metadata) =>
  thing("apps/v1", "Deployment", { selector: { matchLabels: labels }, template }, metadata);
const database = (cpu) => thing("db.example.com/v1", "Cluster", { instances: 1, resources: { requests: { cpu } } });
const flag = (enabled) => thing("example.com/v1", "FeatureFlag", { enabled });
const later = (action) => ({ timeline: [{ at: "1m", ...action }] });

/** The ids that keep the run from passing. A new workload, `web`, is in it unless `workloads` says otherwise. */
async function doubtsIn({ applied, snapshot, ...fields }, variant = "base") {
  const scenario = {
    apiVersion: "simsched/v1",
    kind: "Scenario",
    name: "test",
    nodes: [{ name: "n", count: 2, cpu: 4, memory: "8Gi" }],
    workloads: [{ name: "web" }],
    ...(applied && { apply: ["applied.json"] }),
    ...(snapshot && { include: ["snapshot.json"] }),
    ...fields,
  };
  const files = {
    "applied.json": JSON.stringify(applied ?? []),
    "snapshot.json": JSON.stringify({ apiVersion: "simsched/v1", kind: "Snapshot", items: [], ...snapshot }),
  };
  const prepared = await prepare(scenarioFromText(JSON.stringify(scenario), files).resolve(variant).scenario);
  const result = new Simulation(prepared, seededChooser(1)).run().result();
  const ids = idsToAssume([result]);
  expect(result.ok).toBe(ids.length === 0);
  return ids;
}

describe("a new object of a kind that is not simulated", () => {
  const ways = (object) => [{ objects: [object] }, { applied: [object] }, later({ apply: [object] })];

  test.each([
    ["workload/it", thing("apps.kruise.io/v1alpha1", "CloneSet", { template })],
    ["workload/it", thing("v1", "ReplicationController", { selector: labels, template })],
    ["workload/it", thing("serving.knative.dev/v1", "Service", { template })],
    ["resource/Job.batch.volcano.sh/default/it", thing("batch.volcano.sh/v1alpha1", "Job", { tasks: [] })],
    ["resource/Cluster/default/it", database(1)],
    ["resource/Gateway/default/it", thing("gateway.networking.k8s.io/v1", "Gateway", { listeners: [] })],
    ["resource/Application/default/it", thing("argoproj.io/v1alpha1", "Application", { project: "a" })],
    ["resource/Widget/default/it", thing("example.com/v1", "Widget", {})],
    ["resource/Widget/default/it", thing("example.com/v1", "Widget", { copies: 3 })],
    ["resource/Widget/default/it", thing("example.com/v1", "Widget", { heap: "500Gi" })],
    ["resource/Widget/default/it", thing("example.com/v1", "Widget", { from: "acme/widget:2" })],
    ["resource/GameServer/default/it", thing("example.com/v1", "GameServer", { enabled: true })],
    ["keda/it", thing("keda.sh/v1alpha1", "ScaledJob", { jobTargetRef: { template } })],
    [
      "resource/HorizontalPodAutoscaler/default/it",
      thing("autoscaling/v2", "HorizontalPodAutoscaler", {
        scaleTargetRef: { apiVersion: "apps.kruise.io/v1alpha1", kind: "CloneSet", name: "it" },
        maxReplicas: 9,
      }),
    ],
  ])("is doubted as %s, however it arrives", async (id, object) => {
    for (const way of ways(object)) expect(await doubtsIn(way)).toEqual([id]);
    expect(await doubtsIn({ objects: [dumped(object)] })).toEqual([]);
  });

  test("is doubted if it is applied with the status that it had elsewhere", async () => {
    expect(await doubtsIn({ applied: [dumped(database(1))] })).toEqual(["resource/Cluster/default/it"]);
  });

  test.each([
    flag(true),
    thing("cert-manager.io/v1", "Certificate", { privateKey: { size: 2048 } }),
    thing("networking.k8s.io/v1", "NetworkPolicy", { podSelector: {} }),
    thing("monitoring.coreos.com/v1", "ServiceMonitor", { endpoints: [{ targetPort: 80 }] }),
    thing("kueue.x-k8s.io/v1beta1", "ClusterQueue", { resourceGroups: [] }),
  ])("costs nothing if it is a $kind", async (object) => {
    for (const way of ways(object)) expect(await doubtsIn(way)).toEqual([]);
  });
});

describe("a dumped custom resource", () => {
  const objects = [dumped(database("1")), podOf(database())];
  const [target, ids] = ["Cluster/default/it", ["resource/Cluster/default/it"]];
  const patch = { target, merge: { spec: { instances: 9 } } };
  const hibernating = { ...database(1), metadata: { name: "it", annotations: { "db.example.com/hibernation": "on" } } };

  test.each([
    { applied: [database(64)] },
    { applied: [dumped(database(64))] },
    { applied: [hibernating] },
    later({ apply: [database(64)] }),
    later({ patch }),
    later({ delete: target }),
  ])("is doubted when the run changes it: %#", async (change) => {
    expect(await doubtsIn({ objects, ...change })).toEqual(ids);
  });

  test.each([
    { patch: [patch] },
    { remove: [target] },
    { objects: [database(64)] },
    { objects: [dumped(database(64))] },
  ])("is doubted when a variant changes it: %#", async (change) => {
    const scenario = { objects, variants: [{ name: "changed", ...change }] };
    expect(await doubtsIn(scenario, "changed")).toEqual(ids);
    expect(await doubtsIn(scenario)).toEqual([]);
  });

  test("costs nothing when it is applied as it is, with or without pods", async () => {
    expect(await doubtsIn({ objects, applied: [database(1)] })).toEqual([]);
    expect(await doubtsIn({ objects: [objects[0]], applied: [database(1)] })).toEqual([]);
  });

  test("that looks harmless is doubted if it owns pods", async () => {
    const change = { applied: [flag(false)] };
    expect(await doubtsIn({ objects: [dumped(flag(true))], ...change })).toEqual([]);
    expect(await doubtsIn({ objects: [dumped(flag(true)), podOf(flag())], ...change })).toEqual([
      "resource/FeatureFlag/default/it",
    ]);
  });

  test("is taken to replace a lost pod, unless that runs to completion", async () => {
    const drain = later({ drain: "node/n-1" });
    expect(await doubtsIn({ objects, ...drain })).toEqual([]);
    expect(await doubtsIn({ objects: [podOf(database(), "Never")], ...drain })).toEqual(["retry/Cluster"]);
  });

  test("may undo a change to a workload that it owns, but not a restart", async () => {
    const [owned, target] = [[dumped(deployment(ownedBy(database())))], "deploy/it"];
    for (const action of [{ scale: { target, replicas: 2 } }, { delete: target }])
      expect(await doubtsIn({ objects: owned, ...later(action) })).toEqual(["operator/Cluster/default/it"]);
    expect(await doubtsIn({ objects: owned, ...later({ restart: target }) })).toEqual([]);
  });
});

describe("Kueue's queue", () => {
  const queued = { labels: { "kueue.x-k8s.io/queue-name": "team" } };
  const spec = { suspend: true, template: { spec: { containers, restartPolicy: "Never" } } };
  const job = (metadata) => thing("batch/v1", "Job", spec, metadata);

  test("is doubted for what the run sends to it", async () => {
    const cronJob = thing("batch/v1", "CronJob", { schedule: "* * * * *", jobTemplate: { metadata: queued, spec } });
    for (const object of [job(queued), deployment(queued), cronJob])
      expect(await doubtsIn({ applied: [object], until: "3m" })).toEqual(["kueue/team"]);
    const fallback = dumped(thing("kueue.x-k8s.io/v1beta1", "LocalQueue", {}, { name: "default" }));
    expect(await doubtsIn({ objects: [fallback], applied: [job()] })).toEqual(["kueue/default"]);
  });

  test("costs nothing for a Job that waited in the dump, until the run changes that", async () => {
    const objects = [dumped(job(queued))];
    expect(await doubtsIn({ objects })).toEqual([]);
    const patch = { target: "job/it", merge: { spec: { parallelism: 3 } } };
    expect(await doubtsIn({ objects, ...later({ patch }) })).toEqual(["kueue/team"]);
  });
});

describe("a node autoscaler that is not in the input", () => {
  const nodesWith = (labels) => ({ nodes: [{ name: "n", cpu: 4, memory: "8Gi", labels }] });
  const status = dumped(thing("v1", "ConfigMap", undefined, { name: "cluster-autoscaler-status" }));

  test.each([
    ["karpenter/spot", nodesWith({ "karpenter.sh/nodepool": "spot" })],
    ["karpenter/it", { objects: [dumped(thing("karpenter.sh/v1", "NodePool", {}))] }],
    ["autoscaler/auto-provisioning", nodesWith({ "cloud.google.com/gke-nodepool": "nap-e2" })],
    ["autoscaler/node-groups", { objects: [status] }],
  ])("is doubted as %s once a pod moves", async (id, cluster) => {
    expect(await doubtsIn(cluster)).toEqual([id]);
    expect(await doubtsIn({ ...cluster, workloads: [] })).toEqual([]);
  });

  test("is not shown by a managed group's label, and is replaced by nodeGroups", async () => {
    expect(await doubtsIn(nodesWith({ "eks.amazonaws.com/nodegroup": "main" }))).toEqual([]);
    const nodeGroups = [{ name: "main", min: 1, max: 2, node: { cpu: 4, memory: "8Gi" } }];
    expect(await doubtsIn({ objects: [status], nodeGroups })).toEqual([]);
  });
});

test("a namespace's node selector is doubted only for new pods in it", async () => {
  const annotations = { "scheduler.alpha.kubernetes.io/node-selector": "pool=a" };
  const objects = [thing("v1", "Namespace", undefined, { annotations })];
  expect(await doubtsIn({ objects })).toEqual([]);
  expect(await doubtsIn({ objects, applied: [deployment({ namespace: "it" })] })).toEqual(["namespace/it"]);
});

test("a snapshot's gap matters as far as its kind can", async () => {
  const without = (subject) => ({ snapshot: { gaps: [{ subject, reason: "forbidden" }] } });
  expect(await doubtsIn(without("ResourceQuota"))).toEqual(["snapshot/ResourceQuota"]);
  expect(await doubtsIn({ ...without("ResourceQuota"), workloads: [] })).toEqual([]);
  expect(await doubtsIn(without("CSINode"))).toEqual([]);
  const claim = {
    metadata: { name: "data" },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  const applied = [thing("apps/v1", "StatefulSet", { ...deployment().spec, volumeClaimTemplates: [claim] })];
  expect(await doubtsIn({ ...without("CSINode"), applied })).toEqual(["snapshot/CSINode"]);
});
