import { describe, expect, it } from "vitest";
import { app, CAPACITY, dumped, dumpedNode, nodeClass, oneOf, onKarpenter, pool, ZONE } from "../testing/scenarios.ts";

const web = app("web", 1);
const anyCapacity = pool({ requirements: [] });

it("launches a second after a pod waits, and the node joins after its boot time", async () => {
  const { timesOf, fleet, result, messagesOf } = await onKarpenter({ workloads: [web] });
  expect([timesOf("Launched"), timesOf("NodeAdded")]).toEqual([[1], [46]]);
  expect(fleet).toEqual(["small/on-demand"]);
  expect(messagesOf("Launched")[0]).toMatch(
    /small on-demand in [ab] at 0.1 an hour, the cheapest of the 2 allowed types .* next was large/,
  );
  expect(result).toMatchObject({ status: "ok", ending: "settled", nodes: [{ name: "default-1", group: "default" }] });
});

it("closes a window that pods keep open after batch-max-duration", async () => {
  const timeline = Array.from({ length: 12 }, (_, at) => ({
    at: `${(at + 1) * 900}ms`,
    scale: { target: "deployment/web", replicas: at + 2 },
  }));
  expect((await onKarpenter({ workloads: [app("web", "100m")], timeline })).timesOf("Launched")[0]).toBe(10);
});

describe("volumes", () => {
  const storage = (more) => ({
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "gp3" },
    provisioner: "ebs.csi.aws.com",
    volumeBindingMode: "WaitForFirstConsumer",
    ...more,
  });
  const spec = { storageClassName: "gp3", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const db = app("db", 1, {
    kind: "StatefulSet",
    spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec }] },
  });

  it.each([1, 2, 3, 4])("buys in the zone that the class allows (seed %i)", async (seed) => {
    const allowedTopologies = [{ matchLabelExpressions: [{ key: ZONE, values: ["b"] }] }];
    const { result } = await onKarpenter({ seed, objects: [pool(), storage({ allowedTopologies })], workloads: [db] });
    expect(result).toMatchObject({ status: "ok", nodes: [{ zone: "b" }] });
  });

  it("strands a pod whose volume is in a zone that the pool has left", async () => {
    const move = { spec: { template: { spec: { requirements: [oneOf(ZONE, "b")] } } } };
    const { result, waits } = await onKarpenter({
      objects: [pool({ requirements: [oneOf(ZONE, "a")] }), storage()],
      workloads: [db],
      timeline: [{ at: "5m", patch: { target: "nodepool/default", merge: move } }],
    });
    expect(result.status).toBe("failed");
    expect(waits).toMatch(/cannot replace default-1.*the pod's volume needs topology.kubernetes.io\/zone In \[a\]/);
  });
});

describe("stock-outs", () => {
  const noSpot = { at: "0s", stockOut: { capacityType: "spot" } };

  it("falls back to on-demand after one refusal", async () => {
    const { fleet, timesOf } = await onKarpenter({ objects: [anyCapacity], workloads: [web], timeline: [noSpot] });
    expect([fleet, timesOf("InsufficientCapacityError"), timesOf("Launched")]).toEqual([
      ["small/on-demand"],
      [1],
      [11],
    ]);
  });

  it("takes another zone or type within the same request", async () => {
    const timeline = [
      { at: "0s", stockOut: { instanceType: "small" } },
      { at: "0s", stockOut: { zone: "a" } },
    ];
    const { result, timesOf } = await onKarpenter({ workloads: [web], timeline });
    expect([result.nodes[0].instanceType, result.nodes[0].zone, timesOf("Launched")]).toEqual(["large", "b", [1]]);
  });

  it("is stuck while the only capacity type is sold out, and tries again 3m after a restock", async () => {
    const scenario = { objects: [pool({ requirements: [oneOf(CAPACITY, "spot")] })], workloads: [web] };
    const stuck = await onKarpenter({ ...scenario, timeline: [noSpot] });
    expect([stuck.result.status, stuck.result.ending]).toEqual(["failed", "stuck"]);
    expect(stuck.waits).toContain("sold out");
    const restocked = await onKarpenter({
      ...scenario,
      timeline: [noSpot, { at: "10m", restock: { capacityType: "spot" } }],
    });
    expect(restocked.timesOf("Launched")).toEqual([781]);
  });

  it.each([1, 2, 3, 4, 5, 6])(
    "comes upon the zone that works when a spread leaves two open (seed %i)",
    async (seed) => {
      const spread = app("web", 1, { spread: { topologyKey: ZONE } });
      const { result } = await onKarpenter({
        seed,
        workloads: [spread],
        timeline: [{ at: "0s", stockOut: { zone: "a" } }],
      });
      expect(result).toMatchObject({ status: "ok", nodes: [{ zone: "b" }] });
    },
  );

  it("buys nothing in a failed zone", async () => {
    const { result } = await onKarpenter({
      objects: [pool(), ...dumpedNode("old")],
      workloads: [app("web", 1, { runningOn: ["old"] })],
      timeline: [
        { at: "1m", fail: "zone/a" },
        { at: "3m", scale: { target: "deployment/web", replicas: 2 } },
      ],
    });
    expect(result.nodes.filter(({ name }) => name !== "old")).toMatchObject([{ zone: "b" }]);
  });

  it("refuses machines that do not exist", async () => {
    await expect(onKarpenter({ workloads: [web], timeline: [{ at: "1s", stockOut: { zone: "z" } }] })).rejects.toThrow(
      "Karpenter has no machines in z",
    );
  });
});

