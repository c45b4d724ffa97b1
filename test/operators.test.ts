// Operators' resources through the commands that build on a run.

import { dumpOf, playWith, requests, resource } from "@simsched/core/controllers/operators/testing/cluster";
import { expect, test } from "vitest";
import { realNames } from "../packages/cli/src/snapshot/pseudonyms.ts";
import { takeSnapshot, textOf } from "../packages/cli/src/snapshot/take.ts";
import { answer } from "../packages/cli/src/snapshot/testing/fake-api.mjs";
import { folderWith, simschedJson } from "./testing/cli.ts";

const postgres = (instances) => `
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: { name: pg }
spec: { instances: ${instances}, storage: { size: 1Gi, storageClass: disk } }
`;
const FILES = {
  "cluster.yaml": `
apiVersion: simsched/v1
kind: Scenario
name: cluster
nodes: [{ name: n, count: 3, cpu: 4, memory: 16Gi }]
objects:
  - { apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: { name: disk }, provisioner: nfs.csi.k8s.io }
  - apiVersion: v1
    kind: Pod
    metadata:
      name: other-0
      ownerReferences: [{ apiVersion: example.com/v1, kind: Widget, name: other, controller: true }]
    spec: { nodeName: n-1, containers: [{ name: a, image: a }] }
`,
  "three.yaml": postgres(3),
  "one.yaml": postgres(1),
  "prometheus.yaml": "{ apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: { name: main }, spec: {} }",
  "rollout.yaml": `
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: { name: shop }
spec: { workloadRef: { kind: Deployment, name: elsewhere }, strategy: { canary: {} } }
`,
  "policy.yaml": `
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: { name: team }
spec:
  validationFailureAction: Enforce
  rules:
    - name: team
      match: { any: [{ resources: { kinds: [Pod] } }] }
      validate: { pattern: { metadata: { labels: { team: "?*" } } } }
`,
};
const ask = (line) => simschedJson(line.split(" "), { cwd: folderWith(FILES) });

test("a drill restarts what operators run, and lists what it cannot", async () => {
  const { triedByKind, skipped, findings } = await ask("drill cluster.yaml --apply three.yaml prometheus.yaml");
  expect(triedByKind.restart).toBe(2);
  expect(skipped).toEqual([expect.stringContaining("restarting Widget/default/other")]);
  expect(findings.map(({ problem }) => problem)).not.toContain("drainBlocked");
});

test("diff finds that a lone Postgres will block a drain", async () => {
  const { findings } = await ask("diff three.yaml one.yaml --cluster cluster.yaml");
  expect(findings).toContainEqual(expect.objectContaining({ workload: "Cluster/default/pg", problem: "drainBlocked" }));
});

test.each([
  ["three.yaml", 0],
  ["prometheus.yaml", 0],
  ["three.yaml --with policy.yaml", 1],
  ["prometheus.yaml --with policy.yaml", 1],
  ["rollout.yaml", 3],
])("admit %s exits with %i", async (words, code) => {
  expect((await ask(`admit ${words}`)).code).toBe(code);
});

test("a snapshot of operators' workloads is at rest, and a change to any of them is played", async () => {
  const env = [{ name: "PASSWORD", value: "hunter2" }];
  const labels = { app: "shop" };
  const containers = [{ name: "main", image: "main", env, resources: requests("100m") }];
  const resources = (cpu) => [
    resource("monitoring.coreos.com/v1", "Prometheus", "main", { containers, resources: requests(cpu) }),
    resource("coroot.com/v1", "Coroot", "co", { apiKey: "hunter2", clickhouse: { resources: requests(cpu) } }),
    resource("postgresql.cnpg.io/v1", "Cluster", "pg", {
      instances: 2,
      env,
      storage: { size: "1Gi" },
      resources: requests(cpu),
    }),
    resource("argoproj.io/v1alpha1", "Rollout", "shop", {
      strategy: { blueGreen: { activeService: "shop" } },
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ ...containers[0], resources: requests(cpu) }] } },
    }),
  ];
  const { world } = await playWith(resources("100m"));
  const live = [...dumpOf(world), ...world.store.list("Node"), ...world.store.list("StorageClass")];
  const snapshot = [...textOf(await takeSnapshot(async (path) => JSON.stringify(answer(live, path)), realNames))].join(
    "",
  );
  expect(snapshot).not.toContain("hunter2");

  const cwd = folderWith({ "snapshot.json": snapshot, "raised.json": JSON.stringify(resources(64)) });
  const [alone] = (await simschedJson(["run", "snapshot.json"], { cwd })).runs;
  expect([alone.status, alone.events]).toEqual(["ok", []]);
  const [raised] = (await simschedJson(["run", "snapshot.json", "--apply", "raised.json"], { cwd })).runs;
  expect([raised.status, new Set(raised.waits.map(({ workload }) => workload))]).toEqual([
    "failed",
    new Set([
      "StatefulSet/default/prometheus-main",
      "StatefulSet/default/co-clickhouse-shard-0",
      "Cluster/default/pg",
      "Rollout/default/shop",
    ]),
  ]);
});
