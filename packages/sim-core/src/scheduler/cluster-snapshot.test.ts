import { expect, test } from "vitest";
import { HOSTNAME_LABEL } from "../api/well-known.ts";
import { node, pod } from "../testing/builders.ts";
import { testWorld } from "../testing/world.ts";
import { ClusterSnapshot } from "./cluster-snapshot.ts";
import { required } from "./testing/scheduling.ts";

const apart = (name, nodeName) =>
  pod(name, { nodeName, labels: { app: "db" }, ...required("podAntiAffinity", HOSTNAME_LABEL, "db") });

test("what is tried can be taken back, and never reaches the world", () => {
  const world = testWorld([], [node("a"), apart("db-0", "a")]);
  const trial = new ClusterSnapshot(world, {});
  const start = trial.checkpoint();
  expect(trial.filter(apart("db-1"), "a").plugin).toBe("InterPodAffinity");
  trial.addNode(node("b"));
  expect(trial.filter(apart("db-1"), "b")).toBeUndefined();
  trial.addPod(apart("db-1"), "b");
  expect(trial.filter(apart("db-2"), "b").plugin).toBe("InterPodAffinity");
  trial.removeNode("a");
  expect(new ClusterSnapshot(world, {}).nodes()).toEqual([node("a")]);
  trial.rollBack(start);
  expect([trial.nodes(), trial.podsOn("a")]).toEqual([[node("a")], [apart("db-0", "a")]]);
});
