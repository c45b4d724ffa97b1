// The reductions must lose no ending. What they assume of the scheduler is tested in `plugin-reads.test.ts`.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { prepared } from "../../testing/play.ts";
import { endingFrom, endingKey } from "./endings.ts";
import { search } from "./search.ts";
import { symmetryOf } from "./symmetry.ts";
import { budget, csiNode, OBJECTS, topics, traitsOf } from "./testing/draws.ts";

const NO_SYMMETRY = { nodeClasses: new Map(), fixedNames: new Set() };
const size = { cpu: 4, memory: "4Gi" };

const workload = (name, topic) =>
  fc
    .record({
      kind: fc.constantFrom("Deployment", "Deployment", "StatefulSet"),
      replicas: fc.integer({ min: 1, max: name === "web" ? 2 : 1 }),
      memory: fc.constantFrom("1Gi", "2Gi", "3Gi"),
      pool: fc.constantFrom({}, { nodeSelector: { pool: "a" } }, { nodeSelector: { pool: "b" } }),
      trait: traitsOf(topic),
    })
    .map(({ pool, trait, ...entry }) => ({ name, labels: { tier: "front" }, ...entry, pod: { ...pool, ...trait } }));

const autoscalers = fc.constantFrom(
  {},
  {},
  { nodeGroups: [{ name: "extra", min: 0, max: 1, node: { ...size, zone: "b", labels: { pool: "b" } } }] },
  { hpa: true },
);

const horizontal = ({ kind, name }) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind, name }, minReplicas: 2, maxReplicas: 2 },
});

const smallScenario = topics
  .chain((topic) =>
    fc.record({
      twins: fc.integer({ min: 1, max: 2 }),
      workloads: fc.tuple(workload("web", topic), workload("db", topic)),
      extras: fc.subarray([budget(1), csiNode("solo")]),
      autoscalers,
      action: fc.nat(4),
    }),
  )
  .map(({ twins, workloads, extras, autoscalers: { hpa, nodeGroups }, action }) => {
    const [web, db] = workloads.map(({ kind, name }) => `${kind}/${name}`);
    const actions = [
      [{ restart: web }],
      [{ restart: web }, { restart: db }],
      [{ drain: "node/solo" }],
      [{ scale: { target: web, replicas: 1 } }, { restart: db }],
      [{ scale: { target: db, replicas: 0 } }],
    ];
    return {
      nodes: [
        { name: "worker", count: twins, ...size, zone: "a", labels: { pool: "a" } },
        { name: "solo", ...size, zone: "b", labels: { pool: "b" } },
      ],
      nodeGroups,
      objects: [...OBJECTS, ...extras, ...(hpa ? [horizontal(workloads[1])] : [])],
      workloads,
      timeline: actions[action].map((entry) => ({ at: "1m", ...entry })),
      expect: [
        { name: "up", available: { target: web, atLeast: 1 } },
        { name: "quick", scheduled: { target: db, within: "1s" } },
      ],
    };
  });

describe("the reductions lose nothing", () => {
  /** Undefined when the search is too large to finish here. */
  async function endingsBy(setup, options, mostStates) {
    const keys = new Set();
    const onEnd = (simulation) => keys.add(keyOf(setup, simulation));
    const { complete } = await search(setup, { ...options, onEnd, shouldStop: (states) => states > mostStates });
    return complete ? [...keys].sort() : undefined;
  }
  const keyOf = (setup, simulation) =>
    endingKey(endingFrom(simulation.result({ events: false }), ""), symmetryOf(setup));
  const reduced = (setup) => ({ symmetry: symmetryOf(setup), reductions: { merging: true, lanes: true } });

  test("symmetry and lanes find the endings of a search without them, which include every seeded run's", async () => {
    const property = fc.asyncProperty(smallScenario, async (scenario) => {
      const setup = await prepared(scenario);
      const all = await endingsBy(setup, { symmetry: NO_SYMMETRY, reductions: { merging: true, lanes: false } }, 2500);
      fc.pre(all !== undefined);
      expect(await endingsBy(setup, reduced(setup), 1e6)).toEqual(all);
      for (let seed = 1; seed <= 20; seed++)
        expect(all).toContain(keyOf(setup, new Simulation(setup, seededChooser(seed)).run()));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("merging finds the endings of a search that follows every path", async () => {
    const alreadyRunning = smallScenario.map((scenario) => ({
      ...scenario,
      workloads: scenario.workloads.map((entry) => ({
        ...entry,
        replicas: 1,
        runningOn: [entry.name === "web" ? "solo" : "worker-1"],
      })),
    }));
    const property = fc.asyncProperty(alreadyRunning, async (scenario) => {
      const setup = await prepared(scenario);
      const all = await endingsBy(setup, { symmetry: NO_SYMMETRY, reductions: { merging: false, lanes: false } }, 4000);
      fc.pre(all !== undefined);
      expect(await endingsBy(setup, reduced(setup), 1e6)).toEqual(all);
    });
    await fc.assert(property, { seed: 2, numRuns: 6 });
  });
});
