import { describe, expect, it } from "vitest";
import { drill } from "../../analysis/drill/drill.ts";
import { prove } from "../../analysis/prove/prove.ts";
import { play, prepared } from "../../testing/play.ts";
import { doubtsIn, messagesOf, nodes, object } from "../testing/lifecycle.ts";

const UNKNOWN = "example.com/deregister";
const ID = `finalizer/${UNKNOWN}`;
const POD = "Pod/default/runner-0";
const runner = (finalizer = UNKNOWN) => ({
  name: "runner",
  kind: "StatefulSet",
  runningOn: ["worker-1"],
  spec: { template: { metadata: { finalizers: [finalizer] } } },
});
const drain = { at: "1m", drain: "node/worker-1" };
const drained = { nodes, workloads: [runner()], timeline: [drain] };
const settings = { stuckFinalizers: [UNKNOWN] };

describe("an unknown finalizer", () => {
  it("holds a deleted pod, which stops, and leaves the verdict open", async () => {
    const { world, result } = await play(drained);
    expect(world.store.get(POD)).toMatchObject({ metadata: { finalizers: [UNKNOWN] }, status: { phase: "Failed" } });
    expect([result.status, doubtsIn(result)]).toEqual(["inconclusive", [ID]]);
    expect(doubtsIn(await prove(await prepared(drained)))).toEqual([ID]);
  });

  it("leaves a drill open", async () => {
    expect(doubtsIn(await drill((await prepared({ nodes, workloads: [runner()] })).scenario))).toEqual([ID]);
  });

  it("costs no pass on what is not deleted", async () => {
    const { result } = await play({ ...drained, timeline: [{ at: "1m", drain: "node/worker-2" }] });
    expect(result).toMatchObject({ status: "ok", unmodelled: [] });
  });

  it("is removed once it is assumed", async () => {
    const { world, result } = await play({ ...drained, assume: [ID] });
    expect([result.status, world.store.get(POD).spec.nodeName]).toEqual(["ok", "worker-2"]);
  });

  it("blocks the drain and the replacement when it is stuck", async () => {
    const { simulation, result } = await play({ ...drained, settings });
    expect(result).toMatchObject({ status: "failed", unmodelled: [] });
    expect(simulation.ending().stuck).toMatchObject([
      { problem: "notReady", rules: ["finalizers"] },
      { problem: "drainBlocked", summary: expect.stringContaining(UNKNOWN) },
    ]);
  });

  it("lets go when a patch removes it", async () => {
    const patch = { target: "pod/runner-0", merge: { metadata: { finalizers: null } } };
    const { world, result } = await play({ ...drained, settings, timeline: [drain, { at: "5m", patch }] });
    expect([result.status, world.store.get(POD).spec.nodeName]).toEqual(["ok", "worker-2"]);
    expect(world.log.all().find(({ reason }) => reason === "DrainFinished").atMs).toBe(300_000);
  });

  it("keeps holding what a dump shows past its deadline", async () => {
    const metadata = { finalizers: [UNKNOWN], deletionTimestamp: "2024-12-31T00:00:00Z" };
    const spec = { nodeName: "worker-1", containers: [{ name: "c", image: "c" }] };
    const objects = [object("Pod", "old", metadata, { spec, status: { phase: "Running" } })];
    const { result } = await play({ nodes, objects, timeline: [drain], assume: [ID] });
    expect(result).toMatchObject({ status: "failed", unmodelled: [] });
  });
});

it.each([
  "batch.kubernetes.io/job-tracking",
  "service.kubernetes.io/load-balancer-cleanup",
  "external-attacher/ebs-csi-aws-com",
  "finalizer.acme.cert-manager.io",
  "finalizers.fluxcd.io",
])("%s is removed", async (finalizer) => {
  const { result } = await play({ ...drained, workloads: [runner(finalizer)] });
  expect(result).toMatchObject({ status: "ok", unmodelled: [] });
});

