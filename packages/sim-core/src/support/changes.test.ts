import { expect, test } from "vitest";
import { changesBetween, correspondingValue } from "./changes.ts";

const [a, b] = [{ name: "a" }, { name: "b" }];

test.each([
  ["a changed leaf", { x: { y: 1 } }, { x: { y: 2 } }, [{ path: ["x", "y"], before: 1, after: 2 }]],
  [
    "an item put in front",
    [a],
    [b, { ...a, x: 1 }],
    [
      { path: [0], after: b },
      { path: [1, "x"], after: 1 },
    ],
  ],
  ["an item removed", [a, b], [b], [{ path: [0], before: a }]],
  ["a nameless item edited", [{ k: 1 }], [{ k: 2 }], [{ path: [0, "k"], before: 1, after: 2 }]],
  ["a repeated item", ["x"], ["x", "x"], [{ path: [1], after: "x" }]],
  ["a new order", [a, b], [b, a], [{ path: [], before: [a, b], after: [b, a] }]],
])("%s", (_, before, after, changes) => {
  expect(changesBetween(before, after)).toEqual(changes);
});

test("a field is followed into a version in which its item had another place", () => {
  expect(correspondingValue({ list: [{ ...a, x: 1 }] }, { list: [b, { ...a, x: 2 }] }, ["list", 1, "x"])).toBe(1);
});
