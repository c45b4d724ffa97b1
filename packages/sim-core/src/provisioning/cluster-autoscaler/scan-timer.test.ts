import fc from "fast-check";
import { expect, test } from "vitest";
import { replayChooser } from "../../engine/choices/chooser.ts";
import { messageOf } from "../../engine/event-log.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { prepared } from "../../testing/play.ts";
import { notifyProvisioners } from "../cloud/cloud.ts";
import { apart, app, budget, group, MARK, scale } from "./testing/scenarios.ts";

/** Makes every scan run, as upstream does. */
const restless = {
  name: "restless",
  immediate: true,
  start: (world) => world.wakeAt("restless", "", 9_999),
  step(_key, world) {
    notifyProvisioners(world);
    world.wakeAt("restless", "", world.nowMs + 10_000);
  },
};

async function eventsOf(scenario, components) {
  const { world } = new Simulation(
    await prepared(scenario, { extensions: { components } }),
    replayChooser([], 1),
  ).run();
  return world.log.all().map((event) => `${event.atMs} ${event.reason} ${event.object} ${messageOf(event)}`);
}

const TRAITS = [
  {},
  { pod: apart("b") },
  { namespace: "kube-system" },
  { kind: "StatefulSet" },
  { annotations: { [`${MARK}safe-to-evict`]: "true" } },
  { annotations: { [`${MARK}pod-scale-up-delay`]: "3m" } },
];

// Nothing here falls on a scan's own instant, where either order would be right.
const at = fc.integer({ min: 0, max: 300 }).map((scans) => `${scans * 10_000 + 3_100}ms`);
const entry = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(at, fc.nat(7)).map(([when, replicas]) => scale(when, "a", replicas)) },
  fc.record({ at, stockOut: fc.record({ group: fc.constant("small"), failure: fc.constantFrom("error", "timeout") }) }),
  fc.record({ at, restock: fc.constant("small") }),
  fc.record({ at, cordon: fc.constant("node/fixed-1") }),
  fc.record({ at, fail: fc.constant("node/fixed-2") }),
);

const scenarios = fc
  .record({
    timeline: fc.array(entry, { minLength: 1, maxLength: 6 }),
    trait: fc.constantFrom(...TRAITS),
    replicas: fc.nat(5),
    minAvailable: fc.nat(4),
    min: fc.nat(1),
    isLocal: fc.boolean(),
  })
  .map(({ timeline, trait, replicas, minAvailable, min, isLocal }) => ({
    nodes: [{ name: "fixed", count: 2, cpu: 1, memory: "4Gi" }],
    nodeGroups: [
      group("small", { min, max: 3, size: 2, bootTime: "93200ms", template: { cpu: 5 } }),
      group("large", { bootTime: "61200ms", node: { cpu: 8 } }),
    ],
    objects: [budget("b", { minAvailable })],
    workloads: [app("a", "1500m", { replicas: 0 }), app("b", "700m", { replicas, ...trait })],
    settings: { autoscaler: { "node-delete-delay-after-taint": "1300ms", "scale-down-delay-type-local": isLocal } },
    timeline,
    until: "100m",
  }));

test("skipping scans changes nothing that happens", { timeout: 60_000 }, async () => {
  const agrees = async (scenario) => {
    expect(await eventsOf(scenario, [])).toEqual(await eventsOf(scenario, [restless]));
  };
  await fc.assert(fc.asyncProperty(scenarios, agrees), { numRuns: 25, seed: 1 });
});
