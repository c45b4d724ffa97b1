// Attempts recorded from kube-scheduler, picked so that every rule and message of the full recordings occurs. An id starts
// with its version unless that is 1.34.3.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { play } from "../testing/play.ts";

const cases = readFileSync(new URL("./fixtures/decisions.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(cases)("decides $id as kube-scheduler did", async ({ scenario, expect: recorded }) => {
  const attempts = [];
  const observer = { wants: (pod) => pod.metadata.name === "probe", sees: (attempt) => attempts.push(attempt) };
  await play(scenario, { extensions: { scheduler: { observer } } });
  const { feasible, scores, message, preemption, rejected } = attempts[0];
  const victims = preemption?.victims.map((ref) => ref.replace("Pod/", "")).sort();
  expect({
    feasible: feasible.toSorted(),
    scores: scores.size > 0 ? Object.fromEntries(scores) : undefined,
    message,
    preemption: message && (preemption ? { node: preemption.node, victims } : null),
  }).toEqual(recorded);
  expect(rejected.size + feasible.length).toBe(scenario.objects.filter(({ kind }) => kind === "Node").length);
});
