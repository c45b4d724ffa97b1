import { describe, expect, it } from "vitest";
import { seededChooser } from "../../../engine/choices/chooser.ts";
import { prepare } from "../../../simulation/prepare.ts";
import { Simulation } from "../../../simulation/simulation.ts";
import { sourceOf } from "../../../testing/play.ts";
import { conclude, drill, joinDrills } from "../drill.ts";
import { DrillRunner } from "../drill-runner.ts";
import { causeKey } from "./cause.ts";
import { withFixes } from "./fixes.ts";
import { findingsIn } from "./groups.ts";

const ZONE = "topology.kubernetes.io/zone";
const HOST = "kubernetes.io/hostname";
const WEB = "Deployment/default/web";

const zoned = ["a", "b", "c"].map((zone) => ({ name: zone, zone, count: 2, cpu: 4, memory: "4Gi" }));
const flat = (count, more = {}) => [{ name: "n", count, cpu: 4, memory: "4Gi", ...more }];
const web = (runningOn, more = {}) => ({ name: "web", memory: "1Gi", runningOn, ...more });
const object = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const selecting = (app) => ({ matchLabels: { app } });
const budget = (name, spec) => object("policy/v1", "PodDisruptionBudget", name, { ...spec, selector: selecting(name) });
const spreadOver = (topologyKey) => ({
  topologySpreadConstraints: [
    { topologyKey, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: selecting("web") },
  ],
});

const drilled = (scenario, options = {}) => drill(sourceOf(scenario).resolve("base").scenario, options);
const withItsFixes = (scenario, options = {}) => drilled(scenario, { ...options, source: sourceOf(scenario) });
const causesOf = (groups) => groups.map(({ worst }) => causeKey(worst.cause));

const onZonalDisk = {
  nodes: zoned,
  workloads: [
    {
      name: "web",
      pod: { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] },
      spec: { strategy: { type: "Recreate" } },
    },
  ],
  objects: [
    object("v1", "PersistentVolume", "data", {
      capacity: { storage: "1Gi" },
      accessModes: ["ReadWriteOnce"],
      csi: { driver: "disk", volumeHandle: "1" },
      nodeAffinity: {
        required: { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: "In", values: ["a"] }] }] },
      },
    }),
    object("v1", "PersistentVolumeClaim", "data", {
      accessModes: ["ReadWriteOnce"],
      storageClassName: "",
      resources: { requests: { storage: "1Gi" } },
    }),
  ],
};

describe("what is true of every cluster", () => {
  it.each([
    ["one replica", { nodes: zoned, workloads: [web(["a-1"])] }, ["oneReplica"]],
    ["a StatefulSet", { nodes: zoned, workloads: [web(["a-1", "b-1"], { kind: "StatefulSet" })] }, ["deadNode"]],
    [
      "a hard zone spread",
      { nodes: zoned, workloads: [web(["a-1", "b-1", "c-1"], { pod: spreadOver(ZONE) })] },
      ["zoneSpread"],
    ],
    ["a zonal volume", onZonalDisk, ["oneReplica", "volumeOnDeadNode", "zonalVolume"]],
  ])("is a note, and still fails the drill: %s", async (_, scenario, expected) => {
    const { groups, notes, findings, status } = await drilled(scenario);
    expect(causesOf(groups).join()).toBe("");
    expect([causesOf(notes).sort(), status]).toEqual([expected, "failed"]);
    expect(notes.flatMap((note) => findingsIn(note, findings))).toHaveLength(findings.length);
  });

  it.each([
    [
      "a StatefulSet with all its pods on one node",
      { nodes: flat(3), workloads: [web(["n-1", "n-1"], { kind: "StatefulSet" })] },
      "sharedNode StatefulSet/default/web",
    ],
    [
      "a StatefulSet that loses its quorum with a zone",
      { nodes: zoned, workloads: [web(["a-1", "a-2", "b-1"], { kind: "StatefulSet" })] },
      "sharedZone StatefulSet/default/web",
    ],
    [
      "a hard spread over nodes",
      { nodes: flat(3), workloads: [web(["n-1", "n-2", "n-3"], { pod: spreadOver(HOST) })] },
      `rule PodTopologySpread ${WEB}`,
    ],
    [
      "one replica that is pinned to a zone",
      { nodes: zoned, workloads: [web(["a-1"], { pod: { nodeSelector: { [ZONE]: "a" } } })] },
      `rule NodeAffinity ${WEB}`,
    ],
    [
      "a zone spread that would let the pod move, if there were room",
      {
        nodes: zoned.map((entry) => ({ ...entry, count: 1, name: `${entry.zone}z` })),
        workloads: [
          { name: "web", replicas: 2, memory: "3Gi", pod: spreadOver(ZONE) },
          { name: "big", memory: "3Gi" },
        ],
      },
      "noRoom",
    ],
    [
      "a Deployment that tolerates a dead node for ever",
      {
        nodes: flat(3),
        workloads: [web(["n-1", "n-2"], { pod: { tolerations: [{ operator: "Exists", effect: "NoExecute" }] } })],
      },
      "rule NodeNotReady",
    ],
    [
      "one replica that another's rollout preempts",
      {
        nodes: flat(2),
        objects: [{ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 9 }],
        workloads: [
          { name: "vip", memory: "3Gi", runningOn: ["n-1"], pod: { priorityClassName: "high" } },
          web(["n-2"], { memory: "3Gi" }),
        ],
      },
      "preempted",
    ],
  ])("hides no weakness: %s", async (_, scenario, cause) => {
    expect(causesOf((await drilled(scenario)).groups)).toContain(cause);
  });
});

