import { expect, test } from "vitest";
import { formatPath } from "../support/input-error.ts";
import { pod } from "../testing/builders.ts";
import { BUILT_IN_KINDS } from "./generated/kinds.ts";
import { withWholeStatus } from "./revised.ts";
import { fieldsOf, unknownFields } from "./schema.ts";
import { NARROWED, REQUIRED } from "./validation/kind-shapes.ts";
import { shapeProblems } from "./validation/shape.ts";

const unknownIn = (object) => unknownFields(object).map(({ path }) => formatPath(path));
const object = (apiVersion, kind, body) => ({ apiVersion, kind, metadata: { name: "a" }, ...body });

test.each(BUILT_IN_KINDS)("finds an unknown field in a $kind", ({ apiVersion, kind }) => {
  expect(unknownIn(object(apiVersion, kind, { colour: "red" }))).toEqual(["colour"]);
});

test.each([
  [object("v1", "Service", { spec: { selector: { any: "key" }, ports: [{ prot: 1 }] } }), ["spec.ports[0].prot"]],
  [pod("p", { volumes: [{ name: "v", nfs: { sever: "s" } }] }), ["spec.volumes[0].nfs.sever"]],
  [object("autoscaling/v1", "HorizontalPodAutoscaler", { spec: { targetCPUUtilizationPercentage: 5 } }), []],
  [object("autoscaling/v1", "HorizontalPodAutoscaler", { spec: { metrics: [] } }), ["spec.metrics"]],
  [object("apps/v1", "ControllerRevision", { data: { any: { thing: 1 } } }), []],
  [object("longhorn.io/v1", "Node", { metadata: { label: {} }, spec: { disks: {} } }), ["metadata.label"]],
])("unknown fields: case %#", (given, paths) => {
  expect(unknownIn(given)).toEqual(paths);
});

test("a newer cluster's fields are readable, and stay when the object changes", () => {
  const newer = { ...pod("p", { workloadRef: { name: "w" } }), future: [1] };
  expect(shapeProblems(newer)).toEqual([]);
  expect(withWholeStatus(newer, { phase: "Running" })).toEqual({ ...newer, status: { phase: "Running" } });
});

test("the hand-written rules name fields that the tables have", () => {
  const named = [
    ...Object.entries(REQUIRED).flatMap(([struct, fields]) => fields.split(" ").map((field) => [struct, field])),
    ...Object.entries(NARROWED).flatMap(([struct, shapes]) => Object.keys(shapes).map((field) => [struct, field])),
  ];
  const isInTables = ([struct, field]) =>
    [struct, `resource/v1beta1/${struct}`].some((name) => fieldsOf(name)?.has(field));
  expect(named.filter((entry) => !isInTables(entry))).toEqual([
    ["HorizontalPodAutoscalerSpec", "targetCPUUtilizationPercentage"],
  ]);
});
