import { expect, test } from "vitest";
import { NODE_COST_ANNOTATION } from "../api/well-known.ts";
import { Fingerprinter } from "../engine/state/fingerprint.ts";
import { HOUR_MS } from "../support/duration.ts";
import { node, pod } from "../testing/builders.ts";
import { testWorld } from "../testing/world.ts";
import { costMeter, costSoFar } from "./cost.ts";

function priced(name, price) {
  const plain = node(name);
  return { ...plain, metadata: { ...plain.metadata, annotations: { [NODE_COST_ANNOTATION]: String(price) } } };
}

test("nodes cost for as long as they exist", () => {
  const world = testWorld([costMeter()], [priced("a", 0.1), node("free")]);
  world.advanceTo(HOUR_MS);
  world.write(priced("b", 0.2));
  world.advanceTo(2 * HOUR_MS);
  world.erase("Node/a");
  world.advanceTo(2.5 * HOUR_MS);
  expect(costSoFar(world)).toEqual({ cost: 0.5, nodeHours: 6, cpuHours: 0, memoryGibHours: 0 });
});

test("billing by request counts bound pods outside the system, and the cluster, but no node", () => {
  const billing = { perCpuHour: 0.04, perMemoryGibHour: 0.005, perEphemeralGibHour: 0.001, perClusterHour: 0.1 };
  const size = { cpu: "500m", memory: "2Gi" };
  const web = pod("web", { ...size, nodeName: "a", overhead: { "ephemeral-storage": "10Gi" } });
  const others = [pod("pending", size), pod("dns", { ...size, namespace: "kube-system", nodeName: "a" })];
  const world = testWorld([costMeter(billing)], [priced("a", 5), web, ...others]);
  world.advanceTo(HOUR_MS);
  world.write({ ...web, status: { phase: "Succeeded" } });
  world.advanceTo(2 * HOUR_MS);
  expect(costSoFar(world)).toEqual({ cost: 0.24, nodeHours: 2, cpuHours: 0.5, memoryGibHours: 2 });
});

test.each([
  [false, 1],
  [true, 2],
])("when cost decides a verdict (%s), two pasts give %i fingerprints", (decidesVerdict, count) => {
  const fingerprints = [1, 2].map((hours) => {
    const world = testWorld([costMeter(undefined, { decidesVerdict })], [priced("a", 1)]);
    world.advanceTo(hours * HOUR_MS);
    world.erase("Node/a");
    world.advanceTo(3 * HOUR_MS);
    expect(costSoFar(world).cost).toBe(hours);
    return new Fingerprinter().of(world);
  });
  expect(new Set(fingerprints).size).toBe(count);
});
