import { describe, expect, it } from "vitest";
import { app } from "../../provisioning/cluster-autoscaler/testing/scenarios.ts";
import { play } from "../../testing/play.ts";
import { eventsOf, noticeIds } from "../testing/pods.ts";

const trigger = (metadata) => ({ type: "prometheus", metadata: { threshold: "10", ...metadata } });
const CPU = { type: "cpu", metricType: "Utilization", metadata: { value: "50" } };
const load = (at, prometheus) => ({ at, load: { target: "deploy/web", metrics: { prometheus } } });

async function run(replicas, { annotations, ...spec }, timeline) {
  const scaled = {
    apiVersion: "keda.sh/v1alpha1",
    kind: "ScaledObject",
    metadata: { name: "web", annotations },
    spec: { scaleTargetRef: { name: "web" }, triggers: [trigger()], ...spec },
  };
  const nodes = [{ name: "node", cpu: 64, memory: "64Gi" }];
  return (await play({ nodes, workloads: [app("web", "1", { replicas })], objects: [scaled], timeline })).world;
}

/** `size@second` for each change after the first instant. */
const sizesIn = (world) =>
  eventsOf(world, "ScalingReplicaSet")
    .filter(({ at }) => at > 0)
    .map(({ at, message }) => `${/\d+$/.exec(message)}@${at}`)
    .join(" ");

describe("KEDA", () => {
  const slow = {
    advanced: { horizontalPodAutoscalerConfig: { behavior: { scaleDown: { stabilizationWindowSeconds: 3600 } } } },
  };

  it.each([
    ["wakes at its next poll, and the HPA does the rest", 0, {}, [load("61s", 25)], "1@90 3@105"],
    ["polls as often as it is told", 0, { pollingInterval: 5 }, [load("61s", 1)], "1@65"],
    [
      "needs a value above the activation threshold",
      0,
      { triggers: [trigger({ activationThreshold: "5" })] },
      [load(0, 5), load("61s", 6)],
      "1@90",
    ],
    ["sleeps five minutes after the last active poll", 1, {}, [load(0, 1), load("601s", 0)], "0@900"],
    [
      "sleeps whatever the HPA's window says",
      3,
      { cooldownPeriod: 60, ...slow },
      [load(0, 30), load("601s", 0)],
      "0@660",
    ],
    ["starts the cooldown afresh", 1, {}, [load(0, 1), load("61s", 0), load("4m1s", 1), load("5m1s", 0)], "0@600"],
    ["sleeps at once if it was never active", 1, {}, [load(0, 0)], "0@30"],
    ["but not before the initial cooldown", 1, { initialCooldownPeriod: 120 }, [load(0, 0)], "0@120"],
    ["stays at minReplicaCount", 0, { minReplicaCount: 2 }, [load(0, 0)], "2@30"],
    [
      "goes between idle and the minimum",
      0,
      { minReplicaCount: 2, idleReplicaCount: 0 },
      [load(0, 0), load("61s", 1), load("121s", 0)],
      "2@90 0@420",
    ],
    ["stops at maxReplicaCount", 1, { maxReplicaCount: 2 }, [load(0, 90)], "2@15"],
    [
      "cannot reach zero on CPU alone",
      2,
      { triggers: [CPU] },
      [{ at: 0, load: { target: "deploy/web", cpu: 0 } }],
      "1@300",
    ],
    ["holds the count without a load", 2, {}, [], ""],
    ["holds a paused count", 1, { annotations: { "autoscaling.keda.sh/paused-replicas": "3" } }, [load(0, 90)], "3@30"],
    ["takes its HPA along when deleted", 1, {}, [{ at: "1m", delete: "so/web" }, load("2m", 90)], ""],
  ])("%s", async (_, replicas, spec, timeline, sizes) => {
    const world = await run(replicas, spec, timeline);
    expect(sizesIn(world)).toBe(sizes);
    expect(world.timers.all()).toEqual([]);
  });

  it("makes an HPA that goes from 1 to 100", async () => {
    const { spec } = (await run(1, {}, [])).store.get("HorizontalPodAutoscaler/default/keda-hpa-web");
    expect(spec).toMatchObject({ minReplicas: 1, maxReplicas: 100 });
  });

  it("words its events as KEDA does", async () => {
    const world = await run(0, {}, [load(0, 1), load("1m", 0)]);
    expect(["Activated", "Deactivated"].map((verb) => eventsOf(world, `KEDAScaleTarget${verb}`)[0].message)).toEqual([
      "Scaled apps/v1.Deployment default/web from 0 to 1, triggered by prometheus",
      "Deactivated apps/v1.Deployment default/web from 1 to 0",
    ]);
  });

  it.each([
    ["a cron trigger", { triggers: [{ type: "cron" }] }],
    ["a formula", { advanced: { scalingModifiers: { formula: "a + b" } } }],
    ["a threshold that it cannot find", { triggers: [{ type: "prometheus", metadata: {} }] }],
  ])("reports %s as unmodelled", async (_, spec) => {
    expect(noticeIds(await run(1, spec, [load(0, 1)]), "unmodelled")).toEqual(["keda/web"]);
  });
});
