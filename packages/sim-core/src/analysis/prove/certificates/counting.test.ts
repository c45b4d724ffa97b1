// The counts are exact at their edge: with one node, pod or second less, some run does go wrong.
import fc from "fast-check";
import { expect, test } from "vitest";
import { prepared } from "../../../testing/play.ts";
import { fitsIn } from "../../room.ts";
import { prove } from "../prove.ts";
import { csiNode, HOST, OBJECTS, ZONE } from "../testing/draws.ts";
import { mostNodesFilled } from "./blocking.ts";
import { certify } from "./certify.ts";
import { mayCloseAll } from "./filling-search.ts";

test("no placement fills more nodes than the bound", () => {
  const amounts = (min, max) => fc.record({ cpu: fc.integer({ min, max }), memory: fc.integer({ min, max }) });
  const rival = fc.record({ needs: amounts(0, 4), count: fc.integer({ min: 1, max: 2 }) });
  const worst = (nodes, needs, [pod, ...others]) => {
    if (!pod) return nodes.filter((free) => !fitsIn(free, needs)).length;
    const placedOn = (at) => nodes.with(at, { cpu: nodes[at].cpu - pod.cpu, memory: nodes[at].memory - pod.memory });
    return Math.max(...nodes.map((_, at) => worst(placedOn(at), needs, others)));
  };
  const draws = [
    fc.array(amounts(3, 7), { minLength: 1, maxLength: 3 }),
    amounts(0, 3),
    fc.array(rival, { maxLength: 3 }),
  ];
  const property = fc.property(...draws, (nodes, needs, rivals) => {
    const pods = rivals.flatMap((one) => Array(one.count).fill(one.needs));
    expect(mostNodesFilled(nodes, needs, rivals)).toBeGreaterThanOrEqual(worst(nodes, needs, pods));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the search of a slice finds a way to close all nodes exactly where there is one", () => {
  const amounts = (min, max) => fc.record({ cpu: fc.integer({ min, max }), memory: fc.integer({ min, max }) });
  const mostly = fc.constantFrom(true, true, true, false);
  const rival = fc.record({
    needs: amounts(0, 4),
    count: fc.integer({ min: 1, max: 2 }),
    excludes: mostly.map((is) => !is),
    reaches: fc.array(mostly, { minLength: 3, maxLength: 3 }),
  });
  const closesAll = (nodes, needs, [pod, ...others]) => {
    if (!pod) return nodes.every((free) => !free || !fitsIn(free, needs));
    const after = (free) =>
      free && !pod.excludes && { cpu: free.cpu - pod.needs.cpu, memory: free.memory - pod.needs.memory };
    return nodes.some((free, at) => closesAll(pod.reaches[at] ? nodes.with(at, after(free)) : nodes, needs, others));
  };
  const draws = [
    fc.array(amounts(3, 7), { minLength: 1, maxLength: 3 }),
    amounts(1, 3),
    fc.array(rival, { maxLength: 4 }),
  ];
  const property = fc.property(...draws, (nodes, needs, rivals) => {
    const pods = rivals.flatMap((one) => Array(one.count).fill(one));
    expect(mayCloseAll(nodes, needs, rivals)).toBe(closesAll(nodes, needs, pods));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

const nodes = Array.from({ length: 6 }, (_, at) => ({ name: `n${at}`, zone: "ab"[at % 2], cpu: 4, memory: "4Gi" }));
const app = (name, runningOn, fields) => ({ name, cpu: "100m", memory: "1Gi", runningOn, ...fields });
const ofApp = (name) => ({ matchLabels: { app: name } });
const near = (kind, name) => ({
  pod: {
    affinity: {
      [kind]: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: HOST, labelSelector: ofApp(name) }] },
    },
  },
});
const port = { pod: { containers: [{ name: "app", image: "app", ports: [{ containerPort: 80, hostPort: 80 }] }] } };
const spread = (maxSkew) => ({
  pod: {
    topologySpreadConstraints: [
      { topologyKey: ZONE, maxSkew, whenUnsatisfiable: "DoNotSchedule", labelSelector: ofApp("web") },
    ],
  },
});
const spreading = (fields) => ({
  pod: { topologySpreadConstraints: [{ ...spread(2).pod.topologySpreadConstraints[0], ...fields }] },
});
const drain = [{ at: "1m", drain: "node/n0" }];

test.each([
  ["the drained node does not count", [app("web", ["n0"])], 5],
  ["nor one that is full", [app("web", ["n0"]), app("big", ["n1"], { memory: "3073Mi" })], 4],
  ["another pod can fill one", [app("web", ["n0"], { memory: "2049Mi" }), app("db", ["n0"], { memory: "2Gi" })], 4],
  ["but not if both just fit", [app("web", ["n0"], { memory: "2Gi" }), app("db", ["n0"], { memory: "2Gi" })], 5],
  ["its own anti-affinity", [app("web", ["n0"], near("podAntiAffinity", "db")), app("db", ["n0", "n1"])], 3],
  [
    "another's anti-affinity",
    [
      app("web", ["n0"], { memory: "3Gi" }),
      app("db", ["n0"], near("podAntiAffinity", "web")),
      app("big", ["n1"], { memory: "2Gi" }),
    ],
    3,
  ],
  ["a port", [app("web", ["n0"], port), app("db", ["n0"], port)], 4],
  ["a partner that stays", [app("web", ["n0"], near("podAffinity", "db")), app("db", ["n1", "n2"])], 2],
  ["the zone with the fewest nodes", [app("web", ["n0", "n0", "n1"], spread(1))], 2],
  ["a zone that is fuller in every run", [app("web", ["n0", "n1"], spread(1))], 2],
  [
    "the pods of a rollout that is over",
    [app("web", ["n1", "n2"], { memory: "3Gi" }), app("db", ["n0", "n0", "n0"], { memory: "3Gi" })],
    1,
    [
      { at: "1s", restart: "deployment/web" },
      { at: "10m", drain: "node/n0" },
    ],
  ],
  ["a skew that cannot be reached", [app("web", ["n0", "n1"], spread(2))], 5],
  ["a skew that one zone can reach", [app("web", ["n0", "n1", "n1"], spread(2))], 2],
  ["a skew from 0 while domains may lack", [app("web", ["n0", "n1", "n1", "n2"], spreading({ minDomains: 2 }))], 2],
  [
    "a skew from pods that a rollout removes",
    [app("web", ["n0", "n1"], spread(2))],
    3,
    [{ at: "1m", restart: "deployment/web" }],
  ],
  ["the nodes that an upgrade takes", [app("web", ["n0"])], 4, [{ at: "1m", upgrade: { maxUnavailable: 2 } }]],
  [
    "the pods of a rollout",
    [app("web", ["n0", "n1"], { memory: "3Gi" })],
    3,
    [{ at: "1m", restart: "deployment/web" }],
  ],
])("the margin: %s", async (_, workloads, margin, timeline = drain) => {
  expect((await certify(await prepared({ nodes, workloads, timeline }))).certificate?.margin).toBe(margin);
});

const tainted = (taint, ...names) =>
  nodes.map((node) => (names.includes(node.name) ? { ...node, taints: [taint] } : node));
const [POOL, PASSING] = ["pool=other:NoSchedule", "node.kubernetes.io/network-unavailable:NoSchedule"];
const [large, larger] = [{ memory: "2Gi" }, { memory: "2049Mi" }];
const withPod = ({ pod }, fields) => ({ pod: { ...pod, ...fields } });
const onlyOn = (...values) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: HOST, operator: "In", values }] }],
      },
    },
  },
});
const tolerant = { tolerations: [{ operator: "Exists" }] };
const honouring = (maxSkew) => spreading({ maxSkew, nodeTaintsPolicy: "Honor" });
const partnerTerm = (fields) => ({
  pod: {
    affinity: {
      podAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: HOST, labelSelector: ofApp("db"), ...fields }],
      },
    },
  },
});
const prefersN0 = {
  affinity: {
    nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 100, preference: { matchExpressions: [{ key: HOST, operator: "In", values: ["n0"] }] } },
      ],
    },
  },
};
const grown = {
  spec: { template: { spec: { containers: [{ name: "db", resources: { requests: { memory: "4Gi" } } }] } } },
};
const idle = { labels: { app: "web" } };

