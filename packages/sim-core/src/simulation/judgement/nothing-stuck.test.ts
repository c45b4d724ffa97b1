import { describe, expect, it } from "vitest";
import { prove } from "../../analysis/prove/prove.ts";
import { problemsOf, scenarioOf } from "../../scenario/testing/scenarios.ts";
import { play, prepared } from "../../testing/play.ts";

const HIGH = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 1000 };
const nodes = [{ name: "worker", count: 2, cpu: 4, memory: "4Gi" }];
const db = { name: "db", kind: "StatefulSet", memory: "3Gi", runningOn: ["worker-1"] };
const web = { name: "web", memory: "3Gi", runningOn: ["worker-2"] };
const important = { ...web, pod: { priorityClassName: "high" } };
const scaleWeb = (replicas) => [{ at: "1m", scale: { target: "deployment/web", replicas } }];
const webScales = { name: "web-scales", scheduled: { target: "deployment/web", within: "1m" } };
const incident = { nodes, objects: [HIGH], workloads: [db, web], timeline: scaleWeb(2), expect: [webScales] };

async function lastOf(scenario, variant) {
  const { status, expectations } = (await play(scenario, { variant })).result;
  return { status, ...expectations.at(-1) };
}

describe("nothing-newly-stuck is violated by", () => {
  const job = (spec) => ({
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name: "migrate" },
    spec: {
      ...spec,
      template: {
        spec: {
          restartPolicy: "Never",
          containers: [{ name: "m", image: "m", resources: { requests: { cpu: "64" } } }],
        },
      },
    },
  });
  const budget = {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "web" },
    spec: { maxUnavailable: 0, selector: { matchLabels: { app: "web" } } },
  };
  const noConfigMaps = {
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { name: "none" },
    spec: { hard: { "count/configmaps": "0" } },
  };
  const drain = (node) => [{ at: "1m", drain: `node/${node}` }];

  it.each([
    [
      "a workload that no expectation names",
      { ...incident, workloads: [db, important] },
      "StatefulSet/default/db is stuck",
    ],
    [
      "an earlier block that holds up more pods",
      { nodes, workloads: [db, { ...web, replicas: 2 }], timeline: scaleWeb(3) },
      "web is stuck",
    ],
    [
      "a lost bare pod",
      { nodes, workloads: [{ name: "old", kind: "Pod", runningOn: ["worker-1"] }], timeline: drain("worker-1") },
      "Pod/default/old: The pod was lost",
    ],
    [
      "a Job that fails",
      { nodes, objects: [job({ activeDeadlineSeconds: 60 })] },
      "Job/default/migrate: The Job failed",
    ],
    [
      "a drain that never ends",
      { nodes, objects: [budget], workloads: [web], timeline: drain("worker-2") },
      "web is stuck",
    ],
    [
      "a refused apply",
      {
        nodes,
        objects: [noConfigMaps],
        timeline: [{ at: "1m", apply: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "c" } } }],
      },
      "exceeded quota",
    ],
    [
      "a patch to what is running",
      { nodes, workloads: [db, web], patch: [{ target: "deployment/web", merge: { spec: { replicas: 2 } } }] },
      "web is stuck",
    ],
  ])("%s", async (_, scenario, detail) => {
    expect(await lastOf(scenario)).toMatchObject({
      name: "nothing-newly-stuck",
      status: "failed",
      verdict: "violated",
      declared: "held",
      detail: expect.stringContaining(detail),
    });
  });
});

describe("nothing-newly-stuck holds", () => {
  it.each([
    ["when a workload was stuck already", { nodes, workloads: [db, { ...web, replicas: 2 }] }],
    [
      "when the user deletes a bare pod",
      {
        nodes,
        workloads: [{ name: "old", kind: "Pod", runningOn: ["worker-1"] }],
        timeline: [{ at: "1m", delete: "pod/old" }],
      },
    ],
  ])("%s", async (_, scenario) => {
    expect(await lastOf(scenario)).toMatchObject({ status: "ok", verdict: "held" });
  });
});

describe("a declared violation", () => {
  const declared = { ...incident, violates: ["web-scales"] };
  const withVariant = (variant, base = declared) => ({ ...base, variants: [{ name: "v", ...variant }] });
  const excused = { status: "ok", verdict: "violated", declared: "either" };

  it("makes the base the incident", async () => {
    expect(await lastOf({ ...declared, workloads: [db, important], timeline: scaleWeb(3) })).toMatchObject(excused);
  });

  it("excuses a variant what it targets", async () => {
    expect(
      await lastOf(
        withVariant({ violates: ["web-scales"], timeline: scaleWeb(2) }, { ...incident, timeline: [] }),
        "v",
      ),
    ).toMatchObject(excused);
  });

  it("does not excuse a variant what it strands besides", async () => {
    const scenario = withVariant({ violates: ["web-scales"], workloads: [important], timeline: scaleWeb(3) });
    const failure = {
      verdict: "violated",
      declared: "held",
      detail: expect.stringMatching(/^StatefulSet\/default\/db is stuck[^/]*$/),
    };
    expect(await lastOf(scenario, "v")).toMatchObject({ status: "failed", ...failure });
    const proof = await prove(await prepared(scenario, { variant: "v" }));
    expect([proof.status, proof.expectations.at(-1)]).toMatchObject(["failed", failure]);
  });

  it("excuses a variant what is stuck in the base too", async () => {
    const base = { ...declared, workloads: [db, important], timeline: scaleWeb(3) };
    const scenario = withVariant({ violates: ["web-scales"] }, base);
    expect(await lastOf(scenario, "v")).toMatchObject(excused);
    expect((await prove(await prepared(scenario, { variant: "v" }))).status).toBe("ok");
  });

  it("may be nothing-newly-stuck itself, which must then be violated", async () => {
    const violates = ["nothing-newly-stuck"];
    expect(await lastOf({ ...incident, workloads: [db, important], violates })).toMatchObject({
      status: "ok",
      declared: "violated",
    });
    expect(await lastOf({ nodes, violates })).toMatchObject({ status: "failed", verdict: "held" });
  });
});

it("no expectation may take its name", () => {
  const body = "expect: [{ name: nothing-newly-stuck, placed: { target: all } }]";
  expect(problemsOf(() => scenarioOf(body))).toEqual([
    expect.stringContaining("every run has an expectation of this name"),
  ]);
});
