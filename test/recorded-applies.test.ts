// What kubectl 1.34.3 made of each manifest, as `pnpm conformance --family kubectl --record` wrote it down.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compareApplied } from "./conformance/applied.ts";
import { applyCases } from "./conformance/cases/applies.ts";
import { parseRecordings } from "./conformance/recording.ts";

const recordings = parseRecordings(readFileSync(new URL("fixtures/applies.jsonl", import.meta.url), "utf8"));
const recorded = (name) => recordings.find(({ apply }) => apply.name === name);

test("every case has its recording", () => {
  expect(recordings.map(({ apply }) => apply)).toEqual(applyCases);
});

test.each(recordings)("$id", async ({ apply, applied }) => {
  expect(await compareApplied(apply, applied)).toEqual([]);
});

test("another stored value is a difference, and so is a refusal that the run does not report", async () => {
  const { apply, applied } = recorded("a plus sign");
  const outcome = { ...applied.outcome, spec: { ...applied.outcome.spec, replicas: 3 } };
  expect(await compareApplied(apply, { ...applied, outcome })).toEqual([expect.stringMatching(/^spec.replicas\n/)]);
  expect(await compareApplied(apply, { ...applied, outcome: { refusal: "no" } })).toHaveLength(1);
});
