import { describe, expect, it } from "vitest";
import { sourceOf } from "../../testing/play.ts";
import { capacity } from "./capacity.ts";
import { CountSearch } from "./count-search.ts";
import { CapacityRuns } from "./runs.ts";
import { firstThatWorks } from "./search.ts";
import { playTrial } from "./trial.ts";

const ask = (scenario, question?) => capacity(sourceOf(scenario), question);

const nodes = (count, more = {}) => [{ name: "n", count, cpu: 4, memory: "4Gi", ...more }];
const web = (more = {}) => ({ name: "web", memory: "1Gi", replicas: 2, ...more });
const burst = (more = {}) => [{ name: "burst", max: 2, node: { cpu: 4, memory: "4Gi" }, ...more }];
const zoned = ["a", "b", "c"].map((zone) => ({ name: zone, count: 2, zone, cpu: 4, memory: "4Gi" }));
const HOST = "kubernetes.io/hostname";
const apart = {
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: HOST, labelSelector: { matchLabels: { app: "web" } } },
      ],
    },
  },
};
const urgent = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "urgent" }, value: 100 };
const even = { name: "even", spread: { target: "deploy/web", topologyKey: HOST, maxSkew: 0 } };
const MEMORY = "Insufficient memory";

describe("the most replicas", () => {
  it.each([
    ["memory", { nodes: nodes(3), workloads: [web()] }, {}, 12, MEMORY],
    ["fewer than now", { nodes: nodes(1), workloads: [web({ replicas: 9 })] }, {}, 4, MEMORY],
    ["none", { nodes: nodes(1), workloads: [web({ memory: "5Gi" })] }, {}, 0, MEMORY],
    ["no requests", { nodes: nodes(2, { pods: 30 }), workloads: [{ name: "web" }] }, {}, 60, "Too many pods"],
    [
      "others keep their place",
      { nodes: nodes(3), workloads: [web(), { name: "db", replicas: 2, memory: "3Gi" }] },
      {},
      6,
      MEMORY,
    ],
    ["a StatefulSet", { nodes: nodes(3), workloads: [web({ kind: "StatefulSet" })] }, {}, 12, MEMORY],
    ["anti-affinity", { nodes: nodes(3), workloads: [web({ pod: apart })] }, {}, 3, "anti-affinity"],
    ["an autoscaler", { nodes: nodes(1), nodeGroups: burst(), workloads: [web()] }, {}, 12, MEMORY],
    ["the loss of a node", { nodes: nodes(3), workloads: [web()] }, { survive: "node" }, 8, MEMORY],
    [
      "the loss of a zone",
      { nodes: zoned, workloads: [web({ kind: "StatefulSet" })] },
      { survive: "zone" },
      16,
      MEMORY,
    ],
    [
      "a quota",
      {
        nodes: nodes(3),
        workloads: [web()],
        objects: [{ apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "q" }, spec: { hard: { pods: 7 } } }],
      },
      {},
      7,
      "exceeded quota",
    ],
    ...["Deployment", "Pod"].map((kind) => [
      `a ${kind} that it would preempt`,
      {
        nodes: nodes(1),
        objects: [urgent],
        workloads: [
          web({ pod: { priorityClassName: "urgent" } }),
          { name: "low", kind, memory: "1Gi", runningOn: ["n-1"] },
        ],
      },
      {},
      3,
      kind === "Pod" ? "nothing replaces it" : MEMORY,
    ]),
    [
      "a rollout that needs room for its surge",
      {
        nodes: nodes(3),
        workloads: [web({ spec: { strategy: { rollingUpdate: { maxUnavailable: 0 } } } })],
        timeline: [{ at: "1m", restart: "deploy/web" }],
      },
      {},
      11,
      MEMORY,
    ],
    [
      "an expectation that only some counts meet",
      {
        nodes: [...nodes(2), { name: "small", cpu: 4, memory: "3Gi" }],
        workloads: [web({ spread: { topologyKey: HOST } })],
        expect: [even],
      },
      {},
      9,
      "expectation even is violated",
    ],
  ])("%s", async (_, scenario, question, answer, limit) => {
    const result = await ask(scenario, { replicasOf: "web", ...question });
    expect(result).toMatchObject({ answer, limitedBy: expect.stringContaining(limit), exhaustive: true, status: "ok" });
  });

  it("leaves out what is stuck anyway", async () => {
    const result = await ask(
      { nodes: nodes(1), workloads: [web(), { name: "huge", memory: "9Gi" }] },
      { replicasOf: "deploy/web" },
    );
    expect(result).toMatchObject({ answer: 4, current: 2, earlier: [{ workload: "Deployment/default/huge" }] });
  });

  it("is inconclusive while something is not modelled", async () => {
    const workloads = [web(), { name: "batch", pod: { schedulerName: "volcano" } }];
    expect(await ask({ nodes: nodes(1), workloads }, { replicasOf: "web" })).toMatchObject({
      answer: 4,
      status: "inconclusive",
    });
  });
});

