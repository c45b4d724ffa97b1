// Takes snapshots of a real API server through the real kubectl, and holds them against kubectl's own dump.
// `pnpm conformance:snapshot [FILE]` runs it; FILE gets the dump, which is taken in the middle of a rollout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { Pod } from "@simsched/core/api/shapes/pod";
import { type ControlPlane, startControlPlane } from "./control-plane.ts";

const SECRET = "hunter2";
const CONTROLLERS = ["deployment", "replicaset", "statefulset", "daemonset", "disruption"];
const PODS = "/api/v1/namespaces/default/pods";
/** More than a page. */
const CONFIG_MAPS = 120;
const folder = mkdtempSync(join(tmpdir(), "simsched-snapshot-"));
const PROGRAM = process.env.SIMSCHED ?? join(import.meta.dirname, "../../dist/simsched.js");

function simsched(words: readonly string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
  return new Promise((done) =>
    execFile(process.execPath, [PROGRAM, ...words], { cwd: folder }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

async function simschedJson(words: readonly string[]) {
  const { stdout, stderr } = await simsched([...words, "--output", "json"]);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

const templateOf = (name: string, version: number) => ({
  metadata: { labels: { app: name } },
  spec: {
    containers: [
      {
        name,
        image: `acme/${name}`,
        env: [{ name: "KEY", value: SECRET + version }],
        resources: { requests: { cpu: "100m" } },
      },
    ],
  },
});
const workload = (kind: string, name: string, spec: object): KubeObject => ({
  apiVersion: "apps/v1",
  kind,
  metadata: { name },
  spec: { selector: { matchLabels: { app: name } }, template: templateOf(name, 1), ...spec },
});

async function placedPods({ api }: ControlPlane, count: number): Promise<Pod[]> {
  for (let tries = 0; tries < 600; tries++, await sleep(100)) {
    const { items } = await api<{ items: Pod[] }>("GET", PODS);
    if (items.filter(({ spec }) => spec.nodeName).length === count) return items;
  }
  throw new Error(`the control plane did not place ${count} pods`);
}

async function populate(plane: ControlPlane): Promise<void> {
  const allocatable = { cpu: "4", memory: "8Gi", pods: "110" };
  const conditions = [{ type: "Ready", status: "True" }];
  for (const name of ["worker-1", "worker-2"]) {
    const metadata = { name, labels: { "kubernetes.io/hostname": name } };
    await plane.create({
      apiVersion: "v1",
      kind: "Node",
      metadata,
      status: { allocatable, capacity: allocatable, conditions },
    });
  }
  for (let index = 0; index < CONFIG_MAPS; index++) {
    const name = index === 0 ? "cluster-autoscaler-priority-expander" : `app-${index}`;
    await plane.create({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name },
      data: { priorities: "1: [a]", key: SECRET },
    });
  }
  await plane.create(workload("Deployment", "storefront", { replicas: 3 }));
  await plane.create(workload("StatefulSet", "ledger", { replicas: 2, podManagementPolicy: "Parallel" }));
  await plane.create(workload("DaemonSet", "shipper", {}));
  for (const { metadata } of await placedPods(plane, 7))
    await plane.api("PATCH", `${PODS}/${metadata.name}/status`, { status: { phase: "Running", conditions } });
}

async function outcomeOf(file: string) {
  const [{ ending, workloads, events }] = (await simschedJson(["run", file])).runs;
  const counts = Object.values<object>(workloads).map((counted) => JSON.stringify({ ...counted, nodes: undefined }));
  return { ending, counts: counts.sort(), reasons: events.map(({ reason }: { reason: string }) => reason).sort() };
}

async function compareWithDump({ kubeconfig }: ControlPlane) {
  const words = [
    `--kubeconfig=${kubeconfig}`,
    `--cache-dir=${folder}`,
    "get",
    "nodes,pods,rs,deploy,sts,ds,controllerrevisions",
    "-Ao",
    "json",
  ];
  writeFileSync(join(folder, "dump.json"), (await promisify(execFile)("kubectl", words)).stdout);
  const expected = await outcomeOf("dump.json");
  for (const flags of [[], ["--anonymize"]]) {
    const { counts } = await simschedJson(["snapshot", "--kubeconfig", kubeconfig, ...flags]);
    assert.equal(counts.ConfigMap, flags.length > 0 ? undefined : 1);
    const hidden = flags.length > 0 ? /hunter2|storefront|ledger|shipper|worker|acme/ : /hunter2/;
    assert.doesNotMatch(readFileSync(join(folder, "snapshot.json"), "utf8"), hidden);
    assert.deepEqual(await outcomeOf("snapshot.json"), expected);
  }
  return expected;
}

/** As Rancher does, a proxy serves the cluster under a path. Whatever asks outside it would reach another cluster. */
async function checkServerPath({ api }: ControlPlane): Promise<void> {
  const prefix = "/k8s/clusters/c-1";
  const strays: string[] = [];
  const proxy = createServer(async ({ url = "" }, response) => {
    if (!url.startsWith(prefix)) strays.push(url);
    const reply = await api("GET", url.replace(prefix, "")).catch(() => undefined);
    response.writeHead(reply ? 200 : 404, { "Content-Type": "application/json" }).end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const cluster = { server: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}${prefix}` };
  const contexts = [{ name: "proxy", context: { cluster: "proxy" } }];
  writeFileSync(join(folder, "proxy"), JSON.stringify({ clusters: [{ name: "proxy", cluster }], contexts }));
  const { counts } = await simschedJson(["snapshot", "--kubeconfig", "proxy", "--context", "proxy"]).finally(() =>
    proxy.close(),
  );
  const { serverVersion } = JSON.parse(readFileSync(join(folder, "snapshot.json"), "utf8"));
  const { gitVersion } = await api<{ gitVersion: string }>("GET", "/version");
  assert.deepEqual([strays, counts.Node, serverVersion], [[], 2, gitVersion]);
  console.log(`A server under a path is read, and is ${serverVersion}.`);
}

async function checkControlPlane(keepDumpAs: string | undefined): Promise<void> {
  const plane = await startControlPlane({ controllers: CONTROLLERS });
  try {
    await populate(plane);
    assert.deepEqual((await compareWithDump(plane)).reasons, []);
    console.log("A healthy cluster's snapshots change nothing.");
    await checkServerPath(plane);
    const patch = { spec: { template: templateOf("storefront", 2) } };
    await plane.api("PATCH", "/apis/apps/v1/namespaces/default/deployments/storefront", patch);
    await placedPods(plane, 8);
    const { ending, reasons } = await compareWithDump(plane);
    assert.deepEqual([ending, reasons.filter((reason: string) => reason === "Scheduled").length], ["settled", 2]);
    console.log("A rollout of an env value carries on from a snapshot as it does from a dump.");
    if (keepDumpAs) copyFileSync(join(folder, "dump.json"), keepDumpAs);
  } finally {
    plane.stop();
  }
}

/** Left to itself, kubectl sends each of these requests eleven times. */
async function checkAttempts(fault: number | "reset", expected: number): Promise<void> {
  let requests = 0;
  const server = createServer(({ socket, url }, response) => {
    if (url === "/apis") requests++;
    if (fault === "reset") socket.destroy();
    else response.writeHead(fault, { "Retry-After": "1" }).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cluster = { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const contexts = [{ name: "mock", context: { cluster: "mock" } }];
  writeFileSync(join(folder, "mock"), JSON.stringify({ clusters: [{ name: "mock", cluster }], contexts }));
  const { code, stderr } = await simsched(["snapshot", "--kubeconfig", "mock", "--context", "mock", "--attempts", "2"]);
  server.close();
  assert.deepEqual({ code, requests }, { code: 2, requests: expected }, stderr);
  console.log(`${fault}: ${requests} of at most 2 requests.`);
}

try {
  await checkControlPlane(process.argv[2]);
  for (const fault of [429, 503, "reset"] as const) await checkAttempts(fault, 2);
  await checkAttempts(401, 1);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
