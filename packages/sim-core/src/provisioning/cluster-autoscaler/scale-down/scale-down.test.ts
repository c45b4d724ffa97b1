import { describe, expect, test } from "vitest";
import { apart, app, autoscale, budget, group, MARK, outcomesOf, priorityClass, scale } from "../testing/scenarios.ts";

const roomy = [{ name: "fixed", cpu: 16, memory: "64Gi" }];
const pool = (size, more) => [group("pool", { size, ...more })];
const onPool = (cpu, more) => app("web", cpu, { runningOn: ["pool-1"], ...more });
const oneNode = (workloads, more) => autoscale({ nodes: roomy, nodeGroups: pool(1), workloads, ...more });
const taintsOf = (world, name) => world.store.get(`Node/${name}`).spec.taints?.map(({ key }) => key) ?? [];
const timesOf = ({ removed }) => removed.map((node) => Number(node.split("@")[1]));
const DRAINED = ["pool-1@630"];

describe("a removal", () => {
  test("of an empty node has upstream's events", async () => {
    const { messages, removed } = await oneNode([]);
    expect(removed).toEqual(["pool-1@625"]);
    expect(messages("ScaleDown")).toEqual([
      "marked the node as toBeDeleted/unschedulable",
      "nodes removed by cluster autoscaler",
    ]);
    expect(messages("ScaleDownEmpty")).toEqual([
      'Scale-down: removing empty node "pool-1"',
      "Scale-down: empty node pool-1 removed",
    ]);
  });

  test("of an occupied node evicts its pods", async () => {
    const { messages, result } = await oneNode([onPool(1, { kind: "StatefulSet", memory: "2Gi" })]);
    expect(messages("ScaleDown")).toEqual([
      "marked the node as toBeDeleted/unschedulable",
      "Scale-down: removing node pool-1, utilization: {0.25 0.125 0 0 cpu 0.25}, pods to reschedule: web-0",
      "deleting pod for node scale down",
      "nodes removed by cluster autoscaler",
      "Scale-down: node pool-1 removed with drain",
    ]);
    expect(result.workloads["StatefulSet/default/web"].nodes).toEqual({ fixed: 1 });
  });

  test("begins with a soft taint, then a hard one and a cordon", async () => {
    expect(taintsOf((await oneNode([], { until: "10s" })).world, "pool-1")).toEqual([
      "DeletionCandidateOfClusterAutoscaler",
    ]);
    const { world } = await oneNode([], { until: "620s" });
    expect(taintsOf(world, "pool-1")).toContain("ToBeDeletedByClusterAutoscaler");
    expect(world.store.get("Node/pool-1").spec.unschedulable).toBe(true);
  });

  test("soft taints change ten at a scan", async () => {
    const tainted = async (until) => {
      const { world } = await autoscale({ nodeGroups: pool(15, { max: 15 }), until });
      return world.store.list("Node").filter(({ spec }) => spec.taints).length;
    };
    expect([await tainted("10s"), await tainted("20s")]).toEqual([10, 15]);
  });

  test("a node that is needed again loses its taint and its time", async () => {
    const scenario = (until) => ({
      nodeGroups: pool(1),
      workloads: [app("web", 3, { replicas: 0 })],
      timeline: [scale("301s", "web", 1), scale("401s", "web", 0)],
      until,
    });
    expect(taintsOf((await autoscale(scenario("310s"))).world, "pool-1")).toEqual([]);
    expect((await autoscale(scenario())).removed).toEqual(["pool-1@1025"]);
  });

  test("a slow pod's grace period is cut to max-graceful-termination-sec", async () => {
    const slow = onPool(1, {
      annotations: { "simsched/shutdown": "1h" },
      pod: { terminationGracePeriodSeconds: 3600 },
    });
    expect((await oneNode([slow], { flags: { "max-graceful-termination-sec": 58 } })).removed).toEqual(["pool-1@685"]);
  });

  test("fails after two minutes if a budget refuses the eviction, and frees the node", async () => {
    const marked = onPool(1, { kind: "StatefulSet", annotations: { [`${MARK}safe-to-evict`]: "true" } });
    const objects = [budget("web", { minAvailable: 1 })];
    const { world, times, messages } = await oneNode([marked], { objects, until: "13m" });
    expect(times("ScaleDownFailed")).toEqual([745]);
    expect(messages("ScaleDownFailed")).toEqual([
      "failed to delete pod for ScaleDown",
      "failed to drain and delete node: Failed to drain node /pool-1, due to following errors: [failed to evict pod default/web-0 within allowed timeout (last error: Cannot evict pod as it would violate the pod's disruption budget.)]",
    ]);
    expect(taintsOf(world, "pool-1")).toEqual(["DeletionCandidateOfClusterAutoscaler"]);
    expect(world.store.get("Node/pool-1").spec.unschedulable).toBeFalsy();
  });

  test("that fails for ever is a loop", async () => {
    const marked = onPool(1, { annotations: { [`${MARK}safe-to-evict`]: "true" } });
    const { result } = await oneNode([marked], { objects: [budget("web", { minAvailable: 1 })], until: "1h" });
    expect(result).toMatchObject({ ending: "looping", loop: { period: 740 } });
  });

  test("fails if an evicted pod never leaves", async () => {
    const timeline = [{ at: "624s", fail: "node/pool-1" }];
    const flags = { "max-graceful-termination-sec": 60 };
    const { times, messages } = await oneNode([onPool(1)], { flags, timeline, until: "12m" });
    expect(times("ScaleDownFailed")).toEqual([715]);
    expect(messages("ScaleDownFailed")[0]).toMatch(/pods remaining after timeout$/);
  });

  test("is called off if a pod has come to hold the node", async () => {
    const merge = { metadata: { annotations: { [`${MARK}safe-to-evict`]: "false" } } };
    const timeline = [{ at: "622s", patch: { target: "pod/web-0", merge } }];
    const { messages } = await oneNode([onPool(1, { kind: "StatefulSet" })], { timeline });
    expect(messages("ScaleDownFailed")[0]).toMatch(/pod annotated as not safe to evict present: web-0$/);
  });

  test("need not cordon", async () => {
    const { world } = await oneNode([], { flags: { "cordon-node-before-terminating": false }, until: "620s" });
    expect(taintsOf(world, "pool-1")).toEqual([
      "DeletionCandidateOfClusterAutoscaler",
      "ToBeDeletedByClusterAutoscaler",
    ]);
  });

  test("retries an eviction every ten seconds", async () => {
    const two = app("web", "500m", { runningOn: ["pool-1", "pool-1"] });
    expect((await oneNode([two], { objects: [budget("web", { maxUnavailable: 1 })] })).removed).toEqual(["pool-1@640"]);
  });

  test("is called off if a pod lands on the empty node meanwhile", async () => {
    const { messages } = await autoscale({
      nodeGroups: pool(1),
      workloads: [app("web", 1, { replicas: 0, pod: { tolerations: [{ operator: "Exists" }] } })],
      timeline: [scale("622s", "web", 1)],
    });
    expect(messages("ScaleDownFailed")).toEqual([
      'failed to delete empty node: failed to delete empty node "pool-1", new pods scheduled',
    ]);
  });

  test("pods that it is about to evict count as pending", async () => {
    const { times } = await autoscale({
      flags: { "node-delete-delay-after-taint": "1m" },
      nodes: [{ name: "fixed", cpu: 1, memory: "1Gi" }],
      nodeGroups: pool(1),
      workloads: [onPool(1), app("other", 1, { replicas: 0 })],
      timeline: [scale("621s", "other", 1)],
      until: "11m",
    });
    expect(times("TriggeredScaleUp")).toEqual([630]);
  });

  test.each([
    [[], {}, {}, 0],
    [[], { "daemonset-eviction-for-empty-nodes": true }, {}, 1],
    [[onPool(1)], {}, {}, 1],
    [[onPool(1)], {}, { [`${MARK}enable-ds-eviction`]: "false" }, 0],
  ])("evicts DaemonSet pods as told (%#)", async (workloads, flags, annotations, count) => {
    const { events } = await oneNode([...workloads, app("agent", "100m", { kind: "DaemonSet", annotations })], {
      flags,
    });
    expect(events("ScaleDown").filter(({ object }) => object.includes("agent"))).toHaveLength(count);
  });

  test("that the input caught half done is undone", async () => {
    const taints = ["ToBeDeletedByClusterAutoscaler=1:NoSchedule"];
    const { world } = await autoscale({ nodeGroups: [group("pool", { min: 1, node: { taints } })] });
    expect(taintsOf(world, "pool-1")).toEqual([]);
  });
});

