import { describe, expect, test } from "vitest";
import { search } from "../../analysis/prove/search.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { deleteObject } from "../../engine/api.ts";
import { noticesOf } from "../../engine/notices.ts";
import { Fingerprinter } from "../../engine/state/fingerprint.ts";
import { Footprint } from "../../engine/state/footprint.ts";
import { node, pod } from "../../testing/builders.ts";
import { prepared } from "../../testing/play.ts";
import { runWorld, testWorld } from "../../testing/world.ts";
import { schedulerComponents } from "../scheduler.ts";
import { nodeOf, podIn, required, schedule, spreadBy } from "../testing/scheduling.ts";
import { queuedPods } from "./scheduling-queue.ts";

const names = (attempts) => attempts.map((attempt) => attempt.pod.metadata.name);
const web = { labels: { app: "web" } };

test("takes pods by priority, then by arrival", () => {
  const { attempts } = schedule([node("n"), pod("z"), pod("a"), pod("urgent", { priority: 5 })]);
  expect(names(attempts)).toEqual(["urgent", "z", "a"]);
});

test.each([
  [0, ["fresh", "failed"]],
  [1000, ["failed", "fresh"]],
])("%i ms after failing, a pod's place in line is %j", (waitMs, order) => {
  const { world } = schedule([node("n", { cpu: "1" }), pod("failed", { cpu: "2", priority: 9 })]);
  runWorld(world, waitMs);
  world.write(node("big"));
  world.write(pod("fresh"));
  expect(queuedPods(world)).toEqual(order.map((name) => `Pod/default/${name}`));
  world.step();
  expect(nodeOf(world, order[0])).toBeDefined();
  expect(nodeOf(runWorld(world), order[1])).toBeDefined();
  expect(world.nowMs).toBe(waitMs);
});

describe("a unschedulable pod is tried again only after a change that can help", () => {
  const resident = pod("resident", { nodeName: "n", cpu: "3", ...web });
  const changes = {
    podLeaves: (world) => world.erase("Pod/default/resident"),
    dbArrives: (world) => world.write(pod("db", { nodeName: "n", labels: { app: "db" } })),
    nodeGrows: (world) => world.write({ ...world.store.get("Node/n"), status: node("n", { cpu: "8" }).status }),
    nodeRelabelled: (world) => world.write(node("n", { labels: { pool: "infra" } })),
  };
  test.each([
    ["resources", { cpu: "2" }, ["podLeaves", "nodeGrows"]],
    ["a size that no node has", { cpu: "6" }, ["nodeGrows"]],
    ["a selector", { nodeSelector: { pool: "infra" } }, ["nodeRelabelled"]],
    ["affinity", required("podAffinity", HOSTNAME_LABEL, "db"), ["dbArrives", "nodeRelabelled"]],
    ["anti-affinity", required("podAntiAffinity", HOSTNAME_LABEL, "web"), ["podLeaves", "nodeRelabelled"]],
  ])("%s", (_rule, spec, helpful) => {
    const retriedBy = Object.keys(changes).filter((name) => {
      const { world, attempts } = schedule([node("n"), resident, pod("p", spec)]);
      changes[name](world);
      runWorld(world);
      expect(world.timers.all()).toEqual([]);
      return attempts.length > 1;
    });
    expect(retriedBy).toEqual(helpful);
  });
});

test("a change that upstream does not watch for waits for the flush", () => {
  const nodes = [node("a", { labels: { [ZONE_LABEL]: "a" } }), node("b", { cpu: "0", labels: { [ZONE_LABEL]: "b" } })];
  const { world } = schedule([
    ...nodes,
    pod("old", { nodeName: "a", ...web }),
    pod("p", { ...web, ...spreadBy(ZONE_LABEL, "web") }),
  ]);
  expect(world.timers.all()).toEqual([]);
  deleteObject(world, "Pod/default/old");
  expect(nodeOf(runWorld(world, 300_000), "p")).toBeUndefined();
  expect(nodeOf(runWorld(world, 330_000), "p")).toBe("a");
});

test.each([
  ["the pod that objects to it leaves", (world) => world.erase("Pod/default/objector")],
  ["its own labels change", (world) => world.write({ ...podIn(world, "p"), metadata: pod("p").metadata })],
])("a pod that another's anti-affinity keeps out waits for the flush when %s", (_, change) => {
  const objector = pod("objector", { nodeName: "n", ...required("podAntiAffinity", HOSTNAME_LABEL, "web") });
  const { world } = schedule([node("n"), objector, pod("p", web)]);
  change(world);
  expect(nodeOf(runWorld(world, 300_000), "p")).toBeUndefined();
  expect(nodeOf(runWorld(world, 330_000), "p")).toBe("n");
});

