// A drill of a usual monitoring and delivery stack fits a screen, and a weakness that is planted there comes first.
import { describe, expect, it } from "vitest";
import { folderWith, simsched, simschedJson } from "./testing/cli.ts";

const ZONE = "topology.kubernetes.io/zone";
const HOST = "kubernetes.io/hostname";

const selecting = (app) => ({ matchLabels: { app } });
const apartBy = (topologyKey, app) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: selecting(app) }],
    },
  },
});
const overZones = (app) => ({
  topologySpreadConstraints: [
    { topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: selecting(app) },
  ],
});
const budget = (name, spec) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name },
  spec: { ...spec, selector: selecting(name) },
});

const stack = ({ api = {}, allowance = { maxUnavailable: 1 } } = {}) => ({
  apiVersion: "simsched/v1",
  kind: "Scenario",
  name: "stack",
  nodes: ["a", "b", "c"].map((zone) => ({ name: zone, zone, count: 2, cpu: 4, memory: "8Gi" })),
  workloads: [
    { name: "api", runningOn: ["a-1", "b-1"], ...api },
    { name: "gateway", runningOn: ["a-2", "b-2", "c-2"], pod: overZones("gateway") },
    { name: "metrics", kind: "StatefulSet", runningOn: ["a-1", "c-1"] },
    { name: "cache", kind: "StatefulSet", runningOn: ["a-2", "b-1", "c-2"], pod: apartBy(HOST, "cache") },
    { name: "syncer", kind: "StatefulSet", runningOn: ["b-2"] },
    ...["dashboards", "login", "prober", "notifier"].map((name) => ({ name, runningOn: ["c-1"] })),
    { name: "agent", kind: "DaemonSet" },
    ...["make-certificate", "patch-webhook"].map((name) => ({ name, kind: "Job" })),
  ],
  objects: [
    budget("api", allowance),
    { apiVersion: "networking.k8s.io/v1", kind: "IngressClass", metadata: { name: "edge" } },
  ],
});

const placeOf = (scenario) => ({ cwd: folderWith({ "s.json": scenario }), env: { COLUMNS: "120" } });

async function screenOf(scenario, ...flags) {
  const { stdout, code } = await simsched(["drill", "s.json", ...flags], placeOf(scenario));
  const lines = stdout.trimEnd().split("\n");
  expect(code).toBe(1);
  expect(lines.filter((line) => line.length > 120)).toEqual([]);
  return lines;
}

describe("a drill of a healthy stack", () => {
  it("says in a line each what is true of every cluster, and each notice once", async () => {
    const lines = await screenOf(stack());
    expect(lines.length).toBeLessThanOrEqual(16);
    expect(lines.filter((line) => line.startsWith("  A "))).toEqual([
      expect.stringMatching(/A StatefulSet waits on a dead node .* \(1 goes down\): syncer, /),
      expect.stringMatching(/A workload with one replica is down/),
      expect.stringMatching(/A hard zone spread .*: gateway$/),
    ]);
    expect(lines.filter((line) => line.startsWith("assumption"))).toEqual([
      expect.stringContaining("The pods of make-certificate and patch-webhook are assumed to succeed"),
    ]);
    expect(lines.at(-1)).toMatch(/^NOT OK: no weakness, only 3 things that are true of every cluster/);
  });

  it("keeps every notice for --verbose and JSON", async () => {
    expect((await screenOf(stack(), "--verbose")).filter((line) => line.startsWith("assumption"))).toHaveLength(3);
    expect((await simschedJson(["drill", "s.json"], placeOf(stack()))).notices).toHaveLength(3);
  });
});

const pinned = (runningOn, nodeSelector) => ({ api: { runningOn, pod: { nodeSelector } } });

it.each([
  ["a budget that allows no eviction", { allowance: { minAvailable: 2 } }, "BLOCKS DRAIN", "A disruption budget"],
  [
    "a rollout that cannot surge",
    { api: { runningOn: ["a-1", "b-1", "c-1"], pod: apartBy(ZONE, "api") } },
    "ROLLOUT STALLS",
    "anti-affinity cannot be met",
  ],
  ["replicas pinned to one node", pinned(["a-1", "a-1"], { [HOST]: "a-1" }), "DOWN", "pinned"],
  ["replicas pinned to one zone", pinned(["a-1", "a-2"], { [ZONE]: "a" }), "DOWN", "pinned"],
  ["replicas that share a node", { api: { runningOn: ["a-1", "a-1"] } }, "DOWN, THEN RECOVERS", "on one node"],
  [
    "too little room",
    { api: { memory: "6Gi", runningOn: ["a-1", "a-2", "b-1", "b-2", "c-1", "c-2"] } },
    "STRANDED",
    "too little room",
  ],
])("%s comes first, on one screen", async (_, plant, label, why) => {
  const lines = await screenOf(stack(plant));
  expect(lines[2]).toMatch(`${label}  Deployment/default/api: `);
  expect(lines.find((line) => line.startsWith("  why"))).toContain(why);
  expect(lines.length).toBeLessThanOrEqual(40);
});
