import { expect, test } from "vitest";
import { play, sourceOf } from "../../../testing/play.ts";
import { suggest } from "../suggest.ts";

const HOST = "kubernetes.io/hostname";
const ZONE = "topology.kubernetes.io/zone";
const workers = (count) => [{ name: "worker", count, cpu: 4, memory: "8Gi" }];
const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
const web = (more) => ({ name: "web", cpu: "100m", ...more });
const pool = (node) => [{ name: "pool", min: 1, max: 3, costPerHour: 0.2, node: { cpu: 4, memory: "8Gi", ...node } }];
const drain = [{ at: "5m", drain: "node/worker-1" }];
const apart = (app) => ({
  podAntiAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: HOST, labelSelector: { matchLabels: { app } } }],
  },
});
const inZone = (zone) => ({
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {
      nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: "In", values: [zone] }] }],
    },
  },
});
const pressured = object("v1", "Node", "full", {
  spec: { taints: [{ key: "node.kubernetes.io/disk-pressure", effect: "NoSchedule" }] },
  status: {
    allocatable: { cpu: "64", memory: "64Gi", pods: "110" },
    conditions: [
      { type: "Ready", status: "True" },
      { type: "DiskPressure", status: "True" },
    ],
  },
});
const guarded = {
  nodes: workers(2),
  objects: [
    object("v1", "Service", "guard", { spec: { selector: { app: "guard" }, ports: [{ port: 443 }] } }),
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "guard", {
      webhooks: [
        {
          name: "guard.example.com",
          admissionReviewVersions: ["v1"],
          sideEffects: "None",
          clientConfig: { service: { namespace: "default", name: "guard" } },
          rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
        },
      ],
    }),
  ],
  workloads: [{ name: "guard", runningOn: ["worker-1"] }],
  assume: ["webhook/guard"],
  timeline: drain,
};
const prometheus = (spec) => object("monitoring.coreos.com/v1", "Prometheus", "main", { spec });
const postgres = (spec) =>
  object("postgresql.cnpg.io/v1", "Cluster", "db", { spec: { storage: { size: "1Gi" }, ...spec } });
