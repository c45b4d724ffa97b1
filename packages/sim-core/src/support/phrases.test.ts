import { expect, test } from "vitest";
import { foldedNames, listed, oneLine } from "./phrases.ts";

test("names that count up are folded, in numeric order", () => {
  expect(foldedNames(["worker-10", "edge", "worker-9", "worker-1", "worker-2", "worker-01"])).toBe(
    "edge, worker-1..2, worker-9..10, worker-01",
  );
});

test("a message of several lines is quoted on one", () => {
  expect(oneLine("denied: \n\npolicy:\n  rule: no\n")).toBe("denied: policy: rule: no");
});

test("a long list is cut short with a count", () => {
  expect(listed(["a", "b"])).toBe("a and b");
  expect(listed([..."abcdef"], 3)).toBe("a, b and 4 more");
});
