import { expect, test } from "vitest";
import { controllerOf } from "../../api/ref.ts";
import { pod } from "../../testing/builders.ts";
import { playWeb, podNames, podsIn } from "../testing/workloads.ts";

const stray = { ...pod("stray", { labels: { app: "web" }, nodeName: "worker-1" }), status: undefined };
const ownersIn = (world) =>
  podsIn(world)
    .map((each) => controllerOf(each)?.kind)
    .sort();

test("a new ReplicaSet takes in a pod that it selects", async () => {
  const { world } = await playWeb({ kind: "ReplicaSet", replicas: 2 }, [], { objects: [stray] });
  expect(ownersIn(world)).toEqual(["ReplicaSet", "ReplicaSet"]);
  expect(podNames(world)).toContain("stray");
});

test("a pod whose label is taken off is let go and replaced", async () => {
  const unlabel = { patch: { target: "pod/stray", merge: { metadata: { labels: { app: "debug" } } } } };
  const { world } = await playWeb({ kind: "ReplicaSet", replicas: 1 }, [unlabel], { objects: [stray] });
  expect(ownersIn(world)).toEqual(["ReplicaSet", undefined]);
});

test("deleting a namespace deletes what is in it", async () => {
  const { world } = await playWeb({ namespace: "shop", replicas: 2 }, [{ delete: "namespace/shop" }]);
  expect([podsIn(world), world.store.list("Deployment")]).toEqual([[], []]);
});