// Zone a has n0, n2 and n4, and zone b the others. Unless a case says otherwise, n0 is drained.
test.each([
  [
    "the tightest workload, though it comes last",
    1,
    { workloads: [app("a", ["n0"]), app("z", ["n0"], { pod: onlyOn("n0", "n1") })] },
  ],
  [
    "a rival that only prefers to keep off a taint",
    1,
    {
      nodes: tainted("soft:PreferNoSchedule", "n1", "n2"),
      workloads: [app("web", ["n0"], { ...large, pod: onlyOn("n0", "n1", "n2") }), app("db", ["n0"], larger)],
    },
  ],
  [
    "a rival that tolerates the pod's pool",
    1,
    {
      nodes: tainted(POOL, "n1", "n2"),
      workloads: [
        app("web", ["n0"], { ...large, pod: { ...tolerant, ...onlyOn("n1", "n2") } }),
        app("db", ["n0"], { ...larger, pod: tolerant }),
      ],
    },
  ],
  [
    "one that does not",
    2,
    {
      nodes: tainted(POOL, "n1", "n2"),
      workloads: [
        app("web", ["n0"], { ...large, pod: { ...tolerant, ...onlyOn("n1", "n2") } }),
        app("db", ["n0"], larger),
      ],
    },
  ],
  [
    "one that is bound to other nodes",
    2,
    {
      workloads: [
        app("web", ["n0"], { ...large, pod: onlyOn("n1", "n2") }),
        app("db", ["n0"], { ...larger, pod: onlyOn("n3", "n4") }),
      ],
    },
  ],
  [
    "one that still runs where it could not go again",
    1,
    {
      nodes: tainted(POOL, "n1", "n2"),
      workloads: [
        app("web", ["n0"], { ...large, pod: { ...tolerant, ...onlyOn("n1", "n2") } }),
        app("db", ["n1"], { ...larger, kind: "StatefulSet" }),
      ],
      timeline: [...drain, { at: "1m", restart: "statefulset/db" }],
    },
  ],
  [
    "a stranger is no partner",
    1,
    { workloads: [app("web", ["n0"], near("podAffinity", "db")), app("db", ["n1"]), app("other", ["n2"])] },
  ],
  [
    "nor is a pod in a namespace that the term leaves out",
    undefined,
    {
      workloads: [
        app("web", ["n0"], partnerTerm({ namespaces: ["far"] })),
        app("db", ["n1"]),
        app("db", ["n2"], { namespace: "far" }),
      ],
    },
  ],
  [
    "nor one that a namespace selector may leave out",
    undefined,
    {
      workloads: [
        app(
          "web",
          ["n0"],
          partnerTerm({ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "far" } } }),
        ),
        app("db", ["n1"]),
        app("db", ["n2"], { namespace: "far" }),
      ],
    },
  ],
  [
    "nor one on a node without the label",
    1,
    {
      nodes: nodes.with(1, { ...nodes[1], labels: { rack: "r" } }),
      workloads: [app("web", ["n0"], partnerTerm({ topologyKey: "rack" })), app("db", ["n1", "n2"])],
    },
  ],
  ["a spread counts no strangers", 3, { workloads: [app("web", ["n0", "n2"], spread(1)), app("db", ["n1", "n1"])] }],
  [
    "nor pods of another namespace",
    5,
    { workloads: [app("web", ["n0"], spread(1)), app("web", ["n0"], { namespace: "far" })] },
  ],
  [
    "nor nodes without a zone",
    4,
    { nodes: nodes.with(5, { ...nodes[5], zone: undefined }), workloads: [app("web", ["n0"], spread(1))] },
  ],
  [
    "nor pods on nodes that its affinity rules out",
    2,
    { workloads: [app("web", ["n0", "n1"], withPod(spread(1), onlyOn("n1", "n2", "n4"))), app("idle", ["n3"], idle)] },
  ],
  [
    "which would make that zone the fuller",
    1,
    {
      workloads: [
        app("web", ["n0", "n2"], withPod(spread(1), onlyOn("n1", "n2", "n4"))),
        app("idle", ["n3", "n3"], idle),
      ],
    },
  ],
  [
    "unless it ignores its affinity",
    2,
    {
      workloads: [
        app(
          "web",
          ["n0", "n2"],
          withPod(spreading({ maxSkew: 1, nodeAffinityPolicy: "Ignore" }), onlyOn("n1", "n2", "n4")),
        ),
        app("idle", ["n3", "n3"], idle),
      ],
    },
  ],
  [
    "a spread that ignores taints counts pods behind one",
    2,
    { nodes: tainted(POOL, "n3", "n5"), workloads: [app("web", ["n0", "n2", "n3", "n3"], spread(1))] },
  ],
  [
    "one that honours them does not",
    1,
    { nodes: tainted(POOL, "n3", "n5"), workloads: [app("web", ["n0", "n2", "n3", "n3"], honouring(1))] },
  ],
  [
    "and is not held by a zone that is all behind one",
    2,
    { nodes: tainted(POOL, "n1", "n3", "n5"), workloads: [app("web", ["n0", "n2"], honouring(1))] },
  ],
  [
    "it cannot rely on pods behind a taint that may pass",
    1,
    { nodes: tainted(PASSING, "n3", "n5"), workloads: [app("web", ["n0", "n2", "n3", "n3"], honouring(1))] },
  ],
  [
    "nor on pods of a node that is cordoned later",
    1,
    {
      workloads: [app("web", ["n0", "n2", "n3", "n3"], honouring(1))],
      timeline: [...drain, { at: "1m", cordon: "node/n3" }, { at: "1m", cordon: "node/n5" }],
    },
  ],
  [
    "it counts a pod where it is until its drain",
    undefined,
    {
      workloads: [
        app("web", ["n2"], withPod(spreading({ maxSkew: 1, nodeAffinityPolicy: "Ignore" }), onlyOn("n4"))),
        app("idle", ["n0"], { ...idle, pod: onlyOn("n1") }),
      ],
      timeline: [...drain, { at: "5m", drain: "node/n2" }],
    },
  ],
  [
    "a partner that an upgrade moves is none",
    undefined,
    {
      workloads: [
        app("web", ["n3"], partnerTerm({ topologyKey: ZONE })),
        app("db", ["n1"], { pod: { nodeSelector: { [ZONE]: "b" } } }),
      ],
      timeline: [
        { at: "1m", upgrade: { nodes: { [HOST]: "n1" } } },
        { at: "1h", restart: "deployment/web" },
      ],
    },
  ],
  [
    "a rival may still run on a node that it will outgrow",
    undefined,
    {
      workloads: [
        app("web", ["n2"], { ...large, pod: onlyOn("n1") }),
        app("db", ["n1"], { ...larger, kind: "StatefulSet" }),
        app("other", ["n1"]),
      ],
      timeline: [
        { at: "1m", patch: { target: "statefulset/db", strategic: grown } },
        { at: "10m", scale: { target: "deployment/web", replicas: 2 } },
      ],
    },
  ],
  [
    "new pods and a rollout compete before a drain",
    undefined,
    {
      nodes: nodes.slice(0, 4),
      workloads: [
        app("web", ["n1"], { memory: "3Gi" }),
        app("db", undefined, { replicas: 2, memory: "1100Mi", pod: prefersN0 }),
      ],
      timeline: [
        { at: "5m", restart: "deployment/web" },
        { at: "20m", drain: "node/n0" },
      ],
    },
  ],
  ["it relies on the others", 3, { workloads: [app("web", ["n0", "n2"], honouring(1))] }],
  [
    "a surge node is an empty host",
    undefined,
    {
      workloads: [
        app("web", ["n0", "n1", "n2", "n3", "n4", "n5"], { memory: "1Mi", ...spreading({ topologyKey: HOST }) }),
        app("idle", ["n1", "n2", "n3", "n4", "n5"], idle),
      ],
      timeline: [{ at: "1m", upgrade: { surge: 1, nodes: { [HOST]: "n0" } } }],
    },
  ],
])("the margin: %s", async (_, margin, fields) => {
  const { certificate, claims } = await certify(await prepared({ nodes, timeline: drain, ...fields }));
  expect(certificate?.margin ?? claims[0].condition).toBe(margin ?? "room");
});

