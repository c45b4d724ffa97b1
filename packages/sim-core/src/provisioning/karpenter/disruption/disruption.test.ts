import { describe, expect, it } from "vitest";
import { play } from "../../../testing/play.ts";
import { whyNodeStays } from "../../provisioners.ts";
import { app, budget, drift, dumped, dumpedNode, nodeClass, onKarpenter, pool, TYPES } from "../testing/scenarios.ts";

const web = app("web", 1);
const KEEP = { annotations: { "karpenter.sh/do-not-disrupt": "true" } };
const onOld = (more) => app("web", 1, { runningOn: ["old"], ...more });
const namesIn = ({ result }) => result.nodes.map(({ name }) => name);

describe("expiry", () => {
  it("deletes a node whatever the budgets, with no replacement awaited", async () => {
    const expiring = pool({ expireAfter: "30m", disruption: { budgets: [{ nodes: "0" }] } });
    const { timesOf, result } = await onKarpenter({ objects: [expiring], workloads: [web], until: "45m" });
    expect([timesOf("DisruptionTerminating"), timesOf("Launched")]).toEqual([[1801], [1, 1802]]);
    expect(result.totals.downtime).toBeGreaterThan(45);
  });

  it("counts from the creation of a dumped claim, by that claim's own expireAfter", async () => {
    const objects = [pool(), ...dumpedNode("old", { claim: { expireAfter: "24h" } })];
    const { timesOf } = await onKarpenter({
      objects,
      workloads: [onOld()],
      startsAt: "2025-01-01T23:00:00Z",
      until: "2h",
    });
    expect(timesOf("DisruptionTerminating")).toEqual([3600]);
  });

  it("keeps no run going when it is far off", async () => {
    expect((await onKarpenter({ workloads: [web] })).result.endedAt).toBeLessThan(120);
  });

  it("waits for a do-not-disrupt pod for ever, or until the terminationGracePeriod", async () => {
    const scenario = (spec) => ({
      objects: [pool({ expireAfter: "30m", ...spec })],
      workloads: [app("web", 1, KEEP)],
      until: "55m",
    });
    const stuck = await onKarpenter(scenario());
    expect(stuck.result.status).toBe("failed");
    expect(stuck.waits).toContain("waits for 1 pod with karpenter.sh/do-not-disrupt");
    const forced = await onKarpenter(scenario({ terminationGracePeriod: "10m" }));
    expect([forced.result.status, forced.timesOf("Disrupted")]).toEqual(["ok", [1801 + 600 - 30]]);
  });
});

describe("a budget's schedule", () => {
  const officeHours = pool({
    disruption: { budgets: [{ nodes: "0", schedule: "0 9 * * *", duration: "8h", reasons: ["Drifted"] }] },
  });
  const driftedAt = async (startsAt) =>
    (await onKarpenter({ objects: [officeHours], workloads: [web], timeline: [drift("5m")], startsAt })).timesOf(
      "DisruptionDecided",
    );

  it("holds a drift until its window ends", async () => {
    const [atSeconds] = await driftedAt("2025-01-01T16:00:00Z");
    expect(atSeconds).toBeGreaterThanOrEqual(3600);
    expect(atSeconds).toBeLessThanOrEqual(3610);
  });

  it("holds nothing outside it", async () => {
    expect((await driftedAt("2025-01-01T18:00:00Z"))[0]).toBeLessThan(320);
  });
});

describe("drift", () => {
  const cluster = (more) => ({
    objects: [dumped(pool()), dumped(nodeClass({ role: "a" })), ...dumpedNode("old", more)],
    workloads: [onOld()],
  });

  it("leaves a dump alone, and a manifest that only spells the defaults out", async () => {
    const played = await onKarpenter({
      ...cluster(),
      timeline: [{ at: "1m", apply: pool({ expireAfter: "720h0m0s", limits: { cpu: 100 } }) }],
    });
    expect([namesIn(played), played.result.status, played.unmodelled]).toEqual([["old"], "ok", []]);
  });

  it.each([
    ["a dump's Drifted condition", cluster({ conditions: [{ type: "Drifted", status: "True" }] })],
    ["a patch before time 0", { ...cluster(), patch: [drift().patch] }],
    ["a changed node class", { ...cluster(), timeline: [{ at: "1m", apply: nodeClass({ role: "b" }) }] }],
  ])("replaces a node for %s", async (_, scenario) => {
    const played = await onKarpenter(scenario);
    expect([namesIn(played), played.result.status, played.world.store.count("NodeClaim")]).toEqual([
      ["default-1"],
      "ok",
      0,
    ]);
  });

  it("fails a run when a budget never lets the node go", async () => {
    const { result, waits } = await onKarpenter({
      objects: [pool(), budget("web", { minAvailable: 1 })],
      workloads: [web],
      timeline: [drift("5m")],
    });
    expect(result.status).toBe("failed");
    expect(waits).toMatch(
      /cannot replace default-1, drifted because the pool's template has changed: PodDisruptionBudget\/default\/web allows no eviction/,
    );
  });

  it.each([
    ["a manifest beside a dump", { objects: [pool({ labels: { v: "2" } })] }],
    ["a patch", { patch: [drift().patch] }],
    ["the pool's removal", { remove: ["nodepool/default"] }],
  ])("does not take what %s blocks for an old fault", async (_, { objects = [], ...change }) => {
    const given = cluster();
    const variants = [{ name: "changed", objects, ...change }];
    const scenario = {
      ...given,
      instanceTypes: TYPES,
      objects: [...given.objects, budget("web", { minAvailable: 1 })],
      variants,
    };
    expect((await play(scenario, { variant: "changed" })).result.status).toBe("failed");
  });

  it("takes the taint off again when the replacement is not initialized in 10m", async () => {
    const merge = { spec: { template: { spec: { startupTaints: [{ key: "never", effect: "NoSchedule" }] } } } };
    const { timesOf, result } = await onKarpenter({
      workloads: [web],
      timeline: [{ at: "5m", patch: { target: "nodepool/default", merge } }],
      until: "1h",
    });
    expect(timesOf("DrainAbandoned")[0] - timesOf("DisruptionDecided")[0]).toBeCloseTo(600);
    expect([result.totals.evictions, result.status]).toEqual([0, "failed"]);
  });
});

