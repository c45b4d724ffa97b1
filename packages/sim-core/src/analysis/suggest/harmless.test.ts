import { describe, expect, test } from "vitest";
import { play, sourceOf } from "../../testing/play.ts";
import { suggest } from "./suggest.ts";

const ZONE = "topology.kubernetes.io/zone";
const node = (name, more) => ({ name, cpu: 4, memory: "4Gi", ...more });
const priorityClass = (name, value) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
});
const scaleWeb = (replicas, at = "1m") => ({ at, scale: { target: "deployment/web", replicas } });
const scheduled = (name, within) => ({ name, scheduled: { target: `deployment/${name}`, within } });

const besideA = (neighbour, more) => ({
  nodes: [node("worker", { count: 2 })],
  workloads: [
    { name: "db", memory: "3Gi", runningOn: ["worker-1"], ...neighbour },
    { name: "web", memory: "3Gi", runningOn: ["worker-2"] },
  ],
  timeline: [scaleWeb(2)],
  expect: [scheduled("web", "1m")],
  ...more,
});

const critical = { kind: "StatefulSet", pod: { priorityClassName: "critical" } };
const INCIDENTS = {
  "a priority would strand the database": besideA(critical, { objects: [priorityClass("critical", 1_000_000)] }),
  "a priority would strand a neighbour, with no expectations": besideA({}, { expect: [] }),
  "one node is not enough": besideA({}, { timeline: [scaleWeb(5)] }),
  "no node is large enough": { nodes: [node("worker")], workloads: [{ name: "web", memory: "6Gi" }] },
  "the pods are spread over full zones": {
    nodes: [..."abc"].map((zone) => node(zone, { zone })),
    workloads: [{ name: "web", replicas: 3, memory: "3Gi", runningOn: [..."abc"], spread: [{ topologyKey: ZONE }] }],
    timeline: [scaleWeb(6)],
  },
  "many nodes are missing": {
    nodes: [node("worker")],
    workloads: [{ name: "web", memory: "2Gi" }],
    timeline: [scaleWeb(12)],
  },
  "a DaemonSet starts on the new node": {
    nodes: [node("worker")],
    workloads: [
      { name: "web", memory: "3Gi" },
      { name: "agent", kind: "DaemonSet" },
    ],
    timeline: [scaleWeb(2)],
  },
  "a spread would strand its own pods": {
    nodes: [node("a", { memory: "32Gi", zone: "a" }), node("b", { zone: "b" })],
    workloads: [
      { name: "web", memory: "1Gi", runningOn: ["a"] },
      { name: "filler", memory: "3584Mi", runningOn: ["b"] },
    ],
    timeline: [scaleWeb(6)],
    expect: [{ name: "even", spread: { target: "deployment/web", topologyKey: ZONE, maxSkew: 1 } }],
  },
};

const suggestFor = (scenario, extensions) => suggest(sourceOf(scenario), { seeds: 2, extensions });

test.each([
  ["a priority would strand the database", "Add a node like worker-1"],
  ["a priority would strand a neighbour, with no expectations", "Add a node like worker-1"],
  ["one node is not enough", "Add 4 nodes like worker-1"],
  ["the pods are spread over full zones", "Add a node in each of the zones a, b and c"],
  ["many nodes are missing", "Add 5 nodes like worker"],
  ["a DaemonSet starts on the new node", "Add a node like worker"],
  ["no node is large enough", "Add a node like worker but with 8 cpu and 8Gi memory"],
  ["a spread would strand its own pods", `Spread web over ${ZONE}, and add a node like b, in zone b`],
])("where %s, the best fix is: %s", async (name, title) => {
  const { fixes, status } = await suggestFor(INCIDENTS[name]);
  expect([status, fixes[0].title, fixes[0].harm.filter(({ other }) => other)]).toEqual(["ok", title, []]);
  for (const { variant } of fixes.filter(({ prevents }) => prevents)) {
    const pasted = { ...INCIDENTS[name], variants: [{ name: "fix", ...variant }] };
    const { result } = await play(pasted, { variant: "fix", seed: 99 });
    expect([result.ok, result.ending]).toEqual([true, "settled"]);
  }
});

test("a change that strands another workload is no fix, and the report says which", async () => {
  const { fixes, failed } = await suggestFor(INCIDENTS["a priority would strand the database"]);
  expect(fixes.map(({ title }) => title)).toEqual(["Add a node like worker-1"]);
  expect(failed.find(({ title }) => title.includes("priority")).detail).toMatch(
    /^it leaves StatefulSet\/default\/db stuck/,
  );
});

