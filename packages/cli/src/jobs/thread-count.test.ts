import { expect, test } from "vitest";
import { threadsWorthHaving } from "./thread-count.ts";

test.each([
  ["too early to tell", { elapsedMs: 50, begun: 1, total: 1000 }, 8, 1],
  ["nearly done", { elapsedMs: 5000, begun: 99, total: 100 }, 8, 1],
  ["long so far, with cores to spare for compiling", { elapsedMs: 200, begun: 20, total: 2000 }, 8, 4],
  ["long so far, with none to spare", { elapsedMs: 200, begun: 20, total: 2000 }, 2, 1],
  ["still long once warm", { elapsedMs: 2000, begun: 100, total: 2000 }, 2, 2],
  ["still long, on one core", { elapsedMs: 2000, begun: 100, total: 2000 }, 1, 1],
])("threads for a job that is %s", (_, pace, cores, threads) => {
  expect(threadsWorthHaving(pace, cores)).toBe(threads);
});
