import { describe, expect, test } from "vitest";
import { apart, app, autoscale, group, nodeManifest, outcomesOf, scale } from "../testing/scenarios.ts";

const HOST = "kubernetes.io/hostname";
const ZONE = "topology.kubernetes.io/zone";
const groupsOf = ({ added }) => added.map((node) => node.split("-")[0]);
const spreadOver = (topologyKey, whenUnsatisfiable, more) => ({
  topologySpreadConstraints: [
    { topologyKey, whenUnsatisfiable, maxSkew: 1, labelSelector: { matchLabels: { app: "web" } }, ...more },
  ],
});

test("a scale-up has upstream's events, and its node is traced to the pod", async () => {
  const { world, events, messages, added, result } = await autoscale({ workloads: [app("web", 3, { replicas: 2 })] });
  expect(added).toEqual(["pool-1@100", "pool-2@100"]);
  expect(messages("TriggeredScaleUp")).toEqual(["pod triggered scale-up: [{pool 0->2 (max: 10)}]"]);
  expect(messages("ScaledUpGroup")).toEqual([
    "Scale-up: setting group pool size to 2 instead of 0 (max: 10)",
    "Scale-up: group pool size set to 2 instead of 0 (max: 10)",
  ]);
  const chain = world.log.causesOf(events("NodeAdded")[1].id).map(({ reason }) => reason);
  expect(chain.slice(0, 3)).toEqual(["NodeAdded", "TriggeredScaleUp", "FailedScheduling"]);
  expect(result.ending).toBe("settled");
  expect(world.timers.all()).toEqual([]);
});

describe("the estimate", () => {
  test.each([
    ["packs alike pods", [app("web", 1, { replicas: 9 })], 3],
    ["packs the largest first", [app("a", "900m", { replicas: 2 }), app("b", 3, { replicas: 2 })], 2],
    ["leaves room for the provider's kube-proxy", [app("web", "976m", { replicas: 4 })], 2],
    [
      "leaves room for DaemonSets",
      [app("web", "975m", { replicas: 4 }), app("agent", "100m", { kind: "DaemonSet" })],
      2,
    ],
    [
      "but not for those that would not run there",
      [app("web", "975m", { replicas: 4 }), app("agent", 1, { kind: "DaemonSet", pod: { nodeSelector: { a: "b" } } })],
      1,
    ],
    ["keeps pods apart", [app("web", "100m", { replicas: 3, pod: apart("web") })], 3],
    ["buys nothing for soft spread", [app("web", "100m", { replicas: 3, pod: spreadOver(HOST, "ScheduleAnyway") })], 1],
    [
      "buys domains for minDomains, then goes back to earlier nodes",
      [app("web", "100m", { replicas: 7, pod: spreadOver(HOST, "DoNotSchedule", { minDomains: 3 }) })],
      3,
    ],
    [
      "gives up on pods that an empty node refuses",
      [app("web", "100m", { replicas: 5, pod: spreadOver(ZONE, "DoNotSchedule", { minDomains: 2 }) })],
      1,
    ],
  ])("%s", async (_name, workloads, count) => {
    const nodeGroups = [group("pool", { node: { zone: "a" } })];
    const { messages } = await autoscale({ nodeGroups, workloads, until: "10s" });
    expect(messages("TriggeredScaleUp")).toEqual([`pod triggered scale-up: [{pool 0->${count} (max: 10)}]`]);
  });

  test("takes pods of equal share in either order", async () => {
    const workloads = [app("a", 3, { memory: "8Gi" }), app("b", 2, { memory: "12Gi" })];
    const scenario = { nodeGroups: [group("pool", { max: 1 })], workloads, until: "10s" };
    const helped = ({ events }) => events("TriggeredScaleUp").map(({ object }) => object.split("-")[0]);
    expect(await outcomesOf(scenario, helped)).toEqual(["Pod/default/a", "Pod/default/b"]);
  });

  test("sees the real cluster's spread", async () => {
    const played = await autoscale({
      nodes: ["a", "b"].map((zone) => ({ name: zone, zone, cpu: zone === "a" ? 1 : "500m", memory: "1Gi" })),
      nodeGroups: ["a", "b"].map((zone) => group(`in${zone}`, { node: { zone, cpu: zone === "a" ? 1 : 8 } })),
      workloads: [app("web", 1, { replicas: 2, runningOn: ["a"], pod: spreadOver(ZONE, "DoNotSchedule") })],
    });
    expect(groupsOf(played)).toEqual(["inb"]);
  });
});

