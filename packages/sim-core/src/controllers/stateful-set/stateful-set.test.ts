import { describe, expect, test } from "vitest";
import { messagesOf } from "../../testing/world.ts";
import { badRelease, blockedAs, NEVER_READY, playWeb, podNames, rollBack, secondsOf } from "../testing/workloads.ts";

const WEB = "StatefulSet/default/web";
const restart = { restart: WEB };
const scale = (replicas) => ({ scale: { target: WEB, replicas } });
const playSet = (spec, steps, scenario) => playWeb({ kind: "StatefulSet", replicas: 3, spec }, steps, scenario);
const deleted = (world) => messagesOf(world, "SuccessfulDelete").map((message) => message.split(" ")[2]);

test.each([
  [{}, [0, 5, 10], [60, 62]],
  [{ minReadySeconds: 10 }, [0, 15, 30], [60, 62]],
  [{ podManagementPolicy: "Parallel" }, [0, 0, 0], [60, 60]],
])("with %j pods start at %j and stop at %j", async (spec, starts, stops) => {
  const { world } = await playSet(spec, [scale(1)]);
  expect([secondsOf(world, "SuccessfulCreate"), secondsOf(world, "SuccessfulDelete")]).toEqual([starts, stops]);
  expect(messagesOf(world, "SuccessfulCreate")[0]).toBe("create Pod web-0 in StatefulSet web successful");
});

test.each([
  ["OrderedReady", ["0 1 2 3"]],
  ["Parallel", ["0 1 2 3", "0 2 1 3"]],
])("under %s four pods can be created in the orders %j", async (podManagementPolicy, expected) => {
  const orders = new Set();
  for (let seed = 1; seed <= 12; seed++) {
    const { world } = await playWeb({ kind: "StatefulSet", replicas: 4, spec: { podManagementPolicy } }, [], { seed });
    orders.add(messagesOf(world, "SuccessfulCreate").join().match(/\d/g).join(" "));
  }
  expect([...orders].sort()).toEqual(expected);
});

test("ordinals can start elsewhere", async () => {
  expect(podNames((await playSet({ ordinals: { start: 5 } })).world)).toEqual(["web-5", "web-6", "web-7"]);
});

test.each([
  [{}, ["web-2", "web-1", "web-0"]],
  [{ podManagementPolicy: "Parallel" }, ["web-2", "web-1", "web-0"]],
  [{ updateStrategy: { rollingUpdate: { partition: 2 } } }, ["web-2"]],
  [{ updateStrategy: { type: "OnDelete" } }, []],
])("an update with %j replaces %j", async (spec, pods) => {
  const { world, result } = await playSet(spec, [restart]);
  expect(deleted(world)).toEqual(pods);
  expect([result.ending, result.workloads[WEB].updated]).toEqual(["settled", pods.length]);
});

test.each([
  [{ updateStrategy: { rollingUpdate: { partition: 2 } } }, 1],
  [{ updateStrategy: { type: "OnDelete" } }, 1],
])("with %j a deleted pod comes back so that %i is updated", async (spec, updated) => {
  const { result } = await playSet(spec, [restart, { delete: "pod/web-0" }]);
  expect(result.workloads[WEB]).toMatchObject({ ready: 3, updated });
});

describe("a bad revision", () => {
  test("stops at the first pod", async () => {
    const { simulation } = await playSet({}, [badRelease(WEB)]);
    expect(blockedAs(simulation, "rolloutStalled")).toEqual([
      "2 old pods may not be replaced until web-2 is Ready: a StatefulSet updates one pod at a time.",
    ]);
  });

  test("outlasts the rollback, until its pod is deleted", async () => {
    const { simulation } = await playSet({}, [badRelease(WEB), rollBack(WEB)]);
    expect(simulation.ending().blockers.find(({ problem }) => problem === "rolloutStalled")).toMatchObject({
      summary: "web-2 keeps its old revision: with OrderedReady, no pod is updated until all are Ready.",
      details: [[expect.stringContaining("kubectl delete pod web-2 -n default")]],
    });
    const { result } = await playSet({}, [badRelease(WEB), rollBack(WEB), { delete: "pod/web-2" }]);
    expect(result.ending).toBe("settled");
  });

  test("is rolled back by a Parallel set", async () => {
    const { result } = await playSet({ podManagementPolicy: "Parallel" }, [badRelease(WEB), rollBack(WEB)]);
    expect(result.workloads[WEB]).toMatchObject({ ready: 3, replaced: 1 });
  });

  test("holds back the pods after it", async () => {
    const { simulation } = await playWeb({ kind: "StatefulSet", replicas: 3, annotations: NEVER_READY });
    expect(blockedAs(simulation, "rolloutStalled")).toEqual([
      "2 more pods may not be created until web-0 is Ready: podManagementPolicy is OrderedReady.",
    ]);
  });
});

describe("claim templates", () => {
  const objects = [
    {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: "disk" },
      provisioner: "disk.example.com",
    },
  ];
  const claim = {
    storageClassName: "disk",
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage: "1Gi" } },
  };
  const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim }];

  test.each([
    [{}, scale(1), ["data-web-0", "data-web-1", "data-web-2"]],
    [{}, { delete: WEB }, ["data-web-0", "data-web-1", "data-web-2"]],
    [{ whenScaled: "Delete" }, scale(1), ["data-web-0"]],
    [{ whenScaled: "Delete" }, restart, ["data-web-0", "data-web-1", "data-web-2"]],
    [{ whenDeleted: "Delete" }, { delete: WEB }, []],
  ])("with retention %j, %j leaves %j", async (persistentVolumeClaimRetentionPolicy, step, left) => {
    const { world } = await playSet({ volumeClaimTemplates, persistentVolumeClaimRetentionPolicy }, [step], {
      objects,
    });
    expect(
      world.store
        .list("PersistentVolumeClaim")
        .map(({ metadata }) => metadata.name)
        .sort(),
    ).toEqual(left);
    expect(messagesOf(world, "SuccessfulCreate").filter((message) => message.startsWith("create Claim"))).toHaveLength(
      3,
    );
  });
});
