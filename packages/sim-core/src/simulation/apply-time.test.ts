import { describe, expect, it } from "vitest";
import { capacity } from "../analysis/capacity/capacity.ts";
import { drill } from "../analysis/drill/drill.ts";
import { seededChooser } from "../engine/choices/chooser.ts";
import { scenarioFromText } from "../scenario/load.ts";
import { workload } from "../testing/builders.ts";
import { prepare } from "./prepare.ts";
import { Simulation } from "./simulation.ts";

const api = (image, cpu = "3") => {
  const manifest = workload("Deployment", "api", { replicas: 3 });
  manifest.spec.template.spec.containers = [{ name: "api", image, resources: { requests: { cpu } } }];
  return manifest;
};

function sourceOf(fields, applied = api("api:v2")) {
  const scenario = {
    apiVersion: "simsched/v1",
    kind: "Scenario",
    name: "test",
    nodes: [{ name: "worker", count: 3, cpu: 4, memory: "8Gi" }],
    objects: [api("api:v1")],
    ...fields,
  };
  const options = { apply: fields.apply ? [] : ["new.json"] };
  return scenarioFromText(JSON.stringify(scenario), { "new.json": JSON.stringify(applied) }, options);
}

async function run(source, variant = "base") {
  const prepared = await prepare(source.resolve(variant).scenario);
  return new Simulation(prepared, seededChooser(1)).run().result();
}

describe("what is applied", () => {
  it.each([
    ["on the command line", {}],
    ["in the scenario", { apply: ["new.json"] }],
  ])("%s rolls out over what the scenario creates", async (_, fields) => {
    const { status, workloads } = await run(sourceOf(fields));
    expect([status, workloads["Deployment/default/api"]]).toMatchObject(["failed", { ready: 3, unscheduled: 1 }]);
  });

  it("can be patched by a variant, while the base's patches change what was there", async () => {
    const recreate = [{ target: "deployment/api", merge: { spec: { strategy: { type: "Recreate" } } } }];
    expect((await run(sourceOf({ variants: [{ name: "fix", patch: recreate }] }), "fix")).status).toBe("ok");
    expect((await run(sourceOf({ patch: recreate }))).status).toBe("failed");
  });

  it("is inside the window, and the scenario's times count from it", async () => {
    const fields = {
      objects: [api("api:v1", "1")],
      until: "10m",
      timeline: [{ at: "5m", cordon: "node/worker-1" }],
      expect: [{ name: "up", available: { target: "deployment/api", atLeast: 1 } }],
    };
    const recreated = api("api:v2", "1");
    recreated.spec.strategy = { type: "Recreate" };
    const { expectations, endedAt, events } = await run(sourceOf(fields, recreated));
    expect(expectations[0].verdict).toBe("violated");
    expect([events.find(({ reason }) => reason === "NodeNotSchedulable").at, endedAt]).toEqual([360, 660]);
  });

  it("is a drill's trial, and what it breaks a finding", async () => {
    const { status, findings, earlier } = await drill(sourceOf({}).resolve("base").scenario);
    expect([status, earlier]).toEqual(["failed", []]);
    expect(findings.filter(({ signature }) => signature.on === "apply")).toContainEqual(
      expect.objectContaining({ problem: "rolloutStalled", disruption: { apply: ["Deployment/default/api"] } }),
    );
  });

  it("is a finding when it is a Job that fails", async () => {
    const job = workload("Job", "migrate", { pod: { cpu: "64" } });
    job.spec.activeDeadlineSeconds = 60;
    job.spec.template.spec.restartPolicy = "Never";
    const { findings } = await drill(sourceOf({ objects: [] }, job).resolve("base").scenario);
    expect(findings).toMatchObject([{ workload: "Job/default/migrate", detail: expect.stringContaining("failed") }]);
  });

  it("fails a question of capacity when it leaves something stuck, unless more nodes are the question", async () => {
    expect(await capacity(sourceOf({}))).toMatchObject({ ok: false, status: "failed", earlier: [] });
    expect(await capacity(sourceOf({}), { nodesOf: "worker" })).toMatchObject({ ok: true, answer: 4 });
  });
});
