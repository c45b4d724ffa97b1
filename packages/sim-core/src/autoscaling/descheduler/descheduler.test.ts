import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { apart, budget, nodeManifest, priorityClass } from "../../provisioning/cluster-autoscaler/testing/scenarios.ts";
import { pod } from "../../testing/builders.ts";
import { play } from "../../testing/play.ts";
import { eventsOf, noticeIds, timesOf } from "../testing/pods.ts";
import { evictedIn, firstCycle, node, on, policy } from "./testing/cycles.ts";

const TAINTS = "RemovePodsViolatingNodeTaints";
const tainted = (name) => node(name, { taints: ["old=yes:NoSchedule"] });
const nodes = [tainted("a"), node("b")];
const byTaint = (options) => policy({ [TAINTS]: {} }, options);
const marked = (name) => ({ annotations: { [`descheduler.alpha.kubernetes.io/${name}`]: "" } });
const lifting = (name) => ({ podProtections: { defaultDisabled: [name] } });
const adding = (name) => ({ podProtections: { extraEnabled: [name] } });
const ofClass = (name) => ({
  podProtections: { extraEnabled: ["PodsWithPVC"], config: { PodsWithPVC: { protectedStorageClasses: [{ name }] } } },
});
const SCRATCH = { pod: { volumes: [{ name: "scratch", emptyDir: { medium: "Memory" } }] } };
const CLAIM = {
  kind: "StatefulSet",
  spec: {
    volumeClaimTemplates: [
      {
        metadata: { name: "data" },
        spec: { storageClassName: "disk", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
      },
    ],
  },
};
const DEVICE = { pod: { resourceClaims: [{ name: "gpu", resourceClaimName: "gpu" }] } };
const CRITICAL = { pod: { priorityClassName: "system-cluster-critical" } };
const HIGH = { pod: { priorityClassName: "high" } };

describe("the default evictor", () => {
  it.each([
    ["an ordinary pod", {}, {}, true],
    ["a bare pod", { kind: "Pod" }, {}, false],
    ["a bare pod marked for eviction", { kind: "Pod", ...marked("evict") }, {}, true],
    ["a DaemonSet's pod", { kind: "DaemonSet" }, {}, false],
    ["a DaemonSet's pod, unprotected", { kind: "DaemonSet" }, lifting("DaemonSetPods"), true],
    ["a pod with any emptyDir", SCRATCH, {}, false],
    ["that pod, unprotected", SCRATCH, lifting("PodsWithLocalStorage"), true],
    ["that pod, by the older flag", SCRATCH, { evictLocalStoragePods: true }, true],
    ["a critical pod", CRITICAL, {}, false],
    ["a critical pod, unprotected", CRITICAL, lifting("SystemCriticalPods"), true],
    ["a pod at the priority threshold", HIGH, { priorityThreshold: { name: "high" } }, false],
    ["a pod below it", HIGH, { priorityThreshold: { value: 1001 } }, true],
    ["a pod with a claim", CLAIM, {}, true],
    ["a pod with a claim, protected", CLAIM, adding("PodsWithPVC"), false],
    ["a pod with a claim of a class that is not listed", CLAIM, ofClass("other"), true],
    ["a pod with a claim of a listed class", CLAIM, ofClass("disk"), false],
    ["a pod in a namespace outside the selector", {}, { namespaceLabelSelector: { matchLabels: { a: "b" } } }, false],
    ["a pod with a resource claim, protected", DEVICE, adding("PodsWithResourceClaims"), false],
    ["a pod without a budget, protected", {}, adding("PodsWithoutPDB"), false],
    ["a pod that prefers to stay", marked("prefer-no-eviction"), {}, true],
    ["that pod, when preferences bind", marked("prefer-no-eviction"), { noEvictionPolicy: "Mandatory" }, false],
    ["a pod outside the label selector", {}, { labelSelector: { matchLabels: { app: "other" } } }, false],
    ["a pod with too few replicas", {}, { minReplicas: 2 }, false],
    ["a pod that fits nowhere else", { cpu: "11" }, {}, true],
    ["that pod, with nodeFit", { cpu: "11", ...marked("evict") }, { nodeFit: true }, false],
    ["a pod that fits, with nodeFit", {}, { nodeFit: true }, true],
    [
      "a pod whose selector no other node meets",
      { pod: { nodeSelector: { "kubernetes.io/hostname": "a" } } },
      { nodeFit: true },
      false,
    ],
  ])("%s", async (_, workload, evictor, isEvicted) => {
    const evicted = await firstCycle(byTaint({ evictor }), nodes, [on("a", "web", workload)], {
      objects: [priorityClass("high", 1000)],
    });
    expect(evicted).toBe(isEvicted ? "web@a" : "");
  });

  it("tests nodeFit against anti-affinity and cordons, and reserves nothing", async () => {
    const fitting = byTaint({ evictor: { nodeFit: true } });
    expect(await firstCycle(fitting, nodes, [on("ab", "web", { pod: apart("web") })])).toBe("");
    expect(await firstCycle(fitting, nodes, [on("a")], { timeline: [{ at: 0, cordon: "node/b" }] })).toBe("");
    expect(await firstCycle(fitting, nodes, [on("aa"), on("b", "big", { cpu: "9" })])).toBe("web@a web@a");
  });

  it.each([
    ["taints", tainted("b")],
    ["the pod count", node("b", { pods: 0 })],
  ])("tests nodeFit against %s", async (_, other) => {
    expect(await firstCycle(byTaint({ evictor: { nodeFit: true } }), [tainted("a"), other], [on("a")])).toBe("");
  });

  it("protects a mirror pod, though its node owns it", async () => {
    const { metadata, ...rest } = pod("web", { nodeName: "a", annotations: { "kubernetes.io/config.mirror": "x" } });
    const ownerReferences = [{ apiVersion: "v1", kind: "Node", name: "a", uid: "1", controller: true }];
    const objects = [{ ...rest, metadata: { ...metadata, ownerReferences } }];
    expect(await firstCycle(byTaint(), nodes, [on("a", "other")], { objects })).toBe("other@a");
  });

  it("comes back for a pod once its namespace is selected", async () => {
    const labels = { tidy: "yes" };
    const { world } = await play({
      nodes,
      workloads: [on("a")],
      objects: [byTaint({ evictor: { namespaceLabelSelector: { matchLabels: labels } } })],
      timeline: [{ at: "9m", patch: { target: "namespace/default", merge: { metadata: { labels } } } }],
    });
    expect(timesOf(world, TAINTS)).toEqual([600]);
  });

  it("comes back for a pod once it is old enough", async () => {
    const { world } = await play({
      nodes,
      workloads: [on("a", "web", { age: "1m" })],
      objects: [byTaint({ evictor: { minPodAge: "10m" } })],
    });
    expect(timesOf(world, TAINTS)).toEqual([600]);
  });
});

describe("a cycle", () => {
  const three = [tainted("a"), tainted("b"), node("c")];

  it.each([
    [{}, [120, 120, 120, 120]],
    [{ maxNoOfPodsToEvictPerNode: 1 }, [120, 120, 240, 240]],
    [{ maxNoOfPodsToEvictPerNamespace: 3 }, [120, 120, 120, 240]],
    [{ maxNoOfPodsToEvictTotal: 1 }, [120, 240, 360, 480]],
    [{ nodeSelector: "kubernetes.io/hostname!=b" }, [120, 120]],
    [{ nodeSelector: "kubernetes.io/hostname=a" }, []],
  ])("keeps to %j, and then rests", async (top, times) => {
    const { world } = await play({ nodes: three, workloads: [on("aabb")], objects: [byTaint(top)] });
    expect([timesOf(world, TAINTS), world.timers.all()]).toEqual([times, []]);
  });

  it("needs two Ready nodes, and takes one without conditions for Ready", async () => {
    expect(await firstCycle(byTaint(), nodes, [on("a")], { timeline: [{ at: 0, fail: "node/b" }] })).toBe("");
    expect(await firstCycle(byTaint(), [tainted("a")], [on("a")], { objects: [nodeManifest("b", "1")] })).toBe("web@a");
  });

  it("words its event as upstream does", async () => {
    const { world } = await play({ nodes, workloads: [on("a")], objects: [byTaint()] });
    expect(eventsOf(world, TAINTS)[0].message).toBe("pod eviction from a node by sigs.k8s.io/descheduler");
  });

  it("asks the budget even of a pod that is marked for eviction", async () => {
    const objects = [budget("web", { minAvailable: 1 })];
    expect(await firstCycle(byTaint(), nodes, [on("a", "web", marked("evict"))], { objects })).toBe("");
  });

  it("asks disruption budgets", async () => {
    const { world } = await play({
      nodes: three,
      workloads: [on("ab")],
      objects: [byTaint(), budget("web", { maxUnavailable: 1 })],
    });
    expect(timesOf(world, TAINTS)).toEqual([120, 240]);
  });

  it("leaves it to chance which node comes first", async () => {
    const outcomes = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((seed) =>
        firstCycle(byTaint({ maxNoOfPodsToEvictTotal: 1 }), three, [on("ab")], { seed }),
      ),
    );
    expect(new Set(outcomes)).toEqual(new Set(["web@a", "web@b"]));
  });

  it("runs deschedule plugins first, on one shared limit", async () => {
    const both = policy({ RemoveDuplicates: {}, [TAINTS]: {} }, { maxNoOfPodsToEvictTotal: 1 });
    expect(await firstCycle(both, [...nodes, node("c")], [on("bb", "twins"), on("a")])).toBe("web@a");
  });

  it("wakes on its own boundary after a quiet week", async () => {
    const taint = { target: "node/a", merge: { spec: { taints: [{ key: "old", effect: "NoSchedule" }] } } };
    const timeline = [{ at: "168h1m", patch: taint }];
    const settings = { descheduler: { interval: "30m" } };
    const { world } = await play({
      nodes: [node("a"), node("b")],
      workloads: [on("a")],
      objects: [byTaint()],
      timeline,
      settings,
      until: "200h",
    });
    expect(timesOf(world, TAINTS)).toEqual([168.5 * 3600]);
  });

  it("ends as looping, with the period, when it undoes its own work", async () => {
    const given = policy({ LowNodeUtilization: { thresholds: { cpu: 20 }, targetThresholds: { cpu: 50 } } });
    const { simulation } = await play({
      nodes: [node("a"), node("b")],
      workloads: [on("a", "web", { cpu: "6" })],
      objects: [given],
      until: "10m",
    });
    expect(simulation.ending()).toMatchObject({ kind: "looping", loop: { periodMs: 120_000 } });
  });
});