describe("templates", () => {
  const picky = (replicas) => app("web", 3, { replicas, pod: { nodeSelector: { disk: "ssd" } } });
  const mislabelled = (size) => [group("pool", { size, node: { labels: { disk: "ssd" } }, template: { labels: {} } })];

  test("an empty group is judged by the provider's word", async () => {
    const { added, messages } = await autoscale({ nodeGroups: mislabelled(0), workloads: [picky(1)] });
    expect(added).toEqual([]);
    expect(messages("NotTriggerScaleUp")).toEqual([
      "pod didn't trigger scale-up: 1 node(s) didn't match Pod's node affinity/selector",
    ]);
  });

  test("a group with a node is judged by that", async () => {
    expect((await autoscale({ nodeGroups: mislabelled(1), workloads: [picky(2)] })).added).toEqual(["pool-2@100"]);
  });

  test("but not by a cordoned one", async () => {
    const timeline = [{ at: "1s", cordon: "node/pool-1" }];
    expect((await autoscale({ nodeGroups: mislabelled(1), workloads: [picky(2)], timeline })).added).toEqual([]);
  });

  test("a node that is gone is remembered", async () => {
    const played = await autoscale({
      nodeGroups: mislabelled(1),
      workloads: [picky(0)],
      timeline: [scale("1h", "web", 1)],
    });
    expect([played.removed, played.added]).toEqual([["pool-1@625"], ["pool-1@3700"]]);
  });

  test("a new node is trusted only after a minute", async () => {
    const { times } = await autoscale({
      nodeGroups: mislabelled(0),
      workloads: [app("first", "3900m"), picky(1)],
    });
    expect(times("TriggeredScaleUp")).toEqual([10, 170]);
  });

  test("a template that promises too much buys a node that is of no use", async () => {
    const nodeGroups = [group("pool", { max: 1, template: { cpu: 5 } })];
    const { added, removed, result } = await autoscale({ nodeGroups, workloads: [app("web", "4500m")] });
    expect([added.length, removed.length, result.ending]).toEqual([1, 1, "stuck"]);
  });

  test.each([
    ["node.kubernetes.io/disk-pressure", {}, 1],
    ["status-taint.cluster-autoscaler.kubernetes.io/busy", {}, 1],
    ["example.com/busy", { "status-taint": "example.com/busy" }, 1],
    ["example.com/busy", {}, 0],
  ])("the taint %s of a copied node, with flags %j, lets %i nodes come", async (key, flags, count) => {
    const { added } = await autoscale({
      flags,
      nodeGroups: [group("pool", { min: 1, nodeSelector: { in: "pool" } })],
      nodes: [{ name: "old", cpu: 4, memory: "16Gi", labels: { in: "pool" }, taints: [`${key}:NoSchedule`] }],
      workloads: [app("full", 4, { runningOn: ["old"] }), app("web", 1)],
      until: "2m",
    });
    expect(added).toHaveLength(count);
  });

  test.each([
    [{}, {}, 1],
    [{ "force-ds": true }, {}, 2],
    [{}, { priorityClassName: "system-node-critical" }, 2],
  ])("a DaemonSet that the copied node lacks, with flags %j and %j, gives %i nodes", async (flags, pod, count) => {
    const { messages } = await autoscale({
      flags,
      nodeGroups: [group("pool", { min: 1 })],
      workloads: [
        app("full", 4, { runningOn: ["pool-1"] }),
        app("agent", 1, { kind: "DaemonSet", pod: { ...pod, schedulingGates: [{ name: "a.b/c" }] } }),
        app("web", 2, { replicas: 2 }),
      ],
      until: "10s",
    });
    expect(messages("TriggeredScaleUp")).toEqual([`pod triggered scale-up: [{pool 1->${1 + count} (max: 10)}]`]);
  });

  test("a mirror pod of the copied node takes room on the copy", async () => {
    const mirror = { kind: "Pod", runningOn: ["pool-1"], annotations: { "kubernetes.io/config.mirror": "x" } };
    const { messages } = await autoscale({
      nodeGroups: [group("pool", { min: 1 })],
      workloads: [app("static", 1, mirror), app("full", 3, { runningOn: ["pool-1"] }), app("web", 2, { replicas: 2 })],
      until: "10s",
    });
    expect(messages("TriggeredScaleUp")).toEqual(["pod triggered scale-up: [{pool 1->3 (max: 10)}]"]);
  });

  test("a group that spans zones grows for a pod tied to one, but the provider picks the zone", async () => {
    const scenario = {
      nodes: ["a", "b"].map((zone) => ({ name: zone, zone, cpu: 4, memory: "16Gi", labels: { in: "pool" } })),
      nodeGroups: [group("pool", { min: 2, nodeSelector: { in: "pool" } })],
      workloads: [app("web", 3, { replicas: 2, runningOn: ["b"], pod: { nodeSelector: { [ZONE]: "b" } } })],
      until: "5m",
    };
    const zonesAdded = ({ world, events }) =>
      events("NodeAdded").map(({ object }) => world.store.get(object).metadata.labels[ZONE]);
    expect(await outcomesOf(scenario, zonesAdded)).toEqual(["a,b", "b"]);
  });
});

