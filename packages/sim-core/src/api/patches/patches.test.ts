import { describe, expect, test } from "vitest";
import { deepFreeze } from "../../support/json.ts";
import { jsonPatch } from "./json-patch.ts";
import { mergePatch } from "./merge-patch.ts";
import { PatchError } from "./patch-error.ts";
import { strategicMerge } from "./strategic-merge.ts";

const named = (...names) => names.map((name) => ({ name }));

test.each([
  [{ a: 1, b: { c: 1, d: 2 } }, { a: null, b: { c: 3 } }, { b: { c: 3, d: 2 } }],
  [{ env: named("a") }, { env: named("b") }, { env: named("b") }],
  [{ a: 1 }, { a: { b: null, c: 1 } }, { a: { c: 1 } }],
])("a merge patch of %j with %j", (target, patch, expected) => {
  expect(mergePatch(deepFreeze(target), patch)).toEqual(expected);
});

const podOf = (spec) => ({ apiVersion: "v1", kind: "Pod", spec });

describe("a strategic merge", () => {
  test.each([
    ["puts a new entry first", { volumes: named("c") }, { volumes: named("c", "a", "b") }],
    [
      "leaves an entry in its place",
      { volumes: [{ name: "b", emptyDir: {} }] },
      { volumes: [{ name: "a" }, { name: "b", emptyDir: {} }] },
    ],
    ["follows the patch's order", { volumes: named("b", "a") }, { volumes: named("b", "a") }],
    ["deletes an entry", { volumes: [{ name: "a", $patch: "delete" }] }, { volumes: named("b") }],
    ["replaces a list on request", { volumes: [{ $patch: "replace" }, { name: "c" }] }, { volumes: named("c") }],
    [
      "orders a list on request",
      { volumes: named("c"), "$setElementOrder/volumes": named("a", "b", "c") },
      { volumes: named("a", "b", "c") },
    ],
    ["replaces a list that has no key", { tolerations: [{ key: "y" }] }, { tolerations: [{ key: "y" }] }],
    ["replaces a map on request", { nodeSelector: { $patch: "replace", c: "1" } }, { nodeSelector: { c: "1" } }],
    ["retains keys", { nodeSelector: { $retainKeys: ["a"] } }, { nodeSelector: { a: "1" } }],
    ["deletes by null", { nodeSelector: null }, { nodeSelector: undefined }],
  ])("%s", (_, patch, changed) => {
    const spec = { volumes: named("a", "b"), tolerations: [{ key: "x" }], nodeSelector: { a: "1", b: "2" } };
    expect(strategicMerge(deepFreeze(podOf(spec)), { spec: patch })).toEqual(podOf({ ...spec, ...changed }));
  });

  test.each([
    ["unites sets", { finalizers: ["g"] }, ["g", "f"]],
    ["keeps an entry of a set once", { finalizers: ["g", "f"] }, ["g", "f"]],
    ["deletes from sets", { "$deleteFromPrimitiveList/finalizers": ["f"] }, []],
  ])("%s, in any kind's metadata", (_, metadata, finalizers) => {
    const target = deepFreeze({ apiVersion: "example.com/v1", kind: "Widget", metadata: { finalizers: ["f"] } });
    expect(strategicMerge(target, { metadata }).metadata).toEqual({ finalizers });
  });

  test("goes by the field's type and not by its name", () => {
    const widget = { apiVersion: "example.com/v1", kind: "Widget", spec: { volumes: named("a") } };
    expect(strategicMerge(widget, { spec: { volumes: named("b") } }).spec.volumes).toEqual(named("b"));
  });

  test("refuses an entry without its key", () => {
    const patch = { spec: { containers: [{ image: "x" }] } };
    expect(() => strategicMerge(podOf({}), patch)).toThrow("declared merge key: name");
  });
});

describe("a JSON patch", () => {
  const target = deepFreeze({ list: [1, 2], map: { "a/b": 1 } });

  test.each([
    [{ op: "add", path: "/list/-", value: 3 }, { list: [1, 2, 3] }],
    [{ op: "add", path: "/list/0", value: 3 }, { list: [3, 1, 2] }],
    [{ op: "remove", path: "/list/-1" }, { list: [1] }],
    [{ op: "replace", path: "/map/a~1b", value: 2 }, { map: { "a/b": 2 } }],
    [
      { op: "move", from: "/list/0", path: "/map/c" },
      { list: [2], map: { "a/b": 1, c: 1 } },
    ],
    [{ op: "copy", from: "/list", path: "/map" }, { map: [1, 2] }],
    [{ op: "test", path: "/list", value: [1, 2] }, {}],
  ])("applies %j", (operation, changed) => {
    expect(jsonPatch(target, [operation])).toEqual({ ...target, ...changed });
  });

  test.each([
    { op: "add", path: "/none/a", value: 1 },
    { op: "add", path: "/list/3", value: 1 },
    { op: "add", path: "list", value: 1 },
    { op: "remove", path: "/none" },
    { op: "replace", path: "/map/constructor", value: 1 },
    { op: "test", path: "/list/0", value: 2 },
    { op: "append", path: "/list" },
  ])("refuses %j", (operation) => {
    expect(() => jsonPatch(target, [operation])).toThrow(PatchError);
  });

  test("refuses to double an object again and again", () => {
    const operations = Array.from({ length: 60 }, (_, at) => ({ op: "copy", from: "/map", path: `/map/${at}` }));
    expect(() => jsonPatch(target, operations)).toThrow("copies more than 10000 values");
  });

  test("makes the last entry of an empty list when lenient", () => {
    expect(jsonPatch({}, [{ op: "add", path: "/a/-1/b", value: 1 }], { lenient: true })).toEqual({ a: [{ b: 1 }] });
  });

  test("makes parents and overlooks what is gone when lenient", () => {
    const operations = [
      { op: "add", path: "/a/b/-", value: 1 },
      { op: "remove", path: "/x/y" },
    ];
    expect(jsonPatch({}, operations, { lenient: true })).toEqual({ a: { b: [1] } });
  });
});

test.each([
  ["merge", () => mergePatch({}, JSON.parse('{"__proto__":{"leaked":1}}'))],
  ["strategic", () => strategicMerge(podOf(), JSON.parse('{"__proto__":{"leaked":1},"apiVersion":null,"kind":null}'))],
  ["JSON", () => jsonPatch({}, [{ op: "add", path: "/__proto__/leaked", value: 1 }], { lenient: true })],
])("__proto__ in a %s patch is a key like any other", (_, apply) => {
  const patched = apply();
  expect(JSON.stringify(patched)).toBe('{"__proto__":{"leaked":1}}');
  expect([patched.leaked, {}.leaked]).toEqual([undefined, undefined]);
});
