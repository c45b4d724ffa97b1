import { describe, expect, test } from "vitest";
import { ZONE_LABEL } from "../../api/well-known.ts";
import { app, autoscale, outcomesOf, scale } from "../cluster-autoscaler/testing/scenarios.ts";

describe("a regional GKE pool", () => {
  const labels = { "cloud.google.com/gke-nodepool": "main" };
  const pool = (limits, more) => ({
    nodes: [..."abc"].map((zone) => ({ name: zone, zone, cpu: 2, memory: "8Gi", labels })),
    nodeGroups: [{ name: "main", nodeSelector: labels, ...limits }],
    until: "2h",
    ...more,
  });
  const zonesOf = ({ world }) =>
    world.store
      .list("Node")
      .map(({ metadata }) => metadata.labels[ZONE_LABEL])
      .sort()
      .join("");
  const db = (replicas) => app("db", "1500m", { replicas, pod: { nodeSelector: { [ZONE_LABEL]: "a" } } });

  test("grows in the zone that a pod needs, up to the maximum of the whole pool", async () => {
    expect(await outcomesOf(pool({ min: 3, max: 5 }, { workloads: [db(6)], until: "9m" }), zonesOf)).toEqual(["aaabc"]);
  });

  test("shares other growth between its zones", async () => {
    const workloads = [app("web", "1500m", { replicas: 9 })];
    expect(await outcomesOf(pool({ min: 3, max: 6 }, { workloads }), zonesOf)).toEqual(["aabbcc"]);
  });

  test("shrinks to the minimum of the whole pool, and can come back to an empty zone", async () => {
    expect(await outcomesOf(pool({ min: 2, max: 5 }), (played) => zonesOf(played).length)).toEqual(["2"]);
    const again = pool({ max: 5 }, { workloads: [db(0)], timeline: [scale("1h", "db", 1)] });
    expect(await outcomesOf(again, zonesOf)).toEqual(["a"]);
  });

  test("is one group to the timeline", async () => {
    const timeline = [
      { at: "0s", stockOut: { group: "main", failure: "timeout" } },
      { at: "5m", restock: "main" },
    ];
    const { added } = await autoscale(pool({ min: 3, max: 5 }, { workloads: [db(2)], timeline }));
    expect(added).toEqual(["main-1@390"]);
  });
});

test.each([
  ["a spot notice on its only node", [["aws-node-termination-handler/spot-itn:NoSchedule"]], 1],
  ["an unknown taint on one of two", [["repair=soon:NoSchedule"], []], 1],
  ["a taint that all have", [["team=a:NoSchedule"], ["team=a:NoSchedule"]], 0],
])("what a new node takes from its group's members: %s", async (_name, taintsByNode, ready) => {
  const labels = { pool: "ng" };
  const nodes = taintsByNode.map((taints, at) => ({ name: `n${at}`, cpu: 2, memory: "8Gi", labels, taints }));
  const { result } = await autoscale({
    nodes,
    nodeGroups: [{ name: "ng", max: 3, nodeSelector: labels }],
    workloads: [app("old", "1500m", { runningOn: nodes.map(({ name }) => name) }), app("web", "1500m")],
    until: "5m",
  });
  expect(result.workloads["Deployment/default/web"].ready).toBe(ready);
});
