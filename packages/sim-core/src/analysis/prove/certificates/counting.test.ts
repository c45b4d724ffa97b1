// The counts are exact at their edge: with one node, pod or second less, some run does go wrong.
import fc from "fast-check";
import { expect, test } from "vitest";
import { prepared } from "../../../testing/play.ts";
import { fitsIn } from "../../room.ts";
import { prove } from "../prove.ts";
import { csiNode, HOST, OBJECTS, ZONE } from "../testing/draws.ts";
import { mostNodesFilled } from "./blocking.ts";
import { certify } from "./certify.ts";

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
