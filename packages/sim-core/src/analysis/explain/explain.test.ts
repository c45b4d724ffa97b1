import { expect, test } from "vitest";
import { sourceOf } from "../../testing/play.ts";
import { explain } from "./explain.ts";

function ask(scenario, target, options) {
  const resolved = sourceOf(scenario).resolve("base");
  return explain(resolved.scenario, target, { locate: resolved.locate, ...options });
}

const workers = { name: "worker", count: 2, cpu: 4, memory: "4Gi" };
const hog = { name: "hog", replicas: 2, memory: "3Gi", runningOn: ["worker-1", "worker-2"] };
const db = { name: "db", kind: "StatefulSet", replicas: 1, memory: "2Gi" };
const crowded = { nodes: [workers], workloads: [hog, db] };
const freedLater = { ...crowded, timeline: [{ at: "1m", scale: { target: "deploy/hog", replicas: 1 } }] };

test("why a pod is Pending", async () => {
  const answer = await ask(crowded, "sts/db");
  expect(answer).toMatchObject({ pod: "Pod/default/db-0", at: 0, feasible: [], ending: "stuck", preemption: null });
  expect(answer.rejected["worker-1"][0].shortage).toEqual({
    resource: "memory",
    need: 2 ** 31,
    free: 2 ** 30,
    shortfall: 2 ** 30,
  });
  expect(answer.details).toEqual([["worker-1..2", "needs 2Gi memory, 1Gi free, 1Gi short"]]);
  expect(answer.fields[0].location.line).toBe(1);
});

test("a time picks a pod's next attempt, and the pod of a workload that was waiting then", async () => {
  expect((await ask(freedLater, "pod/db-0")).events.map(({ reason }) => reason)).toContain("Scheduled");
  expect(await ask(freedLater, "pod/db-0", { atMs: 30_000 })).toMatchObject({ at: 62, message: null });
  expect(await ask(freedLater, "sts/db", { atMs: 30_000 })).toMatchObject({ at: 0, node: null });
});

test("why that node", async () => {
  const workloads = [{ ...hog, replicas: 1, memory: "1Gi", runningOn: ["worker-1"] }, db];
  expect((await ask({ nodes: [workers], workloads }, "pod/db-0")).summary).toMatch(
    /^worker-2 scores best of 2 nodes: .* for worker-1, through .*NodeResourcesFit/,
  );
});

test("whether a workload that was never scheduled is spread", async () => {
  const web = {
    name: "web",
    replicas: 2,
    runningOn: ["worker-1", "worker-1"],
    spread: { topologyKey: "kubernetes.io/hostname" },
  };
  const { at, finalSpread } = await ask({ nodes: [workers], workloads: [web] }, "deploy/web");
  expect(at).toBeNull();
  expect(finalSpread[0].domains).toMatchObject([
    { value: "worker-1", pods: 2, setsMinimum: false },
    { value: "worker-2", pods: 0, setsMinimum: true },
  ]);
});

test("why there is no pod at all", async () => {
  const answer = await ask(
    { nodes: [workers], workloads: [{ name: "web", pod: { priorityClassName: "nope" } }] },
    "deploy/web",
  );
  expect(answer).toMatchObject({
    pod: null,
    refusals: [{ rule: "Priority", message: expect.stringContaining("nope") }],
  });
});

test("which policy wrote the field that strands a pod", async () => {
  const mutate = { patchStrategicMerge: { spec: { nodeSelector: { pool: "infra" } } } };
  const rules = [{ name: "to-infra", match: { any: [{ resources: { kinds: ["Pod"] } }] }, mutate }];
  const policy = { apiVersion: "kyverno.io/v1", kind: "ClusterPolicy", metadata: { name: "pin" }, spec: { rules } };
  const { fields } = await ask({ nodes: [workers], objects: [policy], workloads: [{ name: "web" }] }, "deploy/web");
  expect(fields).toMatchObject([
    { field: "spec.nodeSelector", writtenBy: expect.stringContaining("ClusterPolicy/pin") },
  ]);
});

test("why no new node comes, and why one stays", async () => {
  const scenario = { ...crowded, nodeGroups: [{ name: "burst", min: 1, max: 3, node: { cpu: 4, memory: "1Gi" } }] };
  expect((await ask(scenario, "pod/db-0")).autoscaler.reasons).toMatchObject([
    { group: "burst", rule: "NodeResourcesFit" },
  ]);
  expect((await ask(scenario, "node/burst-1")).reasons.map(({ rule }) => rule)).toContain("NodeGroupMinSizeReached");
});

test.each([
  ["db", /is not a reference/],
  ["deploy/db", /Did you mean StatefulSet\/default\/db\?/],
  ["deploy/frontend", /It has Deployment\/default\/hog\./],
  ["pod/db-9", /Pod\/default\/db-0/],
])("%s is an input error", (target, message) => expect(ask(crowded, target)).rejects.toThrow(message));
