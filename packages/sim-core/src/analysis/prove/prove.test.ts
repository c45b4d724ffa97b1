import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { replayChooser, seededChooser } from "../../engine/choices/chooser.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { prepared } from "../../testing/play.ts";
import { endingFrom, endingKey } from "./endings.ts";
import { prove } from "./prove.ts";
import { formatReplayToken, parseReplayToken } from "./replay-token.ts";
import { search } from "./search.ts";
import { symmetryOf } from "./symmetry.ts";

const NO_SYMMETRY = { nodeClasses: new Map(), fixedNames: new Set() };
const HOST = "kubernetes.io/hostname";
const workers = (count, more) => ({ name: "worker", count, cpu: 4, memory: "4Gi", ...more });

const skewing = (spread, more) => ({
  settings: { podStartup: "200ms", podShutdown: "600ms" },
  nodes: [workers(3)],
  workloads: [{ name: "web", replicas: 5, cpu: "100m", memory: "256Mi", spread: [{ topologyKey: HOST, ...spread }] }],
  timeline: [{ at: "1m", restart: "deployment/web" }],
  expect: [{ name: "even", spread: { target: "deployment/web", topologyKey: HOST, maxSkew: 1 } }],
  ...more,
});

const shapesOf = ({ endings }) =>
  endings.map(({ workloads }) => Object.values(workloads["Deployment/default/web"].nodes).sort().join("/"));

describe("a rollout under a strict spread", () => {
  test("can end skewed, and the counterexample replays", async () => {
    const setup = await prepared(skewing({}));
    const proof = await prove(setup);
    const [even] = proof.expectations;
    expect(shapesOf(proof).sort()).toEqual(["1/1/3", "1/2/2"]);
    expect(proof).toMatchObject({ complete: true, status: "failed" });
    expect(even).toMatchObject({ verdict: "violated", always: false, choice: { kind: expect.any(String) } });
    const replayed = new Simulation(setup, replayChooser(parseReplayToken(even.replay), 1)).run().result();
    expect(replayed.expectations[0]).toMatchObject({ verdict: "violated", detail: even.detail });
  });

  test("is proved even with matchLabelKeys", async () => {
    const proof = await prove(await prepared(skewing({ matchLabelKeys: ["pod-template-hash"] })));
    expect([proof.ok, proof.expectations[0].verdict, shapesOf(proof)]).toEqual([true, "proved", ["1/2/2"]]);
  });

  test("meets sometimesViolates only with a counterexample", async () => {
    const declared = { sometimesViolates: ["even"] };
    expect((await prove(await prepared(skewing({}, declared)))).status).toBe("ok");
    expect((await prove(await prepared(skewing({ matchLabelKeys: ["pod-template-hash"] }, declared)))).status).toBe(
      "failed",
    );
  });

  test("is never proved by a search that was stopped", async () => {
    const setup = await prepared(skewing({ matchLabelKeys: ["pod-template-hash"] }));
    const { explored } = await prove(setup);
    const stopped = await prove(setup, { shouldStop: (states) => states >= explored - 1 });
    expect(stopped).toMatchObject({
      complete: false,
      status: "inconclusive",
      expectations: [{ verdict: "inconclusive" }, { verdict: "inconclusive" }],
    });
  });
});

describe("independent workloads add to the states, and do not multiply them", () => {
  const apps = (count, podOf) =>
    Array.from({ length: count }, (_, at) => ({ name: `app-${at}`, cpu: "10m", pod: podOf(at + 1) }));
  const restartAll = (workloads) => workloads.map(({ name }) => ({ at: "1m", restart: `deployment/${name}` }));

  test.each([
    ["each on its own node", (count) => [workers(count)], (at) => ({ nodeSelector: { [HOST]: `worker-${at}` } })],
    ["all on one roomy node", () => [workers(1)], () => ({})],
  ])("%s", async (_, nodesFor, podOf) => {
    const statesFor = async (count) => {
      const workloads = apps(count, podOf);
      const setup = await prepared({ nodes: nodesFor(count), workloads, timeline: restartAll(workloads) });
      const proof = await prove(setup, { shouldStop: (states) => states > 20_000 });
      expect(proof.complete).toBe(true);
      return proof.explored;
    };
    expect(await statesFor(20)).toBeLessThanOrEqual(2.1 * (await statesFor(10)));
  });
});

