import { describe, expect, test } from "vitest";
import { app, autoscale, group, nodeManifest, scale } from "../testing/scenarios.ts";

const workloads = [app("web", 3)];
const stockOut = (failure, name = "pool") => ({ at: "0s", stockOut: { group: name, failure } });
const gapsOf = (times) => times.slice(1).map((at, position) => at - times[position]);

describe("a stock-out that fails at once", () => {
  test("backs off from 5 to 30 minutes, and leaves the run stuck", async () => {
    const played = await autoscale({ workloads, timeline: [stockOut("error")], until: "2h" });
    expect(gapsOf(played.times("FailedToScaleUpGroup"))).toEqual([310, 610, 1210, 1810, 1810]);
    expect(played.events("TriggeredScaleUp")).toEqual([]);
    expect(played.messages("NotTriggerScaleUp")).toEqual([
      "pod didn't trigger scale-up: 1 in backoff after failed scale-up",
    ]);
    expect(played.result.ending).toBe("stuck");
  });

  test("falls back to another group at the next scan", async () => {
    const nodeGroups = [group("pool"), group("large", { node: { cpu: 16 } })];
    expect((await autoscale({ nodeGroups, workloads, timeline: [stockOut("error")] })).added).toEqual(["large-1@110"]);
  });

  test.each([
    ["1m", 410],
    ["2h", 7660],
  ])("ended at %s, it still waits out its backoff", async (at, nodeAt) => {
    const { added } = await autoscale({ workloads, timeline: [stockOut("error"), { at, restock: "pool" }] });
    expect(added).toEqual([`pool-1@${nodeAt}`]);
  });

  test.each([
    ["2h", 610],
    ["4h", 310],
  ])("a success does not clear the backoff; three hours do (next failure at %s)", async (at, gap) => {
    const timeline = [stockOut("error"), { at: "1m", restock: "pool" }, { at, stockOut: "pool" }, scale(at, "web", 2)];
    const { times } = await autoscale({ workloads, timeline, until: "5h" });
    expect(gapsOf(times("FailedToScaleUpGroup"))[1]).toBe(gap);
  });
});

describe("a stock-out that times out", () => {
  test("holds the pod for the provision time before another group is tried", async () => {
    const nodeGroups = [group("pool"), group("large", { node: { cpu: 16 } })];
    const { added, messages, times } = await autoscale({ nodeGroups, workloads, timeline: [stockOut("timeout")] });
    expect(messages("ScaleUpTimedOut")).toEqual(["Nodes added to group pool failed to register within 15m10s"]);
    expect(times("DeleteUnregistered")).toEqual([930]);
    expect(added).toEqual(["large-1@1020"]);
  });

  test.each([undefined, "3h", "200m"])("leaves the run stuck when it never ends (until %s)", async (until) => {
    expect((await autoscale({ workloads, timeline: [stockOut("timeout")], until })).result.ending).toBe("stuck");
  });

  test("does not double a backoff that is still running", async () => {
    const timeline = [stockOut("timeout"), { at: "835s", stockOut: "pool" }, scale("835s", "web", 2)];
    const { times } = await autoscale({ workloads, timeline, until: "30m" });
    expect([times("ScaleUpTimedOut"), times("FailedToScaleUpGroup")]).toEqual([[920], [840, 1230]]);
  });

  test("fills its open orders when it ends", async () => {
    const { added } = await autoscale({ workloads, timeline: [stockOut("timeout"), { at: "5m", restock: "pool" }] });
    expect(added).toEqual(["pool-1@390"]);
  });

  test("keeps unregistered machines that the minimum needs", async () => {
    const nodeGroups = [group("pool", { min: 1, max: 1, size: 0 })];
    const { events, result } = await autoscale({ nodeGroups, workloads, timeline: [stockOut("timeout")] });
    expect(events("DeleteUnregistered")).toEqual([]);
    expect(result.ending).toBe("stuck");
  });

  test("unless it is forced to cancel them", async () => {
    const nodeGroups = [group("pool", { min: 1, max: 1, size: 0 })];
    const flags = { "force-delete-unregistered-nodes": true };
    const { times } = await autoscale({ nodeGroups, flags, workloads, timeline: [stockOut("timeout")], until: "20m" });
    expect(times("DeleteUnregistered")).toEqual([930]);
  });
});

test("nodes that boot too slowly never come, and the run is stuck", async () => {
  const { added, result } = await autoscale({ nodeGroups: [group("pool", { bootTime: "20m" })], workloads });
  expect([added, result.ending]).toEqual([[], "stuck"]);
});

test("a stock-out of an unknown group is an input error", async () => {
  await expect(autoscale({ timeline: [stockOut("error", "poll")] })).rejects.toThrow(/no node group named "poll"/);
});

describe("unready nodes", () => {
  const failing = (inZone, others, owner) => ({
    nodes: [
      { name: "lost", count: inZone, cpu: 1, memory: "1Gi", zone: "a", labels: { in: owner } },
      { name: "well", count: others, cpu: 1, memory: "1Gi", zone: "b" },
    ],
    nodeGroups: [group("pool", { nodeSelector: { in: "pool" } })],
    flags: { "scale-down-enabled": false },
    workloads: [app("web", 3, { replicas: 0 })],
    timeline: [{ at: "0s", fail: "zone/a" }, scale("2m", "web", 1)],
  });

  test.each([
    [3, 1, false],
    [4, 5, false],
    [4, 4, true],
  ])("%i beside %i ready ones stop the autoscaler: %s", async (lost, others, stops) => {
    const { added, messages } = await autoscale(failing(lost, others, "none"));
    expect(added).toHaveLength(stops ? 0 : 1);
    expect(messages("ClusterUnhealthy")).toEqual(stops ? ["Cluster is unhealthy"] : []);
  });

  test("do not include those written without conditions", async () => {
    const objects = ["a", "b", "c", "d"].map((name) => nodeManifest(name, "1"));
    expect((await autoscale({ objects, workloads })).added).toEqual(["pool-1@100"]);
  });

  test("a group with too many is not grown", async () => {
    const { messages } = await autoscale(failing(4, 9, "pool"));
    expect(messages("NotTriggerScaleUp")).toEqual(["pod didn't trigger scale-up: 1 not ready for scale-up"]);
  });

  test("a node with a startup taint counts as on its way, and its template lacks the taint", async () => {
    const nodeGroups = [group("pool", { node: { taints: ["example.com/starting:NoSchedule"] } })];
    const flags = { "startup-taint": "example.com/starting" };
    const { times } = await autoscale({ nodeGroups, flags, workloads, until: "15m" });
    expect(times("TriggeredScaleUp")).toEqual([10]);
  });

  test("a node that fails young counts as on its way until it is 15 minutes old", async () => {
    const nodes = [{ name: "fixed", cpu: 1, memory: "1Gi" }];
    const { times } = await autoscale({ nodes, workloads, timeline: [{ at: "2m", fail: "node/pool-1" }] });
    expect(times("TriggeredScaleUp")).toEqual([10, 1000]);
  });
});