test("the first node wakes the pods that saw none", () => {
  const { world, first } = schedule([pod("p")]);
  expect(first.message).toBe("no nodes available to schedule pods");
  world.write(node("n"));
  expect(nodeOf(runWorld(world), "p")).toBe("n");
});

test("a new node is tried even if it has no labels", () => {
  const { world } = schedule([
    node("n"),
    pod("old", { nodeName: "n", ...web }),
    pod("p", required("podAntiAffinity", HOSTNAME_LABEL, "web")),
  ]);
  world.write({ ...node("bare"), metadata: { name: "bare" } });
  expect(nodeOf(runWorld(world), "p")).toBe("bare");
});

test("a gated pod is not tried until its gates are gone", () => {
  const { world, attempts } = schedule([node("n"), pod("p", { schedulingGates: [{ name: "quota" }] })]);
  const gated = podIn(world, "p");
  expect([attempts.length, gated.status.conditions[0].reason]).toEqual([0, "SchedulingGated"]);
  world.write({ ...gated, spec: { ...gated.spec, schedulingGates: [] } });
  expect(nodeOf(runWorld(world), "p")).toBe("n");
});

test("what is not simulated is said", () => {
  const settings = { extenders: [{}], profiles: [{ plugins: { filter: { enabled: [{ name: "Coscheduling" }] } } }] };
  const pods = [pod("a", { schedulerName: "volcano" }), pod("b", { resourceClaims: [{ name: "gpu" }] })];
  const { world } = schedule([node("n"), ...pods], { settings });
  expect(nodeOf(world, "a")).toBeUndefined();
  expect(noticesOf(world).map(({ id }) => id)).toEqual([
    "scheduler/volcano",
    "scheduler/resource-claims",
    "scheduler/extenders",
    "scheduler-plugin/Coscheduling",
  ]);
});

test("the fingerprint holds the queue's order, and not how it came about", () => {
  const fingerprintAfter = (arrivals) => {
    const world = testWorld(schedulerComponents({}));
    for (const name of arrivals) world.write(pod(name));
    world.erase("Pod/default/gone");
    return new Fingerprinter().of(world);
  };
  expect(fingerprintAfter(["gone", "a", "b"])).toBe(fingerprintAfter(["a", "b"]));
  expect(fingerprintAfter(["b", "a"])).not.toBe(fingerprintAfter(["a", "b"]));
});

const on = (name) => ({ nodeSelector: { [HOSTNAME_LABEL]: name } });

test.each([
  ["on different nodes", on("a"), on("b"), false],
  ["on one node with room for both", on("a"), on("a"), false],
  ["on one node with room for one", { ...on("a"), cpu: "3" }, { ...on("a"), cpu: "3" }, true],
  ["with a choice of nodes", {}, {}, true],
  [
    "where the second avoids the first",
    { ...on("a"), ...web },
    { ...on("b"), ...required("podAntiAffinity", ZONE_LABEL, "web") },
    true,
  ],
  [
    "where the first avoids the second",
    { ...on("b"), ...required("podAntiAffinity", ZONE_LABEL, "web") },
    { ...on("a"), ...web },
    true,
  ],
])("two cycles %s", (_situation, first, second, conflict) => {
  const nodes = ["a", "b"].map((name) => node(name, { labels: { [ZONE_LABEL]: "z" } }));
  const world = testWorld(schedulerComponents({}), [...nodes, pod("p", first), pod("q", second)]);
  const [earlier, later] = [new Footprint(), new Footprint()].map((footprint) => {
    world.footprint = footprint;
    world.step();
    return footprint;
  });
  const feeds = (a, b) => [...a.writes].some((key) => b.reads.has(key));
  expect(feeds(earlier, later) || feeds(later, earlier)).toBe(conflict);
});

describe("pods of different owners go in any order", () => {
  const workloads = ["a", "b"].map((name) => ({ name, replicas: 2, cpu: 1, memory: "1Mi" }));
  const room = { name: "n", cpu: 2, memory: "1Gi" };
  const waiting = [
    { at: "0s", cordon: "node/n" },
    { at: "1s", scale: { target: "deployment/a", replicas: 2 } },
    { at: "20s", scale: { target: "deployment/b", replicas: 2 } },
    { at: "1m", uncordon: "node/n" },
  ];
  test.each([
    ["when they are made together", { workloads }],
    ["when they are retried", { workloads: workloads.map((one) => ({ ...one, replicas: 0 })), timeline: waiting }],
  ])("%s", async (_name, scenario) => {
    const endings = new Set();
    await search(await prepared({ nodes: [room], ...scenario }), {
      symmetry: { nodeClasses: new Map(), fixedNames: new Set() },
      reductions: { merging: true, lanes: true },
      shouldStop: () => false,
      onEnd: (simulation) => endings.add(simulation.result().workloads["Deployment/default/a"].ready),
    });
    expect([...endings].sort()).toEqual([0, 1, 2]);
  });
});
