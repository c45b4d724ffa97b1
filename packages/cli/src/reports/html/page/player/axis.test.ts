import { expect, test } from "vitest";
import { Axis, momentAt } from "./axis.ts";

const HOUR_MS = 3_600_000;
const axis = new Axis([0, HOUR_MS, HOUR_MS + 2000, 24 * HOUR_MS]);

test("two seconds inside an idle day stay wide enough to see", () => {
  expect(axis.percentOf(HOUR_MS + 2000) - axis.percentOf(HOUR_MS)).toBeGreaterThan(15);
});

test("spans fill the axis, and a value that begins at the last moment shows", () => {
  const spans = axis.spansOf([
    [0, "first"],
    [24 * HOUR_MS, "last"],
  ]);
  expect(spans.map(({ value, width }) => [value, Math.round(width)])).toEqual([
    ["first", 94],
    ["last", 6],
  ]);
});

test("a zoomed axis clips what lies outside it", () => {
  const spans = new Axis([10, 20]).spansOf([
    [0, "before"],
    [5, "across"],
    [30, "after"],
  ]);
  expect(spans).toEqual([{ value: "across", left: 0, width: 100 }]);
});

test.each([
  [-1, -1],
  [0, 0],
  [9, 0],
  [10, 1],
  [Infinity, 1],
])("the moment in force at %d is number %d", (atMs, position) => {
  expect(momentAt([0, 10], atMs)).toBe(position);
});
