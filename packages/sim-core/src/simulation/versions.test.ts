// Behaviours that differ by version and that no recording shows.
import { expect, test } from "vitest";
import { featuresOf } from "../api/features.ts";
import { autoscalerSettingsSchema, flagsOf } from "../provisioning/cluster-autoscaler/settings.ts";
import { node, pod, workload } from "../testing/builders.ts";
import { play } from "../testing/play.ts";

const on = (kubernetes, scenario) => play({ ...scenario, settings: { kubernetes } });
const podsOf = ({ world }) => world.store.list("Pod");
const eventsOf = ({ result }, reason) => result.events.filter((event) => event.reason === reason);
const nodes = [{ name: "worker", cpu: 2, memory: "8Gi", zone: "a" }];

test("the version is the stated one, else the newest kubelet's, else 1.34", async () => {
  const running = (name, kubeletVersion) => ({
    ...node(name),
    status: { ...node(name).status, nodeInfo: { kubeletVersion } },
  });
  const objects = [running("a", "v1.31.9-eks-1"), running("b", "v1.32.1-gke.2")];
  const runs = await Promise.all([on("1.36.2", { objects }), play({ objects }), play({ nodes })]);
  expect(runs.map(({ result }) => result.kubernetes)).toEqual(["1.36", "1.32", "1.34"]);
});

test.each([
  ["1.29", "1.31"],
  ["1.40", "1.37"],
])("%s runs as %s, and says so", async (asked, nearest) => {
  const { result } = await on(asked, { nodes });
  expect(result.kubernetes).toBe(nearest);
  expect(JSON.stringify(result)).toContain(`does not know Kubernetes ${asked}, and runs it as ${nearest}`);
});

test("a behaviour can be turned off again in a patch release", () => {
  const versions = ["1.34", "1.35.3", "1.35.4", "1.35", "1.36", "1.37.0"];
  expect(versions.filter((version) => featuresOf(version).statefulSetMaxUnavailable)).toEqual(["1.35.3", "1.37.0"]);
});

test.each([
  ["1.33", "worker"],
  ["1.34", undefined],
])("pod-level requests count only where the server keeps them: %s", async (version, nodeName) => {
  const timeline = [{ at: "1m", apply: pod("big", { resources: { requests: { cpu: "3" } } }) }];
  expect(podsOf(await on(version, { nodes, timeline }))[0].spec.nodeName).toBe(nodeName);
});

test.each([
  ["1.33", 2],
  ["1.34", 1],
])("a sidecar's host port: on %s, %i of 2 replicas fit one node", async (version, placed) => {
  const initContainers = [
    { name: "proxy", image: "p", restartPolicy: "Always", ports: [{ containerPort: 80, hostPort: 80 }] },
  ];
  const run = await on(version, { nodes, workloads: [{ name: "web", replicas: 2, pod: { initContainers } }] });
  expect(podsOf(run).filter(({ status }) => status.phase === "Running")).toHaveLength(placed);
});

test.each([
  ["1.34", undefined],
  ["1.35", "a"],
])("binding copies the node's zone: %s", async (version, zone) => {
  const run = await on(version, { nodes, workloads: [{ name: "web" }] });
  expect(podsOf(run)[0].metadata.labels["topology.kubernetes.io/zone"]).toBe(zone);
});

test.each([
  ["1.32", 61],
  ["1.33", 60.2],
])("a pod that is backing off: on %s it is placed at %d s", async (version, at) => {
  const timeline = [
    { at: "0s", cordon: "node/worker" },
    { at: "60s", apply: pod("late") },
    { at: "60200ms", uncordon: "node/worker" },
  ];
  expect(eventsOf(await on(version, { nodes, timeline }), "Scheduled")).toMatchObject([{ at }]);
});

test.each([
  ["1.36", false],
  ["1.37", true],
])("a preemption names its node: %s", async (version, isNamed) => {
  const high = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 10 };
  const timeline = [{ at: "1m", apply: pod("urgent", { cpu: "2", priorityClassName: "high" }) }];
  const run = await on(version, { nodes, objects: [high, pod("idle", { cpu: "1" })], timeline });
  const text = "preemption: found a potential placement for pod on node worker, preempting 1 victims";
  expect(eventsOf(run, "FailedScheduling")[0].message.endsWith(text)).toBe(isNamed);
});

test.each([
  ["1.36", "50%", 4],
  ["1.37", "50%", 3],
  ["1.37", "10%", 4],
  ["1.37", 4, 1],
])("on %s, a StatefulSet of 5 with maxUnavailable %s keeps %i", async (version, maxUnavailable, fewest) => {
  const updateStrategy = { rollingUpdate: { maxUnavailable } };
  const objects = [workload("StatefulSet", "db", { replicas: 5, updateStrategy })];
  const available = (atLeast) => ({ name: `keeps-${atLeast}`, available: { target: "statefulset/db", atLeast } });
  const timeline = [{ at: "5m", restart: "statefulset/db" }];
  const { result } = await on(version, {
    nodes,
    objects,
    timeline,
    expect: [available(fewest), available(fewest + 1)],
  });
  expect(result.expectations.slice(0, 2).map(({ verdict }) => verdict)).toEqual(["held", "violated"]);
  expect(result.workloads["StatefulSet/default/db"]).toMatchObject({ ready: 5, updated: 5 });
});

test.each([
  ["1.34", 13],
  ["1.35", 10],
])("an HPA's own tolerance: on %s, 30%% over the target gives %i replicas", async (version, ready) => {
  const hpa = {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { name: "web" },
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" },
      maxReplicas: 15,
      metrics: [
        { type: "Resource", resource: { name: "cpu", target: { type: "AverageValue", averageValue: "100m" } } },
      ],
      behavior: { scaleUp: { tolerance: "500m" } },
    },
  };
  const timeline = [{ at: "1m", load: { target: "deployment/web", cpu: "1300m" } }];
  const workloads = [{ name: "web", replicas: 10, cpu: "100m" }];
  const { result } = await on(version, { nodes, workloads, objects: [hpa], timeline });
  expect(result.workloads["Deployment/default/web"].ready).toBe(ready);
});

test("the Cluster Autoscaler has its version's defaults, and a given flag wins", () => {
  const flagsOn = (version, given) => flagsOf(autoscalerSettingsSchema.parse(given), featuresOf(version));
  const [timeout, cordon] = ["blocking-system-pod-distruption-timeout", "cordon-node-before-terminating"];
  expect(flagsOn("1.32")).toMatchObject({ expander: ["random"], [timeout]: Number.POSITIVE_INFINITY, [cordon]: false });
  expect(flagsOn("1.33")).toMatchObject({ expander: ["least-waste"], [timeout]: 3_600_000, [cordon]: false });
  expect(flagsOn("1.35")).toMatchObject({ [cordon]: true, "frequent-loops-enabled": true });
  expect(flagsOn("1.31", { expander: "most-pods", [cordon]: "true", "max-empty-bulk-delete": 3 })).toMatchObject({
    expander: ["most-pods"],
    [cordon]: true,
    "max-scale-down-parallelism": 3,
  });
});
