import { expect, test } from "vitest";
import { play } from "../../testing/play.ts";

test("a drain goes on when its pod leaves the budget, though the budget's counts stay the same", async () => {
  const role = (at, name, value) => ({
    at,
    patch: { target: `pod/${name}`, merge: { metadata: { labels: { role: value } } } },
  });
  const spec = { minAvailable: 1, selector: { matchLabels: { role: "primary" } } };
  const { result } = await play({
    nodes: [{ name: "worker", count: 2, cpu: 4, memory: "8Gi" }],
    objects: [{ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "primary" }, spec }],
    workloads: [{ name: "db", kind: "StatefulSet", runningOn: ["worker-1", "worker-2"] }],
    timeline: [
      role("1m", "db-0", "primary"),
      { at: "2m", drain: "node/worker-1" },
      role("3m", "db-0", "replica"),
      role("3m", "db-1", "primary"),
    ],
    expect: [{ name: "drains", drained: { node: "worker-1", within: "2m" } }],
  });
  expect(result.expectations[0]).toMatchObject({ verdict: "held" });
});
