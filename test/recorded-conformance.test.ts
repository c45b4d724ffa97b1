// What the Kubernetes 1.34.3 control plane did, as `pnpm conformance --record` wrote it down.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { differencesFrom, parseRecordings } from "./conformance/recording.ts";

const EFFORT = { sampleSeeds: 1, mostSeeds: 300, mostStates: 20_000 };

const recordings = parseRecordings(readFileSync(new URL("fixtures/conformance.jsonl", import.meta.url), "utf8"));
const recorded = (wanted) => recordings.find(({ id }) => id === wanted);

test.each(recordings)("the simulator can do what the real control plane did in $id", async (recording) => {
  expect(await differencesFrom(recording, EFFORT)).toEqual([]);
});

test("an ending that cannot be reached is shown beside the nearest that can", async () => {
  const { scenario, endings } = recorded("decision-101");
  const altered = { scenario, endings: [{ ...endings[0], "Pod/default/probe": "Running on the moon" }] };
  expect(await differencesFrom(altered, { ...EFFORT, mostSeeds: 3 })).toEqual([
    expect.stringMatching(/^Pod\/default\/probe\n {2}real: +Running on the moon\n {2}simulated: .+$/),
  ]);
});

test("another answer from admission is a difference", async () => {
  const { request } = recordings.find(({ answer }) => answer?.refusal);
  expect(await differencesFrom({ request, answer: { refusal: "no" } }, EFFORT)).toEqual([
    expect.stringMatching(/^refusal\n {2}real: +"no"\n {2}simulated: ".+"$/),
  ]);
});
