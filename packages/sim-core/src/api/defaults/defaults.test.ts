// The values themselves are held against the API server's in admission/api-server.test.ts.
import { expect, test } from "vitest";
import { deepFreeze } from "../../support/json.ts";
import { node, pod, workload } from "../../testing/builders.ts";
import { withDefaults } from "./defaults.ts";
import { withLabelKeysMerged } from "./label-keys.ts";

const KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"];

test.each([
  pod("p", { hostNetwork: true, resources: { limits: { cpu: 1 } } }),
  node("n"),
  ...KINDS.map((kind) => workload(kind, "w")),
])("a $kind that has its defaults is given back as it is", (object) => {
  const defaulted = deepFreeze(withDefaults(deepFreeze(object)));
  expect(withDefaults(defaulted)).toBe(defaulted);
});

test("a changed workload keeps its template, and pods of one spec keep sharing it", () => {
  const deployment = withDefaults(workload("Deployment", "web"));
  expect(withDefaults({ ...deployment, spec: { ...deployment.spec, replicas: null } }).spec.template).toBe(
    deployment.spec.template,
  );
  const first = pod("a");
  expect(withDefaults({ ...first, metadata: { name: "b" } }).spec).toBe(withDefaults(first).spec);
});

test("a bare Node and Pod get the parts that the engine reads", () => {
  const bare = { apiVersion: "v1", kind: "Node", metadata: { name: "n" }, status: { capacity: { cpu: "1" } } };
  expect(withDefaults(bare)).toMatchObject({ spec: {}, status: { allocatable: { cpu: "1" } } });
  expect(withDefaults({ ...pod("p"), status: null }).status).toEqual({});
});

test("a Job without labels takes its template's", () => {
  expect(withDefaults(workload("Job", "j")).metadata.labels).toEqual({ app: "j" });
});

test("a custom resource that shares a kind's name is left alone", () => {
  const custom = { apiVersion: "longhorn.io/v1beta2", kind: "Node", metadata: { name: "n" }, spec: { a: null } };
  expect(withDefaults(custom)).toBe(custom);
});

test("label keys are merged once, with each pod's own values", () => {
  const first = pod("a", {
    labels: { rev: "1" },
    topologySpreadConstraints: [{ labelSelector: {}, matchLabelKeys: ["rev"] }],
  });
  const valuesOf = ({ spec }) =>
    spec.topologySpreadConstraints[0].labelSelector.matchExpressions.map(({ values }) => values);
  expect(valuesOf(withLabelKeysMerged(withLabelKeysMerged(first)))).toEqual([["1"]]);
  expect(valuesOf(withLabelKeysMerged({ ...first, metadata: { name: "b", labels: { rev: "2" } } }))).toEqual([["2"]]);
});