describe("the fewest nodes", () => {
  const ten = web({ replicas: 10 });
  it.each([
    ["fewer than now", { nodes: nodes(9), workloads: [ten] }, {}, 3, MEMORY],
    ["more than now", { nodes: nodes(1), workloads: [ten] }, {}, 3, MEMORY],
    ["waste", { nodes: nodes(1), workloads: [web({ replicas: 5, memory: "2100Mi" })] }, {}, 5, MEMORY],
    [
      "daemons",
      { nodes: nodes(1), workloads: [{ name: "agent", kind: "DaemonSet", memory: "2Gi", runningOn: ["n-1"] }, ten] },
      {},
      5,
      MEMORY,
    ],
    [
      "pods on nodes that go",
      { nodes: nodes(5), workloads: [web({ memory: "3Gi", runningOn: ["n-4", "n-5"] })] },
      {},
      2,
      MEMORY,
    ],
    [
      "a bare pod on a node that goes",
      {
        nodes: nodes(5),
        workloads: [web({ memory: "2Gi" }), { name: "bare", kind: "Pod", memory: "1Gi", runningOn: ["n-5"] }],
      },
      {},
      2,
      MEMORY,
    ],
    [
      "minDomains",
      {
        nodes: nodes(1),
        workloads: [web({ replicas: 6, memory: "1Mi", spread: { topologyKey: HOST, minDomains: 4 } })],
      },
      {},
      4,
      "spread",
    ],
    ["an expectation that more nodes can break", { nodes: nodes(7), workloads: [ten], expect: [even] }, {}, 5, "even"],
    ["the loss of a node", { nodes: nodes(9), workloads: [ten] }, { survive: "node" }, 4, MEMORY],
    [
      "the loss of a zone",
      { nodes: zoned, workloads: [ten] },
      { nodesOf: "topology.kubernetes.io/zone", survive: "zone" },
      5,
      MEMORY,
    ],
    ["a group, past its max", { nodeGroups: burst(), workloads: [ten] }, { nodesOf: "burst" }, 3, MEMORY],
    [
      "a group and a loss",
      { nodeGroups: burst({ size: 2 }), workloads: [ten] },
      { nodesOf: "burst", survive: "node" },
      4,
      MEMORY,
    ],
    ["beside an autoscaler", { nodes: nodes(4), nodeGroups: burst(), workloads: [ten] }, {}, 1, MEMORY],
    [
      "a node that the timeline names",
      { nodes: nodes(5), workloads: [web()], timeline: [{ at: "1m", drain: "node/n-3" }] },
      {},
      3,
      "n-3",
    ],
    ["a pod larger than a node", { nodes: nodes(2), workloads: [web({ memory: "5Gi" })] }, {}, null, MEMORY],
  ])("%s", async (_, scenario, question, answer, limit) => {
    const result = await ask(scenario, { nodesOf: "n", ...question });
    expect(result).toMatchObject({ answer, limitedBy: expect.stringContaining(limit), exhaustive: true });
  });

  it("may be none", async () => {
    const result = await ask(
      { nodes: [...nodes(2), { name: "big", cpu: 8, memory: "8Gi" }], workloads: [web()] },
      { nodesOf: "n" },
    );
    expect(result).toMatchObject({ answer: 0, limitedBy: null, spared: ["n-1", "n-2"] });
  });

  it("ranks shapes by cost", async () => {
    const shape = (name, memory, costPerHour) => ({ name, allocatable: { cpu: 4, memory }, costPerHour });
    const shapes = [shape("tiny", "512Mi", 0.01), shape("huge", "64Gi", 0.8), shape("fitting", "5Gi", 0.12)];
    const result = await ask({ nodes: nodes(4, { costPerHour: 0.1 }), workloads: [ten] }, { nodesOf: "n", shapes });
    expect(result.shapes.map(({ name, answer, costPerHour }) => [name, answer, costPerHour])).toEqual([
      ["fitting", 2, 0.24],
      ["as it is", 3, 0.3],
      ["huge", 1, 0.8],
      ["tiny", null, undefined],
    ]);
  });
});

