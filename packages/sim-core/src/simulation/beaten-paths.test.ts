import { expect, test } from "vitest";
import { seededChooser } from "../engine/choices/chooser.ts";
import { prepared } from "../testing/play.ts";
import { runsOf } from "./beaten-paths.ts";
import { Simulation } from "./simulation.ts";

const ROLLOUT = {
  nodes: [{ name: "worker", count: 3, cpu: 4, memory: "8Gi", labels: { pool: "a" } }],
  workloads: [{ name: "web", replicas: 5, cpu: "100m" }],
  timeline: [{ at: "1m", restart: "deployment/web" }],
};

/** Two pods never fit, and are parked and retried as the others come and go. */
const CROWDED = {
  ...ROLLOUT,
  workloads: [
    { name: "web", replicas: 3, cpu: 2 },
    { name: "big", replicas: 2, cpu: 5 },
  ],
};

/** What happens hangs on the seed itself, and not only on the choices. */
const noisy = {
  name: "noisy",
  start: (world) => world.wakeAt("noisy", "", 30_000),
  step: (_, world) =>
    world.report({ type: "Normal", reason: "Noise", object: "Node/worker-1", message: `${world.chooser.noiseSeed}` }),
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
  ["pods wait for room", CROWDED],
  ["a timing depends on the seed", { ...ROLLOUT, workloads: [{ name: "web", replicas: 2 }] }, [noisy]],
  ["a choice has many options", { ...ROLLOUT, nodes: [{ name: "worker", count: 30, cpu: 4, memory: "8Gi" }] }],
])("each seed plays as it does by itself when %s", async (_, scenario, components = []) => {
  const ready = await prepared(scenario, { extensions: { components } });
  const play = runsOf(await prepared(scenario, { extensions: { components } }));
  const histories = new Set();
  for (let seed = 1; seed <= 120; seed++) {
    const result = play(seededChooser(seed)).result();
    expect(result).toEqual(new Simulation(ready, seededChooser(seed)).run().result());
    histories.add(JSON.stringify(result.events));
  }
  expect(histories.size).toBeGreaterThan(1);
});

test("what earlier runs have played is not played again", async () => {
  let writes = 0;
  const counter = { name: "counter", watches: { Pod: () => writes++ } };
  const play = runsOf(await prepared(ROLLOUT, { extensions: { components: [counter] } }));
  const writesIn = () => {
    writes = 0;
    play(seededChooser(7));
    return writes;
  };
  const counts = Array.from({ length: 8 }, writesIn);
  expect(counts[0]).toBe(40);
  expect(counts.at(-1)).toBeLessThan(5);
});
