// `simsched snapshot` against a fake kubectl, the only one on its PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { folderWith, PROGRAM, ROOT, simsched, simschedJson } from "./testing/cli.ts";

const DUMP = join(ROOT, "test/fixtures/cluster-dump.yaml");
const FAKE = join(ROOT, "packages/cli/src/snapshot/testing/fake-kubectl.mjs");
const SNAPSHOT = ["snapshot", "--kubeconfig", "cluster"];
const dumped = () => parse(readFileSync(DUMP, "utf8")).items;

function clusterWith({ objects = [], faults = {}, server }, files = {}) {
  const kubectl = `#!${process.execPath}\nimport(${JSON.stringify(FAKE)});`;
  const cwd = folderWith({ cluster: { objects, faults, server }, "bin/kubectl": kubectl, ...files });
  chmodSync(join(cwd, "bin/kubectl"), 0o755);
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  const calls = () => read("cluster.calls").trimEnd().split("\n");
  return { cwd, env: { PATH: join(cwd, "bin") }, read, calls };
}

const outcomeOf = ({ runs: [{ ending, workloads, events }] }) => ({ ending, workloads, events });
const shapeOf = ({ runs: [{ ending, workloads, events }] }) => ({
  ending,
  workloads: Object.values(workloads)
    .map((one) => JSON.stringify({ ...one, nodes: Object.values(one.nodes).sort() }))
    .sort(),
  reasons: events.map(({ reason }) => reason).sort(),
});

