import { expect, test } from "vitest";
import { replayChooser } from "../../engine/choices/chooser.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { prepared } from "../../testing/play.ts";
import { prove } from "./prove.ts";
import { parseReplayToken } from "./replay-token.ts";

const nodes = [{ name: "worker", count: 2, cpu: 4, memory: "4Gi" }];
const fits = { nodes, workloads: [{ name: "web", replicas: 2, memory: "3Gi" }] };
const tooLarge = { nodes, workloads: [{ name: "web", replicas: 3, memory: "3Gi" }] };

/** With a budget that is counted in the times that it is asked, which is at least once for each step. */
async function proveWithin(scenario, most, sample = false) {
  let asked = 0;
  const extensions = { budget: { used: () => asked++ / most } };
  const proof = await prove(await prepared(scenario, { extensions }), { sample, certify: false });
  return { ...proof, asked };
}

test("a budget ends the first run's look-ahead", async () => {
  const redeployed = {
    nodes: [{ name: "worker", cpu: 4, memory: "4Gi" }],
    workloads: [{ name: "web", memory: "8Gi", spec: { strategy: { type: "Recreate" } } }],
    timeline: [{ at: "1m", every: "3m", restart: "deployment/web" }],
    until: "2m",
  };
  const proof = await proveWithin(redeployed, 300, true);
  expect(proof).toMatchObject({ status: "inconclusive", complete: false, endingCount: 0 });
  expect(proof.asked).toBeLessThan(305);
});

test("wherever the budget runs out, an unfinished search is no pass", async () => {
  const { asked, status } = await proveWithin(fits, Number.POSITIVE_INFINITY);
  expect(status).toBe("ok");
  for (let most = 1; most < asked - 1; most += 7) {
    expect(await proveWithin(fits, most)).toMatchObject({ status: "inconclusive", complete: false });
  }
});

test("samples leave most of a small budget to the search", async () => {
  const { asked } = await proveWithin(fits, Number.POSITIVE_INFINITY);
  const { status, expectations } = await proveWithin(fits, 3 * asked, true);
  expect([status, expectations[0].samples > 0]).toEqual(["ok", true]);
});

test("a violation that there is no budget left to shorten is kept, and replays", async () => {
  let most = 10;
  while ((await proveWithin(tooLarge, most)).endingCount === 0) most += 5;
  const { status, expectations, asked } = await proveWithin(tooLarge, most);
  expect([status, asked < most + 5]).toEqual(["failed", true]);
  const chooser = replayChooser(parseReplayToken(expectations[0].replay), 1);
  expect(new Simulation(await prepared(tooLarge), chooser).run().result().status).toBe("failed");
});
