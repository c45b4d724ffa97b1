import { expect, it } from "vitest";
import { play } from "../../testing/play.ts";
import { doubtsIn, messagesOf, nodes, object } from "../testing/lifecycle.ts";

const labels = { app: "db" };
const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Database", name: "db", controller: true }];
const pods = [1, 2].map((n) =>
  object(
    "Pod",
    `db-${n}`,
    { labels, ownerReferences },
    { spec: { nodeName: `worker-${n}`, containers: [{ name: "c", image: "c" }] } },
  ),
);
const budget = (limit, status) => ({
  ...object("PodDisruptionBudget", "db", {}, { spec: { selector: { matchLabels: labels }, ...limit }, status }),
  apiVersion: "policy/v1",
});
const definition = (subresources) => ({
  ...object("CustomResourceDefinition", "databases.example.com"),
  apiVersion: "apiextensions.k8s.io/v1",
  spec: {
    group: "example.com",
    names: { kind: "Database", plural: "databases" },
    versions: [{ name: "v1", subresources }],
  },
});
const scaled = definition({ scale: { specReplicasPath: ".spec.instances" } });
const database = (instances) => ({
  ...object("Database", "db", { uid: "1", namespace: "default" }, { spec: { instances } }),
  apiVersion: "example.com/v1",
});
const one = { maxUnavailable: 1 };
const syncFailed = { conditions: [{ type: "DisruptionAllowed", status: "False", reason: "SyncFailed" }] };
const drain = (...objects) =>
  play({ nodes, objects: [...pods, ...objects], timeline: [{ at: "1m", drain: "node/worker-1" }] });

it.each([
  ["nothing says whether the owner has a scale", [budget(one)], true, true],
  ["the budget needs no scale", [budget({ minAvailable: 1 })], true, false],
  ["the dumped budget found one", [budget(one, { expectedPods: 2 })], true, false],
  ["the dumped budget found none", [budget(one, syncFailed)], false, false],
  ["the definition has none", [budget(one), definition({})], false, false],
  ["the scale is met", [budget(one), scaled, database(2)], true, false],
  ["the scale is one more", [budget(one), scaled, database(3)], false, false],
])("when %s", async (_, objects, isEvicted, isDoubted) => {
  const { world, result } = await drain(...objects);
  expect(messagesOf(world, "Evicted").length).toBe(Number(isEvicted));
  expect(doubtsIn(result).includes("scale-subresource/Database")).toBe(isDoubted);
});

it("gives Kubernetes' warning", async () => {
  const { world } = await drain(definition({}), budget(one));
  expect(messagesOf(world, "CalculateExpectedPodCountFailed")[0]).toContain(
    "databases.example.com does not implement the scale subresource",
  );
});

it("doubts nothing while no pod is evicted", async () => {
  expect(doubtsIn((await play({ nodes, objects: [...pods, budget(one)] })).result)).toEqual([]);
});
