import { expect, test } from "vitest";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { play, sourceOf } from "../../testing/play.ts";
import { explain } from "../explain/explain.ts";
import { recordPlayback } from "./record-playback.ts";
import { INPUT_MS, latest, valueAtTime } from "./series.ts";

function playbackOf(written, limits) {
  const { scenario, locate } = sourceOf(written).resolve("base");
  return recordPlayback(scenario, { newChooser: () => seededChooser(1), locate, limits });
}

const livesOf = ({ pods }, name) =>
  pods.filter(({ ref }) => ref.includes(`/${name}`)).sort((a, b) => a.phases[0][0] - b.phases[0][0]);

const GI = 2 ** 30;
const workers = { name: "worker", count: 2, cpu: 4, memory: "4Gi" };
const hog = { name: "hog", replicas: 2, memory: "3Gi", runningOn: ["worker-1", "worker-2"] };
const db = { name: "db", kind: "StatefulSet", replicas: 1, memory: "2Gi" };
const freedLater = {
  nodes: [workers],
  workloads: [hog, db],
  timeline: [
    { at: "1m", scale: { target: "deploy/hog", replicas: 1 } },
    { at: "5m", restart: "sts/db" },
  ],
};

const policy = (name, kind, patchStrategicMerge) => ({
  apiVersion: "kyverno.io/v1",
  kind: "ClusterPolicy",
  metadata: { name, annotations: { "pod-policies.kyverno.io/autogen-controllers": "none" } },
  spec: {
    rules: [
      {
        name: "rule",
        match: { any: [{ resources: { kinds: [kind], operations: ["CREATE"] } }] },
        mutate: { patchStrategicMerge },
      },
    ],
  },
});

test("each life of a pod has its phases, and the moments are those at which something changes", async () => {
  const playback = await playbackOf(freedLater);
  expect(livesOf(playback, "db-0").map(({ phases }) => phases)).toEqual([
    [
      [0, "pending"],
      [62_000, "unready"],
      [67_000, "ready"],
      [300_000, "terminating"],
      [302_000, "gone"],
    ],
    [
      [302_000, "unready"],
      [307_000, "ready"],
    ],
  ]);
  expect(playback.momentsMs).toEqual([INPUT_MS, 0, 60_000, 62_000, 67_000, 300_000, 302_000, 307_000]);
  expect(playback.actions.map(({ atMs }) => atMs)).toEqual([60_000, 300_000]);
  expect(playback.pods.filter(({ isSteady }) => isSteady)).toMatchObject([{ workload: "Deployment/default/hog" }]);
  expect(playback.omissions).toEqual([]);
});

test("a terminating pod holds its room, but does not count as Ready", async () => {
  const playback = await playbackOf(freedLater);
  const { requested } = playback.nodes.find(({ name }) => name === livesOf(playback, "db-0")[0].node);
  expect([61_000, 62_000].map((atMs) => valueAtTime(requested, atMs).memory)).toEqual([3 * GI, 2 * GI]);
  const { replicas } = playback.workloads.find(({ ref }) => ref.endsWith("/db"));
  expect([299_000, 300_000, 307_000].map((atMs) => valueAtTime(replicas, atMs).ready)).toEqual([1, 0, 1]);
});

test("it ends as the run's result does, and gives the reasons that `explain` gives", async () => {
  const playback = await playbackOf(freedLater);
  const { result } = await play(freedLater);
  expect(playback.workloads).toHaveLength(2);
  for (const { ref, replicas } of playback.workloads) expect(result.workloads[ref]).toMatchObject(latest(replicas));

  const { summary, details } = await explain(sourceOf(freedLater).resolve("base").scenario, "pod/db-0");
  const { attempts, node } = livesOf(playback, "db-0")[0];
  expect(attempts[0]).toMatchObject({ atMs: 0, node: null, summary, rejections: details });
  expect(attempts.at(-1)).toMatchObject({ atMs: 62_000, node, summary: `${node} is the only node that fits.` });
});

test("nodes are followed through cordons and failures", async () => {
  const timeline = [
    { at: "1m", cordon: "node/worker-2" },
    { at: "2m", fail: "node/worker-2" },
  ];
  const { nodes } = await playbackOf({ nodes: [workers], timeline });
  expect(nodes.map(({ name, phases }) => [name, phases.map(([, phase]) => phase)])).toEqual([
    ["worker-2", ["ready", "cordoned", "notReady"]],
    ["worker-1", ["ready"]],
  ]);
});

