// Operators' resources through the commands that build on a run.
import { expect, test } from "vitest";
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
