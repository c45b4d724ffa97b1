import { expect, test } from "vitest";
import { play, sourceOf } from "../../testing/play.ts";
import { suggest } from "./suggest.ts";

const workers = (count) => [{ name: "worker", count, cpu: 4, memory: "8Gi" }];
const budget = (name, matchLabels) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name },
  spec: { maxUnavailable: 1, selector: { matchLabels } },
});
const hpa = (name) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "api" }, minReplicas: 2, maxReplicas: 6 },
});
const deployment = (image) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "api" },
  spec: {
    replicas: 2,
    selector: { matchLabels: { app: "api" } },
    template: {
      metadata: { labels: { app: "api" } },
      spec: { containers: [{ name: "api", image, resources: { requests: { cpu: 3 } } }] },
    },
  },
});
const job = (more) => ({ name: "migrate", kind: "Job", annotations: { "simsched/run-for": "10s" }, ...more });
const shop = { name: "shop", cpu: "100m", labels: { chart: "shop" }, runningOn: ["worker-1", "worker-2"] };
const onLastWorker = { nodeSelector: { "kubernetes.io/hostname": "worker-3" } };
const drain = [{ at: "5m", drain: "node/worker-1" }];
const loaded = {
  nodes: workers(2),
  timeline: [{ at: "2m", load: { target: "deployment/api", cpu: 2 } }],
  until: "15m",
  expect: [{ name: "grows", from: "10m", available: { target: "deployment/api", atLeast: 5 } }],
};
const api = { name: "api", cpu: "200m", replicas: 2 };
const pool = (size) => [{ name: "pool", min: 1, max: 3, size, node: { cpu: 2, memory: "4Gi" } }];
const shrinks = { until: "1h", expect: [{ name: "shrinks", nodes: { group: "pool", atMost: 1 } }] };
const evictedJob = {
  nodes: workers(2),
  workloads: [job({ annotations: { "simsched/run-for": "10m" }, spec: { backoffLimit: 0 } })],
  timeline: [
    { at: "1m", drain: "node/worker-1" },
    { at: "2m", uncordon: "node/worker-1" },
    { at: "3m", drain: "node/worker-2" },
  ],
  expect: [{ name: "done", event: { target: "job/migrate", reason: "Completed", atLeast: 1 } }],
};

const CASES = {
  "Let api stop an old pod before starting a new one": {
    nodes: workers(2),
    objects: [deployment("api:1")],
    timeline: [{ at: "10m", apply: [deployment("api:2")] }],
  },
  "Leave the pods of Jobs out of budget shop": {
    nodes: workers(3),
    objects: [budget("shop", { chart: "shop" })],
    workloads: [shop, job({ labels: { chart: "shop" }, pod: onLastWorker })],
    timeline: drain,
  },
  "Let budget all select only the pods of shop": {
    nodes: workers(3),
    objects: [budget("all", { chart: "shop" })],
    workloads: [shop, { name: "logs", kind: "DaemonSet", labels: { chart: "shop" } }],
    timeline: drain,
    expect: [{ name: "drains", drained: { node: "worker-1", within: "10m" } }],
  },
  "Remove budget chart, which overlaps another": {
    nodes: workers(3),
    objects: [budget("chart", { chart: "shop" }), budget("app", { app: "shop" })],
    workloads: [shop],
    timeline: drain,
  },
  "Raise the maxUnavailable of agent to 3": {
    nodes: workers(5),
    workloads: [{ name: "agent", kind: "DaemonSet", cpu: "100m" }],
    timeline: [
      { at: "1m", fail: "node/worker-4" },
      { at: "1m", fail: "node/worker-5" },
      { at: "10m", restart: "daemonset/agent" },
    ],
    expect: [
      { name: "rolls", from: "10m", event: { target: "daemonset/agent", reason: "SuccessfulCreate", atLeast: 3 } },
    ],
  },
  "Do not count the evicted pods of migrate as failures": evictedJob,
  "Raise the backoffLimit of migrate from 0 to 6": evictedJob,
  "Remove HPA second, since another also scales api": {
    ...loaded,
    objects: [hpa("first"), hpa("second")],
    workloads: [api],
  },
  "Label the pods of migrate so that the selector of api does not match them": {
    ...loaded,
    objects: [hpa("api")],
    workloads: [api, job({ labels: { app: "api" } })],
  },
  "Run the autoscaler with --ignore-daemonsets-utilization=true": {
    nodeGroups: pool(2),
    workloads: [{ name: "agents", kind: "DaemonSet", cpu: "1100m" }],
    ...shrinks,
  },
  "Run the autoscaler with --skip-nodes-with-local-storage=false": {
    nodeGroups: pool(2),
    workloads: [{ ...api, runningOn: ["pool-1", "pool-2"], pod: { volumes: [{ name: "tmp", emptyDir: {} }] } }],
    ...shrinks,
  },
  "Run the autoscaler with --max-nodes-total=2": {
    nodeGroups: pool(1),
    settings: { autoscaler: { "max-nodes-total": 1 } },
    workloads: [{ ...api, cpu: "1500m" }],
  },
};

test.each(Object.entries(CASES))("%s: it is offered, and works when pasted", async (title, scenario) => {
  const { fixes } = await suggest(sourceOf(scenario), { seeds: 2 });
  const fix = fixes.find((offered) => offered.title === title);
  expect(fix, fixes.map((offered) => offered.title).join("\n")).toMatchObject({ prevents: true });

  const pasted = { ...scenario, variants: [{ name: "fix", ...fix.variant }] };
  expect((await play(pasted, { variant: "fix", seed: 99 })).result.ok).toBe(true);
});

test("whether a new flag ends an incident is not known, since no action sets one", async () => {
  const { fixes } = await suggest(sourceOf(CASES["Run the autoscaler with --max-nodes-total=2"]), { seeds: 2 });
  expect(fixes.find(({ variant }) => variant.settings)).toMatchObject({ recovers: null });
});

const deploying = CASES["Let api stop an old pod before starting a new one"];
const shrunk = (more, base = deploying) => {
  const patch = { target: "deployment/api", merge: { spec: { replicas: 1 } }, ...more };
  return play({ ...base, variants: [{ name: "one", patch: [patch] }] }, { variant: "one" });
};

test("a patch changes what the timeline applies only with inTimeline", async () => {
  expect((await shrunk({})).result.ok).toBe(false);
  expect((await shrunk({ inTimeline: true })).result.workloads["Deployment/default/api"].ready).toBe(1);
});

test("with inTimeline, a patch needs a manifest in the timeline and none before it", async () => {
  const { result } = await shrunk({ inTimeline: true }, { ...deploying, objects: [] });
  expect(result.workloads["Deployment/default/api"].ready).toBe(1);
  await expect(shrunk({ inTimeline: true }, { ...deploying, timeline: [] })).rejects.toThrow(
    "the timeline applies no Deployment/default/api",
  );
});