describe("which nodes are candidates", () => {
  const mirror = onPool(3, { kind: "Pod", annotations: { "kubernetes.io/config.mirror": "x" } });
  const agent = (cpu) => app("agent", cpu, { kind: "DaemonSet" });

  test.each([
    ["at the threshold", [onPool(2)], {}, true],
    ["above it", [onPool("2001m")], {}, false],
    ["above it by memory", [onPool(1, { memory: "9Gi" })], {}, false],
    ["under a higher one", [onPool(3)], { "scale-down-utilization-threshold": "0.8" }, true],
    ["filled by a DaemonSet", [agent(3)], {}, false],
    ["unless those are ignored", [agent(3)], { "ignore-daemonsets-utilization": true }, true],
    ["which shrinks the node too", [agent(2), onPool("1100m")], { "ignore-daemonsets-utilization": true }, false],
    ["filled by a mirror pod", [mirror], {}, false],
    ["unless that is ignored", [mirror], { "ignore-mirror-pods-utilization": true }, true],
    ["with scale-down off", [], { "scale-down-enabled": false }, false],
    ["needed for cores-total", [], { "cores-total": "17:100" }, false],
    ["not needed for it", [], { "cores-total": "16:100" }, true],
  ])("a node %s", async (_name, workloads, flags, goes) => {
    expect((await oneNode(workloads, { flags })).removed).toHaveLength(goes ? 1 : 0);
  });

  test("on a GPU node only GPUs count", async () => {
    const nodeGroups = pool(1, { node: { resources: { "nvidia.com/gpu": 1 } } });
    expect((await oneNode([onPool(4)], { nodeGroups })).removed).toEqual(DRAINED);
  });

  test("a GPU node stays above the GPU threshold, though its pod has room elsewhere", async () => {
    const resources = { "nvidia.com/gpu": 1 };
    const more = { nodes: [{ ...roomy[0], resources }], nodeGroups: pool(1, { node: { resources } }) };
    expect((await oneNode([onPool("1m", { resources })], more)).removed).toEqual([]);
  });

  test("a finished pod neither fills nor holds a node", async () => {
    const done = onPool(4, { kind: "Job", annotations: { "simsched/run-for": "5s" } });
    expect((await autoscale({ nodeGroups: pool(1), workloads: [done] })).removed).toEqual(["pool-1@625"]);
  });

  test("an annotated node stays", async () => {
    const nodeGroups = pool(1, { node: { annotations: { [`${MARK}scale-down-disabled`]: "true" } } });
    expect((await oneNode([], { nodeGroups })).removed).toEqual([]);
  });

  test("a group keeps its minimum", async () => {
    expect((await autoscale({ nodeGroups: pool(5, { min: 2 }) })).removed).toHaveLength(3);
  });

  test("an expendable pod neither fills nor holds a node", async () => {
    const filler = onPool(4, { kind: "Pod", pod: { priorityClassName: "spare" } });
    const { removed } = await autoscale({
      nodeGroups: pool(1),
      objects: [priorityClass("spare", -11)],
      workloads: [filler],
    });
    expect(removed).toEqual(["pool-1@625"]);
  });

  test.each([
    [{}, ["pool-1@1225"]],
    [{ "scale-down-unready-enabled": false }, []],
  ])("an unready node with flags %j", async (flags, removed) => {
    expect((await oneNode([], { flags, timeline: [{ at: "0s", fail: "node/pool-1" }] })).removed).toEqual(removed);
  });
});

