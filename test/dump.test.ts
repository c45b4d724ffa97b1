// Dumps of a real control plane, through the command line.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { folderWith, ROOT, simsched, simschedJson } from "./testing/cli.ts";

const DUMP = join(ROOT, "test/fixtures/cluster-dump.yaml");
const MID_ROLLOUT = join(ROOT, "test/fixtures/mid-rollout-dump.json");
const PASSWORD = "not-a-real-secret-7f3a";
const text = readFileSync(DUMP, "utf8");
const { items } = parse(text);

const scenarioWith = (fields, include = [DUMP]) => ({
  apiVersion: "simsched/v1",
  kind: "Scenario",
  name: "s",
  include,
  ...fields,
});
const runOf = async (args, files) => (await simschedJson(["run", ...args], { cwd: folderWith(files) })).runs[0];
const reasonsOf = ({ events }, reason) => events.filter((event) => event.reason === reason);
const manifestOf = (name) => {
  const { apiVersion, kind, spec } = items.find((item) => item.kind === "Deployment" && item.metadata.name === name);
  return structuredClone({ apiVersion, kind, metadata: { name }, spec });
};

it("keeps the 14 running pods where they are, creates none, and says why report is stuck", async () => {
  const run = await runOf([DUMP]);
  const running = items.filter(({ kind, status }) => kind === "Pod" && status.phase === "Running");
  const places = running.map(({ metadata, spec }) => `${metadata.name.split("-")[0]} on ${spec.nodeName}`);
  const simulated = Object.entries(run.workloads).flatMap(([ref, { nodes }]) =>
    Object.entries(nodes).flatMap(([node, count]) => Array(count).fill(`${ref.split("/")[2]} on ${node}`)),
  );
  expect(places).toHaveLength(14);
  expect(simulated.sort()).toEqual(places.sort());
  expect(run.events.map(({ reason }) => reason)).toEqual(["FailedScheduling"]);
  expect((await simsched(["run", DUMP])).stdout).toMatch(
    /report-\S+ 0\/4 nodes are available: .*3 Insufficient memory/,
  );
});

describe("an env value", { timeout: 60_000 }, () => {
  const restarts = ["statefulset/db", "deployment/report"].map((restart) => ({ at: "1m", restart }));
  const files = {
    "s.json": scenarioWith({
      timeline: restarts,
      expect: [{ name: "done", rolledOut: { target: "deployment/report", within: "5m" } }],
    }),
    "syntax.yaml": text.replaceAll(`value: ${PASSWORD}`, `value: "${PASSWORD}" ${PASSWORD}: [`),
    "shape.yaml": text.replace(/^( *)(- )?containers:$/gm, "$1$2nodeSelector:"),
    "alias.yaml": text.replaceAll(`value: ${PASSWORD}`, `value: *${PASSWORD}`),
    "tag.yaml": text.replaceAll(`value: ${PASSWORD}`, `value: !${PASSWORD}!x y`),
    "cut.json": JSON.stringify({ kind: "List", items }).replace(new RegExp(`(${PASSWORD}).*`), "$1"),
  };

  it.each([
    ...["text", "json", "junit", "markdown", "html", "github"].map((format) => [1, `run s.json -v -o ${format}`]),
    ...["text", "json"].flatMap((format) => [
      [0, `explain s.json statefulset/db -o ${format}`],
      [0, `validate s.json -o ${format}`],
      [0, `capacity DUMP --replicas-of statefulset/db -o ${format}`],
      [1, `drill DUMP -o ${format}`],
      [1, `admit DUMP -o ${format}`],
    ]),
    [undefined, "prove s.json --budget 1s -o json"],
    [undefined, "suggest s.json -o json"],
    [0, "init DUMP --file -"],
    ...["syntax.yaml", "alias.yaml", "tag.yaml", "cut.json"].map((file) => [2, `run ${file}`]),
    [2, "validate shape.yaml -o json"],
  ])("is in no output: exit %s from %s", async (exitCode, line) => {
    const words = line.split(" ").map((word) => (word === "DUMP" ? DUMP : word));
    const { code, stdout, stderr } = await simsched(words, { cwd: folderWith(files) });
    expect(exitCode === undefined ? [0, 1, 3] : [exitCode]).toContain(code);
    expect((stdout + stderr).split("\n").filter((printed) => printed.includes(PASSWORD)).length).toBe(0);
  });
});

it("--apply rolls out what has changed, and nothing else", async () => {
  const api = manifestOf("api");
  api.spec.template.spec.containers[0].image = "api:2";
  const run = await runOf([DUMP, "--apply", "new.json"], { "new.json": [api, manifestOf("web")] });
  expect(reasonsOf(run, "Scheduled").map(({ object }) => object.split("-")[0])).toEqual(
    Array(4).fill("Pod/default/api"),
  );
  expect(run.workloads["Deployment/default/api"]).toMatchObject({ desired: 4, ready: 4, updated: 4 });
  expect(run.events.filter(({ object }) => object.includes("/web"))).toEqual([]);
});

it("carries on a rollout that was under way", async () => {
  const run = await runOf([MID_ROLLOUT]);
  expect(run.ending).toBe("settled");
  expect(run.workloads["Deployment/default/storefront"]).toMatchObject({ desired: 3, ready: 3, updated: 3 });
  expect(reasonsOf(run, "Scheduled")).toHaveLength(2);
});

it("recreates an operator's pod when its node is drained, and says that this is assumed", async () => {
  const owner = { apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster", name: "pg", uid: "1", controller: true };
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "pg-1", uid: "2", ownerReferences: [owner] },
    spec: { nodeName: "worker-1", containers: [{ name: "postgres", image: "postgres" }] },
  };
  const files = { "s.json": scenarioWith({ objects: [pod], timeline: [{ at: "1m", drain: "node/worker-1" }] }) };
  const run = await runOf(["s.json"], files);
  const [, postgres] = Object.entries(run.workloads).find(([ref]) => ref.endsWith("/pg"));
  expect(postgres).toMatchObject({ ready: 1, replaced: 1 });
  expect(postgres.nodes).not.toHaveProperty("worker-1");
  expect((await simsched(["run", "s.json"], { cwd: folderWith(files) })).stdout).toMatch(/^assumption .*Cluster/m);
});