test("a slice with too many rivals to search is taken to be closed", () => {
  const rivals = Array(22).fill({ needs: { cpu: 1 }, count: 1, excludes: false, reaches: [true] });
  expect(mayCloseAll([{ cpu: 99 }], { cpu: 1 }, rivals.slice(0, 9))).toBe(false);
  expect(mayCloseAll([{ cpu: 99 }], { cpu: 1 }, rivals)).toBe(true);
});

test("a rival counts only on the nodes that it can get to and fits on", async () => {
  const workloads = [
    app("web", ["n0"], { pod: onlyOn("n1", "n2") }),
    app("bound", ["n0"], { memory: "1600Mi", pod: onlyOn("n1", "n3", "n4", "n5") }),
    app("huge", ["n0"], { memory: "2100Mi" }),
    app("big", ["n1"], { memory: "1500Mi" }),
    app("bigger", ["n2"], large),
  ];
  expect((await certify(await prepared({ nodes, workloads, timeline: drain }))).certificate?.margin).toBe(1);
});

const claimsOn = async (count, fields) =>
  (await certify(await prepared({ nodes: nodes.slice(0, count), timeline: drain, ...fields }))).claims;

test.each([
  ["1m", { timings: "any" }],
  ["600m", { condition: "room" }],
])(
  "one rival can fill one node by CPU or another by memory, but not both; a second asks for %s",
  async (cpu, claim) => {
    const workloads = [
      app("web", ["n0"], { cpu: "1", memory: "1Gi" }),
      app("db", ["n0"], { cpu: "1", memory: "1Gi" }),
      app("small", ["n0"], { cpu, memory: "1Mi" }),
      app("busy", ["n1"], { cpu: "2500m", memory: "1Mi" }),
      app("large", ["n2"], { cpu: "1m", memory: "2500Mi" }),
    ];
    const seeds = await Promise.all([1, 2, 3, 4].map((seed) => claimsOn(3, { seed, workloads })));
    // A trial run may meet the bad order itself.
    expect(seeds.flat().find(({ condition }) => condition !== "trial-run")).toMatchObject(claim);
  },
);

