// A search merges states that hash alike, so whatever an expectation or the timeline can tell apart must not.
import { expect, test } from "vitest";
import { refOf } from "../../api/ref.ts";
import { generatedName, generateName } from "../../engine/names.ts";
import { Fingerprinter } from "../../engine/state/fingerprint.ts";
import { play } from "../../testing/play.ts";

const PENDING_POD = {
  nodes: [{ name: "worker", cpu: 1, memory: "1Gi" }],
  workloads: [{ name: "web", cpu: 2 }],
  until: "1m",
};

test("a Pending pod's message counts as far as an expectation's pattern tells it from another", async () => {
  const event = { reason: "FailedScheduling", matches: "Insufficient cpu", atMost: 5 };
  const { world } = await play({ ...PENDING_POD, expect: [{ name: "it", from: "2m", event }] });
  function printWith(message) {
    const copy = world.fork(world.chooser);
    copy.report({ type: "Warning", reason: "FailedScheduling", object: refOf(copy.store.list("Pod")[0]), message });
    return new Fingerprinter().of(copy);
  }
  expect(printWith("1 Insufficient cpu")).toBe(printWith("2 Insufficient cpu"));
  expect(printWith("1 Insufficient cpu")).not.toBe(printWith("1 Insufficient memory"));
});

test("how many names were given counts only where the input names one that is still to come", async () => {
  const { world } = await play(PENDING_POD);
  const [pod] = world.store.list("Pod");
  const later = world.fork(world.chooser);
  generateName(later, pod);
  function areEqual(name) {
    const fingerprinter = new Fingerprinter({ fixedNames: new Set([name]) });
    return fingerprinter.of(world) === fingerprinter.of(later);
  }
  expect(areEqual(generatedName(pod.metadata.generateName, 2))).toBe(false);
  expect(areEqual(generatedName("api-", 2))).toBe(true);
});
