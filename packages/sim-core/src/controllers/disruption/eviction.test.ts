import { describe, expect, it } from "vitest";
import { disruptionOf } from "../../api/pod/state.ts";
import { deleteObject } from "../../engine/api.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { noticesOf } from "../../engine/notices.ts";
import { node, pod, workload } from "../../testing/builders.ts";
import { budget, cluster, notReady, ownedBy, pending } from "../kubelet/testing/cluster.ts";
import { evictPod } from "./eviction.ts";

const web = (name) => pod(name, { nodeName: "n", labels: { app: "web" } });
const threeOf = (kind, owner = "web") => ["a", "b", "c"].map((name) => ownedBy(kind, owner, web(name)));
const figures = (run) => {
  const { expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed } = run.get(
    "PodDisruptionBudget/default/b",
  ).status;
  return [expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed];
};

describe("a budget's expected, desired, healthy and allowed", () => {
  it.each([
    [{ minAvailable: 2 }, [3, 2, 3, 1]],
    [{ minAvailable: 5 }, [3, 5, 3, 0]],
    [{ minAvailable: "30%" }, [4, 2, 3, 1]],
    [{ maxUnavailable: 1 }, [4, 3, 3, 0]],
    [{ maxUnavailable: "30%" }, [4, 2, 3, 1]],
    [{ maxUnavailable: 9 }, [4, 0, 3, 3]],
    [{}, [0, 0, 3, 0]],
    [{ minAvailable: 1, selector: {} }, [3, 1, 3, 2]],
    [{ minAvailable: 1, selector: undefined }, [0, 1, 0, 0]],
    [{ minAvailable: 1, selector: { matchExpressions: [{ key: "app", operator: "Exists" }] } }, [3, 1, 3, 2]],
  ])("for %j over 3 of 4 replicas are known at once", (spec, expected) => {
    const run = cluster([
      node("n"),
      workload("StatefulSet", "web", { replicas: 4 }),
      ...threeOf("StatefulSet"),
      budget("b", spec),
    ]);
    expect(figures(run)).toEqual(expected);
  });

  it("count a Deployment once, whatever its ReplicaSets have", () => {
    const sets = ["old", "new"].map((name) =>
      ownedBy("Deployment", "web", workload("ReplicaSet", name, { replicas: 2 })),
    );
    const pods = [...threeOf("ReplicaSet", "old"), ownedBy("ReplicaSet", "new", web("d"))];
    const run = cluster([
      node("n"),
      workload("Deployment", "web", { replicas: 3 }),
      ...sets,
      ...pods,
      budget("b", { maxUnavailable: 1 }),
    ]);
    expect(figures(run)).toEqual([3, 2, 4, 2]);
  });

  it.each([
    ["a DaemonSet", threeOf("DaemonSet"), [0, 0, 3, 0], []],
    ["no controller", ["a", "b", "c"].map(web), [0, 0, 3, 0], []],
    ["a controller that is not in the input", threeOf("Rollout"), [3, 2, 3, 1], ["assumption"]],
  ])("with maxUnavailable over pods of %s", (_, pods, expected, notices) => {
    const run = cluster([node("n"), ...pods, budget("b", { maxUnavailable: 1 })]);
    expect(figures(run)).toEqual(expected);
    expect(noticesOf(run.world).map(({ kind }) => kind)).toEqual(notices);
  });

  it("follow pods, labels and selectors, and leave a fork alone", () => {
    const run = cluster([node("n"), ...["a", "b", "c"].map(web), budget("b", { minAvailable: 1 })]);
    const fork = run.world.fork(seededChooser(1));
    expect(figures(run.do((world) => deleteObject(world, "Pod/default/a")))).toEqual([3, 1, 2, 1]);
    expect(figures(run.rest())).toEqual([2, 1, 2, 1]);
    run.do((world) => world.write({ ...run.pod("b"), metadata: { ...run.pod("b").metadata, labels: {} } }));
    expect(figures(run)).toEqual([1, 1, 1, 0]);
    expect(figures(run.edit("PodDisruptionBudget/default/b", { selector: {} }))).toEqual([2, 1, 2, 1]);
    expect(["a", "b", "c"].map((name) => evictPod(fork, `Pod/default/${name}`).evicted)).toEqual([true, true, false]);
  });
});

describe("the eviction API", () => {
  const starting = pending("p", { nodeName: "n", labels: { app: "web" } });
  it.each([
    ["a Ready pod with room", web("p"), { minAvailable: 1 }, true],
    ["a Ready pod without room", web("p"), { minAvailable: 2 }, false],
    ["a Ready pod under AlwaysAllow", web("p"), { minAvailable: 2, unhealthyPodEvictionPolicy: "AlwaysAllow" }, false],
    ["an unready pod of a healthy application", notReady(web("p")), { minAvailable: 1 }, true],
    ["an unready pod of a disrupted one", notReady(web("p")), { minAvailable: 2 }, false],
    [
      "the same under AlwaysAllow",
      notReady(web("p")),
      { minAvailable: 2, unhealthyPodEvictionPolicy: "AlwaysAllow" },
      true,
    ],
    ["a Pending pod", starting, { minAvailable: 2 }, true],
    ["a finished pod", { ...web("p"), status: { phase: "Succeeded" } }, { minAvailable: 2 }, true],
  ])("answers for %s", (_, target, spec, evicted) => {
    const run = cluster([node("n"), web("other"), target, budget("b", spec)]);
    expect(evictPod(run.world, "Pod/default/p").evicted).toBe(evicted);
    expect(run.rest().state("p") === "gone").toBe(evicted);
  });

  it("refuses a pod under two budgets, however generous", () => {
    const run = cluster([node("n"), web("p"), budget("b", { minAvailable: 0 }), budget("c", { minAvailable: 0 })]);
    expect(evictPod(run.world, "Pod/default/p").message).toMatch(/^This pod has more than one PodDisruptionBudget/);
  });

  it("marks the pod, with the grace period asked for", () => {
    const run = cluster([node("n"), web("p")]);
    evictPod(run.world, "Pod/default/p", { gracePeriodSeconds: 7 });
    expect([disruptionOf(run.pod("p")), run.pod("p").metadata.deletionGracePeriodSeconds]).toEqual([
      "EvictionByEvictionAPI",
      7,
    ]);
  });
});
