import { expect, test } from "vitest";
import { OverBudget } from "../faults.ts";
import { matchesWildcard } from "../patterns/wildcard.ts";
import { scopeWith } from "../testing/policies.ts";
import { conditionsMet } from "./conditions.ts";

const holds = (conditions) => conditionsMet(conditions, scopeWith()) !== undefined;

test.each([
  ["web-1", "Equals", "web-*", true],
  ["1Gi", "Equals", "1024Mi", true],
  ["1h", "Equals", 3600, true],
  [3, "Equals", "3", true],
  ["3", "Equals", 3, false],
  [true, "Equals", "true", false],
  [{ a: [1] }, "Equals", { a: [1] }, true],
  [null, "NotEquals", "x", false],
  ["1", "NotEquals", "", true],
  ["a", "NotEqual", "a", false],
  [["a", "b"], "AnyIn", ["b*"], true],
  [["a", "b"], "AllIn", ["b*"], false],
  [["a", "b"], "AnyNotIn", '["a"]', true],
  [["a", "b"], "AllNotIn", ["a"], false],
  ["*", "AnyIn", ["x"], true],
  [[], "AnyIn", ["a"], false],
  [[], "AllIn", ["a"], true],
  [[80, 9000], "AnyNotIn", "1-1024", true],
  [5, "AnyIn", "1-10", true],
  ["a", "AnyNotIn", null, false],
  ["a", "NotIn", ["b"], true],
  ["2Gi", "GreaterThan", "1500Mi", true],
  ["100m", "GreaterThan", "2m", true],
  [2, "GreaterThan", "1Gi", false],
  ["10", "GreaterThanOrEquals", 10, true],
  ["1.10.0", "LessThan", "1.9.0", false],
  ["1.0.0-rc.2", "LessThan", "1.0.0-rc.10", true],
  ["90s", "DurationLessThanOrEquals", 90, true],
])("%j %s %j is %j", (key, operator, value, expected) => {
  expect(holds([{ key, operator, value }])).toBe(expected);
});

test("any and all must both hold, and each stops when it knows", () => {
  const [yes, no, broken] = [1, 2, "{{ missing }}"].map((key) => ({ key, operator: "Equals", value: 1 }));
  expect(holds({ any: [no, yes, broken], all: [yes] })).toBe(true);
  expect(holds({ any: [yes], all: [no, broken] })).toBe(false);
  expect(holds({ any: [no], all: [yes] })).toBe(false);
  expect(() => holds({ any: [no], all: [broken] })).toThrow('Unknown key "missing"');
});

test("a wildcard that backtracks without end is stopped", () => {
  expect(() => matchesWildcard(`*${"a".repeat(5000)}b`, "a".repeat(10_000))).toThrow(OverBudget);
});
