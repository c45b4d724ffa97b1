import { describe, expect, it } from "vitest";
import { app, budget, scale } from "../../provisioning/cluster-autoscaler/testing/scenarios.ts";
import { play } from "../../testing/play.ts";
import { containers, eventsOf, limitRange, noticeIds, podsOf, timesOf, vpa } from "../testing/pods.ts";

const exactly = (cpu) => ({ target: { cpu }, lowerBound: { cpu }, upperBound: { cpu } });
const loosely = (cpu) => ({ target: { cpu }, lowerBound: { cpu: "1m" }, upperBound: { cpu: "8" } });
const web = (replicas, more) => app("web", "1", { runningOn: Array(replicas).fill("node"), ...more });

const run = async (workloads, objects, more) =>
  (await play({ nodes: [{ name: "node", cpu: 32, memory: "64Gi" }], workloads: [workloads].flat(), objects, ...more }))
    .world;
const evictions = (world) => timesOf(world, "EvictedByVPA");
const requestsOf = (world) => podsOf(world, "web").map(({ spec }) => spec.containers[0].resources.requests.cpu);

/** A pod of the ReplicaSet web, as a dump shows it. */
const dumped = (name, cpu, { conditions = [], ...status } = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    name,
    labels: { app: "web" },
    ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web", controller: true }],
  },
  spec: { nodeName: "node", ...containers({ requests: { cpu } }) },
  status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }, ...conditions], ...status },
});
const runDumped = (pods, recommendation, options, more) =>
  run(
    app("web", "1", { kind: "ReplicaSet", replicas: pods.length }),
    [...pods, vpa(recommendation, { kind: "ReplicaSet", update: { minReplicas: 1 }, ...options })],
    more,
  );

describe("the updater's evictions", () => {
  const needs = (changeRequirement) => ({
    update: { evictionRequirements: [{ resources: ["cpu"], changeRequirement }] },
  });

  it.each([
    ["takes half of the replicas a minute", web(4), exactly("2"), {}, [60, 60, 120, 120]],
    ["rounds that half down", web(3), exactly("2"), {}, [60, 120, 180]],
    ["shrinks pods above the upper bound", web(2), exactly("500m"), {}, [60, 120]],
    ["leaves a single replica", web(1), exactly("2"), {}, []],
    ["takes a single replica with minReplicas 1", web(1), exactly("2"), { update: { minReplicas: 1 } }, [60]],
    ["does nothing in mode Initial", web(2), exactly("2"), { mode: "Initial" }, []],
    ["waits until a pod within bounds is 12h old", web(2, { age: "11h" }), loosely("1100m"), {}, [3600, 3660]],
    ["leaves a difference under 10%", web(2, { age: "13h" }), loosely("1099m"), {}, []],
    ["takes a pod with no request at once", web(2, { cpu: undefined }), loosely("1"), {}, [60, 120]],
    ["judges by the capped bounds", web(2), exactly("2"), { policy: { maxAllowed: { cpu: "1" } } }, []],
    ["heeds an eviction requirement", web(2), exactly("2"), needs("TargetLowerThanRequests"), []],
    ["evicts when that is met", web(2), exactly("2"), needs("TargetHigherThanRequests"), [60, 120]],
  ])("%s", async (_, workload, recommendation, options, times) => {
    const world = await run(workload, [vpa(recommendation, options)]);
    expect(evictions(world)).toEqual(times);
    expect(world.timers.all()).toEqual([]);
  });

  it("can be left out", async () => {
    expect(evictions(await run(web(2), [vpa(exactly("2"))], { settings: { vpa: { updater: false } } }))).toEqual([]);
  });

  it("waits for a disruption budget without polling it", async () => {
    const objects = [vpa(exactly("2")), budget("web", { minAvailable: 2 })];
    expect((await run(web(2), objects)).timers.all()).toEqual([]);
    const world = await run(web(2), objects, { timeline: [{ at: "10m30s", delete: "pdb/web" }] });
    expect(evictions(world)).toEqual([660, 720]);
  });

  it("takes pods that must grow before those with a larger difference", async () => {
    const timeline = [
      { at: "1m", recommend: { target: "vpa/web", cpu: "8" } },
      scale("2m", "web", 2),
      { at: "3m", recommend: { target: "vpa/web", cpu: "1100m" } },
      { at: "3m", patch: { target: "vpa/web", merge: { spec: { updatePolicy: { updateMode: "Recreate" } } } } },
    ];
    const world = await run(web(1), [vpa(undefined, { mode: "Initial" })], { timeline });
    expect(eventsOf(world, "ChosenForEviction").map(({ message }) => message)).toEqual([
      "It requests 1 of cpu, and the VPA recommends 1.1.",
      "It requests 8 of cpu, and the VPA recommends 1.1.",
    ]);
  });

  it("then takes the largest difference, with upstream's event", async () => {
    const world = await runDumped([dumped("web-a", "2"), dumped("web-b", "1"), dumped("web-c", "3")], exactly("4"));
    expect(eventsOf(world, "EvictedByVPA")).toEqual(
      ["b", "a", "c"].map((name, turn) => ({
        at: 60 * (turn + 1),
        object: `Pod/default/web-${name}`,
        message: "Pod was evicted by VPA Updater to apply resource recommendation.",
      })),
    );
  });

  it("takes pods that are still Pending whatever the allowance", async () => {
    const timeline = [{ at: "1s", recommend: { target: "vpa/web", cpu: "2" } }];
    const more = { timeline, settings: { podStartup: "10m" } };
    expect(evictions(await run(app("web", "1", { replicas: 3 }), [vpa(undefined)], more))).toEqual([60, 60, 60]);
  });

  it("takes a young pod that ran out of memory soon after it started", async () => {
    const crashedAfter = (minutes) => {
      const terminated = {
        reason: "OOMKilled",
        startedAt: "2025-01-01T00:00:00Z",
        finishedAt: `2025-01-01T00:${minutes}:00Z`,
      };
      const containerStatuses = [{ name: "web", lastState: { terminated } }];
      return runDumped([dumped("web-a", "1", { containerStatuses })], loosely("1010m"));
    };
    expect(evictions(await crashedAfter("09"))).toEqual([60]);
    expect(evictions(await crashedAfter("10"))).toEqual([]);
  });

  it("loops when the webhook and the updater follow different VPAs", async () => {
    const objects = [vpa(exactly("1"), { name: "a", mode: "Initial" }), vpa(exactly("2"), { name: "b" })];
    const { result } = await play({
      nodes: [{ name: "node", cpu: 8, memory: "8Gi" }],
      workloads: [web(2)],
      objects,
      until: "10m",
    });
    expect(result.ending).toBe("looping");
  });
});

