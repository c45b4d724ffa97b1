import { expect, test } from "vitest";
import { OverBudget } from "../faults.ts";
import { scopeWith } from "../testing/policies.ts";
import { substitute } from "./variables.ts";

const variables = {
  n: 3,
  key: "b",
  map: { b: [1], a: "x" },
  template: "{{ n }}",
  loop: "x{{ loop }}",
  fork: "{{ fork }} {{ fork }}",
};
const filled = (template) => substitute(template, scopeWith(variables));

test.each([
  ["{{ n }}", 3],
  ["{{n}}{{n}} in {{ map }}", '33 in {"a":"x","b":[1]}'],
  ["{{ map.{{ key }} }}", [1]],
  ["{{ map.{only: a} }}", { only: "x" }],
  ["is {{ template }}", "is 3"],
  ["is {{- template }}", "is {{ n }}"],
  ["\\{{ n }} and \\$(HOME)", "{{ n }} and $(HOME)"],
  [{ "+({{ key }})": ["{{ request.namespace }}"] }, { "+(b)": ["shop"] }],
  [{ metadata: { name: "{{ @ }}-2" } }, { metadata: { name: "web-2" } }],
  [
    { "=(a)": { b: "1Gi" }, c: "<=$(./../a/b)" },
    { "=(a)": { b: "1Gi" }, c: "<=1Gi" },
  ],
])("%j gives %j", (template, expected) => {
  expect(filled(template)).toEqual(expected);
});

test("says where a variable could not be resolved", () => {
  expect(() => filled({ a: ["{{ map.c }}"] })).toThrow('at path /a/0: JMESPath query failed: Unknown key "c" in path');
});

test.each(["a {{ loop }}", "a {{ fork }}"])("%s, which never ends, is stopped", (template) => {
  expect(() => filled(template)).toThrow(OverBudget);
});