describe("groups", () => {
  it("make one finding of twenty workloads that one pool has no room for", async () => {
    const workloads = Array.from({ length: 20 }, (_, at) => ({
      name: `app-${at}`,
      memory: "190Mi",
      runningOn: ["n-1", "n-2"],
      pod: { nodeSelector: { pool: "small" } },
    }));
    const nodes = [...flat(2, { labels: { pool: "small" } }), { name: "other", cpu: 64, memory: "64Gi" }];
    const { groups } = await withItsFixes({ nodes, workloads });
    expect(groups).toMatchObject([
      { title: "The nodes of pool=small have too little room", fix: { title: "Add a node like n-1", leaves: [] } },
    ]);
    expect(groups[0].workloads).toHaveLength(20);
  });

  it("lay a blocked drain to the room that the evicted pod lacks, and not to its budget", async () => {
    const workloads = [web(["n-1", "n-1", "n-2", "n-2"], { memory: "2Gi" })];
    const { groups, findings } = await drilled({
      nodes: flat(2),
      workloads,
      objects: [budget("web", { maxUnavailable: 1 })],
    });
    expect(findings.map(({ problem }) => problem)).toContain("drainBlocked");
    expect(causesOf(groups)).toEqual(["noRoom"]);
  });

  it("lay a stalled rollout to what held its pods up before", async () => {
    const { groups } = await drilled({ nodes: flat(2), workloads: [{ name: "web", memory: "9Gi" }] });
    expect(causesOf(groups)).toEqual(["noRoom"]);
  });

  it("put a routine disruption before a rare one, and a guarded workload before one without guards", async () => {
    const named = (name, runningOn, more = {}) => ({ name, runningOn, ...more });
    const recreated = { spec: { strategy: { type: "Recreate" } } };
    const { groups } = await drilled({
      nodes: zoned,
      workloads: [
        named("bare", ["c-1"], { kind: "Pod" }),
        named("in-one-zone", ["a-1", "a-2"]),
        named("plain", ["a-1", "b-1"], recreated),
        named("stiff", ["b-1", "c-1"]),
        named("with-budget", ["a-1", "b-1"], recreated),
      ],
      objects: [budget("with-budget", { maxUnavailable: 1 }), budget("stiff", { maxUnavailable: 0 })],
    });
    const order = groups.map(({ workloads }) => workloads[0].split("/").at(-1));
    expect(order).toEqual(["with-budget", "plain", "stiff", "bare", "in-one-zone"]);
  });
});

it("tells a cause by its routine trial, though a pair of them does more harm", async () => {
  const { groups, findings } = await drilled(
    {
      nodes: [...flat(2), { name: "tiny", cpu: 1, memory: "1Gi" }],
      workloads: [web(["n-1", "n-2"], { memory: "3Gi" })],
    },
    { pairs: true },
  );
  expect(findingsIn(groups[0], findings)).toContainEqual(expect.objectContaining({ problem: "outage", lasting: true }));
  expect(groups[0].worst.trial).toBe(`restart ${WEB}`);
});

describe("a fix", () => {
  it.each([
    [
      { nodes: flat(3), workloads: [web(["n-1", "n-2"])], objects: [budget("web", { minAvailable: 2 })] },
      "Let budget web allow one pod to be down",
    ],
    // To let the budget give up the only pod would trade a blocked drain for an outage.
    [
      { nodes: flat(3), workloads: [web(["n-1"])], objects: [budget("web", { minAvailable: 1 })] },
      "Give web one more replica",
    ],
    [{ nodes: flat(3), workloads: [web(["n-1", "n-1"])] }, `Spread web over ${HOST}`],
    [{ nodes: zoned, workloads: [web(["a-1", "a-2"])] }, `Spread web over ${ZONE}`],
  ])("is gone from a whole drill, and holds in the replay: %#", async (scenario, title) => {
    const [{ fix, replay, worst }] = (await withItsFixes(scenario)).groups;
    expect(fix.title).toBe(title);
    const source = sourceOf(scenario);
    const { timeline = [], ...edits } = fix.variant;
    const restartFirst = timeline.map(({ restart }) => restart);
    const again = await drill(source.resolve("base", edits).scenario, { restartFirst });
    expect(causesOf(again.groups)).not.toContain(causeKey(worst.cause));
    const prepared = await prepare(
      source.resolve("base", { ...replay, ...edits, timeline: [...timeline, ...replay.timeline] }).scenario,
    );
    expect(new Simulation(prepared, seededChooser(replay.seed)).run().judgements()[0].verdict).toBe("held");
  });

  it("is null where nothing that was tried works", async () => {
    const { groups } = await withItsFixes({ nodes: flat(2), workloads: [web(["n-1"], { kind: "Pod" })] });
    expect(groups).toMatchObject([{ worst: { cause: { type: "noController" } }, fix: null }]);
  });

  it("is sought for the first few groups only, and shares find the same as the whole", async () => {
    const names = ["a", "b", "c", "d", "e"];
    const source = sourceOf({
      nodes: flat(6),
      workloads: names.map((name, at) => ({ name, runningOn: [`n-${at + 1}`, `n-${at + 2}`] })),
      objects: names.map((name) => budget(name, { maxUnavailable: 0 })),
    });
    const { scenario } = source.resolve("base");
    const share = async (index) => {
      const runner = await DrillRunner.of(scenario, {});
      const trials = runner.plan.trials.filter((_, at) => at % 3 === index);
      const played = trials.map((item) => ({ item, result: runner.play(item) }));
      return withFixes(conclude(runner, played, {}), { source, runner, options: {} });
    };
    const whole = await drill(scenario, { source });
    expect(whole.groups.map(({ fix }) => fix && "found")).toEqual(["found", "found", "found", undefined, undefined]);
    expect(joinDrills(await Promise.all([0, 1, 2].map(share)), false)).toEqual(whole);
  });
});