test("every replica names the policies that changed it or its template, and no others", async () => {
  const playback = await playbackOf({
    nodes: [workers],
    objects: [
      policy("on-pods", "Pod", { spec: { nodeSelector: { "kubernetes.io/os": "linux" } } }),
      policy("on-templates", "Deployment", { spec: { template: { spec: { hostname: "fixed" } } } }),
    ],
    workloads: [{ name: "web", replicas: 2 }],
    timeline: [
      { at: "1m", delete: "clusterpolicy/on-pods" },
      { at: "2m", scale: { target: "deploy/web", replicas: 3 } },
    ],
  });
  const onTemplates = { rule: expect.stringContaining("on-templates"), fields: [{ path: "spec.hostname" }] };
  const onPods = {
    rule: expect.stringContaining("on-pods"),
    location: { line: 1 },
    fields: [{ path: "spec.nodeSelector", value: '{ "kubernetes.io/os": "linux" }' }],
  };
  expect(livesOf(playback, "web").map(({ policies }) => policies)).toMatchObject([
    [onTemplates, onPods],
    [onTemplates, onPods],
    [onTemplates],
  ]);
});

test("env and annotations that a policy writes are named, and not shown", async () => {
  const playback = await playbackOf({
    nodes: [workers],
    objects: [
      policy("inject", "Pod", {
        metadata: { annotations: { "hidden-key": "hidden-note" } },
        spec: {
          containers: [
            { name: "web", env: [{ name: "TOKEN", value: "hidden-token" }] },
            { name: "sidecar", image: "proxy", env: [{ name: "KEY", value: "hidden-too" }] },
          ],
        },
      }),
    ],
    workloads: [{ name: "web" }],
  });
  expect(playback.pods[0].policies[0].fields).toEqual(
    expect.arrayContaining([{ path: "metadata.annotations" }, { path: "spec.containers[0].env" }]),
  );
  expect(JSON.stringify(playback)).not.toContain("hidden");
});

test("past its limits it keeps what is in trouble, still counts the rest, and says so", async () => {
  const playback = await playbackOf(
    {
      nodes: [{ ...workers, count: 4 }],
      workloads: [
        { name: "web", replicas: 20, cpu: "100m" },
        { name: "huge", cpu: 16 },
      ],
    },
    { pods: 3, nodes: 2, nodeVerdicts: 8 },
  );
  expect(playback.pods[0]).toMatchObject({ workload: "Deployment/default/huge", attempts: [{ node: null }] });
  expect(playback.pods.map(({ attempts }) => attempts !== undefined)).toEqual([true, true, false]);
  expect(playback.nodes.map(({ requested }) => latest(requested).pods)).toEqual([5, 5]);
  expect(playback.omissions).toEqual([
    expect.stringContaining("2 of 4 nodes"),
    expect.stringContaining("3 of 21 pods"),
    "The scheduler's reasons are left out for 1 pod.",
  ]);
});

test("a run with too many instants is cut short, and says so", async () => {
  const { momentsMs, omissions } = await playbackOf(freedLater, { instants: 3 });
  expect(momentsMs.at(-1)).toBe(62_000);
  expect(omissions).toEqual(["The drawing stops at 1m2s; the run goes on until 5m7s."]);
});

test("an evicted pod names its replacement, and one that a rollout stops does not", async () => {
  const playback = await playbackOf({
    nodes: [workers],
    workloads: [{ name: "web", replicas: 1, runningOn: ["worker-1"] }],
    timeline: [
      { at: "1m", drain: "node/worker-1" },
      { at: "5m", restart: "deploy/web" },
    ],
  });
  const [first, second, third] = livesOf(playback, "web");
  expect(first.eviction).toEqual({ atMs: 60_000, reason: "EvictionByEvictionAPI", replacedBy: second.ref });
  expect([valueAtTime(first.phases, 60_000), second.phases.at(-2)[1]]).toEqual(["evicted", "terminating"]);
  expect([second.replaces, second.eviction, third.replaces]).toEqual([first.ref, undefined, undefined]);
});