describe("expanders", () => {
  const nodeGroups = [
    group("small", { max: 3, node: { cpu: 2, memory: "1Gi" } }),
    group("medium", { node: { cpu: 5, memory: "16Gi" } }),
    group("large", { node: { cpu: 16, memory: "64Gi" } }),
  ];
  const priorities = (text) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "cluster-autoscaler-priority-expander", namespace: "kube-system" },
    data: { priorities: text },
  });
  const scenario = (expander, objects = []) => ({
    flags: { expander },
    nodeGroups,
    objects,
    workloads: [app("web", "1900m", { replicas: 4 })],
    until: "10s",
  });
  const winnerOf = ({ events }) => events("TriggeredScaleUp")[0].detail.groups;

  test.each([
    [undefined, undefined, ["small"]],
    ["least-nodes", undefined, ["large"]],
    ["most-pods", undefined, ["large", "medium"]],
    ["most-pods,least-waste", undefined, ["medium"]],
    ["random", undefined, ["large", "medium", "small"]],
    ["priority", "10: [.*]\n50: [^med]", ["medium"]],
    ["priority", "-5: [large]", ["large"]],
    ["priority,least-nodes", "10: [other]", ["large"]],
    ["priority,least-nodes", "10: ['(']", ["large"]],
  ])("%s with priorities %j picks from %j", async (expander, text, winners) => {
    expect(await outcomesOf(scenario(expander, text ? [priorities(text)] : []), winnerOf)).toEqual(winners);
  });

  test.each([
    ["price", "unmodelled", "autoscaler/price-expander"],
    ["priority", "warning", "autoscaler/priority-expander"],
  ])("%s alone gives a notice", async (expander, kind, id) => {
    const { simulation } = await autoscale(scenario(expander));
    expect(simulation.notices()).toMatchObject([{ kind, id }]);
  });

  test("least-waste goes by capacity, not by what is allocatable", async () => {
    const played = await autoscale({
      objects: [nodeManifest("a", "8", "4"), nodeManifest("b", "5")],
      nodeGroups: ["a", "b"].map((name) => ({ name, min: 1, max: 2, nodeSelector: { in: name } })),
      workloads: [app("full", 4, { runningOn: ["a", "b"] }), app("web", 3)],
      until: "10s",
    });
    expect(winnerOf(played)).toEqual(["b"]);
  });

  test("a pod that fits no group is not told so by a scan that scales up", async () => {
    const { times } = await autoscale({ workloads: [app("web", 3), app("huge", 9)] });
    expect([times("TriggeredScaleUp"), times("NotTriggerScaleUp")]).toEqual([[10], [20]]);
  });

  test("one option wins a scan, and the other pods wait for the next", async () => {
    const { times, events } = await autoscale({
      nodeGroups: ["a", "b"].map((name) => group(name, { node: { labels: { name } } })),
      workloads: ["a", "b"].map((name) => app(name, 3, { pod: { nodeSelector: { name } } })),
    });
    expect(times("TriggeredScaleUp")).toEqual([10, 20]);
    expect(events("NotTriggerScaleUp")).toEqual([]);
  });
});