it("gives the headroom, without cordoned nodes", async () => {
  const workloads = [
    { name: "a", cpu: 3, memory: "1Gi", runningOn: ["n-1"] },
    { name: "b", cpu: 1, memory: "2Gi", runningOn: ["n-2"] },
  ];
  const patch = [{ target: "node/n-3", merge: { spec: { unschedulable: true } } }];
  const { headroom } = await ask({ nodes: nodes(3), workloads, patch });
  const GI = 2 ** 30;
  expect(headroom.pools).toMatchObject([{ name: "n", nodes: 3, free: { cpu: 4000, memory: 5 * GI, pods: 218 } }]);
  expect(headroom.pools[0].largestPods).toEqual([
    { node: "n-1", cpu: 1000, memory: 3 * GI },
    { node: "n-2", cpu: 3000, memory: 2 * GI },
  ]);
});

it.each([
  [{ replicasOf: "wbe" }, "Did you mean web?"],
  [{ replicasOf: "agent" }, "has no replicas"],
  [{ replicasOf: "web" }, "changes the replicas"],
  [{ nodesOf: "workers" }, "no entry of nodes"],
  [{ survive: "node" }, "--replicas-of"],
  [{ nodesOf: "n", survive: "zone" }, "no node is in a zone"],
  [{ nodesOf: "n", shapes: [{ name: "x", allocatable: { memory: "1GB" } }] }, "memory=1GB is not a quantity"],
])("refuses %j", async (question, message) => {
  const timeline = [{ at: "1m", scale: { target: "deploy/web", replicas: 1 } }];
  const scenario = { nodes: nodes(2), workloads: [web(), { name: "agent", kind: "DaemonSet" }], timeline };
  await expect(ask(scenario, question)).rejects.toThrow(message);
});

it.each([
  [{ from: 0, to: 20, mostInTurn: 99 }, (count) => count === 3 || count > 15, 3, true],
  [{ from: 20, to: 0, mostInTurn: 99 }, (count) => count % 6 === 0, 18, true],
  [{ from: 0, to: 1000, mostInTurn: 4 }, (count) => count >= 777, 777, false],
  [{ from: 0, to: 9, mostInTurn: 99 }, () => false, null, true],
])("searches %j", async (span, works, count, exhaustive) => {
  expect(await firstThatWorks(span, async (next) => (works(next) ? "works" : "fails"))).toEqual({ count, exhaustive });
});

it("leaves out a ScaledObject that would undo the count", async () => {
  const triggers = [{ type: "cpu", metricType: "Utilization", metadata: { value: "50" } }];
  const spec = { scaleTargetRef: { name: "web" }, minReplicaCount: 1, maxReplicaCount: 3, triggers };
  const objects = [{ apiVersion: "keda.sh/v1alpha1", kind: "ScaledObject", metadata: { name: "web" }, spec }];
  expect((await ask({ nodes: nodes(3), workloads: [web()], objects }, { replicasOf: "web" })).answer).toBe(12);
});

it.each([{}, { replicasOf: "web" }])("cannot answer %j once a loop has stopped the clock", async (question) => {
  const workloads = [web(), { name: "giant", memory: "9Gi", pod: { nodeName: "n-1" } }];
  expect(await ask({ nodes: nodes(2), workloads }, question)).toMatchObject({ status: "inconclusive", answer: null });
});

it("strides as far as a failure is short", async () => {
  const asked = [];
  const span = { from: 0, to: 1000, mostInTurn: 2, shortBy: (count) => 500 - count };
  const found = await firstThatWorks(span, async (count) => (asked.push(count) && count >= 503 ? "works" : "fails"));
  expect(found).toEqual({ count: 503, exhaustive: false });
  expect(asked).toEqual([0, 1, 500, 504, 502, 503]);
});

it("in a large cluster, answers only with a count that works in every sample", async () => {
  const played = [];
  // The sample that is tried first on the way is not the one that needs most.
  const judge = async (count, turn) => {
    played.push([count, turn]);
    return count >= (turn === 0 ? 42 : 40) ? { trial } : { trial, limit: { reason: "full", waits: [] } };
  };
  const timeline = [{ at: "1s..2s", cordon: "node/n-1" }];
  const trial = await playTrial(sourceOf({ nodes: nodes(1), timeline }).resolve("base").scenario);
  const sizing = await new CountSearch(judge, new CapacityRuns(undefined), {}).search(0, 100, 5000, 1);
  expect(sizing).toMatchObject({ answer: 42, exhaustive: false, limit: { count: 41, byChance: true } });
  expect(sizing.tried.find(({ count }) => count === 42)).toMatchObject({ works: true, samples: 20 });
  expect(played.filter(([count]) => count > 45).every(([, turn]) => turn === 1)).toBe(true);
});
