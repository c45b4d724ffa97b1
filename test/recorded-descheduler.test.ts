// What one cycle of descheduler 0.34.0 evicted, in two runs on the Kubernetes 1.34.3 API server.
import { readFileSync } from "node:fs";
import { seededChooser } from "@simsched/core/engine/choices/chooser";
import { Simulation } from "@simsched/core/simulation/simulation";
import { prepared } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { CYCLE } from "./conformance/cases/descheduling.ts";
import { evictedAmong } from "./conformance/evicted-pods.ts";

const MOST_SEEDS = 2000;

const cases = readFileSync(new URL("fixtures/descheduler.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(cases.map((one) => [one.id, one]))("%s evicts as the real one did", async (_id, { scenario, evictions }) => {
  const before = new Simulation(await prepared(scenario), seededChooser(1)).runUntil(CYCLE.beforeMs);
  const simulated = new Set();
  for (let seed = 1; seed <= MOST_SEEDS && !evictions.every((real) => simulated.has(real)); seed++)
    simulated.add(evictedAmong(before.fork(seededChooser(seed)).runUntil(CYCLE.afterMs).world.store.list("Pod")));
  expect([...simulated]).toEqual(expect.arrayContaining(evictions));
});
