import { expect, test } from "vitest";
import { whyNodeStays } from "../../provisioners.ts";
import { app, autoscale, budget, group, MARK } from "../testing/scenarios.ts";

const safe = (value) => ({ annotations: { [`${MARK}safe-to-evict`]: value } });
const volume = (source) => ({ pod: { volumes: [{ name: "scratch", ...source }] } });
const EMPTY_DIR = volume({ emptyDir: {} });
const SYSTEM = { namespace: "kube-system" };
const NO_DISRUPTION = { objects: [budget("web", { minAvailable: 1 })] };

const ownedBy = (kind, apiVersion) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "own", ownerReferences: [{ apiVersion, kind, name: "owner", uid: "1", controller: true }] },
  spec: { nodeName: "pool-1", containers: [{ name: "main", image: "app" }] },
});

async function judge(web, more) {
  const played = await autoscale({
    nodes: [{ name: "fixed", cpu: 16, memory: "64Gi" }],
    nodeGroups: [group("pool", { size: 1 })],
    workloads: web ? [app("web", 1, { runningOn: ["pool-1"], ...web })] : [],
    until: "10s",
    ...more,
  });
  const node = played.world.store.get("Node/pool-1");
  const rules = whyNodeStays(played.world, node).reasons.flatMap(({ rule, pod }) => (pod ? [rule] : []));
  return { rules, isUnneeded: node.spec.taints !== undefined };
}

test.each([
  ["a Deployment's pod", {}, {}, []],
  ["a Job's pod", { kind: "Job", annotations: { "simsched/run-for": "1h" } }, {}, []],
  ["a mirror pod", { kind: "Pod", annotations: { "kubernetes.io/config.mirror": "x" } }, {}, []],
  ["a DaemonSet's pod with a hostPath", { kind: "DaemonSet", ...volume({ hostPath: { path: "/" } }) }, {}, []],
  ["too few replicas, though safe", safe("true"), { flags: { "min-replica-count": 2 } }, ["MinReplicasReached"]],
  ["a bare pod", { kind: "Pod" }, {}, ["NotReplicated"]],
  ["a bare pod that is safe", { kind: "Pod", ...safe("true") }, {}, []],
  ["a custom controller's pod", undefined, { objects: [ownedBy("Rollout", "a.b/v1")] }, ["NotReplicated"]],
  [
    "the same when those are trusted",
    undefined,
    { objects: [ownedBy("Rollout", "a.b/v1")], flags: { "skip-nodes-with-custom-controller-pods": false } },
    [],
  ],
  ["a lost controller", undefined, { objects: [ownedBy("ReplicationController", "v1")] }, ["ControllerNotFound"]],
  ["a young system pod", { ...SYSTEM, age: "1m" }, {}, ["UnmovableKubeSystemPod"]],
  ["an old one, even with local storage", { ...SYSTEM, age: "2h", ...EMPTY_DIR }, {}, []],
  [
    "one with a budget",
    { ...SYSTEM, age: "1m" },
    { objects: [budget("web", { maxUnavailable: 1 }, "kube-system")] },
    [],
  ],
  ["one that is allowed", { ...SYSTEM, age: "1m" }, { flags: { "skip-nodes-with-system-pods": false } }, []],
  ["an unsafe pod", safe("false"), {}, ["NotSafeToEvictAnnotation"]],
  ["an emptyDir", EMPTY_DIR, {}, ["LocalStorageRequested"]],
  ["a hostPath", volume({ hostPath: { path: "/" } }), {}, ["LocalStorageRequested"]],
  ["an emptyDir in memory", volume({ emptyDir: { medium: "Memory" } }), {}, []],
  ["a listed emptyDir", { ...EMPTY_DIR, annotations: { [`${MARK}safe-to-evict-local-volumes`]: "a,scratch" } }, {}, []],
  ["an allowed emptyDir", EMPTY_DIR, { flags: { "skip-nodes-with-local-storage": false } }, []],
  ["a spent budget", {}, NO_DISRUPTION, ["NotEnoughPdb"]],
  ["a spent budget of a safe pod", safe("true"), NO_DISRUPTION, []],
  [
    "several faults",
    { ...EMPTY_DIR, ...safe("false") },
    NO_DISRUPTION,
    ["NotSafeToEvictAnnotation", "LocalStorageRequested", "NotEnoughPdb"],
  ],
])("%s", async (_name, web, more, rules) => {
  expect(await judge(web, more)).toEqual({ rules, isUnneeded: rules.length === 0 });
});

test("a system pod stops holding its node at the first recheck after it is an hour old", async () => {
  const { removed } = await autoscale({
    nodes: [{ name: "fixed", cpu: 16, memory: "64Gi" }],
    nodeGroups: [group("pool", { size: 1 })],
    workloads: [app("web", 1, { runningOn: ["pool-1"], ...SYSTEM, age: "2m" })],
  });
  expect(removed).toEqual([`pool-1@${3610 + 620}`]);
});

test("a pod that should long have been gone holds nothing", async () => {
  const { removed } = await autoscale({
    nodeGroups: [group("pool", { size: 1 })],
    workloads: [app("web", 3, { kind: "Pod", runningOn: ["pool-1"] })],
    timeline: [
      { at: "0s", fail: "node/pool-1" },
      { at: "1s", delete: "pod/web" },
    ],
  });
  expect(removed).toEqual([`pool-1@${100 + 1215}`]);
});
