import { describe, expect, test } from "vitest";
import { conditionOf } from "../../api/conditions.ts";
import { messagesOf } from "../../testing/world.ts";
import { badRelease, blockedAs, patchSpec, playWeb, podsIn, rollBack, secondsOf } from "../testing/workloads.ts";
import { isRolledOut } from "../workloads.ts";
import { maxSurgeOf, maxUnavailableOf } from "./bounds.ts";
import { revisionOf } from "./replica-sets.ts";

const WEB = "Deployment/default/web";
const restart = { restart: WEB };
const scale = (replicas) => ({ scale: { target: WEB, replicas } });
const rolling = (maxSurge, maxUnavailable) => ({ strategy: { rollingUpdate: { maxSurge, maxUnavailable } } });
const setsOf = (world) => world.store.list("ReplicaSet").sort((a, b) => revisionOf(a) - revisionOf(b));
const sizesOf = (world) => setsOf(world).map(({ spec }) => spec.replicas);

test.each([
  [3, "25%", "25%", 1, 0],
  [10, "25%", "25%", 3, 2],
  [3, 0, "25%", 0, 1],
  [2, 1, 5, 1, 2],
  [0, "25%", "25%", 0, 0],
])(
  "%i replicas with maxSurge %s and maxUnavailable %s may go %i over and %i under",
  (replicas, surge, unavailable, over, under) => {
    const deployment = { spec: { replicas, ...rolling(surge, unavailable) } };
    expect([maxSurgeOf(deployment), maxUnavailableOf(deployment)]).toEqual([over, under]);
  },
);

describe("a rolling update", () => {
  test("replaces pods in turn, with Kubernetes' events", async () => {
    const { world } = await playWeb({ replicas: 2 }, [restart]);
    expect(messagesOf(world, "ScalingReplicaSet").map((text) => text.replace(/ replica set web-\w+/, ""))).toEqual([
      "Scaled up from 0 to 2",
      "Scaled up from 0 to 1",
      "Scaled down from 2 to 1",
      "Scaled up from 1 to 2",
      "Scaled down from 1 to 0",
    ]);
  });

  test("waits for minReadySeconds", async () => {
    const { world } = await playWeb({ replicas: 2, spec: { minReadySeconds: 20 } }, [restart]);
    expect(secondsOf(world, "SuccessfulDelete")).toEqual([85, 110]);
  });

  test("gives its pods one set of labels and owners", async () => {
    const { world } = await playWeb({ replicas: 3 });
    for (const field of ["labels", "ownerReferences"])
      expect(new Set(podsIn(world).map(({ metadata }) => metadata[field])).size).toBe(1);
  });

  test.each([
    ["grows in proportion", 15, [11, 7]],
    ["shrinks in proportion, and then goes on", 4, [2, 4]],
  ])("%s when it is scaled half way", async (_name, replicas, sizes) => {
    const { world } = await playWeb({ replicas: 10, spec: rolling(3, 2) }, [badRelease(WEB), scale(replicas)]);
    expect(sizesOf(world)).toEqual(sizes);
  });

  test("that is overtaken gives up its unavailable pods first", async () => {
    const mend = patchSpec(WEB, { template: { metadata: { annotations: { "simsched/startup": "1h" } } } });
    const { world } = await playWeb({ replicas: 4 }, [badRelease(WEB), mend], { until: "3m" });
    expect(sizesOf(world)).toEqual([3, 0, 2]);
  });

  test("goes back to the old ReplicaSet under a new revision", async () => {
    const { world, result } = await playWeb({ replicas: 3 }, [badRelease(WEB), rollBack(WEB)]);
    expect(setsOf(world).map((set) => [revisionOf(set), set.spec.replicas])).toEqual([
      [2, 0],
      [3, 3],
    ]);
    expect(result.workloads[WEB].replaced).toBe(0);
  });

  test("keeps only so much history", async () => {
    const { world } = await playWeb({ spec: { revisionHistoryLimit: 1 } }, [restart, restart, restart]);
    expect(setsOf(world).map(revisionOf)).toEqual([3, 4]);
  });

  test("is not rolled out while its status is still that of the last template", async () => {
    const { world } = await playWeb({ replicas: 2 });
    const before = world.store.get(WEB);
    const template = {
      ...before.spec.template,
      metadata: { ...before.spec.template.metadata, annotations: { a: "b" } },
    };
    expect(isRolledOut(world.store, before)).toBe(true);
    expect(isRolledOut(world.store, { ...before, spec: { ...before.spec, template } })).toBe(false);
  });
});

