import { expect, it } from "vitest";
import { RequestFailure, withRetries } from "./backoff.ts";

const transient = new RequestFailure("busy", { isTransient: true });

async function play(failures, { attempts = 4, chance = 0.5 } = {}) {
  const waits = [];
  let tries = 0;
  const request = async () => (tries++ < failures.length ? Promise.reject(failures[tries - 1]) : "answer");
  const backoff = {
    attempts,
    signal: new AbortController().signal,
    random: () => chance,
    sleep: async (ms) => void waits.push(ms),
  };
  const outcome = await withRetries(request, backoff).catch((error) => error.message);
  return { outcome, tries, waits };
}

it.each([
  ["gives up after the last attempt, without a wait", 9, {}, { outcome: "busy", tries: 4, waits: [500, 1000, 2000] }],
  ["succeeds at the last attempt", 3, {}, { outcome: "answer", tries: 4, waits: [500, 1000, 2000] }],
  ["may wait no time at all", 1, { chance: 0 }, { outcome: "answer", tries: 2, waits: [0] }],
  [
    "doubles from 1 s to 8 s",
    5,
    { attempts: 6, chance: 0.99999 },
    { outcome: "answer", tries: 6, waits: [999, 1999, 3999, 7999, 7999] },
  ],
])("%s", async (_, failures, options, expected) => {
  expect(await play(Array(failures).fill(transient), options)).toEqual(expected);
});

it("does not repeat a failure that will last", async () => {
  expect(await play([new RequestFailure("refused")])).toEqual({ outcome: "refused", tries: 1, waits: [] });
});

it("stops waiting when interrupted", async () => {
  const interruption = new AbortController();
  const backoff = {
    attempts: 4,
    signal: interruption.signal,
    random: () => 1e3,
    onWait: () => setImmediate(() => interruption.abort()),
  };
  await expect(withRetries(() => Promise.reject(transient), backoff)).rejects.toMatchObject({ name: "AbortError" });
});
