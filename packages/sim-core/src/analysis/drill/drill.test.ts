import { describe, expect, it } from "vitest";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { prepare } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { sourceOf } from "../../testing/play.ts";
import { parseBaseline, updatedBaseline } from "./baseline.ts";
import { conclude, drill, joinDrills } from "./drill.ts";
import { DrillRunner } from "./drill-runner.ts";
import { findingsIn, groupFindings, trialPhrases } from "./groups/groups.ts";
import { replayOf, reproductionOf } from "./groups/reproduction.ts";

const scenarioOf = (scenario) => sourceOf(scenario).resolve("base").scenario;
const drilled = (scenario, options?) => drill(scenarioOf(scenario), options);
const told = ({ findings }) =>
  findings.map(({ trial, workload, problem, lasting }) => {
    return `${trial.replace(/\S+\//g, "")}: ${workload.split("/").at(-1)} ${problem}${lasting ? "" : " passes"}`;
  });

const nodes = (count, more = {}) => [{ name: "n", count, cpu: 4, memory: "4Gi", ...more }];
const web = (more = {}) => ({ name: "web", memory: "1Gi", runningOn: ["n-1", "n-2"], ...more });
const object = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const budget = (minAvailable) =>
  object("policy/v1", "PodDisruptionBudget", "web", { minAvailable, selector: { matchLabels: { app: "web" } } });
const quota = (pods) => object("v1", "ResourceQuota", "quota", { hard: { pods } });
const frozen = object("kyverno.io/v1", "ClusterPolicy", "freeze", {
  validationFailureAction: "Enforce",
  rules: [
    {
      name: "freeze",
      match: { any: [{ resources: { kinds: ["Deployment"] } }] },
      validate: { message: "frozen", allowExistingViolations: false, deny: {} },
    },
  ],
});
const backup = { name: "backup", kind: "CronJob", memory: "1Gi", spec: { schedule: "* * * * *" } };

const HEALTHY = { nodes: nodes(3), workloads: [web()] };
const FULL = { nodes: nodes(2), workloads: [web({ memory: "3Gi" })] };

const CASES = [
  ["a healthy cluster", HEALTHY, {}, []],
  [
    "no room to move",
    FULL,
    {},
    [
      "restart web: web stranded",
      "drain n-1: web stranded",
      "drain n-2: web stranded",
      "fail n-1: web stranded",
      "fail n-2: web stranded",
      "restart web: web rolloutStalled",
    ],
  ],
  [
    "no room, but an autoscaler",
    { ...FULL, nodeGroups: [{ name: "burst", max: 2, node: { cpu: 4, memory: "4Gi" } }] },
    {},
    [],
  ],
  [
    "a budget that allows nothing",
    { ...HEALTHY, objects: [budget(2)] },
    { upgrade: true },
    ["drain n-1: web drainBlocked", "drain n-2: web drainBlocked", "upgrade all nodes: web drainBlocked"],
  ],
  [
    "a quota with no room for a surge",
    { ...HEALTHY, objects: [quota(2)] },
    {},
    expect.arrayContaining(["restart web: web rolloutStalled"]),
  ],
  ["a policy that refuses the restart", { ...HEALTHY, objects: [frozen] }, {}, ["restart web: web rolloutStalled"]],
  [
    "replicas on one node",
    { nodes: nodes(2), workloads: [web({ runningOn: ["n-1", "n-1"] })] },
    {},
    ["drain n-1: web outage passes", "fail n-1: web outage passes"],
  ],
  [
    "Recreate",
    { nodes: nodes(3), workloads: [web({ spec: { strategy: { type: "Recreate" } } })] },
    {},
    ["restart web: web outage passes"],
  ],
  [
    "a bare pod",
    { nodes: nodes(2), workloads: [web({ kind: "Pod", runningOn: ["n-1"] })] },
    {},
    ["drain n-1: web outage", "fail n-1: web outage"],
  ],
  [
    "a StatefulSet on a dead node",
    { nodes: nodes(3), workloads: [web({ kind: "StatefulSet" })] },
    {},
    ["fail n-1: web stranded", "fail n-2: web stranded"],
  ],
  [
    "daemons and Jobs",
    {
      nodes: nodes(2),
      workloads: [
        { name: "agent", kind: "DaemonSet" },
        { name: "job", kind: "Job" },
      ],
    },
    {},
    [],
  ],
  ["a CronJob", { nodes: nodes(3), workloads: [web(), backup] }, {}, []],
  [
    "a slow rollout, which is followed to its end",
    { nodes: nodes(3), workloads: [web({ annotations: { "simsched/startup": "3h" } })] },
    {},
    [],
  ],
  [
    "growth past any node",
    HEALTHY,
    { growPercent: 350 },
    ["grow web by 350%: web stranded", "grow web by 350%: web rolloutStalled"],
  ],
];

