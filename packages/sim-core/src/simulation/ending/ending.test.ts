import { expect, test } from "vitest";
import { OutOfBudget } from "../../engine/budget.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { prepared } from "../../testing/play.ts";
import { Simulation } from "../simulation.ts";

const nodes = [{ name: "worker", cpu: 4, memory: "4Gi" }];
const NEVER_AT_REST = {
  "rollouts that never finish": {
    nodes,
    workloads: [{ name: "web", memory: "8Gi", spec: { strategy: { type: "Recreate" } } }],
    timeline: [{ at: "1m", every: "3m", restart: "deployment/web" }],
    until: "1h",
  },
  "Jobs that outlast their schedule": {
    nodes,
    workloads: [
      {
        name: "sweep",
        kind: "CronJob",
        cpu: 2,
        annotations: { "simsched/run-for": "2h" },
        spec: { schedule: "* * * * *" },
      },
    ],
    until: "10m",
  },
};

/** A run that has reached its `until`, with that many steps left for the look-ahead. */
async function cutOff(scenario, steps) {
  let left = Number.POSITIVE_INFINITY;
  const budget = { used: () => (left-- > 0 ? 0 : 1) };
  const simulation = new Simulation(await prepared(scenario, { extensions: { budget } }), seededChooser(1)).run();
  left = steps;
  return simulation;
}

test.each(Object.keys(NEVER_AT_REST))(
  "the look-ahead gives up early on %s, and says what still waits",
  async (name) => {
    const { kind, outlook } = (await cutOff(NEVER_AT_REST[name], 5000)).ending();
    expect([kind, outlook.isFinal, outlook.lasting[0].problem]).toEqual(["running", false, "stranded"]);
  },
);

test("the look-ahead draws on the budget", async () => {
  const simulation = await cutOff(NEVER_AT_REST["rollouts that never finish"], 10);
  expect(() => simulation.ending()).toThrow(OutOfBudget);
});