test.each([
  ["n1", { timings: "any" }],
  ["n2", { condition: "room" }],
])("a spread pod needs room only in a zone that can be the emptiest; a rival can fill %s", async (tight, claim) => {
  const big = app("big", [tight], { memory: tight === "n1" ? "1Gi" : "2Gi" });
  const workloads = [app("web", ["n0", "n1"], spread(1)), app("db", ["n0"], { memory: "1536Mi" }), big];
  expect(await claimsOn(3, { workloads })).toMatchObject([claim]);
});

test.each([
  ["1m", { timings: "slow" }],
  ["570s", { timings: "stated" }],
  ["615s", { condition: "room" }],
])("a rollout at %s is counted apart from a drain at 10m only if it is over by then", async (at, claim) => {
  const preference = { matchExpressions: [{ key: HOST, operator: "In", values: ["n3"] }] };
  const nodeAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] };
  const workloads = [
    app("web", ["n1"], { memory: "3Gi" }),
    app("db", ["n0"], { memory: "2Gi", pod: { affinity: { nodeAffinity } } }),
    app("big", ["n3"], { memory: "2Gi" }),
  ];
  const timeline = [
    { at, restart: "deployment/web" },
    { at: "10m", drain: "node/n0" },
  ];
  expect(await claimsOn(4, { workloads, timeline })).toMatchObject([claim]);
});