describe("drill", () => {
  it.each(CASES)("%s", async (_, scenario, options, expected) => {
    const result = await drilled(scenario, options);
    expect(told(result)).toEqual(expected);
    expect(result.unsettled).toEqual([]);
    expect(result.status).toBe(result.findings.length > 0 ? "failed" : "ok");
  });

  it("ignores the timeline, the expectations and until", async () => {
    const script = {
      until: "1s",
      timeline: [{ at: "0s", delete: "node/n-1" }],
      expect: [{ name: "many", available: { target: "deploy/web", atLeast: 9 } }],
    };
    expect(await drilled({ ...HEALTHY, ...script })).toMatchObject({ ok: true, tried: 7 });
  });

  it("measures an outage, ranks it under what lasts, and can tolerate it", async () => {
    const scenario = { nodes: nodes(2), workloads: [{ name: "a", runningOn: ["n-1"] }, web({ memory: "3Gi" })] };
    const { findings } = await drilled(scenario);
    expect(findings.slice(-2).map(({ trial, downtime }) => [trial, downtime])).toEqual([
      ["drain Node/n-1", 5],
      ["fail Node/n-1", 355],
    ]);
    const tolerant = await drilled(scenario, { toleratedOutageMs: 5000 });
    expect(tolerant.findings.flatMap(({ downtime }) => downtime ?? [])).toEqual([355]);
  });

  it("lists an earlier problem apart, and again only where it gets worse", async () => {
    const result = await drilled({
      nodes: nodes(2).concat({ name: "tiny", cpu: 1, memory: "1Gi" }),
      workloads: [web({ memory: "3Gi", replicas: 3 })],
    });
    expect(result.earlier).toMatchObject([{ workload: "Deployment/default/web", problem: "stranded" }]);
    expect(told(result)).toContain("drain n-1: web stranded");
    expect(told(result).filter((line) => line.includes("tiny"))).toEqual([]);
  });

  it("loses each zone, unless that is the whole cluster", async () => {
    const zoned = {
      nodes: [...nodes(2, { zone: "a" }), { name: "b", zone: "b", cpu: 4, memory: "4Gi" }],
      workloads: [web()],
    };
    expect(told(await drilled(zoned))).toEqual(["fail a: web outage passes"]);
    const single = await drilled({ nodes: nodes(3, { zone: "a" }), workloads: [web()] });
    expect(single).toMatchObject({ ok: true, skipped: ["losing Zone/a: it is the whole cluster"] });
  });

  it("reports of a pair only what neither part does alone", async () => {
    const spare = { nodes: nodes(3), workloads: [web({ memory: "3Gi" })] };
    const { findings } = await drilled(spare, { pairs: true });
    expect(findings.every(({ after }) => after)).toBe(true);
    expect(findings).toContainEqual(
      expect.objectContaining({
        after: { fail: "Node/n-3" },
        disruption: { restart: "Deployment/default/web" },
        problem: "rolloutStalled",
      }),
    );
    const guarded = await drilled({ nodes: nodes(5), workloads: [web()], objects: [budget(2)] }, { pairs: true });
    expect(told(guarded)).not.toContain("fail n-5, then drain n-1: web drainBlocked");
  });

  it("finds what only the growth of everything breaks", async () => {
    const recreated = (name) => ({
      name,
      memory: "1500Mi",
      runningOn: ["n-1"],
      spec: { strategy: { type: "Recreate" } },
    });
    const { findings } = await drilled(
      { nodes: nodes(1), workloads: [recreated("a"), recreated("b")] },
      { growPercent: 50 },
    );
    const grown = findings.filter(({ trial, problem }) => trial.startsWith("grow") && problem === "stranded");
    // Whichever comes second goes without.
    expect(grown.map(({ trial, workload, byChance }) => [trial, workload, byChance])).toEqual([
      ["grow all workloads by 50%", "Deployment/default/a", true],
      ["grow all workloads by 50%", "Deployment/default/b", true],
    ]);
    const { target, strategic } = grown[0].disruption.patch;
    expect(target).toBe(grown[0].workload);
    expect(strategic.spec.template.spec.containers[0].resources).toEqual({ requests: { memory: "2250Mi" } });
  });

  it("is inconclusive while something is not modelled", async () => {
    const odd = {
      nodes: nodes(3),
      workloads: [web(), { name: "batch", kind: "Job", pod: { schedulerName: "volcano" } }],
    };
    const result = await drilled(odd);
    expect(result).toMatchObject({ status: "inconclusive", findings: [] });
    expect((await drilled({ ...odd, assume: result.unmodelled.map(({ id }) => id) })).status).toBe("ok");
  });

  it("is inconclusive without a node", async () => {
    expect(await drilled({})).toMatchObject({ status: "inconclusive", tried: 0 });
  });

  it("ends its trials in a cluster that never rests", async () => {
    const crashing = { name: "crashing", runningOn: ["n-3"], annotations: { "simsched/run-for": "30s" } };
    const runner = await DrillRunner.of(scenarioOf({ nodes: nodes(3), workloads: [web(), crashing] }), {});
    const ends = runner.plan.trials.map((trial) => runner.play(trial).timesMs.at(-1));
    expect(Math.max(...ends)).toBeLessThan(3 * 3_600_000);
  });

  it("gives the same in shares, in any order, as in one piece", async () => {
    const scenario = scenarioOf({
      nodes: nodes(4),
      workloads: ["a", "b", "c"].map((name) => ({ name, replicas: 2, memory: "2Gi" })),
    });
    const share = async (index) => {
      const runner = await DrillRunner.of(scenario, { pairs: true });
      const trials = runner.plan.trials.filter((_, at) => at % 3 === index).reverse();
      return conclude(
        runner,
        trials.map((item) => ({ item, result: runner.play(item) })),
        {},
      );
    };
    const whole = await drill(scenario, { pairs: true });
    expect(whole.findings.length).toBeGreaterThan(10);
    expect(joinDrills(await Promise.all([0, 1, 2].map(share)), false)).toEqual(whole);
  });

  it("groups like findings", async () => {
    const { findings } = await drilled(FULL);
    const told = (group) => [group.problems, trialPhrases(findingsIn(group, findings))];
    expect(groupFindings(findings).map(told)).toEqual([
      [
        ["stranded", "rolloutStalled"],
        ["restart Deployment/default/web", "drain node n-1..2", "fail node n-1..2"],
      ],
    ]);
  });
});

