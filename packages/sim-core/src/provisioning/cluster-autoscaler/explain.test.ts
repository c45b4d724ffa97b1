import { expect, test } from "vitest";
import { blockersOf } from "../../simulation/ending/ending.ts";
import { whyNodeStays, whyNoNewNode } from "../provisioners.ts";
import { app, autoscale, group, priorityClass } from "./testing/scenarios.ts";

const pendingPod = (world) => world.store.list("Pod").find(({ spec }) => !spec.nodeName);
const autoscalerRules = (world) =>
  blockersOf(world)
    .filter(({ rules }) => rules[0] === "ClusterAutoscaler")
    .map(({ rules }) => rules);

test("every reason of every group is given, and nothing is changed", async () => {
  const { world, simulation } = await autoscale({
    nodeGroups: [
      group("tiny", { max: 0, node: { cpu: 1 } }),
      group("fast", { node: { labels: { disk: "ssd" } }, template: { labels: {} } }),
      group("full", { max: 0, node: { labels: { disk: "ssd" } } }),
    ],
    workloads: [app("web", 3, { pod: { nodeSelector: { disk: "ssd" } } })],
  });
  const before = [simulation.fingerprint(), world.log.length];
  const { groups, summary } = whyNoNewNode(world, pendingPod(world));
  expect(groups.map(({ reasons }) => reasons.map(({ rule }) => rule))).toEqual([
    ["NodeAffinity", "NodeResourcesFit", "NodeGroupMax"],
    ["NodeAffinity", "NodeGroupTemplate"],
    ["NodeGroupMax"],
  ]);
  expect(summary).toBe("The autoscaler adds no node: one from full would help, but cannot be had.");
  expect(autoscalerRules(world)).toEqual([["ClusterAutoscaler", "NodeGroupMax"]]);
  expect([simulation.fingerprint(), world.log.length]).toEqual(before);
});

test("a maximum is not blamed when a further node would not help", async () => {
  const { world } = await autoscale({ nodeGroups: [group("pool", { max: 0 })], workloads: [app("web", 9)] });
  expect(autoscalerRules(world)).toEqual([["ClusterAutoscaler"]]);
});

test("a node on its way is announced", async () => {
  const { world } = await autoscale({ workloads: [app("web", 3)], until: "30s" });
  expect(whyNoNewNode(world, pendingPod(world)).lines).toEqual([
    "A node that would take the pod is on its way in pool.",
    "  pool  waiting for 1 node, the first at 1m40s",
  ]);
});

test("a node that will disappoint is not", async () => {
  const nodeGroups = [group("pool", { template: { cpu: 6 } })];
  const { world } = await autoscale({ nodeGroups, workloads: [app("web", 5)], until: "30s" });
  const { summary, groups } = whyNoNewNode(world, pendingPod(world));
  expect(summary).not.toContain("on its way");
  expect(groups[0].reasons[0].text).toMatch(/^the provider's template takes the pod, but a real new node would not/);
});

test("a pod that only the template's kube-proxy keeps out is told so", async () => {
  const { world } = await autoscale({ workloads: [app("web", 4)], until: "30s" });
  expect(whyNoNewNode(world, pendingPod(world)).groups[0].reasons[1].text).toBe(
    "a real new node would, but the autoscaler goes by the provider's template, which has a kube-proxy pod of 100m",
  );
});

test("an expendable pod is told so", async () => {
  const workloads = [app("web", 1, { pod: { priorityClassName: "spare" } })];
  const { world } = await autoscale({ objects: [priorityClass("spare", -15)], workloads });
  expect(whyNoNewNode(world, pendingPod(world)).summary).toBe(
    "The autoscaler adds no node: the pod's priority -15 is below expendable-pods-priority-cutoff (-10).",
  );
});

const stays = async (scenario, name = "pool-1") => {
  const { world } = await autoscale(scenario);
  return whyNodeStays(world, world.store.get(`Node/${name}`));
};

test("every reason that a node stays is given", async () => {
  const workloads = [app("web", 3, { kind: "Pod", runningOn: ["pool-1"] })];
  expect((await stays({ nodeGroups: [group("pool", { min: 1 })], workloads })).lines).toEqual([
    "The autoscaler keeps Node/pool-1.",
    "  group pool may not go below 1 node",
    "  75% of its cpu is requested, above the threshold of 50%",
    "  Pod/default/web has no controller",
    "  Pod/default/web fits on no other node",
  ]);
});

test("an unneeded node is told its time", async () => {
  expect((await stays({ nodeGroups: [group("pool", { size: 1 })], until: "1m" })).lines).toEqual([
    "The autoscaler will remove Node/pool-1 if nothing changes.",
    "  it has been unneeded since 10s, and scale-down-unneeded-time lasts until 10m10s",
  ]);
});

test("room on a node that is leaving is no room", async () => {
  const workloads = [app("web", 1, { runningOn: ["pool-1"] })];
  const { reasons } = await stays({ nodeGroups: [group("pool", { size: 2 })], workloads, until: "1m" });
  expect(reasons.map(({ rule }) => rule)).toEqual(["NoPlaceToMovePods"]);
});

test("a node of no group is not the autoscaler's", async () => {
  const { reasons } = await stays({ nodes: [{ name: "fixed", cpu: 1, memory: "1Gi" }] }, "fixed");
  expect(reasons.map(({ rule }) => rule)).toEqual(["NotAutoscaled"]);
});
