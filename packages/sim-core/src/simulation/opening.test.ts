import { expect, test } from "vitest";
import { seededChooser } from "../engine/chooser.ts";
import { prepared } from "../testing/play.ts";
import { simulationsOf } from "./opening.ts";
import { Simulation } from "./simulation.ts";

const ROLLOUT = {
  nodes: [{ name: "worker", count: 3, cpu: 4, memory: "8Gi", labels: { pool: "a" } }],
  workloads: [{ name: "web", replicas: 5, cpu: "100m" }],
  timeline: [{ at: "1m", restart: "deployment/web" }],
};

const sendsTo = (pool) => ({
  apiVersion: "kyverno.io/v1",
  kind: "ClusterPolicy",
  metadata: { name: pool },
  spec: {
    rules: [
      {
        name: "pool",
        match: { any: [{ resources: { kinds: ["Pod"] } }] },
        mutate: { patchStrategicMerge: { spec: { nodeSelector: { pool } } } },
      },
    ],
  },
});

test.each([
  ["loading leaves nothing to chance", ROLLOUT],
  ["the order of policies matters while loading", { ...ROLLOUT, objects: [sendsTo("a"), sendsTo("b")] }],
])("each seed plays as it does by itself when %s", async (_, scenario) => {
  const start = simulationsOf(await prepared(scenario));
  const histories = new Set();
  for (let seed = 1; seed <= 12; seed++) {
    const result = start(seededChooser(seed)).run().result();
    expect(result).toEqual(new Simulation(await prepared(scenario), seededChooser(seed)).run().result());
    histories.add(JSON.stringify(result.events));
  }
  expect(histories.size).toBeGreaterThan(1);
});