describe("a claim that is in use", () => {
  const spec = { accessModes: ["ReadWriteMany"], resources: { requests: { storage: "1Gi" } }, storageClassName: "nfs" };
  const storageClass = {
    ...object("StorageClass", "nfs"),
    apiVersion: "storage.k8s.io/v1",
    provisioner: "nfs.csi.k8s.io",
  };
  const pod = { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] };
  const run = (...later) =>
    play({
      nodes,
      objects: [storageClass, object("PersistentVolumeClaim", "data", {}, { spec })],
      workloads: [{ name: "web", runningOn: ["worker-1"], pod }],
      timeline: [{ at: "1m", delete: "pvc/data" }, ...later],
    });

  it("stays Terminating, and no new pod can use it", async () => {
    const { world } = await run({ at: "2m", restart: "deployment/web" });
    expect(world.store.list("PersistentVolumeClaim")).toMatchObject([
      { metadata: { finalizers: ["kubernetes.io/pvc-protection"] } },
    ]);
    expect(messagesOf(world, "FailedScheduling")[0]).toContain('persistentvolumeclaim "data" is being deleted');
  });

  it("goes with its last pod, and its volume with it", async () => {
    const { world } = await run({ at: "2m", scale: { target: "deployment/web", replicas: 0 } });
    expect([world.store.count("PersistentVolumeClaim"), world.store.count("PersistentVolume")]).toEqual([0, 0]);
  });

  it("keeps its deleted volume", async () => {
    const [{ metadata }] = (await run()).world.store.list("PersistentVolume");
    const { world } = await run({ at: "2m", delete: `pv/${metadata.name}` });
    expect(world.store.list("PersistentVolume")[0].metadata.finalizers).toEqual(["kubernetes.io/pv-protection"]);
  });

  it("is made anew for a StatefulSet's next pod", async () => {
    const volumeClaimTemplates = [{ metadata: { name: "data" }, spec }];
    const { world, result } = await play({
      nodes,
      objects: [storageClass],
      workloads: [{ name: "db", kind: "StatefulSet", runningOn: ["worker-1"], spec: { volumeClaimTemplates } }],
      timeline: [
        { at: "1m", delete: "pvc/data-db-0" },
        { at: "2m", delete: "pod/db-0" },
      ],
    });
    expect(result.status).toBe("ok");
    expect(world.store.list("PersistentVolumeClaim")[0].metadata.creationTimestamp).toBe("2025-01-01T00:02:02Z");
  });
});

describe("an owner", () => {
  const template = { metadata: { labels: { app: "a" } }, spec: { containers: [{ name: "c", image: "c" }] } };
  const run = (metadata, timeline = []) =>
    play({
      nodes,
      timeline,
      objects: [
        {
          ...object("ReplicaSet", "a", metadata, { spec: { selector: { matchLabels: { app: "a" } }, template } }),
          apiVersion: "apps/v1",
          status: { replicas: 1 },
        },
        object("Pod", "a-1", template.metadata, { spec: { ...template.spec, nodeName: "worker-1" } }),
      ],
    });
  const deleted = (finalizer) => ({ finalizers: [finalizer], deletionTimestamp: "2025-01-01T00:00:00Z" });
  const countsIn = ({ world: { store } }) => [store.count("ReplicaSet"), store.count("Pod")];

  it("deleted in the foreground goes after its pods", async () =>
    expect(countsIn(await run(deleted("foregroundDeletion")))).toEqual([0, 0]));

  it("deleted with orphan leaves them", async () => expect(countsIn(await run(deleted("orphan")))).toEqual([0, 1]));

  it("is deleted in the background by kubectl, whatever its finalizers say", async () =>
    expect(countsIn(await run({ finalizers: ["orphan"] }, [{ at: "1m", delete: "rs/a" }]))).toEqual([0, 0]));
});

it("drains a Karpenter node before it goes", async () => {
  const patch = { target: "node/worker-1", merge: { metadata: { finalizers: ["karpenter.sh/termination"] } } };
  const { world } = await play({
    nodes,
    workloads: [{ name: "web", runningOn: ["worker-1"] }],
    timeline: [
      { at: "1m", patch },
      { at: "2m", delete: "node/worker-1" },
    ],
  });
  expect(messagesOf(world, "Evicted")).toEqual(["by the drain of Node/worker-1"]);
  expect(world.store.count("Node")).toBe(1);
});

it.each([
  [
    "61s",
    'configmaps "late" is forbidden: unable to create new content in namespace shop because it is being terminated',
  ],
  ["2m", 'namespaces "shop" not found'],
])("refuses at %s to create in a namespace that was deleted at 1m", async (at, message) => {
  const { world } = await play({
    nodes,
    workloads: [{ name: "web", namespace: "shop", runningOn: ["worker-1"] }],
    timeline: [
      { at: "1m", delete: "namespace/shop" },
      { at, apply: [object("ConfigMap", "late", { namespace: "shop" })] },
    ],
  });
  expect(messagesOf(world, "Refused")).toEqual([message]);
});