describe.skipIf(process.platform === "win32")("snapshot", { timeout: 120_000 }, () => {
  it("only reads, and simulates as the dump does", async () => {
    const cluster = clusterWith({ objects: dumped() });
    expect(await simschedJson(SNAPSHOT, cluster)).toMatchObject({ code: 0, context: "fake", counts: { Node: 4 } });
    expect(cluster.calls()[1]).toMatch(/^--context=fake config view --minify /);
    for (const call of cluster.calls().slice(2))
      expect(call).toMatch(/^--context=fake --v=6 get --raw \/(?:version|api(?!.*secret)\S+)$/);
    expect(JSON.parse(cluster.read("snapshot.json")).serverVersion).toBe("v1.34.3-acme.1");
    const [whole, trimmed] = await Promise.all(
      [DUMP, "snapshot.json"].map((file) => simschedJson(["run", file], cluster)),
    );
    expect(outcomeOf(trimmed)).toEqual(outcomeOf(whole));
    expect(cluster.read("snapshot.json")).not.toContain("not-a-real-secret");

    const { apiVersion, kind, spec } = dumped().find((item) => item.kind === "StatefulSet");
    const input = JSON.stringify({ apiVersion, kind, metadata: { name: "db" }, spec });
    const { stdout } = await simsched(["run", "snapshot.json", "--apply", "-"], { ...cluster, input });
    expect(stdout).toContain("the manifests of StatefulSet/default/db are assumed to change them");
  });

  it("keeps the path of the server's URL, and does without a version that is kept back", async () => {
    const server = "https://fake:8443/k8s/clusters/c-1/ inner.name";
    const cluster = clusterWith({ server, faults: { "/k8s/clusters/c-1/version": [{ status: 403 }] } });
    expect(await simschedJson(SNAPSHOT, cluster)).toMatchObject({ code: 0 });
    for (const call of cluster.calls().slice(2))
      expect(call).toMatch(/ --server=https:..fake:8443 --tls-server-name=inner.name .* \/k8s\/clusters\/c-1\/\w/);
    expect(JSON.parse(cluster.read("snapshot.json"))).not.toHaveProperty("serverVersion");
  });

  it("--anonymize gives the same results under other names", async () => {
    const objects = dumped();
    const cluster = clusterWith({ objects });
    expect((await simsched([...SNAPSHOT, "--anonymize"], cluster)).stdout).toContain(
      "Policy expressions cannot be renamed",
    );
    expect(cluster.read("snapshot.json")).not.toMatch(/\b(?:acme|report|shop|worker|DB_PASSWORD)\b/);
    const [whole, renamed] = await Promise.all(
      [DUMP, "snapshot.json"].map((file) => simschedJson(["run", file], cluster)),
    );
    expect(shapeOf(renamed)).toEqual(shapeOf(whole));
  });

  it("gives the dump's timings, in the scenario that init writes too", async () => {
    const objects = dumped();
    const preStop = { exec: { command: ["sh", "-c", "sleep 20 && quit --password not-a-real-secret"] } };
    for (const { kind, spec, status } of objects) {
      const podSpec = kind === "Pod" ? spec : spec?.template?.spec;
      if (podSpec) podSpec.containers[0].lifecycle = { preStop };
      if (status?.startTime && kind === "Pod")
        status.startTime = new Date(Date.parse(status.startTime) - 40_000).toISOString();
    }
    const restart = (include) => ({
      apiVersion: "simsched/v1",
      kind: "Scenario",
      name: "restart",
      include: [include],
      timeline: [{ at: "1m", restart: "statefulset/db" }],
    });
    const files = {
      "dump.json": { apiVersion: "v1", kind: "List", items: objects },
      "whole.yaml": restart("dump.json"),
      "trimmed.yaml": restart("snapshot.json"),
    };
    const cluster = clusterWith({ objects }, files);
    await simsched(SNAPSHOT, cluster);
    expect(cluster.read("snapshot.json")).not.toContain("not-a-real-secret");
    const [whole, trimmed] = await Promise.all(
      ["whole.yaml", "trimmed.yaml"].map((file) => simschedJson(["run", file], cluster)),
    );
    const created = whole.runs[0].events.filter(({ reason }) => reason === "SuccessfulCreate");
    // Each pod takes 22s to stop, and 40s to start.
    expect(created.map(({ at }) => at)).toEqual([82, 144]);
    expect(outcomeOf(trimmed)).toEqual(outcomeOf(whole));

    await simsched(["init", "snapshot.json"], cluster);
    const { stdout } = await simsched(["run", "scenario.yaml"], cluster);
    expect(stdout.replace(/\s+/g, " ")).toContain("pods start in their workload's median time in the dump (else 5s)");
  });

  it("retries what may pass, and hands gaps and node groups on to later commands", async () => {
    const objects = dumped();
    for (const { kind, metadata } of objects)
      if (kind === "Node") metadata.labels["cloud.google.com/gke-nodepool"] = "main";
    const faults = { "/api/v1/pods": [{ status: 429, hangs: true }], "/api/v1/resourcequotas": [{ status: 403 }] };
    const cluster = clusterWith({ objects, faults });
    const { stdout, stderr } = await simsched(SNAPSHOT, cluster);
    expect(stderr).toMatch(/^the server answered 429 Too Many Requests; trying again in \S+\n$/);
    expect(stdout).toContain("main: 4 nodes with cloud.google.com/gke-nodepool=main");

    expect((await simsched(["init", "snapshot.json"], cluster)).code).toBe(0);
    const entry = '{ name: "main", min: 4, max: 4, nodeSelector: {"cloud.google.com/gke-nodepool":"main"} }';
    expect(cluster.read("scenario.yaml")).toContain(`#   - ${entry}`);
    const confirmed = cluster.read("scenario.yaml").replace(/# (nodeGroups:\n)# /, "$1");
    const cwd = folderWith({ "scenario.yaml": confirmed });
    copyFileSync(join(cluster.cwd, "snapshot.json"), join(cwd, "snapshot.json"));
    const [run] = (await simschedJson(["run", "scenario.yaml"], { cwd })).runs;
    expect(run.nodes.map(({ group }) => group)).toEqual(["main", "main", "main", "main"]);
    expect(run.unmodelled).toMatchObject([{ id: "snapshot/ResourceQuota" }]);
    const input = JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } });
    expect((await simschedJson(["admit", "-", "--with", "snapshot.json"], { cwd, input })).unmodelled).toMatchObject([
      { id: "snapshot/ResourceQuota" },
    ]);
  });

  const lost = { status: "", complaint: "Unable to connect to the server: EOF" };
  it.each([
    [2, { status: 408 }, "408 Request Timeout"],
    [2, { status: 503, hangs: true }, "503 Service Unavailable"],
    [2, lost, "EOF"],
    [2, { status: "", hangs: true }, "the connection was lost"],
    [1, { status: 401 }, "Log in"],
    [1, { status: 400 }, "400 Bad Request"],
    [1, { status: "", complaint: "Unable to connect to the server: tls: failed to verify certificate" }, "verify"],
    [1, { status: null, complaint: 'error: context "x" does not exist' }, "does not exist"],
    [1, { reply: "" }, "empty"],
    [1, { reply: "{" }, "not JSON"],
  ])("fails after %i of 2 attempts on %j, and leaves the old file", async (attempts, fault, message) => {
    const cluster = clusterWith({ faults: { "/apis": [fault, fault] } }, { "snapshot.json": "old" });
    const { code, stderr } = await simsched([...SNAPSHOT, "--context", "x; y", "--attempts", "2"], cluster);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
    expect(cluster.calls().slice(1)).toEqual(Array(attempts).fill("--context=x; y --v=6 get --raw /apis"));
    expect(cluster.read("snapshot.json")).toBe("old");
  });

  it("gives each attempt its time limit, and ends at Ctrl-C without a file", async () => {
    const { cwd, env } = clusterWith({ faults: { "/apis": Array(100).fill({ status: null, hangs: true }) } });
    const flags = ["--context", "x", "--attempts", "100", "--request-timeout", "50ms"];
    const child = spawn(process.execPath, [PROGRAM, ...SNAPSHOT, ...flags], { cwd, env });
    expect(`${await once(child.stderr, "data")}`).toContain("no answer within 50ms; trying again");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([3, null]);
    expect(readdirSync(cwd).filter((file) => file.startsWith("snapshot"))).toEqual([]);
  });

  it("says so when there is no kubectl", async () => {
    const cwd = folderWith();
    expect((await simsched(SNAPSHOT, { cwd, env: { PATH: cwd } })).stderr).toContain("Install kubectl");
  });

  it("opens a stored file with fields and gaps that it does not know", async () => {
    const node = { apiVersion: "v1", kind: "Node", metadata: { name: "a" }, status: { allocatable: { cpu: "1" } } };
    const stored = {
      apiVersion: "simsched/v1",
      kind: "Snapshot",
      more: 1,
      gaps: [{ subject: "Job", reason: "new" }],
      items: [node],
    };
    const [run] = (await simschedJson(["run", "-"], { input: JSON.stringify(stored) })).runs;
    expect(run).toMatchObject({ nodes: [{ name: "a" }], unmodelled: [{ id: "snapshot/Job" }] });
  });
});
