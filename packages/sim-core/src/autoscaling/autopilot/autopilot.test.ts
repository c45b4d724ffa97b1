import { describe, expect, it } from "vitest";
import { apart, app } from "../../provisioning/cluster-autoscaler/testing/scenarios.ts";
import { play } from "../../testing/play.ts";
import { costSoFar } from "../cost.ts";
import { containers, eventsOf, noticeIds, podsOf } from "../testing/pods.ts";

const run = async (workload, autopilot = true, more = {}) =>
  (await play({ settings: { autopilot }, workloads: [{ name: "web", ...workload }], ...more })).world;

const requestsIn = (world) =>
  podsOf(world, "web")[0].spec.containers.map(({ resources: { requests } }) => `${requests.cpu} ${requests.memory}`);

describe("requests", () => {
  it.each([
    ["defaults each container", [{}, {}], true, ["500m 2Gi", "500m 2Gi"]],
    ["derives memory from CPU", [{ cpu: "2" }], true, ["2 2Gi"]],
    ["derives CPU from memory", [{ memory: "13Gi" }], true, ["2 13Gi"]],
    ["raises to the minimum", [{ cpu: "10m", memory: "10Mi" }], true, ["50m 52Mi"]],
    ["raises memory to the ratio", [{ cpu: "4", memory: "1Gi" }], true, ["4 4Gi"]],
    ["raises CPU to the ratio", [{ cpu: "100m", memory: "6.5Gi" }], true, ["1 6656Mi"]],
    [
      "counts the whole pod, and raises the first container",
      [
        { cpu: "10m", memory: "1Mi" },
        { cpu: "30m", memory: "99Mi" },
      ],
      true,
      ["20m 1Mi", "30m 99Mi"],
    ],
    ["has larger minimums without bursting", [{ cpu: "10m", memory: "10Mi" }], { bursting: false }, ["250m 512Mi"]],
    ["rounds CPU up without bursting", [{ cpu: "600m", memory: "1Gi" }], { bursting: false }, ["750m 1Gi"]],
    ["takes other figures", [{ cpu: "10m", memory: "1Gi" }], { minimum: { cpu: "300m" } }, ["300m 1Gi"]],
  ])("%s", async (_, given, autopilot, wanted) => {
    const world = await run({ pod: containers(...given.map((requests) => ({ requests }))) }, autopilot);
    expect(requestsIn(world)).toEqual(wanted);
  });

  it.each([
    [true, "2", "2"],
    [true, "20m", "50m"],
    [{ bursting: false }, "2", "250m"],
  ])("with %j, makes a limit of %s into %s", async (autopilot, limit, wanted) => {
    const world = await run(
      { pod: containers({ requests: { cpu: "10m", memory: "60Mi" }, limits: { cpu: limit } }) },
      autopilot,
    );
    expect(podsOf(world, "web")[0].spec.containers[0].resources.limits.cpu).toBe(wanted);
  });

  it("gives a DaemonSet smaller defaults", async () => {
    expect(
      requestsIn(
        await run({ kind: "DaemonSet" }, true, {
          nodes: [{ name: "n", cpu: 2, memory: "8Gi", resources: { "ephemeral-storage": "9Gi" } }],
        }),
      ),
    ).toEqual(["50m 100Mi"]);
  });

  it("leaves system pods alone", async () => {
    expect(requestsIn(await run(app("web", "1m", { namespace: "kube-system" })))).toEqual(["1m 100Mi"]);
  });
});

describe("refusals", () => {
  const [term] = apart("web").affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution;
  const preferred = {
    podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: term }] },
  };

  it.each([
    [
      { cpu: "499m", pod: apart("web") },
      "workload 'web' cpu requests '499m' is lower than the Autopilot minimum required of '500m' for using pod anti affinity.",
    ],
    [{ kind: "Pod", cpu: "100m", pod: apart("web") }, "cpu requests '100m' is lower"],
    [{ cpu: "31" }, "cpu requests '31' is higher than the Autopilot maximum of '30'"],
    [{ cpu: "31" }, "GKE Warden rejected the request because it violates one or more constraints. Violations details"],
    [{ resources: { "ephemeral-storage": "11Gi" } }, "ephemeral-storage requests '11Gi' is higher"],
    [{ memory: "111Gi" }, "memory requests '111Gi' is higher"],
  ])("refuses %j", async (workload, message) => {
    expect(eventsOf(await run(workload), "Refused")[0].message).toContain(message);
  });

  it.each([
    [{ cpu: "500m", memory: "64Mi", pod: apart("web") }, "500m 512Mi"],
    [{ cpu: "50m", pod: { affinity: preferred } }, "50m 52Mi"],
  ])("admits %j", async (workload, wanted) => {
    expect(requestsIn(await run(workload))).toEqual([wanted]);
  });
});

describe("nodes and the bill", () => {
  it("adds a node for the largest pod that it admits", async () => {
    expect(podsOf(await run({ cpu: "30", memory: "110Gi" }), "web")[0].spec.nodeName).toMatch(/^pool3-[abc]-1$/);
  });

  it("adds nodes in other zones for a spread over zones", async () => {
    const world = await run({
      replicas: 3,
      cpu: "100m",
      spread: { topologyKey: "topology.kubernetes.io/zone", minDomains: 3 },
    });
    expect(
      podsOf(world, "web")
        .map(({ spec }) => spec.nodeName)
        .sort(),
    ).toEqual(["pool1-a-1", "pool1-b-1", "pool1-c-1"]);
  });

  it("uses the scenario's own node groups if it has any", async () => {
    const node = { cpu: 4, memory: "8Gi", resources: { "ephemeral-storage": "9Gi" } };
    const world = await run({}, true, { nodeGroups: [{ name: "own", max: 1, node }] });
    expect(podsOf(world, "web")[0].spec.nodeName).toBe("own-1");
  });

  it("bills adjusted requests from when the pod has a node", async () => {
    const prices = { perCpuHour: 1, perMemoryGibHour: 10, perEphemeralGibHour: 100, perClusterHour: 0 };
    const world = await run({ cpu: "2", memory: "1Mi" }, { prices, bootTime: "590s" }, { until: "70m" });
    expect(costSoFar(world).cost).toBeCloseTo(2 + 20 + 100, 0);
  });

  it("reports other compute classes as unmodelled", async () => {
    const world = await run({ pod: { nodeSelector: { "cloud.google.com/gke-spot": "true" } } });
    expect(noticeIds(world, "unmodelled")).toEqual(["autopilot/cloud.google.com/gke-spot"]);
  });

  it("names a wrong figure", async () => {
    await expect(run({}, { minimum: { cpu: "some" } })).rejects.toThrow(
      /autopilot\.minimum\.cpu: "some" is not a quantity/,
    );
  });
});