test("a change that loses a pod without an owner is no fix", async () => {
  const scenario = besideA({});
  const containers = [{ name: "tool", image: "tool", resources: { requests: { memory: "3Gi" } } }];
  const tool = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "tool" },
    spec: { nodeName: "worker-1", containers },
  };
  const { fixes, failed } = await suggestFor({ ...scenario, workloads: scenario.workloads.slice(1), objects: [tool] });
  expect(fixes.map(({ title }) => title)).toEqual(["Add a node like worker-1"]);
  expect(failed.find(({ title }) => title.includes("priority")).detail).toMatch(/^Pod\/default\/tool: .* lost/);
});

test("a fix that something unmodelled could undo is not proved, until that is assumed", async () => {
  const scenario = {
    nodes: [node("worker")],
    workloads: [{ name: "web", memory: "3Gi", pod: { resourceClaims: [{ name: "gpu", resourceClaimName: "gpu" }] } }],
    timeline: [scaleWeb(2)],
  };
  const id = "scheduler/resource-claims";
  expect(await suggestFor(scenario)).toMatchObject({
    ok: false,
    status: "inconclusive",
    fixes: [{ proved: false, recovers: null, caveat: expect.stringContaining(id) }],
    unmodelled: [{ id, affects: ["nothing-newly-stuck"] }],
  });
  expect(await suggestFor({ ...scenario, assume: [id] })).toMatchObject({
    ok: true,
    fixes: [{ proved: true, recovers: true }],
  });
});

test("a priority is raised no higher than it takes, and for no more workloads", async () => {
  const { fixes } = await suggestFor({
    nodeGroups: [{ name: "pool", min: 2, max: 6, bootTime: "2m", node: { cpu: 4, memory: "4Gi" } }],
    objects: [priorityClass("low", -15)],
    workloads: [
      { name: "web", cpu: 3, runningOn: ["pool-1"] },
      { name: "placeholder", cpu: 3, runningOn: ["pool-2"], pod: { priorityClassName: "low" } },
    ],
    settings: { podShutdown: "2s" },
    until: "30m",
    timeline: [scaleWeb(2), scaleWeb(3, "10m")],
    expect: [scheduled("web", "10s"), scheduled("placeholder", "3m")],
  });
  expect(fixes.filter(({ prevents }) => prevents)).toMatchObject([
    { title: "Give placeholder a priority above the pods of priority -15", variant: { objects: [{ value: -7 }] } },
  ]);
});

test("Jobs that pile up are made to run one at a time", async () => {
  const { fixes, complete } = await suggestFor({
    nodes: [node("worker")],
    workloads: [
      { name: "web", cpu: 1, runningOn: ["worker"] },
      {
        name: "sweep",
        kind: "CronJob",
        cpu: "1500m",
        annotations: { "simsched/run-for": "2h" },
        spec: { schedule: "* * * * *" },
      },
    ],
    timeline: [{ at: "3m", restart: "deployment/web" }],
    until: "6m",
    expect: [{ name: "deploys", rolledOut: { target: "deployment/web", within: "2m" } }],
  });
  expect([complete, fixes[0].title]).toEqual([true, "Let sweep run one Job at a time"]);
});

describe("a budget", () => {
  const incident = INCIDENTS["a priority would strand the database"];
  async function within(scenario, most) {
    let asked = 0;
    const suggestions = await suggestFor(scenario, { budget: { used: () => asked++ / most } });
    return { ...suggestions, asked };
  }

  test("ends the work wherever it runs out, and only a verified fix is then ok", async () => {
    const whole = await within(incident, Number.POSITIVE_INFINITY);
    expect(whole).toMatchObject({ complete: true, untried: [] });
    const untried = new Set();
    for (let tenth = 0; tenth < 10; tenth++) {
      const most = 1 + Math.floor((whole.asked * tenth) / 10);
      const cut = await within(incident, most);
      expect([cut.complete, cut.asked < most + 5]).toEqual([false, true]);
      expect(cut.status).toBe(cut.fixes.some(({ proved }) => proved) ? "ok" : "inconclusive");
      for (const title of cut.untried) untried.add(title);
    }
    expect(untried).toContain("Add a node like worker-1");
  });

  test("that ends the search for an incident is no pass", async () => {
    const well = { ...incident, timeline: [scaleWeb(1)] };
    const { status, asked } = await within(well, Number.POSITIVE_INFINITY);
    expect(status).toBe("ok");
    expect(await within(well, asked - 5)).toMatchObject({ incident: null, status: "inconclusive", complete: false });
  });
});
