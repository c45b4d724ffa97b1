import { describe, expect, it } from "vitest";
import { app, scale } from "../../provisioning/cluster-autoscaler/testing/scenarios.ts";
import { play } from "../../testing/play.ts";
import { containers, eventsOf, noticeIds, vpa } from "../testing/pods.ts";

const utilization = (name, averageUtilization) => ({ resource: { name, target: { averageUtilization } } });
const external = (target) => ({ external: { metric: { name: "queue" }, target } });
const hpa = (spec, name = "web") => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name },
  spec: {
    scaleTargetRef: { kind: "Deployment", name: "web" },
    maxReplicas: 40,
    metrics: [utilization("cpu", 50)],
    ...spec,
  },
});
const load = (at, given) => ({ at, load: { target: "deploy/web", ...given } });
const queue = (at, length) => load(at, { metrics: { queue: length } });
const ONE_EACH = { metrics: [external({ averageValue: "1" })] };

async function run(replicas, spec, timeline, { workload, objects = [], ...more } = {}) {
  const workloads = [app("web", "1", { replicas, runningOn: Array(replicas).fill("node"), ...workload })];
  const nodes = [{ name: "node", cpu: 64, memory: "64Gi" }];
  return (await play({ nodes, workloads, objects: [hpa(spec), ...objects], timeline, ...more })).world;
}

/** `size@second` for each rescale. */
const sizesIn = (world) =>
  eventsOf(world, "SuccessfulRescale")
    .map(({ at, message }) => `${/\d+/.exec(message)}@${at}`)
    .join(" ");

describe("metrics", () => {
  const both = { metrics: [utilization("cpu", 50), external({ averageValue: "10" })] };

  it.each([
    ["scales by usage over requests", 4, {}, { cpu: "3" }, "6@15"],
    ["rests within the tolerance", 4, {}, { cpu: "2150m" }, ""],
    ["acts just beyond it", 4, {}, { cpu: "2250m" }, "5@15"],
    ["defaults to 80% CPU", 4, { metrics: undefined }, { cpu: "4" }, "5@15"],
    ["stops at maxReplicas", 4, { maxReplicas: 5 }, { cpu: "30" }, "5@15"],
    ["stops at minReplicas", 4, { minReplicas: 2 }, { cpu: "0" }, "2@300"],
    [
      "takes an average value",
      4,
      { metrics: [{ resource: { name: "memory", target: { averageValue: "1Gi" } } }] },
      { memory: "7Gi" },
      "7@15",
    ],
    [
      "takes a per-pod metric",
      4,
      { metrics: [{ pods: { metric: { name: "rps" }, target: { averageValue: "10" } } }] },
      { metrics: { rps: 60 } },
      "6@15",
    ],
    [
      "multiplies by a Value's ratio, again and again",
      2,
      { maxReplicas: 9, metrics: [external({ value: "10" })] },
      { metrics: { queue: 20 } },
      "4@15 8@30 9@45",
    ],
    ["takes the largest of several", 4, both, { cpu: "3", metrics: { queue: 70 } }, "7@15"],
    ["rises though a metric is missing", 4, both, { cpu: "3" }, "6@15"],
    ["does not fall while one is missing", 4, both, { cpu: "1" }, ""],
  ])("%s", async (_, replicas, spec, given, sizes) => {
    const world = await run(replicas, spec, [load(0, given)]);
    expect(sizesIn(world)).toBe(sizes);
    expect(world.timers.all()).toEqual([]);
  });

  it("words its events as Kubernetes does", async () => {
    const world = await run(4, {}, [load(0, { cpu: "3" }), load("1m", { cpu: "1" })]);
    expect(eventsOf(world, "SuccessfulRescale").map(({ message }) => message)).toEqual([
      "New size: 6; reason: cpu resource utilization (percentage of request) above target",
      "New size: 2; reason: All metrics below target",
    ]);
  });

  it("cannot use utilisation when a container has no request", async () => {
    const world = await run(2, {}, [load(0, { cpu: "9" })], { workload: { pod: containers({}, {}) } });
    expect([sizesIn(world), eventsOf(world, "MetricUnusable")[0].message]).toEqual(["", "missing request for cpu"]);
  });

  it("counts pods that are not Ready as idle on the way up", async () => {
    const world = await run(2, {}, [load(0, { cpu: "2" })], { settings: { podStartup: "10m" } });
    expect(sizesIn(world)).toBe("4@15");
  });

  it("leaves out pods that are terminating", async () => {
    const spec = { behavior: {}, metrics: [external({ value: "10" })] };
    const more = { settings: { podShutdown: "25s" }, until: "20s" };
    expect(sizesIn(await run(4, spec, [scale(0, "web", 2), queue(0, 20)], more))).toBe("4@15");
  });

  it("measures a container's metric against that container's request", async () => {
    const metrics = [{ containerResource: { ...utilization("cpu", 50).resource, container: "web" } }];
    const workload = { pod: containers({ requests: { cpu: "1" } }, { requests: { cpu: "3" } }) };
    expect(sizesIn(await run(2, { metrics }, [load(0, { cpu: "2" })], { workload }))).toBe("4@15");
  });

  it("sees no more CPU than the limits allow", async () => {
    const workload = { pod: containers({ limits: { cpu: "1" } }) };
    expect(sizesIn(await run(1, {}, [load(0, { cpu: "3" })], { workload }))).toBe("2@15 4@30 6@45");
  });

  it("follows requests that a VPA has changed", async () => {
    const objects = [vpa({ target: { cpu: "2" }, lowerBound: { cpu: "2" } }, { mode: "InPlaceOrRecreate" })];
    expect(
      sizesIn(await run(4, {}, [load(0, { cpu: "2" })], { objects }))
        .split(" ")
        .at(-1),
    ).toMatch(/^2@/);
  });
});