describe("the removal trial", () => {
  const two = (more) => app("web", 1, { runningOn: ["pool-1", "pool-2"], ...more });

  test("needs a place for every pod, and never adds a node", async () => {
    const { removed, world } = await autoscale({ nodeGroups: pool(2), workloads: [two({ pod: apart("web") })] });
    expect(removed).toEqual([]);
    expect(world.timers.all()).toEqual([]);
  });

  test("is cumulative, and which node goes is chance", async () => {
    const workloads = [app("a", 1, { runningOn: ["pool-1"] }), app("b", 1, { runningOn: ["pool-2"] })];
    expect(await outcomesOf({ nodeGroups: pool(2), workloads }, ({ removed }) => removed)).toEqual([
      "pool-1@630",
      "pool-2@630",
    ]);
  });

  test("takes empty nodes first", async () => {
    const scenario = { nodeGroups: pool(2), workloads: [onPool(1)] };
    expect(await outcomesOf(scenario, ({ removed }) => removed)).toEqual(["pool-2@625"]);
  });

  test("takes a node that was unneeded before one that has just become a candidate", async () => {
    const workloads = [onPool(1), app("b", 1, { runningOn: ["pool-2"] }), app("big", 2, { runningOn: ["pool-2"] })];
    const scenario = { nodeGroups: pool(2), workloads, timeline: [scale("101s", "big", 0)] };
    expect(await outcomesOf(scenario, ({ removed }) => removed)).toEqual(DRAINED);
  });

  test.each([
    ["Ignore", 0],
    ["Honor", 1],
  ])("keeps the node as a tainted spread domain (nodeTaintsPolicy %s)", async (nodeTaintsPolicy, count) => {
    const constraint = { topologyKey: "kubernetes.io/hostname", maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" };
    const labelSelector = { matchLabels: { app: "web" } };
    const pod = { topologySpreadConstraints: [{ ...constraint, labelSelector, nodeTaintsPolicy }] };
    expect((await autoscale({ nodeGroups: pool(2), workloads: [two({ pod })] })).removed).toHaveLength(count);
  });

  test("lets earlier candidates use up a budget", async () => {
    const objects = [budget("web", { maxUnavailable: 1 })];
    const { world } = await autoscale({ nodes: roomy, nodeGroups: pool(2), workloads: [two()], objects, until: "1m" });
    expect([...taintsOf(world, "pool-1"), ...taintsOf(world, "pool-2")]).toHaveLength(1);
  });

  test("is repeated only every five minutes, however long nothing happened", async () => {
    const timeline = [{ at: "61m", delete: "pod/web" }];
    expect((await oneNode([onPool(1, { kind: "Pod" })], { timeline })).removed).toEqual([`pool-1@${3910 + 615}`]);
  });
});

test("buying useless nodes and removing them again is a loop", async () => {
  const { result } = await autoscale({
    nodes: ["a", "b"].map((name) => ({ name, cpu: 4, memory: "16Gi", labels: { in: "pool", name } })),
    nodeGroups: [group("pool", { min: 2, max: 4, nodeSelector: { in: "pool" } })],
    workloads: [app("web", 3, { replicas: 2, runningOn: ["b"], pod: { nodeSelector: { name: "b" } } })],
    until: "1h",
  });
  expect(result).toMatchObject({ ending: "looping", loop: { writer: "cluster-autoscaler" } });
});

describe("pace", () => {
  test("ten empty nodes go at a time", async () => {
    expect(timesOf(await autoscale({ nodeGroups: pool(12, { max: 12 }) }))).toEqual([...Array(10).fill(625), 635, 635]);
  });

  test("the list of unneeded nodes grows by twice that at a scan", async () => {
    const { world } = await autoscale({
      nodeGroups: pool(3),
      flags: { "max-scale-down-parallelism": 1 },
      until: "10s",
    });
    expect(world.store.list("Node").filter(({ spec }) => spec.taints)).toHaveLength(2);
  });

  test.each([
    [{ "node-delete-delay-after-taint": "1s" }, [626, 636]],
    [{ "max-drain-parallelism": 2 }, [630, 630]],
    [{ "scale-down-delay-after-delete": "2m" }, [630, 750]],
    [{ "scale-down-unneeded-time": "1m", "max-drain-parallelism": 2 }, [90, 90]],
  ])("with flags %j, two drains end at %j", async (flags, times) => {
    const workloads = [app("web", 1, { runningOn: ["pool-1", "pool-2"] })];
    const played = await autoscale({ nodes: roomy, nodeGroups: pool(2), workloads, flags });
    expect(timesOf(played)).toEqual(times);
  });

  test.each([
    [false, "pool-1@915"],
    [true, "pool-1@625"],
  ])("a scale-up elsewhere delays a removal, unless delays are local (%s)", async (isLocal, removed) => {
    const played = await autoscale({
      flags: { "scale-down-delay-type-local": isLocal },
      nodeGroups: [...pool(1), group("large", { node: { cpu: 8 } })],
      workloads: [app("web", 7, { replicas: 0 })],
      timeline: [scale("301s", "web", 1)],
    });
    expect(played.removed).toEqual([removed]);
  });

  test("a node whose budget cannot let all its pods go at once goes last", async () => {
    const workloads = [app("web", "500m", { runningOn: ["pool-1", "pool-1"] }), app("b", 1, { runningOn: ["pool-2"] })];
    const nodeGroups = pool(2, { node: { labels: { in: "pool" } } });
    const awayFromPool = { nodeSelector: { in: "fixed" } };
    const scenario = {
      nodes: [{ ...roomy[0], labels: { in: "fixed" } }],
      nodeGroups,
      objects: [budget("web", { maxUnavailable: 1 })],
      workloads: workloads.map((workload) => ({ ...workload, pod: awayFromPool })),
    };
    expect(await outcomesOf(scenario, ({ removed }) => removed[0])).toEqual(["pool-2@630"]);
  });

  test("a scan that waits for more pods removes nothing", async () => {
    const workloads = [app("web", 99, { replicas: 0 })];
    expect((await oneNode(workloads, { timeline: [scale("619s", "web", 1)] })).removed).toEqual(["pool-1@635"]);
  });

  test("a quiet week takes no more steps than a quiet hour", async () => {
    const runningOn = Array.from({ length: 50 }, (_, index) => `pool-${index + 1}`);
    const stepsIn = async (until) => {
      const workloads = [app("web", 1, { runningOn, pod: apart("web") })];
      const { simulation } = await autoscale({ nodeGroups: pool(50, { max: 60 }), workloads, until: "0s" });
      let steps = 0;
      while (simulation.step(until * 3_600_000)) steps++;
      return steps;
    };
    expect([await stepsIn(1), await stepsIn(168)]).toEqual([1, 1]);
  });
});