test("a new pod that is evicted at once may keep its successor out of its zone", async () => {
  const term = { topologyKey: ZONE, labelSelector: ofApp("web") };
  const pod = { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
  const timeline = [{ at: "1s..1m", restart: "deployment/web" }, ...drain];
  const claims = await claimsOn(3, { workloads: [app("web", ["n1"], { pod })], timeline });
  expect(claims).toMatchObject([{ condition: "wide-anti-affinity" }]);
});

test("a rival may get to a node whose cordon is lifted", async () => {
  const pod = { nodeSelector: { [HOST]: "n2" }, tolerations: [{ operator: "Exists" }] };
  const workloads = [
    app("web", ["n0"], { memory: "2Gi", pod }),
    app("db", ["n0"], { memory: "2Gi" }),
    app("big", ["n2"]),
  ];
  const objects = [
    {
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: "n2", labels: { [HOST]: "n2" } },
      spec: { unschedulable: true },
      status: { allocatable: { cpu: 4, memory: "4Gi", pods: 110 }, conditions: [{ type: "Ready", status: "True" }] },
    },
  ];
  const timeline = [{ at: "1s", uncordon: "node/n2" }, ...drain];
  expect(await claimsOn(2, { objects, workloads, timeline })).toMatchObject([{ condition: "room" }]);
});