describe("behaviour", () => {
  const up = (scaleUp) => ({ behavior: { scaleUp } });
  const down = (scaleDown) => ({ behavior: { scaleDown } });
  const pods = (value, periodSeconds) => ({ type: "Pods", value, periodSeconds });
  const percent = (value, periodSeconds) => ({ type: "Percent", value, periodSeconds });

  it.each([
    ["without behavior, rises to 4 and then doubles", 1, {}, [queue(0, 20)], "4@15 8@30 16@45 20@60"],
    ["with any behavior, adds 4 or doubles", 1, { behavior: {} }, [queue(0, 20)], "5@15 10@30 20@45"],
    ["falls five minutes after the last high turn", 8, {}, [queue(0, 8), queue("1h", 2)], "2@3900"],
    ["falls in the steps that the load took", 8, {}, [queue(0, 8), queue("10m", 5), queue("12m", 2)], "5@900 2@1020"],
    ["rides out a short dip", 8, {}, [queue(0, 8), queue("10m", 1), queue("14m", 8)], ""],
    ["has the same window with behavior", 8, { behavior: {} }, [queue(0, 8), queue("10m", 2)], "2@900"],
    ["takes another down window", 8, down({ stabilizationWindowSeconds: 60 }), [queue(0, 8), queue("10m", 2)], "2@660"],
    ["takes an up window", 2, up({ stabilizationWindowSeconds: 120 }), [queue(0, 2), queue("10m", 4)], "4@720"],
    ["limits the rise per period", 1, up({ policies: [pods(2, 60)] }), [queue(0, 6)], "3@15 5@75 6@135"],
    ["limits the fall per period", 8, down({ policies: [percent(50, 60)] }), [queue(0, 1)], "4@300 2@360 1@420"],
    [
      "takes the smaller step with Min",
      4,
      up({ selectPolicy: "Min", policies: [pods(1, 15), percent(100, 15)] }),
      [queue(0, 6)],
      "5@15 6@30",
    ],
    ["never falls with Disabled", 8, down({ selectPolicy: "Disabled" }), [queue(0, 1)], ""],
    ["is off at zero replicas", 2, { minReplicas: 2 }, [scale(0, "web", 0), queue(0, 9)], ""],
  ])("%s", async (_, replicas, spec, timeline, sizes) => {
    const world = await run(replicas, { ...ONE_EACH, ...spec }, timeline);
    expect(sizesIn(world)).toBe(sizes);
    expect(world.timers.all()).toEqual([]);
  });
});

describe("without a usable load", () => {
  it("holds the count, and says so", async () => {
    const world = await run(5, {}, [scale("1m", "web", 3)]);
    expect([sizesIn(world), noticeIds(world, "assumption")]).toEqual(["", ["hpa/no-load"]]);
  });

  it("still enforces its bounds", async () => {
    expect(sizesIn(await run(5, { minReplicas: 2, maxReplicas: 4 }, [scale("1m1s", "web", 1)]))).toBe("4@15 2@75");
  });

  it("reports a minimum of zero as unmodelled", async () => {
    const world = await run(2, { minReplicas: 0 }, [load(0, { cpu: 0 })]);
    expect([sizesIn(world), noticeIds(world, "unmodelled")]).toEqual(["1@300", ["hpa/scale-to-zero"]]);
  });

  it("warns of a load that it does not read", async () => {
    expect(noticeIds(await run(2, {}, [queue(0, 5)]), "warning")).toEqual(["load/Deployment/default/web"]);
  });

  it("stands still beside a second autoscaler", async () => {
    const world = await run(2, {}, [load(0, { cpu: "9" })], { objects: [hpa({}, "second")] });
    expect([sizesIn(world), noticeIds(world, "warning")]).toEqual(["", ["hpa/Deployment/default/web"]]);
  });

  it.each([
    [{ maxReplicas: undefined }, [], /maxReplicas: this field is required/],
    [{}, [load(0, {})], /gives no load/],
    [{}, [{ at: 0, load: { target: "hpa/web", cpu: 1 } }], /cannot be scaled/],
    [{}, [{ at: 0, load: { target: "deploy/wbe", cpu: 1 } }], /there is no Deployment\/default\/wbe/],
  ])("refuses bad input: %#", async (spec, timeline, error) => {
    await expect(run(1, spec, timeline)).rejects.toThrow(error);
  });
});
