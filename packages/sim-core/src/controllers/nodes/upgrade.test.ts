import { expect, it } from "vitest";
import { deleteObject } from "../../engine/api.ts";
import { node, pod } from "../../testing/builders.ts";
import { budget, cluster, outcomes } from "../kubelet/testing/cluster.ts";
import { nodeActions } from "./actions.ts";

const NAMES = ["a", "b", "c", "d"];
const pool = [...NAMES.map((name) => node(name, { labels: { pool: "x" } })), node("other")];
const upgraded = (plan, objects = [], options = {}) =>
  cluster([...pool, ...objects], options).act("upgrade", { nodes: "pool=x", downtime: "1m", ...plan });
const namesIn = (run) =>
  run.world.store
    .list("Node")
    .map(({ metadata }) => metadata.name)
    .sort();
const guarded = [pod("p", { nodeName: "a", labels: { app: "web" } }), budget("b", { minAvailable: 1 })];

it.each([
  [{}, [60, 120, 180, 240]],
  [{ maxUnavailable: 2 }, [60, 60, 120, 120]],
  [{ maxUnavailable: "75%" }, [60, 60, 60, 120]],
  [{ surge: 1 }, [60, 120, 180, 240]],
  [{ surge: 2, maxUnavailable: 1 }, [60, 60, 60, 120]],
])("paces %j", (plan, times) => {
  expect(upgraded(plan).rest().timesOf("NodeUpgraded")).toEqual(times);
});

it("brings a node back under its own name, clean", () => {
  const run = upgraded({}, [pod("p", { nodeName: "a" })]).rest();
  expect([namesIn(run), run.state("p"), NAMES.flatMap(run.taints)]).toEqual([[...NAMES, "other"], "gone", []]);
});

it("with surge, drains a node only once its replacement is there", () => {
  const run = upgraded({ surge: 4 }, [pod("p", { nodeName: "a" })]);
  expect([run.at(59).state("p"), run.at(60).state("p")]).toEqual(["Ready", "Terminating"]);
  expect(namesIn(run.rest())).toEqual([...NAMES.map((name) => `${name}-new`), "other"]);
  expect(run.get("Node/a-new").metadata.labels).toEqual({ pool: "x", "kubernetes.io/hostname": "a-new" });
});

it("takes the nodes in no fixed order", () => {
  const firstOf = (run) => run.world.log.all().find(({ reason }) => reason === "DrainStarted").object;
  expect(outcomes((seed) => firstOf(upgraded({}, [], { seed })))).toEqual(NAMES.map((name) => `Node/${name}`));
});

it("waits for a budget for ever, unless there is a drain timeout", () => {
  expect(upgraded({}, guarded).rest().blockers()).toMatchObject([{ problem: "drainBlocked", node: "Node/a" }]);
  const run = upgraded({ drainTimeout: "10m", maxUnavailable: 4 }, guarded).rest();
  expect([run.state("p"), run.timesOf("DrainAbandoned"), run.timesOf("NodeUpgraded").at(-1)]).toEqual([
    "gone",
    [600],
    660,
  ]);
});

it.each([
  ["deleted", (run) => run.do((world) => deleteObject(world, "Node/a"))],
  ["uncordoned", (run) => run.act("uncordon", "node/a")],
])("goes on when a blocked node is %s", (_, mend) => {
  expect(mend(upgraded({}, guarded).rest()).rest().timesOf("NodeUpgraded")).toHaveLength(3);
});

it("refuses a plan that cannot move, and a selector that matches nothing", () => {
  expect(nodeActions.upgrade.schema.safeParse({ maxUnavailable: 0 }).error.message).toContain("both 0");
  expect(() => upgraded({ nodes: "pool=y" })).toThrow('no node matches "pool=y"');
});
