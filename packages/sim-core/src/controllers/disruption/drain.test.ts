import { expect, it } from "vitest";
import { replayChooser } from "../../engine/choices/chooser.ts";
import { node, pod } from "../../testing/builders.ts";
import { budget, cluster, notReady, outcomes, ownedBy, pending } from "../kubelet/testing/cluster.ts";

const web = (name, nodeName = "n") => pod(name, { nodeName, labels: { app: "web" } });
const nodes = [node("n"), node("m")];
const drained = (objects, options) => cluster([...nodes, ...objects], options).act("drain", "node/n");

it("cordons with the taint, by action or by patch", () => {
  const run = cluster(nodes).act("cordon", "node/n").edit("Node/m", { unschedulable: true });
  expect([run.taints("n"), run.taints("m")]).toEqual([["unschedulable:NoSchedule"], ["unschedulable:NoSchedule"]]);
  run.act("uncordon", "node/n").edit("Node/m", { unschedulable: false });
  expect([run.taints("n"), run.taints("m")]).toEqual([[], []]);
});

it("evicts all but daemons and mirror pods, and is done when they are gone", () => {
  const mirror = pod("mirror", { nodeName: "n", annotations: { "kubernetes.io/config.mirror": "x" } });
  const run = drained([web("a"), ownedBy("DaemonSet", "d", web("daemon")), mirror, web("other", "m")]).rest();
  expect(["a", "daemon", "mirror", "other"].map(run.state)).toEqual(["gone", "Ready", "Ready", "Ready"]);
  expect([run.timesOf("DrainStarted"), run.timesOf("DrainFinished")]).toEqual([[0], [2]]);
});

it("is done at once on an empty node", () => {
  expect(drained([]).timesOf("DrainFinished")).toEqual([0]);
});

it("waits without a timer, and retries on its five-second beat once the budget has room", () => {
  const run = drained([web("a"), budget("b", { minAvailable: 1 })], { chooser: replayChooser([], 0) }).at(61);
  expect(run.world.timers.all()).toEqual([]);
  run.create(pending("b", { nodeName: "m", labels: { app: "web" } })).rest();
  expect([run.timesOf("Evicted"), run.timesOf("DrainFinished")]).toEqual([[70], [72]]);
  expect(run.blockers()).toEqual([]);
});

it("is abandoned when the node is uncordoned", () => {
  const run = drained([web("a"), budget("b", { minAvailable: 1 })])
    .at(9)
    .act("uncordon", "node/n");
  run.edit("PodDisruptionBudget/default/b", { minAvailable: 0 }).rest();
  expect([run.state("a"), run.timesOf("DrainAbandoned"), run.blockers()]).toEqual(["Ready", [9], []]);
});

it("leaves to chance which of two different pods gets the last eviction", () => {
  const objects = [web("a"), web("b"), budget("b", { minAvailable: 1 })];
  expect(outcomes((seed) => drained(objects, { seed }).rest().state("a"))).toEqual(["Ready", "gone"]);
});

it.each([
  ["replicas are alike", ["a", "b"].map((name) => ownedBy("ReplicaSet", "r", web(name))), 1],
  ["there is room for all", [web("a"), web("b")], 0],
])("makes no choice where %s", (_, pods, minAvailable) => {
  const kinds = [];
  const chooser = { noiseSeed: 0, choose: ({ kind }) => 0 * kinds.push(kind) };
  expect(drained([...pods, budget("b", { minAvailable })], { chooser }).timesOf("Evicted")).toHaveLength(
    2 - minAvailable,
  );
  expect(kinds).not.toContain("tie");
});

it.each([
  [
    [web("a"), budget("b", { minAvailable: 1 })],
    "allows no eviction: minAvailable 1 needs 1 Ready, and 1 is, so none can be spared.",
  ],
  [[notReady(web("a")), budget("b", { minAvailable: 1 })], "minAvailable 1 needs 1 Ready, and 0 are."],
  [[ownedBy("ReplicaSet", "r", web("a")), budget("b", { minAvailable: "50%" })], "minAvailable 50% of 1 needs 1 Ready"],
  [
    [ownedBy("Job", "j", web("a")), budget("b", { maxUnavailable: 1 })],
    "needs a replica count, and Job/default/j has none.",
  ],
  [[web("a"), budget("b", { minAvailable: 0 }), budget("c", { minAvailable: 0 })], "overlap"],
])("says what blocks it (case %#)", (objects, text) => {
  const blockers = drained(objects)
    .blockers()
    .filter(({ problem }) => problem === "drainBlocked");
  expect(blockers).toMatchObject([{ node: "Node/n", pods: ["Pod/default/a"], summary: expect.stringContaining(text) }]);
});

it("cannot finish on a node that is down", () => {
  const run = cluster([...nodes, web("a")])
    .act("fail", "node/n")
    .act("drain", "node/n")
    .rest();
  expect(run.blockers()).toMatchObject([{ problem: "drainBlocked", rules: ["NodeNotReady"] }]);
  expect(run.act("recover", "node/n").rest().timesOf("DrainFinished")).toHaveLength(1);
});