const budget = (selector) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name: "one" },
  spec: { maxUnavailable: 1, selector },
});
const withDisks = {
  kind: "StatefulSet",
  spec: {
    volumeClaimTemplates: [
      {
        metadata: { name: "data" },
        spec: {
          storageClassName: "disks",
          accessModes: ["ReadWriteOnce"],
          resources: { requests: { storage: "1Gi" } },
        },
      },
    ],
  },
};
const restart = (target, at = "1m") => ({ at, restart: target });
const rollout = (target, within) => ({
  timeline: [restart(target)],
  expect: [{ name: "it", rolledOut: { target, within } }],
});
const autoscaled = { nodeGroups: [{ name: "own", min: 0, max: 1, nodeSelector: { [HOST]: "n0" } }] };
const busy = [app("web", ["n0"], { memory: "3Gi" })];

test.each([
  [
    "domains are lacking",
    "room",
    {
      workloads: [
        app("web", ["n0", "n1", "n2", "n3"], {
          ...spreading({ minDomains: 3 }),
          spec: { strategy: { type: "Recreate" } },
        }),
      ],
      timeline: [restart("deployment/web")],
    },
  ],
  [
    "a partner moves too",
    "room",
    {
      workloads: [app("web", ["n0"], near("podAffinity", "db")), app("db", ["n1"])],
      timeline: [...drain, restart("deployment/db", "5m")],
    },
  ],
  [
    "a budget makes a drain wait",
    "bound",
    {
      workloads: [app("web", ["n0", "n0"])],
      objects: [budget(ofApp("web"))],
      expect: [{ name: "it", drained: { node: "n0", within: "6s" } }],
    },
  ],
  [
    "a StatefulSet takes turns",
    "bound",
    { workloads: [app("db", ["n0", "n1"], { kind: "StatefulSet" })], ...rollout("statefulset/db", "13s") },
  ],
  [
    "a pod must stay Ready first",
    "bound",
    { workloads: [app("web", ["n0"], { spec: { minReadySeconds: 3 } })], ...rollout("deployment/web", "7s") },
  ],
  [
    "two changes share a budget",
    "one-budget",
    {
      workloads: [app("web", ["n0"]), app("db", ["n1"])],
      objects: [budget({})],
      timeline: [...drain, restart("deployment/web", "5m"), restart("deployment/db", "9m")],
    },
  ],
  [
    "a rollout empties an autoscaled node",
    "scale-down",
    { ...autoscaled, workloads: busy, timeline: [restart("deployment/web")] },
  ],
  [
    "the autoscaler acts before a drain ends",
    "scale-down",
    { ...autoscaled, workloads: busy, settings: { autoscaler: { "scale-down-unneeded-time": "2s" } } },
  ],
  [
    "the autoscaler evicts DaemonSet pods",
    "scale-down",
    { ...autoscaled, workloads: busy, settings: { autoscaler: { "daemonset-eviction-for-empty-nodes": true } } },
  ],
])("no certificate where %s", async (_, condition, fields) => {
  const [claim] = (await certify(await prepared({ nodes, timeline: drain, ...fields }))).claims;
  expect(claim.condition).toBe(condition);
});