const disks = object("storage.k8s.io/v1", "StorageClass", "disk", {
  metadata: { name: "disk", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  provisioner: "example.com/disk",
  volumeBindingMode: "WaitForFirstConsumer",
});
const singlePostgres = {
  nodes: workers(3),
  objects: [disks, postgres({ instances: 1, stopDelay: 30 })],
  timeline: [1, 2, 3].flatMap((at) => [
    { at: `${60 * at}m`, drain: `node/worker-${at}` },
    { at: `${60 * at + 30}m`, uncordon: `node/worker-${at}` },
  ]),
  expect: [1, 2, 3].map((at) => ({ name: `drains-${at}`, drained: { node: `worker-${at}`, within: "29m" } })),
};

const CASES = {
  "Add a node group like pool in zone b": {
    nodes: [{ name: "old", cpu: 1, memory: "1Gi", zone: "b" }],
    nodeGroups: pool({ zone: "a" }),
    workloads: [web({ cpu: 3, pod: { affinity: inZone("b") } })],
  },
  "Add a node group like pool with larger nodes: 8 cpu and 16Gi memory": {
    nodeGroups: pool({ labels: { tier: "apps" }, taints: ["apps:NoSchedule"] }),
    workloads: [web({ cpu: 6, pod: { nodeSelector: { tier: "apps" }, tolerations: [{ operator: "Exists" }] } })],
  },
  "Add a node like worker-1 but with 8 cpu and 16Gi memory": {
    nodes: workers(1),
    workloads: [{ name: "logs", kind: "DaemonSet", cpu: "100m" }, web({ cpu: 4 })],
  },
  "Make the node affinity a preference": { nodes: workers(1), workloads: [web({ pod: { affinity: inZone("z") } })] },
  "Require nodes with tier=fast for web": {
    nodes: [...workers(1), { name: "fast", cpu: 1, memory: "1Gi", labels: { tier: "fast" } }],
    workloads: [web({ replicas: 2 })],
    expect: [{ name: "fast", placed: { target: "deployment/web", nodeSelector: "tier=fast" } }],
  },
  "Create the PriorityClass high, which web names": {
    nodes: workers(1),
    workloads: [web({ runningOn: ["worker-1"] })],
    timeline: [
      {
        at: "1m",
        patch: { target: "deployment/web", merge: { spec: { template: { spec: { priorityClassName: "high" } } } } },
      },
    ],
  },
  "Let web tolerate the taint team=data:NoSchedule": {
    nodes: [{ ...workers(1)[0], taints: ["team=data:NoSchedule"] }],
    workloads: [web()],
  },
  "Let web leave a node that is down after 30s": {
    nodes: workers(2),
    workloads: [web({ runningOn: ["worker-1"] })],
    timeline: [{ at: "1m", fail: "node/worker-1" }],
    expect: [{ name: "back", from: "5m", available: { target: "deployment/web", atLeast: 1 } }],
  },
  "Remove the tolerations that let web onto nodes under pressure": {
    nodes: workers(1),
    objects: [pressured],
    workloads: [web({ cpu: 1, memory: "1Gi", pod: { tolerations: [{ operator: "Exists" }] } })],
    until: "1m",
    expect: [{ name: "runs", from: "50s", available: { target: "deployment/web", atLeast: 1 } }],
  },
  "Remove the finalizers from the pod template of web": {
    nodes: workers(2),
    workloads: [web({ runningOn: ["worker-1"], spec: { template: { metadata: { finalizers: ["example.com/x"] } } } })],
    settings: { stuckFinalizers: ["example.com/x"] },
    timeline: drain,
  },
  "Give namespace default a quota for system-critical pods": {
    nodes: [{ ...workers(1)[0], labels: { "cloud.google.com/gke-nodepool": "main" } }],
    objects: [
      object("v1", "ResourceQuota", "gke", {
        metadata: { name: "gke", namespace: "kube-system" },
        spec: { hard: { pods: "1G" } },
      }),
    ],
    workloads: [web({ pod: { priorityClassName: "system-node-critical" } })],
  },
  "Leave namespace default out of webhook guard.example.com": guarded,
  "Set the failurePolicy of webhook guard.example.com to Ignore": guarded,
  "Let web start all its new pods at once": {
    nodes: workers(1),
    workloads: [web({ replicas: 3, annotations: { "simsched/startup": "1m" } })],
    timeline: [{ at: "5m", restart: "deployment/web" }],
    expect: [{ name: "quick", rolledOut: { target: "deployment/web", within: "2m" } }],
  },
  "Make the anti-affinity a preference, in Prometheus/default/main": {
    nodes: workers(1),
    objects: [prometheus({ replicas: 2, podMetadata: { labels: { app: "p" } }, affinity: apart("p") })],
  },
  "Make the nodeSelector a preference, in Cluster/default/db": {
    nodes: workers(1),
    objects: [disks, postgres({ instances: 1, affinity: { nodeSelector: { disk: "fast" } } })],
  },
  "Give db one more replica, in Cluster/default/db": singlePostgres,
};

const suggestFor = (scenario) => suggest(sourceOf(scenario), { seeds: 2 });

test.each(Object.entries(CASES))("%s: it is offered, and works when pasted", async (title, scenario) => {
  const { fixes, failed, decisions } = await suggestFor(scenario);
  const fix = fixes.find((offered) => offered.title === title);
  const tried = [...fixes, ...failed].map((one) => `${one.title}: ${one.detail ?? one.caveat}`);
  expect(fix, tried.join("\n")).toMatchObject({ prevents: true, caveat: undefined });
  expect(decisions).toEqual([]);

  const pasted = { ...scenario, variants: [{ name: "fix", ...fix.variant }] };
  expect((await play(pasted, { variant: "fix", seed: 99 })).result.ok).toBe(true);
});

test("no change is made to what an operator would put back", async () => {
  const { fixes, failed } = await suggestFor(singlePostgres);
  const targets = [...fixes, ...failed].flatMap(({ variant }) => variant.patch ?? []).map(({ target }) => target);
  expect(new Set(targets)).toEqual(new Set(["Cluster/default/db"]));
  expect(fixes[0].variant.patch[0].merge).toEqual({ spec: { instances: 2 } });
});

test("the control plane's taint is never offered as one to tolerate", async () => {
  const nodes = [{ ...workers(1)[0], taints: ["node-role.kubernetes.io/control-plane:NoSchedule"] }];
  const { fixes, decisions } = await suggestFor({ nodes, workloads: [web()] });
  expect(fixes).toEqual([]);
  expect(decisions).toMatchObject([{ cause: "TaintToleration", objects: ["Deployment/default/web"] }]);
});

test("a change that drops a safeguard ranks below one that keeps it", async () => {
  const { fixes } = await suggestFor(guarded);
  expect(fixes.map(({ lastResort }) => lastResort)).toEqual([false, true, true]);
});

test("whether a new node group ends an incident is not known, since no action adds one", async () => {
  const { fixes } = await suggestFor(CASES["Add a node group like pool in zone b"]);
  expect(fixes.find(({ variant }) => variant.nodeGroups)).toMatchObject({ recovers: null });
});
