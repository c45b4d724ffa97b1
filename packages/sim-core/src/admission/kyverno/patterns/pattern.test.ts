import { expect, test } from "vitest";
import { parse } from "yaml";
import { StepBudget } from "../budget.ts";
import { matchPattern } from "./pattern.ts";

test.each([
  ["{a: '?*'}", "{a: ''}", "fail"],
  ["{a: '*'}", "{a: {}}", "pass"],
  ["{a: '*'}", "{}", "fail"],
  ["{a: '!*:latest'}", "{a: 'x:1'}", "pass"],
  ["{a: '!x'}", "{}", "fail"],
  ["{a: '<=1Gi'}", "{}", "pass"],
  ["{a: '>100m & <1 | 2'}", "{a: 2}", "pass"],
  ["{a: '>100m & <1 | 2'}", "{a: 1500m}", "fail"],
  ["{a: 1-10}", "{a: 10}", "pass"],
  ["{a: 1!-10}", "{a: 10}", "fail"],
  ["{a: '<1h'}", "{a: 90s}", "pass"],
  ["{a: 'false'}", "{a: false}", "pass"],
  ["{a: false}", "{a: 'false'}", "fail"],
  ["{a: null}", "{a: 0}", "pass"],
  ["{a: [x*]}", "{a: [x1, y]}", "fail"],
  ["{a: [{b: 1}]}", "{a: []}", "pass"],
  ["{a: [{b: 1}]}", "{}", "fail"],
  ["{=(a): {b: 1}}", "{}", "pass"],
  ["{=(a): {b: 1}}", "{a: {b: 2}}", "fail"],
  ["{X(a): 'null'}", "{a: 1}", "fail"],
  ["{^(a): [{b: 1}]}", "{a: [{b: 2}, {b: 1}]}", "pass"],
  ["{^(a): [{b: 1}]}", "{a: [{b: 2}]}", "fail"],
  ["{(a): 1, b: 1}", "{a: 2}", "skip"],
  ["{(a): 1, b: 1}", "{a: 1}", "fail"],
  ["{l: [{(a): 1, b: 1}]}", "{l: [{a: 2}, {a: 1, b: 1}]}", "pass"],
  ["{l: [{(a): 1, b: 1}]}", "{l: [{a: 2}, {}]}", "skip"],
  ["{l: [{<(a): 1}], b: 1}", "{l: [{a: 2}]}", "skip"],
  ["{l: [{<(a): 1}], b: 1}", "{l: [{a: 1}]}", "fail"],
  ["{^(a): [{b: 1}], c: 1}", "{}", "error"],
  ["{metadata: {labels: {'team/*': x}}}", "{metadata: {labels: {team/a: x}}}", "pass"],
  ["{constructor: '*'}", "{}", "fail"],
])("%s against %s: %s", (pattern, value, result) => {
  expect(matchPattern(parse(value), parse(pattern), new StepBudget()).result).toBe(result);
});
