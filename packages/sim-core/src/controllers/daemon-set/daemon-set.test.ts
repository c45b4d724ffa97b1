import { expect, test } from "vitest";
import { node, workload } from "../../testing/builders.ts";
import { messagesOf } from "../../testing/world.ts";
import { badRelease, blockedAs, playWeb, rollBack, secondsOf, workers } from "../testing/workloads.ts";
import { daemonPodFor, placementOn, targetNodeOf } from "./placement.ts";

const WEB = "DaemonSet/default/web";
const rolling = (maxSurge, maxUnavailable) => ({ updateStrategy: { rollingUpdate: { maxSurge, maxUnavailable } } });
const playSet = (spec, steps, scenario) => playWeb({ kind: "DaemonSet", spec }, steps, scenario);

test.each([
  [{}, {}, "run"],
  [{}, { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }, "run"],
  [{}, { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" }, "keep"],
  [{}, { key: "gpu", effect: "NoExecute" }, "none"],
  [{ tolerations: [{ operator: "Exists" }] }, { key: "gpu", effect: "NoExecute" }, "run"],
  [{ hostNetwork: true }, { key: "node.kubernetes.io/network-unavailable", effect: "NoSchedule" }, "run"],
  [{ nodeSelector: { pool: "edge" } }, {}, "none"],
])("a pod with %j on a node with taint %j: %s", (pod, taint, placement) => {
  const set = workload("DaemonSet", "web", { pod });
  const target = node("a", { taints: taint.key && [taint] });
  const wanted = daemonPodFor(set, target);
  expect([placementOn(set, target), wanted && targetNodeOf(wanted)]).toEqual([
    placement,
    placement === "run" ? "a" : undefined,
  ]);
});

test.each([
  [{}, [60, 67, 74], [62, 69, 76]],
  [rolling(0, "50%"), [60, 60, 67], [62, 62, 69]],
  [rolling(1, 0), [65, 70, 75], [60, 65, 70]],
  [{ ...rolling(1, 0), minReadySeconds: 10 }, [75, 90, 105], [60, 75, 90]],
  [{ updateStrategy: { type: "OnDelete" } }, [], []],
])("an update with %j stops pods at %j and starts them at %j", async (spec, stops, starts) => {
  const { world, result } = await playSet(spec, [{ restart: WEB }]);
  expect([secondsOf(world, "SuccessfulDelete"), secondsOf(world, "SuccessfulCreate").slice(3)]).toEqual([
    stops,
    starts,
  ]);
  expect(result.workloads[WEB]).toMatchObject({ ready: 3, updated: stops.length });
});

test("a bad release stops at its allowance, and a rollback replaces it at once", async () => {
  const { simulation } = await playSet({}, [badRelease(WEB)]);
  expect(blockedAs(simulation, "rolloutStalled")).toEqual([
    expect.stringMatching(/^2 old pods may not be replaced: maxUnavailable 1 is used up by worker-\d,/),
  ]);
  const { result } = await playSet({}, [badRelease(WEB), rollBack(WEB)]);
  expect(result.workloads[WEB]).toMatchObject({ ready: 3, updated: 3, replaced: 1 });
});

test("follows nodes as they come, go and change their labels", async () => {
  const relabel = { patch: { target: "node/worker-1", merge: { metadata: { labels: { pool: "other" } } } } };
  const steps = [{ apply: [node("late", { labels: { pool: "edge" } })] }, relabel, { delete: "node/worker-2" }];
  const { result } = await playWeb({ kind: "DaemonSet", pod: { nodeSelector: { pool: "edge" } } }, steps, {
    nodes: workers(3, { labels: { pool: "edge" } }),
  });
  expect(result.workloads[WEB].nodes).toEqual({ late: 1, "worker-3": 1 });
});

test("backs off from a kubelet that rejects its pod", async () => {
  const { world } = await playWeb({ kind: "DaemonSet", cpu: 100, pod: { nodeName: "worker-1" } }, [], { until: "20s" });
  expect(secondsOf(world, "FailedDaemonPod")).toEqual([0, 1, 3, 7, 15]);
  expect(messagesOf(world, "FailedDaemonPod")[0]).toMatch(
    /^Found failed daemon pod default\/web-\w+ on node worker-1, will try to kill it$/,
  );
});