describe("balancing", () => {
  const sizes = async (second, flags = {}, web = {}, more = {}) => {
    const played = await autoscale({
      flags: { "balance-similar-node-groups": true, expander: "priority", ...flags },
      objects: [
        {
          apiVersion: "v1",
          kind: "ConfigMap",
          metadata: { name: "cluster-autoscaler-priority-expander", namespace: "kube-system" },
          data: { priorities: "1: [a]" },
        },
      ],
      nodeGroups: [group("a", { node: { zone: "a" } }), group("b", { ...second, node: { zone: "b", ...second.node } })],
      workloads: [app("web", 3, { replicas: 4, ...web })],
      until: "100s",
      ...more,
    });
    return groupsOf(played).sort().join("");
  };

  test.each([
    ["shares between similar groups", {}, {}, "aabb"],
    ["is off by default", {}, { "balance-similar-node-groups": undefined }, "aaaa"],
    ["fills the smaller first", { min: 2 }, {}, "aa"],
    ["stops at a group's maximum", { max: 1 }, {}, "aaab"],
    ["allows memory within 1.5%", { node: { memory: "16200Mi" } }, {}, "aabb"],
    ["but not beyond", { node: { memory: "16000Mi" } }, {}, "aaaa"],
    ["wants equal CPU", { node: { cpu: "4010m" } }, {}, "aaaa"],
    ["wants equal labels", { node: { labels: { team: "x" } } }, {}, "aaaa"],
    ["unless told to ignore one", { node: { labels: { team: "x" } } }, { "balancing-ignore-label": "team" }, "aabb"],
    ["or to go by one alone", { node: { cpu: 5 } }, { "balancing-label": "kubernetes.io/os" }, "aabb"],
  ])("%s", async (_name, second, flags, expected) => expect(await sizes(second, flags)).toBe(expected));

  test("leaves out a group that is in backoff", async () => {
    expect(await sizes({}, {}, {}, { timeline: [{ at: "0s", stockOut: "b" }], until: "110s" })).toBe("aaaa");
  });

  test.each([
    ["195m", "aabb"],
    ["196m", "aaaa"],
  ])("wants free room within a twentieth: a DaemonSet of %s in one zone gives %s", async (cpu, expected) => {
    const agent = app("agent", cpu, { kind: "DaemonSet", pod: { nodeSelector: { [ZONE]: "b" } } });
    expect(await sizes({}, {}, {}, { workloads: [agent, app("web", 3, { replicas: 4 })] })).toBe(expected);
  });

  test.each([
    ["3800m", ["a", "b"]],
    ["3799m", [expect.any(String)]],
  ])("wants allocatable within a twentieth: %s beside 4", async (cpu, grown) => {
    const { events } = await autoscale({
      flags: { "balance-similar-node-groups": true, "balancing-ignore-label": "in", "max-free-difference-ratio": 1 },
      objects: [nodeManifest("a", "4"), nodeManifest("b", "4", cpu)],
      nodeGroups: ["a", "b"].map((name) => ({ name, min: 1, max: 5, nodeSelector: { in: name } })),
      workloads: [app("web", 3, { replicas: 4, runningOn: ["a", "b"] })],
      until: "10s",
    });
    expect(events("TriggeredScaleUp")[0].detail.groups.toSorted()).toEqual(grown);
  });

  test("leaves out a group that the pods do not fit", async () => {
    expect(await sizes({}, {}, { pod: { nodeSelector: { [ZONE]: "a" } } })).toBe("aaaa");
  });
});

describe("limits", () => {
  const fixed = [{ name: "fixed", cpu: 2, memory: "16Gi" }];

  test.each([
    [{}, 2, 2, "1 max node group size reached"],
    [{ "max-nodes-total": 3 }, 9, 2, "max total nodes in cluster reached"],
    [{ "cores-total": "0:13" }, 9, 2, "1 max cluster cpu limit reached"],
    [{ "memory-total": "0:32", "cores-total": "0:6" }, 9, 1, "1 max cluster cpu, memory limit reached"],
  ])("%j and a maximum of %i give %i nodes", async (flags, max, count, why) => {
    const { added, messages, result } = await autoscale({
      flags,
      nodes: fixed,
      nodeGroups: [group("pool", { max })],
      workloads: [app("web", 3, { replicas: 5 })],
    });
    expect(added).toHaveLength(count);
    expect(messages("NotTriggerScaleUp")).toEqual([`pod didn't trigger scale-up: ${why}`]);
    expect(result.ending).toBe("stuck");
  });

  test("max-nodes-total counts the nodes that are on their way", async () => {
    const { added, messages } = await autoscale({
      flags: { "max-nodes-total": 2 },
      workloads: [app("web", 3, { replicas: 2 })],
      timeline: [scale("35s", "web", 3)],
    });
    expect(added).toHaveLength(2);
    expect(messages("MaxNodesTotalReached")).toEqual(["Max total nodes in cluster reached: 2"]);
  });

  test("max-nodes-per-scaleup spreads a scale-up over scans", async () => {
    const { added } = await autoscale({
      flags: { "max-nodes-per-scaleup": 2 },
      workloads: [app("web", 3, { replicas: 3 })],
    });
    expect(added).toEqual(["pool-1@100", "pool-2@100", "pool-3@110"]);
  });

  test("reasons are counted by group", async () => {
    const nodeGroups = [group("a"), group("b"), group("c", { max: 0 })];
    const { messages } = await autoscale({ nodeGroups, workloads: [app("web", 5)] });
    expect(messages("NotTriggerScaleUp")).toEqual([
      "pod didn't trigger scale-up: 2 Insufficient cpu, 1 max node group size reached",
    ]);
  });

  test.each([
    [false, []],
    [true, ["pool-1@100", "pool-2@100"]],
  ])("a group below its minimum, enforced: %s", async (enforced, added) => {
    const flags = { "enforce-node-group-min-size": enforced };
    expect((await autoscale({ flags, nodeGroups: [group("pool", { min: 2, size: 0 })] })).added).toEqual(added);
  });
});
