import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { withValue } from "./document-text.ts";

test.each([
  ["a: 1 # why\n", ["a"], 2, "a: 2 # why\n"],
  ["a: 1 # why", ["b"], "yes", 'a: 1 # why\nb: "yes"'],
  ["a:\nb: 1\n", ["a", "c"], 1, "a:\n  c: 1\nb: 1\n"],
  ["a: {}  # none\n", ["a", "c"], 1, "a:\n  c: 1  # none\n"],
  ["a: {b: 1}\r\n", ["a", "c"], "x,y", 'a: {b: 1, c: "x,y"}\r\n'],
  ["\uFEFFa: 1\r\n", ["b", "c"], 1, "\uFEFFa: 1\r\nb:\r\n  c: 1\r\n"],
  ["a:\n    b: 1\n", ["c", "d"], 1, "c:\n    d: 1\na:\n    b: 1\n"],
  ["a:\n- b: 1\n  c: 2\n", ["a", 0, "b"], undefined, "a:\n- c: 2\n"],
  ["a:\n- 1 # one\n", ["a", 1], { b: [2] }, "a:\n- 1 # one\n- b:\n  - 2\n"],
  ["a:\n  b: 1\nc: 2\n", ["a", "b"], undefined, "a: {}\nc: 2\n"],
  ["a: |\n  text\nb: 1\n", ["a"], 2, "a: 2\nb: 1\n"],
  ['{\n\t"a": 1\n}', ["b"], { c: 1 }, '{\n\t"a": 1,\n\t"b": {\n\t\t"c": 1\n\t}\n}'],
  ['{"a":1,"b":2}', ["b"], undefined, '{"a":1}'],
])("in %j, %j becomes %j", (text, path, value, edited) => {
  expect(withValue(text, [0, ...path], value)).toBe(edited);
});

test.each([
  ["a: 1\n---\nb: 2\n", 0, "b: 2\n"],
  ["# top\n---\na: 1\n---\nb: 2\n", 0, "# top\n---\nb: 2\n"],
  ["a: 1\n---\nb: 2\n---\nc: 3\n", 1, "a: 1\n---\nc: 3\n"],
])("from %j, document %d is removed", (text, number, edited) => {
  expect(withValue(text, [number], undefined)).toBe(edited);
});

test("a field behind an alias is not edited", () => {
  expect(() => withValue("a: &x { b: 1 }\nc: *x\n", [0, "c", "b"], 2)).toThrow("YAML alias");
});

const key = fc.constantFrom("a", "b", "c/d", "on");
const scalar = fc.oneof(fc.nat(9), fc.boolean(), fc.constantFrom("x", "", "yes", "1", "a: b", "a, b", "#"));
const { map, value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, tie("map"), fc.array(tie("value"), { maxLength: 3 })),
  map: fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
}));
const STYLES = [
  (data) => stringify(data, { version: "1.1" }),
  (data) => stringify(data, { version: "1.1", indent: 4, indentSeq: false }).replaceAll("\n", " # note\r\n"),
  (data) => stringify(data, { version: "1.1", collectionStyle: "flow", lineWidth: 20 }),
  (data) => JSON.stringify(data),
  (data) => JSON.stringify(data, null, 3),
];

function* placesIn(data, path = []) {
  // An empty list is replaced whole.
  if (typeof data !== "object" || data.length === 0) return;
  const keys = Array.isArray(data) ? [...data.keys(), data.length] : [...Object.keys(data), "new"];
  for (const one of keys) yield* [[...path, one], ...placesIn(data[one], [...path, one])];
}

test("in any style, the edited text reads as the edited value", () => {
  const edit = (rest, style, pick, wanted) => {
    const data = structuredClone({ kind: "Thing", ...rest });
    const text = STYLES[style](data);
    const places = [...placesIn(data)].filter(([first]) => first !== "kind");
    const path = places[pick % places.length];
    const parent = path.slice(0, -1).reduce((within, step) => within[step], data);
    if (wanted !== undefined) parent[path.at(-1)] = wanted;
    else if (Array.isArray(parent)) parent.splice(path.at(-1), 1);
    else delete parent[path.at(-1)];
    const edited = withValue(text, [0, ...path], wanted);
    expect(style >= 3 ? JSON.parse(edited) : parse(edited, { version: "1.1" })).toEqual(data);
  };
  const inputs = [map, fc.nat(STYLES.length - 1), fc.nat(), fc.option(value, { nil: undefined })];
  fc.assert(fc.property(...inputs, edit), { numRuns: 2000, seed: 1 });
});
