import { expect, test } from "vitest";
import { HOSTNAME_LABEL } from "../objects/well-known.ts";
import { node, pod } from "../testing/builders.ts";
import { testWorld } from "../testing/world.ts";
import { required } from "./testing/scheduling.ts";
import { Trial } from "./trial.ts";

const apart = (name, nodeName) =>
  pod(name, { nodeName, labels: { app: "db" }, ...required("podAntiAffinity", HOSTNAME_LABEL, "db") });

test("what is tried can be taken back, and never reaches the world", () => {
  const world = testWorld([], [node("a"), apart("db-0", "a")]);
  const trial = new Trial(world, {});
  const start = trial.checkpoint();
  expect(trial.filter(apart("db-1"), "a").plugin).toBe("InterPodAffinity");
  trial.addNode(node("b"));
  expect(trial.firstFit(apart("db-1"))).toBe("b");
  trial.addPod(apart("db-1"), "b");
  expect(trial.firstFit(apart("db-2"))).toBeUndefined();
  trial.removeNode("a");
  expect(new Trial(world, {}).nodes()).toEqual([node("a")]);
  trial.rollBack(start);
  expect([trial.nodes(), trial.podsOn("a"), trial.free("a", "cpu")]).toEqual([[node("a")], [apart("db-0", "a")], 3900]);
});

test("the search for a first fit goes round the accepted nodes", () => {
  const trial = new Trial(testWorld([], [node("a"), node("b"), node("c")]), {});
  const next = () => trial.firstFit(pod("p"), ({ metadata }) => metadata.name !== "b");
  expect([next(), next(), next()]).toEqual(["a", "c", "a"]);
});
