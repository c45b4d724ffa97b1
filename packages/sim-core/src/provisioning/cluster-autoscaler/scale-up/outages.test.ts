import { expect, test } from "vitest";
import { app, autoscale, group, scale } from "../testing/scenarios.ts";

const inZone = (zone, more) => group(zone, { min: 1, node: { zone }, ...more });
const stranded = {
  nodes: [{ name: "small", cpu: 1, memory: "1Gi", zone: "b" }],
  nodeGroups: [inZone("a")],
  workloads: [app("web", 3, { runningOn: ["a-1"] })],
};
const failure = { at: "1m", fail: "zone/a" };

test("no node comes up in a failed zone", async () => {
  const { added, result } = await autoscale({ ...stranded, timeline: [failure] });
  expect(added).toEqual([]);
  expect(result.ending).toBe("stuck");
  expect(JSON.stringify(result.waits)).toContain("its zone is down");
});

test("nor does one that was booting when it failed", async () => {
  // Each new order puts off the backoff, so the autoscaler goes on ordering for ever.
  const { added, result } = await autoscale({ ...stranded, until: "2h", timeline: [scale("10s", "web", 2), failure] });
  expect(added).toEqual([]);
  expect(result.ending).toBe("stuck");
  expect(JSON.stringify(result.waits)).not.toContain("on its way");
});

test("nodes come again when the zone recovers, though its old ones are gone", async () => {
  const nodeGroups = [inZone("a", { min: 0, size: 1 })];
  const { times, result } = await autoscale({
    ...stranded,
    nodeGroups,
    timeline: [failure, { at: "2h", recover: "zone/a" }],
  });
  expect(times("NodeAdded")[0]).toBeGreaterThan(7200);
  expect(result.ending).toBe("settled");
});

test("a group that spans zones grows in those that are up", async () => {
  const { world, result } = await autoscale({
    nodes: ["a", "b"].map((zone) => ({ name: zone, cpu: 4, memory: "16Gi", zone, labels: { pool: "wide" } })),
    nodeGroups: [{ name: "wide", max: 5, nodeSelector: { pool: "wide" } }],
    workloads: [app("web", 3, { runningOn: ["a", "b"] })],
    timeline: [failure, scale("2m", "web", 3)],
  });
  expect(result.workloads["Deployment/default/web"].ready).toBe(3);
  const zones = world.store.list("Node").map(({ metadata }) => metadata.labels["topology.kubernetes.io/zone"]);
  expect(zones).toEqual(["b", "b", "b"]);
});

test.each([
  ["fail", "recover"],
  ["drain", "uncordon"],
])("after %s, %s has nothing to do for a node that the autoscaler removed", async (action, undoing) => {
  const scenario = {
    nodeGroups: [group("pool", { size: 2 })],
    workloads: [app("web", 3, { runningOn: ["pool-1", "pool-2"] })],
  };
  const undo = (node) =>
    autoscale({
      ...scenario,
      timeline: [
        { at: "1m", [action]: "node/pool-1" },
        { at: "1h", [undoing]: node },
      ],
    });
  expect((await undo("node/pool-1")).result.ending).toBe("settled");
  await expect(undo("node/pool-9")).rejects.toThrow(/there is no node/);
});