describe("startup taints", () => {
  const tainted = (key) => pool({ startupTaints: [{ key, effect: "NoSchedule" }] });
  const agent = (name) =>
    app(name, "10m", {
      kind: "DaemonSet",
      annotations: { "simsched/startup": "30s" },
      pod: { tolerations: [{ operator: "Exists" }] },
    });

  it("go once the DaemonSets of a known agent are Ready", async () => {
    const { timesOf, result } = await onKarpenter({
      objects: [tainted("node.cilium.io/agent-not-ready")],
      workloads: [web, agent("cilium")],
    });
    expect([result.status, timesOf("Scheduled")]).toEqual(["ok", [46, 76]]);
  });

  it("stay in a cluster that lacks that agent", async () => {
    const scenario = {
      objects: [tainted("node.cilium.io/agent-not-ready")],
      nodes: [{ name: "system", cpu: "100m", memory: "1Gi" }],
    };
    const { result, waits } = await onKarpenter({
      ...scenario,
      workloads: [web, app("logs", "10m", { kind: "DaemonSet" })],
    });
    expect(result.status).toBe("failed");
    expect(waits).toContain("whose startup taint node.cilium.io/agent-not-ready:NoSchedule nothing is known to remove");
  });

  it("are in doubt where an unknown DaemonSet could remove them, until the settings say", async () => {
    const scenario = { objects: [tainted("example.com/wait")], workloads: [web, agent("own")] };
    expect((await onKarpenter(scenario)).result.status).toBe("inconclusive");
    expect(
      (await onKarpenter({ ...scenario, flags: { removedStartupTaints: ["example.com/wait"] } })).result.status,
    ).toBe("ok");
  });
});

describe("Karpenter's own Deployment", () => {
  const karpenter = (env, more) => ({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "karpenter" },
    spec: {
      selector: { matchLabels: { app: "karpenter" } },
      template: {
        metadata: { labels: { app: "karpenter" } },
        spec: { containers: [{ name: "controller", image: "example.com/karpenter/controller:1.13.0", env }] },
      },
      ...more,
    },
  });
  const nodes = [{ name: "system", cpu: "100m", memory: "1Gi" }];
  const later = {
    workloads: [app("web", 1, { replicas: 0 })],
    timeline: [{ at: "1m", scale: { target: "deployment/web", replicas: 1 } }],
  };

  it("gives the flags", async () => {
    const { timesOf } = await onKarpenter({
      nodes,
      objects: [pool(), karpenter([{ name: "BATCH_IDLE_DURATION", value: "7s" }])],
      ...later,
    });
    expect(timesOf("Launched")).toEqual([67]);
  });

  it("buys nothing while it has no Ready pod", async () => {
    const { result, waits } = await onKarpenter({ nodes, objects: [pool(), karpenter([], { replicas: 0 })], ...later });
    expect(result.status).toBe("failed");
    expect(waits).toContain("Deployment/default/karpenter has no Ready pod");
  });
});

it("launches nothing from a pool whose node class a dump lacks", async () => {
  const other = dumped({ ...nodeClass(), metadata: { name: "other" } });
  expect((await onKarpenter({ objects: [pool(), other], workloads: [web] })).waits).toContain(
    "EC2NodeClass/default does not exist",
  );
});

it("launches nothing once the node class that the input had is deleted", async () => {
  const timeline = [{ at: "0s", delete: "ec2nodeclass/default" }];
  expect((await onKarpenter({ objects: [pool(), nodeClass()], workloads: [web], timeline })).result.status).toBe(
    "failed",
  );
});

it("waits for a machine that a dump shows booting", async () => {
  const [node, claim] = dumpedNode("new");
  const booting = { ...claim, status: { allocatable: node.status.allocatable } };
  const { result, timesOf } = await onKarpenter({ objects: [pool(), booting], workloads: [web] });
  expect([timesOf("Launched"), result.nodes.map(({ name }) => name), result.status]).toEqual([[], ["claim-new"], "ok"]);
});

describe("a static pool", () => {
  const flags = { "feature-gates": "StaticCapacity=true" };

  it("keeps its replicas, and buys nothing for pods", async () => {
    const timeline = [{ at: "5m", delete: "node/default-1" }];
    const { fleet, result } = await onKarpenter({
      flags,
      objects: [pool({ replicas: 2 })],
      workloads: [app("web", 4)],
      timeline,
    });
    expect([fleet, result.ending]).toEqual([["small/on-demand", "small/on-demand"], "stuck"]);
  });

  it("is in doubt unless its feature gate is stated", async () => {
    expect((await onKarpenter({ objects: [pool({ replicas: 1 })], workloads: [web] })).unmodelled).toEqual([
      "karpenter/StaticCapacity",
    ]);
  });
});
