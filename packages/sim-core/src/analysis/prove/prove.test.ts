import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { replayChooser } from "../../engine/choices/chooser.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { prepared } from "../../testing/play.ts";
import { prove } from "./prove.ts";
import { formatReplayToken, parseReplayToken } from "./replay-token.ts";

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
    const { explored } = await prove(setup, { certify: false });
    const stopped = await prove(setup, { certify: false, shouldStop: (states) => states >= explored - 1 });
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

test("a replay token gives back its choices, less the zeros at the end", () => {
  expect(formatReplayToken([2, 0, 1, 0, 0], "base")).toMatch(/^2\.0\.1-\w{4}$/);
  expect(formatReplayToken([0, 0, 0, 0, 3], "base")).toMatch(/^0x4\.3-\w{4}$/);
  fc.assert(
    fc.property(fc.array(fc.nat(2)), (options) => {
      expect(parseReplayToken(formatReplayToken([...options, 1], "base"))).toEqual([...options, 1]);
    }),
    { seed: 1 },
  );
  for (const token of ["2.x-abcd", "2.0.1"]) expect(() => parseReplayToken(token)).toThrow("is not a replay token");
});
