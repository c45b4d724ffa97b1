import { describe, expect, it } from "vitest";
import { scenarioFromText } from "../../scenario/load.ts";
import { blankStarter } from "../../scenario/starter.ts";
import { scenarioOf, withHeader } from "../../scenario/testing/scenarios.ts";
import { lint } from "./lint.ts";
import { validate } from "./validate.ts";

const NODES = "nodes: [{ name: n, cpu: 4, memory: 8Gi, zone: a }]";
const warningsOf = (fields, more = "") =>
  lint(scenarioOf(`${NODES}\nworkloads: [{ name: web, ${fields} }]\n${more}`)).map(
    ({ message, mend }) => `${message}. ${mend}`,
  );
const budget = (app) =>
  `objects: [{ apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: { name: b }, spec: { selector: { matchLabels: { app: ${app} } } } }]`;
const boundPod = (phase) =>
  `objects: [{ apiVersion: v1, kind: Pod, metadata: { name: p }, status: { phase: ${phase} }, spec: { nodeName: n, containers: [{ name: c, image: i, resources: { requests: { cpu: 1 } } }] } }]`;
const apart = (term) =>
  `pod: { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [${term}] } } }`;

describe("lint", () => {
  it.each([
    ["memory: 512m", "memory: 512m is 0.512 bytes. Did you mean 512Mi?"],
    ["memory: 512", "memory: 512 is 512 bytes. Did you mean 512Mi?"],
    ["cpu: 500", "cpu: 500 is 500 whole cores. Did you mean 500m?"],
    ["spread: { topologyKey: topology.kubernetes.io/zones }", "Did you mean topology.kubernetes.io/zone?"],
    ["spread: { labelSelector: app=wbe }", "the selector app=wbe of this spread constraint matches no pod"],
    ["pod: { topologySpreadConstraints: [{ topologyKey: kubernetes.io/hostname }] }", "has no labelSelector"],
    [
      apart("{ topologyKey: kubernetes.io/hostname, namespaces: [x], labelSelector: {} }"),
      "podAntiAffinity term matches no pod",
    ],
    ["pod: { nodeSelector: { pool: burst } }", "the nodeSelector pool=burst matches no node"],
    ["pod: { priorityClassName: high }", "there is no PriorityClass/high"],
    ["annotations: { simsched/start-up: 1s }", "Did you mean simsched/startup?"],
  ])("warns of %s", (fields, expected) => expect(warningsOf(fields)).toEqual([expect.stringContaining(expected)]));

  it.each([
    ["memory: 5Gi, runningOn: [n, n]", "", "n (memory: 10Gi requested, 8Gi allocatable)"],
    ["cpu: 2, runningOn: [n, n, n]", "", "n (cpu: 6 requested, 4 allocatable)"],
    ["cpu: 2, runningOn: [n, n]", boundPod("Running"), "n (cpu: 5 requested, 4 allocatable)"],
  ])("warns that %s overfills the node", (fields, more, expected) => {
    expect(warningsOf(fields, more)).toEqual([expect.stringContaining(`overfills ${expected}`)]);
  });

  it("gives a workload one warning for all the nodes that it overfills", () => {
    const text = `nodes: [{ name: n, count: 3, cpu: 1, memory: 1Gi }]
workloads: [{ name: web, cpu: 2, runningOn: [n-1, n-2, n-3] }]`;
    expect(lint(scenarioOf(text)).map(({ message }) => message)).toEqual([
      "its runningOn overfills n-1 (cpu: 2 requested, 1 allocatable) and 2 more nodes",
    ]);
  });

  it("is silent on a node that is exactly full, beside a finished pod", () => {
    expect(warningsOf("cpu: 2, memory: 4Gi, runningOn: [n, n]", boundPod("Succeeded"))).toEqual([]);
  });

  it("knows the labels that name a StatefulSet's pod", () => {
    const service = (pod) =>
      `objects: [{ apiVersion: v1, kind: Service, metadata: { name: s }, spec: { selector: { statefulset.kubernetes.io/pod-name: ${pod} }, ports: [{ port: 1 }] } }]`;
    expect(warningsOf("kind: StatefulSet, replicas: 2", service("web-1"))).toEqual([]);
    expect(warningsOf("kind: StatefulSet, replicas: 2", service("web-2"))).toHaveLength(1);
  });

  it("warns of a budget for no pod", () => {
    expect(warningsOf("cpu: 1", budget("api"))).toEqual([expect.stringContaining("app=api matches no pod")]);
  });

  it("is silent on what works, counting an empty node group's labels", () => {
    const group = "nodeGroups: [{ name: g, max: 1, node: { cpu: 1, memory: 1Gi, labels: { pool: burst } } }]";
    const fields = "memory: 1288490188800m, spread: { topologyKey: pool }, pod: { nodeSelector: { pool: burst } }";
    expect(warningsOf(fields, `${group}\n${budget("web")}`)).toEqual([]);
  });
});

describe("validate", () => {
  it("passes the starter", async () =>
    expect(await validate(scenarioFromText(blankStarter))).toMatchObject({ problems: [], warnings: [] }));

  it("gathers over the variants, each thing once", async () => {
    const { problems, warnings } = await validate(
      scenarioFromText(
        withHeader(`${NODES}
workloads: [{ name: web, memory: 1m }]
variants:
  - { name: a, remove: [deploy/api] }
  - { name: b, timeline: [{ at: 1m, delete: pod/gone }] }`),
      ),
    );
    expect([warnings, problems].map((list) => list.map(({ location }) => location.line))).toEqual([[2], [4, 5]]);
  });
});
