import { expect, test } from "vitest";
import { Simulation } from "../../simulation/simulation.ts";
import { prepared } from "../../testing/play.ts";
import { seededChooser } from "../choices/chooser.ts";
import { Digester } from "./digest.ts";
import { StoreDigest } from "./store-digest.ts";

test("a store's digest does not depend on the stores that came before it", async () => {
  const scenario = await prepared({
    nodes: [{ name: "worker", count: 40, cpu: 4, memory: "4Gi" }],
    workloads: [{ name: "web", runningOn: Array.from({ length: 40 }, (_, at) => `worker-${at + 1}`) }],
    timeline: [{ at: "1m", restart: "deployment/web" }],
  });
  const stores = [1, 2].flatMap((seed) => {
    const [simulation, seen] = [new Simulation(scenario, seededChooser(seed)), []];
    while (simulation.step()) seen.push(simulation.world.store.copy());
    return seen;
  });
  const digester = new Digester(false);
  digester.leaveOpen("worker-1");
  const running = new StoreDigest(digester);
  const factsBy = (digest, store) => new Set(digest.of(store, () => {}).map(({ high, low }) => `${high} ${low}`));
  expect(stores.length).toBeGreaterThan(100);
  for (let turn = 0; turn < 100; turn++) {
    const store = stores[(turn * 37) % stores.length];
    expect(factsBy(running, store)).toEqual(factsBy(new StoreDigest(digester), store));
  }
});
