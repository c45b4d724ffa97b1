import { describe, expect, test } from "vitest";
import { claim, storageClass } from "../../../controllers/volumes/testing/storage.ts";
import { pod } from "../../../testing/builders.ts";
import { app, autoscale, group, MARK, priorityClass, scale } from "../testing/scenarios.ts";

const withPriority = (value, more = {}) => ({
  objects: [priorityClass("some", value)],
  workloads: [app("web", 3, { pod: { priorityClassName: "some" }, ...more })],
});

describe("which pods count", () => {
  test.each([
    [-10, ["pool-1@100"]],
    [-11, []],
  ])("a pod of priority %i brings %j", async (priority, added) => {
    expect((await autoscale(withPriority(priority))).added).toEqual(added);
  });

  test("the cutoff is a flag", async () => {
    const { added } = await autoscale({ ...withPriority(-1), flags: { "expendable-pods-priority-cutoff": 0 } });
    expect(added).toEqual([]);
  });

  test("an expendable pod takes no room, so a pod that will not preempt it is thought to fit", async () => {
    const { added, result } = await autoscale({
      nodes: [{ name: "fixed", cpu: 4, memory: "8Gi" }],
      objects: [priorityClass("spare", -20), { ...priorityClass("polite", 0), preemptionPolicy: "Never" }],
      workloads: [
        app("filler", 3, { runningOn: ["fixed"], pod: { priorityClassName: "spare" } }),
        app("web", 3, { pod: { priorityClassName: "polite" } }),
      ],
    });
    expect(added).toEqual([]);
    expect(result.ending).toBe("stuck");
    expect(result.waits.map(({ summary }) => summary).join()).toContain("it believes that the pod fits on fixed");
  });

  test("a gated pod is ignored", async () => {
    const { added } = await autoscale({
      workloads: [app("web", 1, { pod: { schedulingGates: [{ name: "a.b/c" }] } })],
    });
    expect(added).toEqual([]);
  });

  test("a nominated pod brings no node while its victim leaves", async () => {
    const { added, times } = await autoscale({
      nodes: [{ name: "fixed", cpu: 4, memory: "8Gi" }],
      objects: [priorityClass("high", 100)],
      workloads: [
        app("slow", 3, { kind: "Pod", runningOn: ["fixed"], annotations: { "simsched/shutdown": "25s" } }),
        app("web", 3, { pod: { priorityClassName: "high" } }),
      ],
    });
    expect(times("Scheduled")).toEqual([25]);
    expect(added).toEqual([]);
  });

  const unschedulable = [{ type: "PodScheduled", status: "False", reason: "Unschedulable" }];
  test.each([
    ["that no scheduler has tried", {}, []],
    ["that is nominated to a node too small for it", { conditions: unschedulable, nominatedNodeName: "fixed" }, []],
    ["that is nominated to a node that is gone", { conditions: unschedulable, nominatedNodeName: "gone" }, [10]],
  ])("a pod %s", async (_name, status, expected) => {
    const waiting = { ...pod("web", { cpu: "3", schedulerName: "other" }), status: { phase: "Pending", ...status } };
    const { times } = await autoscale({ nodes: [{ name: "fixed", cpu: 1, memory: "1Gi" }], objects: [waiting] });
    expect(times("TriggeredScaleUp")).toEqual(expected);
  });

  test("a pod is looked at again when storage that it lacked is reported", async () => {
    const storage = (kind, name, fields) => ({ apiVersion: "storage.k8s.io/v1", kind, metadata: { name }, ...fields });
    const room = storage("CSIStorageCapacity", "room", { storageClassName: "disk", nodeTopology: {}, capacity: "9Gi" });
    const { times } = await autoscale({
      objects: [
        storage("CSIDriver", "ebs.csi.aws.com", { spec: { storageCapacity: true } }),
        storageClass("disk", { volumeBindingMode: "WaitForFirstConsumer" }),
        claim("data"),
      ],
      workloads: [
        app("web", 1, { pod: { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] } }),
      ],
      timeline: [{ at: "61m", apply: [room] }],
    });
    expect(times("TriggeredScaleUp")).toEqual([3670]);
  });

  test("a DaemonSet's pod brings no node", async () => {
    const workloads = [app("web", 1, { annotations: { [`${MARK}daemonset-pod`]: "true" } })];
    expect((await autoscale({ workloads })).added).toEqual([]);
  });

  test("pods that fit on a node that is on its way bring no other", async () => {
    const { added } = await autoscale({
      workloads: [app("web", "975m")],
      timeline: [scale("30s", "web", 4)],
      until: "5m",
    });
    expect(added).toEqual(["pool-1@100"]);
  });

  test("those beyond its room do", async () => {
    const { added } = await autoscale({ workloads: [app("web", 1)], timeline: [scale("35s", "web", 5)], until: "5m" });
    expect(added).toEqual(["pool-1@100", "pool-2@130"]);
  });

  test("higher priority gets the room that is on its way first", async () => {
    const { events } = await autoscale({
      objects: [priorityClass("high", 100)],
      workloads: [app("low", 3), app("top", 2, { replicas: 0, pod: { priorityClassName: "high" } })],
      timeline: [scale("35s", "top", 1)],
      until: "1m",
    });
    expect(events("TriggeredScaleUp").map(({ object }) => object.split("-")[0])).toEqual(
      Array(2).fill("Pod/default/low"),
    );
  });

  test("room on a cordoned node is not counted, even for a pod that tolerates it", async () => {
    const { added } = await autoscale({
      nodes: [{ name: "fixed", cpu: 4, memory: "8Gi" }],
      objects: [priorityClass("spare", -20), { ...priorityClass("polite", 0), preemptionPolicy: "Never" }],
      workloads: [
        app("filler", 3, { runningOn: ["fixed"], pod: { priorityClassName: "spare" } }),
        app("web", 3, { pod: { priorityClassName: "polite", tolerations: [{ operator: "Exists" }] } }),
      ],
      timeline: [{ at: "1s", cordon: "node/fixed" }],
    });
    expect(added).toEqual(["pool-1@100"]);
  });
});

describe("when they count", () => {
  const delayed = (delay) => ({ annotations: { [`${MARK}pod-scale-up-delay`]: delay } });

  test.each([
    ["at the first scan", {}, {}, 10],
    ["by the scan interval", { "scan-interval": "1m" }, {}, 60],
    ["once older than the delay", { "new-pod-scale-up-delay": "30s" }, {}, 40],
    ["later by annotation", { "new-pod-scale-up-delay": "30s" }, delayed("65s"), 70],
    ["never sooner by annotation", { "new-pod-scale-up-delay": "30s" }, delayed("1s"), 40],
    ["after 30s if they want a GPU", {}, { resources: { "nvidia.com/gpu": 1 } }, 30],
  ])("%s", async (_name, flags, more, at) => {
    const nodeGroups = [group("pool", { node: { resources: { "nvidia.com/gpu": 1 } } })];
    const { times } = await autoscale({ flags, nodeGroups, workloads: [app("web", 1, more)] });
    expect(times("TriggeredScaleUp")).toEqual([at]);
  });

  test.each([
    ["58s", 60],
    ["59s", 70],
  ])("a pod made at %s is first helped at %i", async (at, helpedAt) => {
    const { times } = await autoscale({ workloads: [app("web", 1, { replicas: 0 })], timeline: [scale(at, "web", 1)] });
    expect(times("TriggeredScaleUp")).toEqual([helpedAt]);
  });
});
