// validate, init and schema, and the ways in which manifests reach a command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { node, workload } from "@simsched/core/testing/builders";
import { describe, expect, it } from "vitest";
import { folderWith, simsched, simschedJson } from "./testing/cli.ts";

const HEADER = "apiVersion: simsched/v1\nkind: Scenario\nname: test\n";
const dump = {
  apiVersion: "v1",
  kind: "List",
  items: [node("a"), { ...workload("Deployment", "web", { namespace: "shop", replicas: 2 }), status: { replicas: 2 } }],
};

describe("init", () => {
  it("writes a starter that runs as declared, and never overwrites it", async () => {
    const cwd = folderWith();
    expect((await simsched(["init"], { cwd })).code).toBe(0);
    const { ok, runs } = await simschedJson(["run", "scenario.yaml"], { cwd });
    expect([ok, runs.map(({ ending }) => ending)]).toEqual([true, ["stuck", "settled", "settled"]]);

    const written = readFileSync(join(cwd, "scenario.yaml"), "utf8");
    const over = await simsched(["init", "dump.json"], {
      cwd: folderWith({ "dump.json": dump, "scenario.yaml": written }),
    });
    expect([over.code, over.stderr]).toEqual([2, expect.stringContaining("scenario.yaml exists already")]);
  });

  it("builds on a dump, from another folder", async () => {
    const cwd = folderWith({ "dump.json": dump });
    await simsched(["init", "dump.json", "--file", "drills/restart.yaml"], { cwd });
    const { runs } = await simschedJson(["run", "drills"], { cwd });
    expect(runs[0].expectations[0]).toMatchObject({ name: "rollout-finishes", verdict: "held" });
  });
});

describe("validate", () => {
  it("lists the mistakes of every file, and the warnings", async () => {
    const cwd = folderWith({
      "bad.yaml": `${HEADER}untill: 1m\nseed: x\n`,
      "odd.yaml": `${HEADER}nodes: [{ name: a, cpu: 1, memory: 512m }]\n`,
    });
    expect(await simschedJson(["validate", "."], { cwd })).toMatchObject({
      code: 2,
      ok: false,
      errors: [{ file: "bad.yaml", line: 4, column: 1, field: "untill", mend: "Did you mean until?" }, { line: 5 }],
      warnings: [{ file: "odd.yaml", line: 4, mend: "Did you mean 512Mi?" }],
    });
  });

  it("passes with warnings, and shows no control character raw", async () => {
    const input = `${HEADER}workloads: [{ name: a, annotations: { "simsched/star\\etup": 1s } }]\n`;
    const odd = await simsched(["validate", "-"], { input: `${HEADER}workloads: [{ name: a, cpu: 500 }]\n` });
    expect([odd.code, odd.stdout]).toEqual([0, expect.stringContaining("<stdin>:4:29")]);
    const { stdout, stderr } = await simsched(["validate", "-"], { input });
    expect(stdout + stderr).toContain("star\\u001btup");
    expect(stdout + stderr).not.toContain("\u001b");
  });
});

it("schema prints a JSON Schema", async () => {
  expect(JSON.parse((await simsched(["schema"])).stdout).required).toEqual(["apiVersion", "kind", "name"]);
});

it("rendered output on standard input updates a dump, in the namespace given", async () => {
  const { metadata, ...rendered } = workload("Deployment", "web", { pod: { memory: "64Gi" } });
  const options = {
    cwd: folderWith({ "dump.json": dump }),
    input: JSON.stringify({ ...rendered, metadata: { name: metadata.name } }),
  };
  const { code, runs } = await simschedJson(["run", "dump.json", "--apply", "-", "--namespace", "shop"], options);
  expect([code, Object.keys(runs[0].workloads)]).toEqual([1, ["Deployment/shop/web"]]);
  expect(runs[0].workloads["Deployment/shop/web"]).toMatchObject({ desired: 2, ready: 2, unscheduled: 1 });
});
