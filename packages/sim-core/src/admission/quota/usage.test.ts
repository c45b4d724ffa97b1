import { expect, test } from "vitest";
import { deleteObject } from "../../engine/api.ts";
import { pod, workload } from "../../testing/builders.ts";
import { runWorld } from "../../testing/world.ts";
import { clusterOf, namespaced, replica } from "../testing/cluster.ts";

const QUOTA = "ResourceQuota/default/q";
const quota = (hard) => namespaced("ResourceQuota", "q", { hard });

function usedAt(world, atMs) {
  runWorld(world, atMs);
  return world.store.get(QUOTA).status.used;
}

test("each create of a burst sees those before it, and a fork counts for itself", async () => {
  const { world, create } = await clusterOf([quota({ cpu: "250m" }), pod("elsewhere", { namespace: "other" })]);
  const fork = world.fork(world.chooser);
  const answers = [1, 2, 3].map(() => create(replica()));
  expect(answers.map(({ admitted }) => admitted)).toEqual([true, true, false]);
  expect(answers[2].message).toMatch(
    /^pods "web-\w{5}" is forbidden: exceeded quota: q, requested: cpu=100m, used: cpu=200m, limited: cpu=250m$/,
  );
  expect(answers[2].waitsOn).toContain(QUOTA);
  expect([usedAt(world, 1), usedAt(fork, 1)]).toEqual([{ cpu: "200m" }, { cpu: "0" }]);
});

test("a finished pod counts only as an object", async () => {
  const { world } = await clusterOf([quota({ pods: 5, "count/pods": 5 }), pod("a", { nodeName: "n" })]);
  world.write({ ...world.store.get("Pod/default/a"), status: { phase: "Succeeded" } });
  expect(usedAt(world, 1)).toEqual({ pods: "0", "count/pods": "1" });
});

test("a terminating pod counts until a grace period after its deadline", async () => {
  const { world } = await clusterOf([quota({ memory: "1Gi" }), pod("a", { nodeName: "n" })]);
  deleteObject(world, "Pod/default/a");
  world.advanceTo(0);
  expect([usedAt(world, 60_000), usedAt(world, 60_001)]).toEqual([{ memory: "256Mi" }, { memory: "0" }]);
  world.erase("Pod/default/a");
  expect(usedAt(world, 70_000)).toEqual({ memory: "0" });
  expect(world.timers.all()).toEqual([]);
});

test("objects are counted as they come and go, under a quota that comes later", async () => {
  const { world, create } = await clusterOf([workload("Deployment", "a"), pod("p")]);
  create(quota({ "count/deployments.apps": 1, pods: 3 }));
  expect(create(workload("Deployment", "b")).rule).toBe("ResourceQuota");
  world.erase("Deployment/default/a");
  expect(usedAt(world, 1)).toEqual({ "count/deployments.apps": "0", pods: "1" });
});