test("a drained node that the autoscaler then removes is covered, but not at any timing", async () => {
  const { claims } = await certify(await prepared({ nodes, timeline: drain, ...autoscaled, workloads: busy }));
  expect(claims).toMatchObject([{ timings: "slow" }]);
});

test("another pod's disk can use up a node's attach limit", async () => {
  const objects = [OBJECTS.find(({ kind }) => kind === "StorageClass"), csiNode("n2")];
  const marginWith = async (replicas) => {
    const workloads = [app("db", Array(replicas).fill("n0"), withDisks)];
    return (await certify(await prepared({ nodes, objects, workloads, timeline: drain }))).certificate.margin;
  };
  expect((await marginWith(1)) - (await marginWith(2))).toBe(1);
});

const restarted = (settings, within) => ({
  nodes,
  settings,
  workloads: [app("web", ["n0", "n1"])],
  timeline: [{ at: "1m..1h", restart: "deployment/web" }],
  expect: [{ name: "quick", rolledOut: { target: "deployment/web", within } }],
});

test.each([
  [{ podStartup: "1s..20s" }, "40s", { verdict: "proved", method: "certificate", timings: "slow" }],
  [{ podStartup: "1s..20s" }, "39s", { verdict: "violated", noCertificate: expect.stringContaining("at most 40s") }],
  [{}, "1m", { verdict: "proved", timings: "slow" }],
  [{}, "59s", { verdict: "violated", delays: expect.any(Array) }],
])("with %j, a rollout within %s", async (settings, within, outcome) => {
  const { expectations } = await prove(await prepared(restarted(settings, within)));
  expect(expectations).toMatchObject([outcome, { verdict: "proved", timings: "any" }]);
});

test("a proof that cannot finish says why it has no certificate, and where it branched", async () => {
  const workloads = [..."abcde"].map((name) => app(name, ["n0"], { memory: "100Mi" }));
  const scenario = { nodes, workloads, timeline: drain, expect: [{ name: "few", nodes: { atMost: 6 } }] };
  const { status, expectations, hardest } = await prove(await prepared(scenario), {
    shouldStop: (states) => states > 300,
  });
  expect([status, ...expectations.map(({ verdict }) => verdict)]).toEqual(["inconclusive", "inconclusive", "proved"]);
  expect(expectations[0].detail).toMatch(/^no violation in \d+ samples/);
  expect(expectations[0].noCertificate).toBe("a nodes expectation is not settled by counting");
  expect(hardest.workloads).toContain("Deployment/default/a");
  expect(hardest.nodes).toContain("Node/n0");
});
