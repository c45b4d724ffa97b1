import { expect, test } from "vitest";
import { pod } from "../../testing/builders.ts";
import { runWorld, testWorld } from "../../testing/world.ts";
import { firstToDelete, replicaSetOrder } from "./deletion-order.ts";

const NOW_MS = 3_600_000;
const worldOf = (seed) => runWorld(testWorld([], [], { seed }), NOW_MS);
const ago = (seconds) => worldOf(1).wiring.calendar.timestampOf(NOW_MS - seconds * 1000);

function running(
  name,
  { node = name, phase = "Running", ready = true, readyFor = 100, age = 200, restarts = 0, cost, cpu } = {},
) {
  const { metadata, ...base } = pod(name, {
    cpu,
    nodeName: node || undefined,
    annotations: cost && { "controller.kubernetes.io/pod-deletion-cost": cost },
  });
  const conditions = [{ type: "Ready", status: ready ? "True" : "False", lastTransitionTime: ago(readyFor) }];
  const status = { phase, conditions, containerStatuses: [{ name: "main", restartCount: restarts }] };
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web", controller: true }];
  return { ...base, metadata: { ...metadata, ownerReferences, creationTimestamp: ago(age) }, status };
}

function victims(pods, count) {
  const outcomes = Array.from({ length: 20 }, (_, seed) => {
    const world = worldOf(seed);
    const chosen = firstToDelete(world, "ReplicaSet/default/web", pods, count, replicaSetOrder(new Map([["busy", 2]])));
    return chosen
      .map(({ metadata }) => metadata.name)
      .sort()
      .join("");
  });
  return [...new Set(outcomes)].sort();
}

// In each row, b would go first by the next rule.
test.each([
  ["no node", { node: "", phase: "Pending", ready: false }, { phase: "Pending", ready: false, cost: "-5" }],
  ["Pending", { phase: "Pending", ready: false }, { ready: false, cost: "-5" }],
  ["not Ready", { ready: false }, { cost: "-5" }],
  ["a lower cost", { cost: "-5" }, { node: "busy" }],
  ["a busier node", { node: "busy" }, { readyFor: 1 }],
  ["a younger bucket of readiness", { readyFor: 68 }, { readyFor: 69, restarts: 3 }],
  ["more restarts", { restarts: 3 }, { age: 101 }],
  ["a younger bucket of age", { age: 137 }, { age: 138 }],
])("a pod with %s goes first", (_rule, a, b) => {
  expect(victims([running("b", b), running("a", a)], 1)).toEqual(["a"]);
});

test("different times in one bucket leave it to chance, whatever the restarts", () => {
  expect(victims([running("a", { readyFor: 69, restarts: 3 }), running("b", { readyFor: 137 })], 1)).toEqual([
    "a",
    "b",
  ]);
});

test("nodes are ranked once, so both pods of the busiest go", () => {
  expect(victims([running("c"), running("a", { node: "busy" }), running("b", { node: "busy" })], 2)).toEqual(["ab"]);
});

test.each([
  ["100m", ["b"]],
  ["2", ["a", "b"]],
])("equal pods of one node are a choice only if they differ in size: %s beside 100m", (cpu, outcomes) => {
  expect(victims([running("a", { node: "n", cpu }), running("b", { node: "n" })], 1)).toEqual(outcomes);
});

test("only the tie at the cut is open", () => {
  expect(victims([running("a", { ready: false }), running("b"), running("c"), running("d", { cost: "1" })], 2)).toEqual(
    ["ab", "ac"],
  );
});
