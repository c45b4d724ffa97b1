import { describe, expect, test } from "vitest";
import { harmSoFar } from "../../simulation/result/harm.ts";
import { play } from "../../testing/play.ts";

const cluster = {
  nodes: [{ name: "worker", count: 2, cpu: 4, memory: "4Gi" }],
  workloads: [{ name: "web", memory: "100Mi", runningOn: ["worker-1", "worker-1"] }],
  expect: [{ name: "up", available: { target: "deployment/web", atLeast: "100%" } }],
};
const fail = { at: "1m", fail: "node/worker-1" };
const recover = { at: "1m45s", recover: "node/worker-1" };

describe("a pod on a dead node", () => {
  test("stops serving when the node dies, and serves again when it is back", async () => {
    const { result, world } = await play({ ...cluster, timeline: [fail, recover] });
    expect(result.expectations[0].detail).toBe("from 1m on, Deployment/default/web had 0 Ready at 1m, and needs 2");
    expect(harmSoFar(world, 0)).toEqual({ evictions: 0, downtimeMs: 45_000, missingReplicaMs: 90_000 });
  });

  test("is not serving in a window that opens before the API has noticed", async () => {
    const from = async (at) => {
      const scenario = { ...cluster, timeline: [fail, recover], expect: [{ ...cluster.expect[0], from: at }] };
      return (await play(scenario)).result.expectations[0].verdict;
    };
    expect([await from("1m10s"), await from("1m46s")]).toEqual(["violated", "held"]);
  });

  test("is down from the failure until its replacement is Ready", async () => {
    const { world } = await play({ ...cluster, timeline: [fail] });
    // 50s until the node is NotReady, 5m of toleration, 5s to start.
    expect(harmSoFar(world, 0).downtimeMs).toBe(355_000);
  });

  test.each([[[]], [[fail]]])("stops serving when its node is deleted, after %j", async (earlier) => {
    const { result, world } = await play({ ...cluster, timeline: [...earlier, { at: "1m", delete: "node/worker-1" }] });
    expect(result.expectations[0].detail).toContain("had 0 Ready at 1m,");
    expect(harmSoFar(world, 0)).toMatchObject({ downtimeMs: 65_000, missingReplicaMs: 130_000 });
  });
});
