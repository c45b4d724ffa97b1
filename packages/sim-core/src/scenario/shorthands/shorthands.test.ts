import { describe, expect, it } from "vitest";
import { objectIn, refsOf, resolved, scenarioOf } from "../testing/scenarios.ts";

const WORKERS = "nodes: [{ name: worker, count: 2, cpu: 4, memory: 8Gi, labels: { pool: a } }]";
const workload = (fields, kind = "Deployment") =>
  objectIn(scenarioOf(`workloads: [{ name: web, kind: ${kind}, ${fields} }]`), `${kind}/default/web`);

describe("nodes", () => {
  it("are numbered only with a count", () => {
    const { existing } = scenarioOf(
      "nodes: [{ name: a, count: 1, cpu: 1, memory: 1Gi }, { name: b, cpu: 1, memory: 1Gi }]",
    );
    expect(refsOf(existing)).toEqual(["Node/a-1", "Node/b"]);
  });

  it("get their size, zone, taints and cost", () => {
    const [node] = scenarioOf(`nodes:
  - { name: edge, cpu: 2, memory: 4Gi, zone: b, costPerHour: 0.5, resources: { nvidia.com/gpu: 1 },
      taints: [dedicated=edge:NoSchedule, spot:PreferNoSchedule], labels: { version: 1.10, spot: true } }`).existing;
    expect(node.status.allocatable).toEqual({ cpu: "2", memory: "4Gi", pods: "110", "nvidia.com/gpu": "1" });
    expect(node.metadata.labels).toEqual({
      "kubernetes.io/hostname": "edge",
      "kubernetes.io/os": "linux",
      "topology.kubernetes.io/zone": "b",
      version: "1.10",
      spot: "true",
    });
    expect(node.metadata.annotations).toEqual({ "simsched/cost-per-hour": "0.5" });
    expect(node.spec.taints).toEqual([
      { key: "dedicated", value: "edge", effect: "NoSchedule" },
      { key: "spot", effect: "PreferNoSchedule" },
    ]);
  });
});

describe("node groups", () => {
  it("start at min, and believe their template", () => {
    const { existing, nodeGroups } = scenarioOf(`nodeGroups:
  - { name: burst, min: 2, max: 4, node: { cpu: 8, memory: 15Gi, labels: { pool: burst } }, template: { labels: {} } }`);
    expect(refsOf(existing)).toEqual(["Node/burst-1", "Node/burst-2"]);
    expect(nodeGroups[0].node.metadata.labels.pool).toBe("burst");
    expect(nodeGroups[0].template.metadata.labels.pool).toBeUndefined();
    expect(nodeGroups[0].template.status.allocatable.cpu).toBe("8");
  });

  it("take in the nodes that their selector finds, and copy them", () => {
    const { existing, nodeGroups } = scenarioOf(
      `${WORKERS}\nnodeGroups: [{ name: g, size: 3, max: 5, nodeSelector: pool=a }]`,
    );
    expect(existing.map(({ metadata }) => [metadata.name, metadata.annotations["simsched/node-group"]])).toEqual([
      ["worker-1", "g"],
      ["worker-2", "g"],
      ["g-1", "g"],
    ]);
    expect(nodeGroups[0].node.status.allocatable.memory).toBe("8Gi");
  });
});

describe("workloads", () => {
  it("merge pod and spec strategically", () => {
    const { spec } = workload("cpu: 1, pod: { containers: [{ name: web, image: own }] }, spec: { minReadySeconds: 3 }");
    expect(spec.template.spec.containers).toEqual([
      { name: "web", image: "own", resources: { requests: { cpu: "1" } } },
    ]);
    expect(spec).toMatchObject({ replicas: 1, minReadySeconds: 3, selector: { matchLabels: { app: "web" } } });
  });

  it("give labels and annotations to their pods", () => {
    expect(workload("labels: { tier: a }, annotations: { simsched/startup: never }").spec.template.metadata).toEqual({
      labels: { app: "web", tier: "a" },
      annotations: { "simsched/startup": "never" },
    });
  });

  it.each(["{ topologyKey: zone }", "[{ topologyKey: zone }]"])("complete spread: %s", (spread) => {
    expect(workload(`spread: ${spread}`).spec.template.spec.topologySpreadConstraints).toEqual([
      {
        topologyKey: "zone",
        maxSkew: 1,
        whenUnsatisfiable: "DoNotSchedule",
        labelSelector: { matchLabels: { app: "web" } },
      },
    ]);
  });

  it("run a Job's replicas side by side, once", () => {
    expect(workload("replicas: 3", "Job").spec).toMatchObject({
      parallelism: 3,
      completions: 3,
      template: { spec: { restartPolicy: "Never" } },
    });
  });

  it("are already there with runningOn, with their claims and their age", () => {
    const scenario = scenarioOf(`${WORKERS}
startsAt: 2025-06-01T12:00:00Z
objects:
  - { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: used }, spec: {} }
  - { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: spare }, spec: {} }
workloads:
  - { name: db, runningOn: [worker-1, worker-1], age: 2h, pod: { volumes: [{ name: d, persistentVolumeClaim: { claimName: used } }] } }
  - { name: solo, kind: Pod, runningOn: [worker-2] }`);
    expect(scenario.running).toEqual([{ workload: "Deployment/default/db", nodeNames: ["worker-1", "worker-1"] }]);
    expect(refsOf(scenario.created)).toEqual(["PersistentVolumeClaim/default/spare"]);
    expect(objectIn(scenario, "Pod/default/solo").spec.nodeName).toBe("worker-2");
    expect(objectIn(scenario, "Deployment/default/db")).toMatchObject({
      metadata: { creationTimestamp: "2025-06-01T10:00:00Z" },
      spec: { replicas: 2 },
    });
  });

  it("lead each field back to the key that wrote it", () => {
    const { locate } = resolved(`workloads:
  - name: web
    replicas: 2
    memory: 1Gi
    spread:
      maxSkew: 2
    pod:
      nodeSelector: { a: b }
    spec:
      paused: true`);
    const pod = ["spec", "template", "spec"];
    const paths = [
      ["spec", "strategy"],
      ["spec", "replicas"],
      [...pod, "containers", 0, "resources", "requests", "memory"],
      [...pod, "topologySpreadConstraints"],
      [...pod, "topologySpreadConstraints", 0, "maxSkew"],
      [...pod, "nodeSelector"],
      ["spec", "paused"],
    ];
    expect(paths.map((path) => locate("Deployment/default/web", path).line)).toEqual([2, 3, 4, 5, 6, 8, 10]);
  });
});