describe("what a reduction could hide", () => {
  const verdictsOn = async (scenario) =>
    (await prove(await prepared(scenario))).expectations.map(({ verdict }) => verdict);

  test("either of two pods that began to wait together can get the room that comes later", async () => {
    const big = (name, more) => ({ name, memory: "3Gi", replicas: 0, ...more });
    const scale = (at, name, replicas) => ({ at, scale: { target: `deployment/${name}`, replicas } });
    const verdicts = await verdictsOn({
      nodes: [workers(1)],
      workloads: [big("a"), big("b"), big("hog", { replicas: 1, runningOn: ["worker-1"] })],
      timeline: [scale("1m", "a", 1), scale("1m", "b", 1), scale("2m", "hog", 0)],
      expect: ["a", "b"].map((name) => ({ name, placed: { target: `deployment/${name}` } })),
    });
    expect(verdicts).toEqual(["violated", "violated", "violated"]);
  });

  test("the order of pods that are Pending in the input is said to be held fixed", async () => {
    const spec = { containers: [{ name: "app", image: "app" }] };
    const objects = ["a", "b"].map((name) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name },
      spec,
      status: { phase: "Pending" },
    }));
    const { heldFixed } = await prove(await prepared({ nodes: [workers(1)], objects }));
    expect(heldFixed.at(-1)).toContain("Pending in the input");
  });

  test("a pattern tells twin nodes apart without naming one", async () => {
    const scenario = (matches) => ({
      nodes: [workers(2)],
      workloads: [
        { name: "a", memory: "3Gi" },
        { name: "b", memory: "3Gi", replicas: 0 },
      ],
      timeline: [{ at: "1m", scale: { target: "deployment/b", replicas: 1 } }],
      expect: [{ name: "there", event: { reason: "Scheduled", matches } }],
    });
    for (const matches of ["worker-[1]", "worker-[2]"])
      expect(await verdictsOn(scenario(matches))).toEqual(["violated", "proved"]);
  });
});

describe("the reductions lose nothing", () => {
  const workload = (name) =>
    fc.record({
      name: fc.constant(name),
      kind: fc.constantFrom("Deployment", "Deployment", "StatefulSet"),
      replicas: fc.integer({ min: 1, max: name === "web" ? 2 : 1 }),
      memory: fc.constantFrom("1Gi", "2Gi", "3Gi"),
      pod: fc.constantFrom(
        {},
        {},
        { nodeSelector: { pool: "a" } },
        { nodeSelector: { pool: "b" } },
        { priorityClassName: "high" },
      ),
      spread: fc.constantFrom(undefined, [{ topologyKey: HOST }]),
    });
  const smallScenario = fc
    .record({
      twins: fc.integer({ min: 1, max: 2 }),
      workloads: fc.tuple(workload("web"), workload("db")),
      action: fc.nat(3),
    })
    .map(({ twins, workloads, action }) => {
      const [web, db] = workloads.map(({ kind, name }) => `${kind}/${name}`);
      const actions = [
        [{ restart: web }],
        [{ restart: web }, { restart: db }],
        [{ drain: "node/solo" }],
        [{ scale: { target: web, replicas: 1 } }, { restart: db }],
      ];
      return {
        nodes: [
          workers(twins, { labels: { pool: "a" } }),
          { name: "solo", cpu: 4, memory: "4Gi", labels: { pool: "b" } },
        ],
        objects: [{ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 10 }],
        workloads,
        timeline: actions[action].map((entry) => ({ at: "1m", ...entry })),
        expect: [
          { name: "up", available: { target: web, atLeast: 1 } },
          { name: "quick", scheduled: { target: db, within: "1s" } },
        ],
      };
    });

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
    await fc.assert(property, { seed: 1, numRuns: 12 });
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

test("a replay token gives back its choices, less the zeros at the end", () => {
  expect(formatReplayToken([2, 0, 1, 0, 0])).toBe("2.0.1");
  expect(formatReplayToken([0, 0, 0, 0, 3])).toBe("0x4.3");
  fc.assert(
    fc.property(fc.array(fc.nat(2)), (options) => {
      expect(parseReplayToken(formatReplayToken([...options, 1]))).toEqual([...options, 1]);
    }),
    { seed: 1 },
  );
  expect(() => parseReplayToken("2.x")).toThrow("is not a replay token");
});