describe("deleting", () => {
  const cluster = { objects: [dumped(pool()), ...dumpedNode("old")], workloads: [onOld()] };

  it.each(["node/old", "nodeclaim/claim-old"])("%s drains the node, and another is bought", async (target) => {
    const played = await onKarpenter({ ...cluster, timeline: [{ at: "1m", delete: target }] });
    expect([namesIn(played), played.result.totals.evictions, played.result.status]).toEqual([["default-1"], 1, "ok"]);
  });

  it.each([{ timeline: [{ at: "1m", delete: "nodepool/default" }] }, { remove: ["nodepool/default"] }])(
    "a pool takes all its nodes",
    async (change) => {
      const played = await onKarpenter({ ...cluster, ...change });
      expect([namesIn(played), played.result.status]).toEqual([[], "failed"]);
    },
  );

  it("evicts ordinary pods, and only then DaemonSets' and critical ones", async () => {
    const critical = app("dns", "10m", {
      namespace: "kube-system",
      runningOn: ["old"],
      pod: { priorityClassName: "system-cluster-critical" },
    });
    const workloads = [critical, app("logs", "10m", { kind: "DaemonSet", runningOn: ["old"] }), onOld()];
    const { world } = await onKarpenter({ ...cluster, workloads, timeline: [{ at: "1m", delete: "node/old" }] });
    const evicted = world.log.all().filter(({ reason }) => reason === "Evicted");
    expect(evicted.map(({ object }) => /\/(\w+)-[^/]+$/.exec(object)[1])).toEqual(["web", "logs", "dns"]);
    expect(new Set(evicted.map(({ atMs }) => atMs)).size).toBe(3);
  });
});

describe("a spot interruption", () => {
  const scenario = (objects, flags) => ({
    flags,
    objects: [pool({ requirements: [] }), ...objects],
    workloads: [web],
    timeline: [{ at: "10m", interrupt: "node/default-1" }],
  });

  it("drains at once, and buys elsewhere", async () => {
    const { timesOf, messagesOf } = await onKarpenter(scenario([]));
    expect([timesOf("Evicted"), timesOf("MachineReclaimed")]).toEqual([[600], []]);
    const [first, second] = messagesOf("Launched").map((text) => /small spot in (\w)/.exec(text)[1]);
    expect(second).not.toBe(first);
  });

  it.each([
    ["a budget holds the pod", scenario([budget("web", { minAvailable: 1 })])],
    ["Karpenter has no interruption queue", scenario([], { "interruption-queue": "" })],
  ])("takes the machine 2m later when %s", async (_, given) => {
    const { timesOf, result } = await onKarpenter(given);
    expect([timesOf("Evicted"), timesOf("MachineReclaimed"), result.nodes.length, result.status]).toEqual([
      [],
      [720],
      1,
      "ok",
    ]);
    expect(result.totals.downtime).toBeGreaterThan(0);
  });
});

describe("why a node stays", () => {
  const consolidating = (disruption) => pool({ disruption: { consolidateAfter: "0s", ...disruption } });
  const rulesOf = async (objects, workload = onOld(), node = dumpedNode("old")) => {
    const { world } = await onKarpenter({ objects: [...objects, ...node], workloads: [workload], until: "30m" });
    return whyNodeStays(world, world.store.get("Node/old")).reasons.map(({ rule }) => rule);
  };

  it.each([
    ["ConsolidationPolicy", [consolidating({ consolidationPolicy: "WhenEmpty" })]],
    ["ConsolidateAfter", [consolidating({ consolidateAfter: "2h" })]],
    ["Budget", [consolidating({ budgets: [{ nodes: "0" }] })]],
    ["PodDisruptionBudget", [consolidating(), budget("web", { minAvailable: 1 })]],
    ["NoCheaperNode", [consolidating()], onOld({ cpu: 4 })],
    [
      "NoPlaceToMovePods",
      [consolidating()],
      onOld({ pod: { nodeSelector: { by: "hand" } } }),
      dumpedNode("old", { labels: { by: "hand" } }),
    ],
  ])("%s", async (rule, ...given) => {
    expect(await rulesOf(...given)).toEqual([rule]);
  });

  it("a do-not-disrupt duration runs out", async () => {
    const { timesOf } = await onKarpenter({
      objects: [consolidating(), ...dumpedNode("old")],
      workloads: [onOld({ annotations: { "karpenter.sh/do-not-disrupt": "20m" } })],
    });
    expect(timesOf("DisruptionDecided")[0]).toBeGreaterThan(1200);
    expect(timesOf("DisruptionDecided")[0]).toBeLessThan(1230);
  });
});