test("Recreate starts no pod until the last old one is gone", async () => {
  const web = { replicas: 2, annotations: { "simsched/shutdown": "25s" }, spec: { strategy: { type: "Recreate" } } };
  const { world } = await playWeb(web, [restart]);
  expect(secondsOf(world, "SuccessfulCreate")).toEqual([0, 0, 85, 85]);
});

test("a paused Deployment scales, and rolls when it is resumed", async () => {
  const steps = [patchSpec(WEB, { paused: true }), badRelease(WEB), scale(5)];
  const paused = await playWeb({ replicas: 3 }, steps);
  expect(sizesOf(paused.world)).toEqual([5]);
  expect(blockedAs(paused.simulation, "rolloutStalled")).toEqual([
    "The rollout is paused, and goes on when it is resumed.",
  ]);
  expect(sizesOf((await playWeb({ replicas: 3 }, [...steps, patchSpec(WEB, { paused: false })])).world)).toEqual([
    4, 3,
  ]);
});

describe("the progress deadline", () => {
  test("marks a stalled rollout, counting from its last progress", async () => {
    const { world, result } = await playWeb({ replicas: 3, spec: { progressDeadlineSeconds: 90 } }, [badRelease(WEB)]);
    expect(secondsOf(world, "ProgressDeadlineExceeded")).toEqual([151]);
    expect(conditionOf(world.store.get(WEB), "Progressing").status).toBe("False");
    expect(result.ending).toBe("stuck");
  });

  test("does not apply to pods lost after the rollout", async () => {
    const { world } = await playWeb(
      { replicas: 1, pod: { nodeSelector: { "kubernetes.io/hostname": "worker-1" } } },
      [{ drain: "node/worker-1" }],
      { until: "1h" },
    );
    expect(secondsOf(world, "ProgressDeadlineExceeded")).toEqual([]);
  });
});

test.each([
  [3, {}, "No old pod may stop: maxUnavailable 25% of 3 rounds down to 0."],
  [3, rolling(1, 0), "No old pod may stop: maxUnavailable is 0."],
  [4, {}, "No more old pods may stop: with maxUnavailable 25%, 3 of 4 must stay available, and 3 are."],
])("a stalled rollout of %i with %j gives its arithmetic", async (replicas, spec, summary) => {
  const { simulation } = await playWeb({ replicas, spec }, [badRelease(WEB)]);
  expect(blockedAs(simulation, "rolloutStalled")).toEqual([summary]);
});

describe("under admission", () => {
  const quota = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "few" }, spec: { hard: { pods: "2" } } };

  test("a refused pod is explained, and created at the next turn of the backoff once it can be", async () => {
    const refused = await playWeb({ replicas: 3 }, [], { objects: [quota] });
    expect(blockedAs(refused.simulation, "refused")).toEqual([expect.stringContaining("exceeded quota: few")]);
    expect(conditionOf(refused.world.store.get(WEB), "ReplicaFailure").reason).toBe("FailedCreate");
    const freed = await playWeb({ replicas: 3 }, [{ delete: "quota/few" }], { objects: [quota] });
    expect(secondsOf(freed.world, "SuccessfulCreate")).toEqual([0, 0, 81.915]);
    expect(freed.result.ending).toBe("settled");
  });

  test("a policy that changes ReplicaSets makes it create them without end", async () => {
    const apiVersion = "admissionregistration.k8s.io/v1beta1";
    const expression = '[JSONPatch{op: "add", path: "/spec/template/metadata/labels/added", value: "yes"}]';
    const spec = {
      matchConstraints: {
        resourceRules: [
          { apiGroups: ["apps"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["replicasets"] },
        ],
      },
      reinvocationPolicy: "Never",
      mutations: [{ patchType: "JSONPatch", jsonPatch: { expression } }],
    };
    const objects = [
      { apiVersion, kind: "MutatingAdmissionPolicy", metadata: { name: "add" }, spec },
      { apiVersion, kind: "MutatingAdmissionPolicyBinding", metadata: { name: "add" }, spec: { policyName: "add" } },
    ];
    const { world, result } = await playWeb({ replicas: 1 }, [], { objects });
    expect(result.ending).toBe("looping");
    expect(world.store.get(WEB).status.collisionCount).toBeGreaterThan(10);
  });
});

test("deleting it deletes its ReplicaSets and pods", async () => {
  const { world } = await playWeb({ replicas: 3 }, [restart, { delete: WEB }]);
  expect([setsOf(world), podsIn(world)]).toEqual([[], []]);
});