describe("resizing in place", () => {
  const inPlace = (cpu, options) =>
    vpa(exactly(cpu), { mode: "InPlaceOrRecreate", update: { minReplicas: 1 }, ...options });
  const filler = (cpu) => app("filler", cpu, { runningOn: ["node"] });

  it("keeps the pods, within the same allowance", async () => {
    const world = await run(web(4), [inPlace("2")]);
    expect([timesOf(world, "Resized"), evictions(world)]).toEqual([[60, 60, 120, 120], []]);
    expect(requestsOf(world)).toEqual(["2", "2", "2", "2"]);
  });

  it("makes room for a pending pod by shrinking", async () => {
    const world = await run([web(1, { cpu: "30" }), app("other", "8")], [inPlace("2")]);
    expect(podsOf(world, "other")[0].spec.nodeName).toBe("node");
  });

  it("evicts at the next turn when the node could never hold it", async () => {
    const world = await run(web(1), [inPlace("33")]);
    expect([timesOf(world, "ResizeInfeasible"), evictions(world)]).toEqual([[60], [120]]);
  });

  it("evicts after five minutes when the node has no room now", async () => {
    const world = await run([web(1), filler("30")], [inPlace("4")]);
    expect([timesOf(world, "ResizeDeferred"), evictions(world)]).toEqual([[60], [420]]);
  });

  it.each([
    ["has been in progress for an hour", undefined, [3660]],
    ["has failed", "Error", [60]],
  ])("evicts when a resize %s", async (_, reason, times) => {
    const startsAt = "2025-06-01T00:00:00Z";
    const conditions = [{ type: "PodResizeInProgress", status: "True", reason, lastTransitionTime: startsAt }];
    const pods = [dumped("web-a", "1", { conditions })];
    expect(evictions(await runDumped(pods, exactly("2"), { mode: "InPlaceOrRecreate" }, { startsAt }))).toEqual(times);
  });

  it("finishes a deferred resize when room appears", async () => {
    const world = await run([web(1), filler("30")], [inPlace("4")], { timeline: [scale("3m", "filler", 0)] });
    expect([timesOf(world, "Resized"), evictions(world)]).toEqual([[182], []]);
  });

  it.each([
    ["a change of QoS class", web(1, { cpu: undefined, memory: undefined }), []],
    [
      "a quota",
      web(1),
      [{ apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "q" }, spec: { hard: { "requests.cpu": "1" } } }],
    ],
    ["a LimitRange", web(1), [limitRange({ type: "Container", max: { cpu: "1" } })]],
  ])("evicts when the API server refuses: %s", async (_, workload, objects) => {
    const world = await run(workload, [...objects, inPlace("2", { policy: { minAllowed: { cpu: "2" } } })]);
    expect([timesOf(world, "Resized"), evictions(world)]).toEqual([[], [60]]);
  });

  it("reports the newer mode InPlace as unmodelled", async () => {
    expect(noticeIds(await run(web(1), [inPlace("2", { mode: "InPlace" })]), "unmodelled")).toEqual([
      "vpa/in-place-mode",
    ]);
  });

  it("says that it does not restart containers", async () => {
    const resizePolicy = [{ resourceName: "cpu", restartPolicy: "RestartContainer" }];
    const world = await run(web(1, { pod: { containers: [{ name: "web", resizePolicy }] } }), [inPlace("2")]);
    expect(noticeIds(world, "unmodelled")).toEqual(["vpa/resize-restarts"]);
  });
});

it("names the LimitRange that puts a target outside its own bounds", async () => {
  const sized = (name, memory) => ({ name, image: "i", resources: { requests: { memory }, limits: { memory } } });
  const figures = (containerName, ...amounts) => {
    const [lowerBound, target, upperBound] = amounts.map((memory) => ({ memory }));
    return { containerName, lowerBound, target, upperBound };
  };
  const containerRecommendations = [
    figures("web", "50Mi", "110Mi", "300Mi"),
    figures("helper", "50Mi", "50Mi", "50Mi"),
  ];
  const { world } = await play({
    nodes: [{ name: "node", cpu: 4, memory: "8Gi" }],
    workloads: [{ name: "web", replicas: 2, pod: { containers: [sized("web", "150Mi"), sized("helper", "100Mi")] } }],
    objects: [
      limitRange({ type: "Pod", min: { memory: "200Mi" } }),
      { ...vpa({}), status: { recommendation: { containerRecommendations } } },
    ],
    until: "5m",
  });
  expect(eventsOf(world, "ChosenForEviction").at(-1).message).toMatch(/outside .* bounds.* LimitRange\/default\//);
});