describe("the policy", () => {
  const inConfigMap = (text) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "descheduler" },
    data: { "policy.yaml": text },
  });
  const run = (object, more) => play({ nodes, workloads: [on("a")], objects: [object], ...more });

  it("is found in the chart's ConfigMap", async () => {
    expect(evictedIn((await run(inConfigMap(stringify(byTaint({ gracePeriodSeconds: null }))))).world)).toBe("web@a");
  });

  it("can arrive during the run", async () => {
    const { world } = await run(priorityClass("unused", 1), { timeline: [{ at: "9m", apply: [byTaint()] }] });
    expect(timesOf(world, TAINTS)).toEqual([600]);
  });

  it.each([
    ["PodLifeTime", { maxPodLifeTimeSeconds: 60 }],
    ["LowNodeUtilization", { thresholds: { cpu: 1 }, targetThresholds: { cpu: 2 }, metricsUtilization: {} }],
  ])("reports %s with %j as unmodelled", async (name, args) => {
    const { world } = await run(policy({ [name]: args }));
    expect([noticeIds(world, "unmodelled"), evictedIn(world)]).toEqual([[`descheduler/${name}`], ""]);
  });

  it.each([
    [byTaint({ evictor: { nodefit: true } }), /args\.nodefit: unknown key\n.*Did you mean nodeFit/],
    [byTaint({ evictor: { nodeFit: "true" } }), /nodeFit: "true" is not.*\n.*Leave the quotes out/],
    [
      policy({ LowNodeUtilization: { thresholds: { cpu: 60 }, targetThresholds: { cpu: 50 } } }),
      /does not go with thresholds/,
    ],
    [{ ...byTaint(), profiles: [{ plugins: { deschedule: { enabled: [TAINTS] } } }] }, /has no entry here/],
    [{ ...byTaint(), apiVersion: "descheduler/v1alpha1" }, /Write descheduler\/v1alpha2/],
    [inConfigMap("kind: DeschedulerPolicy\nprofiles: [\n"), /not valid YAML/],
    [inConfigMap(stringify(byTaint({ maxNoOfPodsToEvictTotal: -1 }))), /maxNoOfPodsToEvictTotal: -1 is too small/],
    [byTaint({ evictor: { priorityThreshold: { name: "absent" } } }), /PriorityClass absent, which does not exist/],
  ])("is refused when it is wrong: %#", async (object, error) => {
    await expect(run(object)).rejects.toThrow(error);
  });
});