describe("a reproduction", () => {
  const finding = CASES.filter(([, , , expected]) => expected.length !== 0);
  it.each([
    ...finding,
    ["a pair, with a CronJob", { nodes: nodes(3), workloads: [web({ memory: "3Gi" }), backup] }, { pairs: true }],
  ])("of %s violates its expectation", async (_, scenario, options) => {
    const source = sourceOf(scenario);
    const runner = await DrillRunner.of(source.resolve("base").scenario, options);
    const statuses = [];
    for (const item of runner.plan.trials) {
      const result = runner.play(item);
      for (const found of result.findings) {
        const fields = await reproductionOf(source, "base", { replay: replayOf(runner, { item, result }, found) });
        const run = new Simulation(await prepare(source.resolve("base", fields).scenario), seededChooser(fields.seed));
        statuses.push(`${run.run().result().status}, violating ${fields.violates?.length}`);
      }
    }
    expect([...new Set(statuses)]).toEqual(["ok, violating 1"]);
  });
});

describe("a baseline", () => {
  const lone = { nodes: nodes(4), workloads: [{ name: "web" }] };

  it("holds on other seeds, where pods land on other nodes", async () => {
    const baseline = updatedBaseline(await drilled(lone));
    const results = await Promise.all([2, 3, 4, 5, 6].map((seed) => drilled({ ...lone, seed }, { baseline })));
    expect(new Set(results.map(({ accepted }) => accepted[0].trial)).size).toBeGreaterThan(1);
    for (const result of results) expect(result).toMatchObject({ ok: true, stale: [] });
  });

  it("holds when a generated name changes", async () => {
    const withPod = (name) => {
      const spec = { nodeName: "n-1", containers: [{ name: "c", image: "c" }] };
      return {
        nodes: nodes(2),
        objects: [{ apiVersion: "v1", kind: "Pod", metadata: { name, generateName: "debug-" }, spec }],
      };
    };
    const baseline = updatedBaseline(await drilled(withPod("debug-aaaaa")));
    expect(await drilled(withPod("debug-bbbbb"), { baseline })).toMatchObject({ ok: true, accepted: [{}, {}] });
  });

  it("does not accept an outage that has stopped recovering", async () => {
    const baseline = updatedBaseline(await drilled(lone));
    expect(told(await drilled({ ...lone, nodes: nodes(1) }, { baseline }))).toContain("drain n-1: web outage");
  });

  it("drops stale entries, and keeps reasons and kinds of trial that were not tried", async () => {
    const entry = { workload: "Deployment/default/web", problem: "outage", recovers: true };
    const [kept, untried, gone] = [
      { ...entry, on: "drain node", reason: "internal" },
      { ...entry, on: "upgrade" },
      { ...entry, on: "restart" },
    ];
    const baseline = { accepted: [kept, untried, gone] };
    const result = await drilled(lone, { baseline });
    expect(result.stale).toEqual([gone]);
    expect(updatedBaseline(result, baseline).accepted).toEqual([kept, { ...entry, on: "fail node" }, untried]);
  });

  it.each([
    ["", "is not one baseline"],
    [
      "apiVersion: simsched/v1\nkind: DrillBaseline\naccepted:\n  - { workload: a, problem: outgae, on: restart }",
      "b.yaml:4:",
    ],
  ])("refuses %j", (text, message) => expect(() => parseBaseline("b.yaml", text)).toThrow(message));
});

it("cannot clear a cluster whose clock a loop has stopped", async () => {
  const rejected = { name: "giant", memory: "9Gi", pod: { nodeName: "n-1" } };
  const { status, tried, unsettled } = await drilled({ nodes: nodes(3), workloads: [web(), rejected] });
  expect(status).not.toBe("ok");
  expect(unsettled).toHaveLength(tried);
});

it("finds nothing, and cannot tell, where there is no node", async () => {
  const result = await drilled({ workloads: [{ name: "web", replicas: 3 }] });
  expect(result).toMatchObject({ status: "inconclusive", findings: [] });
});
