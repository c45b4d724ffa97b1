// The answers are those of a real 1.34.3 control plane.
import { messageOf } from "@simsched/core/engine/event-log";
import { play } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { REQUEST_CASES, withoutPodNames } from "./conformance/request-cases.ts";
import answers from "./fixtures/requests.json" with { type: "json" };

test.each(REQUEST_CASES)("$name", async ({ name, objects, guard, act, event }) => {
  const { world } = await play({
    nodes: [{ name: "a", cpu: 4, memory: "8Gi" }],
    objects: [...objects, ...guard],
    timeline: [{ at: "1m", ...act }],
  });
  const reasons = event ? [event] : ["Refused", "EvictionRefused"];
  const refusal = world.log.all().find(({ reason }) => reasons.includes(reason));
  expect(refusal ? withoutPodNames(messageOf(refusal)) : null).toBe(answers[name]);
});
