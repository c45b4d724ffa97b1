import { describe, expect, test } from "vitest";
import { pod, workload } from "../../testing/builders.ts";
import { play } from "../../testing/play.ts";
import { badRelease, playWeb, podNames, podsIn, secondsOf, workers } from "../testing/workloads.ts";

const KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"];
const NODES = ["worker-1", "worker-2", "worker-3"];
const churn = (world) => secondsOf(world, "SuccessfulCreate").length + secondsOf(world, "SuccessfulDelete").length;

describe("runningOn", () => {
  test.each(KINDS)("a %s is left as it is", async (kind) => {
    const { world, result } = await playWeb({ kind, runningOn: NODES, spec: { minReadySeconds: 30 } });
    expect(result.workloads[`${kind}/default/web`]).toMatchObject({ ready: 3, updated: 3 });
    expect([churn(world), world.nowMs]).toEqual([0, 0]);
  });

  test.each(["Deployment", "StatefulSet", "DaemonSet"])("a %s rolls from the first instant", async (kind) => {
    const { result } = await playWeb({ kind, runningOn: NODES }, [{ at: "0s", restart: `${kind}/web` }]);
    expect(result.workloads[`${kind}/default/web`]).toMatchObject({ ready: 3, updated: 3, replaced: 3 });
  });

  test("pods are as old as their workload, and those that are missing are created", async () => {
    const { world } = await playWeb({ replicas: 2, runningOn: ["worker-1"], age: "1h" }, [], {
      startsAt: "2025-06-01T12:00:00Z",
    });
    expect(podsIn(world).map(({ status }) => status.startTime)).toEqual([
      "2025-06-01T11:00:00Z",
      "2025-06-01T12:00:00Z",
    ]);
  });

  test("claims are bound where their pods run", async () => {
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    const { world } = await playWeb({
      kind: "StatefulSet",
      runningOn: ["worker-1"],
      spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec }] },
    });
    expect(world.store.get("PersistentVolumeClaim/default/data-web-0").status.phase).toBe("Bound");
  });
});

describe.each([
  ["whole", []],
  ["without ReplicaSets and revisions", ["ReplicaSet", "ControllerRevision"]],
])("a dump, %s,", (_name, omitted) => {
  const dumpOf = ({ store }) =>
    store
      .kinds()
      .filter((kind) => !omitted.includes(kind))
      .flatMap((kind) => store.list(kind));
  const kinds = ["Deployment", "StatefulSet", "DaemonSet"];
  const playKind = (kind, steps, scenario) =>
    playWeb({ kind, replicas: kind === "DaemonSet" ? undefined : 3 }, steps, scenario);

  test.each(kinds)("of a healthy %s changes nothing", async (kind) => {
    const source = await playKind(kind, [{ restart: `${kind}/web` }]);
    const { world } = await play({ objects: dumpOf(source.world) });
    expect([podNames(world), churn(world)]).toEqual([podNames(source.world), 0]);
  });

  test.each(kinds)("of a %s in mid-rollout carries on, and keeps the new pods", async (kind) => {
    const source = await playKind(kind, [{ restart: `${kind}/web` }], { until: "63s" });
    const { world, result } = await play({ objects: dumpOf(source.world) });
    expect(result.workloads[`${kind}/default/web`]).toMatchObject({ ready: 3, updated: 3 });
    expect(secondsOf(world, "SuccessfulCreate")).toHaveLength(2);
  });

  test.each(kinds)("of a stalled %s stays stalled", async (kind) => {
    const source = await playKind(kind, [badRelease(`${kind}/web`)]);
    const { world, result } = await play({ objects: dumpOf(source.world) });
    expect([result.ending, churn(world)]).toEqual(["stuck", 0]);
  });
});

test("a revision whose data is trimmed away is rebuilt", async () => {
  const { world: source } = await playWeb({ kind: "StatefulSet", replicas: 2 });
  const dump = source.store.kinds().flatMap((kind) => source.store.list(kind));
  const { world } = await play({ objects: dump.map((object) => ({ ...object, data: undefined })) });
  expect([podNames(world), churn(world)]).toEqual([["web-0", "web-1"], 0]);
});

test("ownerless pods without a status are the Running pods of the Deployment that selects them", async () => {
  const pods = ["a", "b"].map((name) => ({
    ...pod(name, { labels: { app: "web" }, nodeName: "worker-1" }),
    status: undefined,
  }));
  const deployment = { ...workload("Deployment", "web", { replicas: 2 }), status: { replicas: 2 } };
  const { world, result } = await play({ nodes: workers(2), objects: [deployment, ...pods] });
  expect(result.workloads["Deployment/default/web"]).toMatchObject({ ready: 2, updated: 2 });
  expect(podNames(world)).toEqual(["a", "b"]);
});

describe("a pod whose owner is not simulated", () => {
  const owned = (kind, metadata) => {
    const base = pod("db-1", { nodeName: "worker-1" });
    const ownerReferences = [
      { apiVersion: kind === "Cluster" ? "example.com/v1" : "apps/v1", kind, name: "db", controller: true },
    ];
    return { ...base, metadata: { ...base.metadata, ownerReferences, ...metadata } };
  };
  const drain = { at: "1m", drain: "node/worker-1" };

  test.each([
    ["Cluster", {}, /^db-1$/, 62],
    ["StatefulSet", { generateName: "db-" }, /^db-1$/, 62],
    ["ReplicaSet", { generateName: "db-" }, /^db-\w{5}$/, 60],
  ])("of a %s stays, and comes back when it is evicted", async (kind, metadata, name, atSeconds) => {
    const { world, simulation } = await play({
      nodes: workers(2),
      objects: [owned(kind, metadata)],
      timeline: [drain],
    });
    expect(podsIn(world).map(({ metadata, spec }) => [metadata.name, spec.nodeName])).toEqual([
      [expect.stringMatching(name), "worker-2"],
    ]);
    expect(secondsOf(world, "Recreated")).toEqual([atSeconds]);
    expect(simulation.notices()).toContainEqual(expect.objectContaining({ kind: "assumption", id: `owner/${kind}` }));
  });
});
