// The counts are exact at their edge: with one node, pod or second less, some run does go wrong.
import fc from "fast-check";
import { expect, test } from "vitest";
import { prepared } from "../../../testing/play.ts";
import { fitsIn } from "../../room.ts";
import { prove } from "../prove.ts";
import { HOST, ZONE } from "../testing/draws.ts";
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
