import { expect, test } from "vitest";
import { app, autoscale, group } from "../cluster-autoscaler/testing/scenarios.ts";

const failing = (more, ...timeline) =>
  autoscale({
    nodeGroups: [group("pool", { min: 1, max: 1 })],
    workloads: [app("db", 1, { kind: "StatefulSet", runningOn: ["pool-1"] })],
    settings: { cloud: { deleteDeadNodesAfter: "10m" } },
    timeline: [{ at: "1m", fail: "node/pool-1" }, ...timeline],
    until: "1h",
    ...more,
  });

test("a dead node is deleted and replaced, which frees its StatefulSet's pod", async () => {
  const { times, added, result } = await failing();
  expect([times("DeadNodeDeleted"), added]).toEqual([[710], ["pool-1@800"]]);
  expect(result.workloads["StatefulSet/default/db"]).toMatchObject({ ready: 1, replaced: 1 });
});

test("without the setting it stays, and so does the pod", async () => {
  const { added, result } = await failing({ settings: {} });
  expect([added, result.workloads["StatefulSet/default/db"].ready]).toEqual([[], 0]);
});

test("a node that recovers in time stays", async () => {
  expect((await failing({}, { at: "5m", recover: "node/pool-1" })).times("DeadNodeDeleted")).toEqual([]);
});

test("no replacement comes in a stock-out", async () => {
  const { times, added } = await failing({}, { at: "2m", stockOut: "pool" });
  expect([times("DeadNodeDeleted"), added]).toEqual([[710], []]);
});

test.each([
  [{ "eks.amazonaws.com/nodegroup": "ng" }, [710]],
  [{}, []],
])("a node of no group with the labels %j is deleted at %j, and not replaced", async (labels, deleted) => {
  const nodes = [{ name: "pool-1", cpu: 4, memory: "4Gi", labels }];
  const { times, added } = await failing({ nodeGroups: [], nodes });
  expect([times("DeadNodeDeleted"), added]).toEqual([deleted, []]);
});
