import { describe, expect, test } from "vitest";
import { replayChooser, seededChooser } from "../../engine/choices/chooser.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { prepared, sourceOf } from "../../testing/play.ts";
import { capacity } from "../capacity/capacity.ts";
import { updatedBaseline } from "../drill/baseline.ts";
import { drill } from "../drill/drill.ts";
import { prove } from "../prove/prove.ts";
import { parseReplayToken } from "../prove/replay-token.ts";
import { suggest } from "../suggest/suggest.ts";
import { startSample } from "./sampler.ts";

const node = (name, memory, fields) => ({ name, cpu: 8, memory, ...fields });
const drain = [{ at: "1m", drain: "node/worker-1" }];
const drilled = (scenario, options) => drill(sourceOf(scenario).resolve("base").scenario, options);
const verdictOf = (simulation) => simulation.run().judgements()[0].verdict;
const onlySamples = { shouldStop: (states) => states > 0 };

/** `big` fits only on worker-2, and only if `small` has not gone there first. */
const contested = {
  nodes: [node("worker-1", "32Gi"), node("worker-2", "6656Mi"), node("worker-3", "4608Mi")],
  workloads: [
    { name: "big", cpu: "100m", memory: "3Gi", runningOn: ["worker-1", "worker-2"] },
    { name: "small", cpu: "100m", memory: "2Gi", runningOn: ["worker-1", "worker-3"] },
  ],
};

async function orderOfPlacing(workloads, turn) {
  const nodes = [
    node("worker-1", "32Gi"),
    node("worker-2", "32Gi", { labels: { ssd: "yes" } }),
    node("worker-3", "32Gi"),
  ];
  const setup = await prepared({ nodes, workloads });
  const { world } = startSample((chooser) => new Simulation(setup, chooser), { seed: 1, turn }).run();
  return world.log.all().flatMap(({ reason, object }) => (reason === "Scheduled" ? object.split(/[/-]/)[2] : []));
}

describe("the turns", () => {
  test("begin with the seed's own run", async () => {
    const setup = await prepared({ ...contested, timeline: drain });
    for (const seed of [1, 2, 3, 4]) {
      const sample = startSample((chooser) => new Simulation(setup, chooser), { seed, turn: 0 });
      expect(sample.run().result()).toEqual(new Simulation(setup, seededChooser(seed)).run().result());
    }
  });

  test("take small pods first", async () => {
    const workloads = [4, 2, 5, 1, 3].map((size) => ({ name: `w${size}`, memory: `${size}Gi` }));
    expect(await orderOfPlacing(workloads, 1)).toEqual(["w1", "w2", "w3", "w4", "w5"]);
  });

  test("take the pod with the fewest nodes last", async () => {
    const others = ["b", "c", "d", "e"].map((name) => ({ name }));
    const order = await orderOfPlacing([{ name: "a", pod: { nodeSelector: { ssd: "yes" } } }, ...others], 2);
    expect(order.at(-1)).toBe("a");
  });
});

describe("a proof", () => {
  test("finds a bad order without a search, and gives a short replay at the usual times", async () => {
    const tiny = Array.from({ length: 10 }, (_, at) => ({
      name: `tiny${at}`,
      memory: `1${at}Mi`,
      runningOn: ["worker-1"],
    }));
    const setup = await prepared({ ...contested, workloads: [...contested.workloads, ...tiny], timeline: drain });
    const [{ verdict, replay, samples, delays }] = (await prove(setup, onlySamples)).expectations;
    expect([verdict, delays, samples > 0]).toEqual(["violated", undefined, true]);
    expect(parseReplayToken(replay).filter(Boolean).length).toBeLessThan(20);
    expect(verdictOf(new Simulation(setup, replayChooser(parseReplayToken(replay), 1)))).toBe("violated");
  });

  const spreadRollout = {
    nodes: [node("small", "4Gi"), node("large", "16Gi")],
    workloads: [
      {
        name: "web",
        cpu: "100m",
        memory: "1Gi",
        runningOn: ["small", "large", "small", "large"],
        spread: { whenUnsatisfiable: "ScheduleAnyway" },
      },
    ],
    timeline: [{ at: "1m", restart: "deployment/web" }],
    expect: [
      { name: "apart", spread: { target: "deployment/web", topologyKey: "kubernetes.io/hostname", minDomains: 2 } },
    ],
  };

  test("finds what takes one slow pod, and names it", async () => {
    const setup = await prepared(spreadRollout);
    const [{ verdict, replay, delays }] = (await prove(setup)).expectations;
    expect([verdict, delays]).toEqual(["violated", [expect.stringMatching(/^the start-up time of Pod\/default\/web/)]]);
    expect(verdictOf(new Simulation(setup, replayChooser(parseReplayToken(replay), 1)))).toBe("violated");
  });

  test("of a fix is not claimed where the incident takes slow pods", async () => {
    const { incident, fixes } = await suggest(sourceOf(spreadRollout));
    expect(incident.byChance).toBe(true);
    expect(fixes[0]).toMatchObject({ prevents: true, proved: false });
  });

  test("takes a time that is set as exact", async () => {
    const proof = await prove(await prepared({ ...spreadRollout, settings: { podStartup: "5s" } }));
    expect(proof).toMatchObject({ status: "ok", sampled: ["each pod's stop up to its grace period"] });
  });

  const verdictWithin = async (check, workload, timeline) => {
    const scenario = { nodes: [node("worker-1", "8Gi"), node("worker-2", "8Gi")], workloads: [workload], timeline };
    return (await prove(await prepared({ ...scenario, expect: [{ name: "soon", ...check }] }))).expectations[0].verdict;
  };

  test.each([
    ["89s", "violated"],
    ["90s", "proved"],
  ])("tries a stop up to the grace period: drained within %s is %s", async (within, verdict) => {
    const web = { name: "web", runningOn: ["worker-1"], pod: { terminationGracePeriodSeconds: 90 } };
    expect(await verdictWithin({ drained: { node: "node/worker-1", within } }, web, drain)).toBe(verdict);
  });

  test.each([
    ["49s", "violated"],
    ["50s", "proved"],
  ])("tries a start up to 30s beyond the manifest: rolled out within %s is %s", async (within, verdict) => {
    const readinessProbe = { tcpSocket: { port: 80 }, initialDelaySeconds: 20 };
    const web = {
      name: "web",
      runningOn: ["worker-1"],
      pod: { containers: [{ name: "web", image: "web", readinessProbe }] },
    };
    const restart = [{ at: "1m", restart: "deployment/web" }];
    expect(await verdictWithin({ rolledOut: { target: "deployment/web", within } }, web, restart)).toBe(verdict);
  });

  test("lets no pod be slow while the scenario is being set up", async () => {
    const db = { name: "db", kind: "StatefulSet", replicas: 3 };
    const cordon = [{ at: "1m", cordon: "node/worker-1" }];
    expect(await verdictWithin({ available: { target: "statefulset/db", atLeast: 3 } }, db, cordon)).toBe("proved");
  });
});

describe("a drill", () => {
  test.each([1, 2, 3, 4, 5])("finds a pod that is stranded by chance, from seed %i", async (seed) => {
    const result = await drilled({ ...contested, seed });
    expect(result.findings.map(({ trial, workload, byChance }) => [trial, workload, byChance])).toEqual([
      ["drain Node/worker-1", "Deployment/default/big", true],
      ["fail Node/worker-1", "Deployment/default/big", true],
    ]);
    expect((await drilled({ ...contested, seed }, { baseline: updatedBaseline(result) })).status).toBe("ok");
  });

  const roomy = [{ name: "worker", count: 5, cpu: 8, memory: "32Gi" }];

  test("plays a trial once where no choice could matter", async () => {
    const { tried, samples, findings } = await drilled({
      nodes: roomy,
      workloads: [{ name: "web", runningOn: ["worker-1"] }],
    });
    expect(samples).toBe(tried);
    expect(findings.map(({ byChance }) => byChance)).toEqual([undefined, undefined]);
  });

  test("samples where one rival can rule out a whole zone", async () => {
    const zone = (name, fields) => ({ name, zone: name, count: 4, cpu: 8, memory: "32Gi", ...fields });
    const term = { topologyKey: "topology.kubernetes.io/zone", labelSelector: { matchLabels: { app: "free" } } };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    const { findings } = await drilled({
      nodes: [node("old", "32Gi", { labels: { ssd: "yes" } }), zone("a", { labels: { ssd: "yes" } }), zone("b")],
      workloads: [
        { name: "picky", runningOn: ["old"], pod: { nodeSelector: { ssd: "yes" }, affinity } },
        { name: "free", runningOn: ["old"] },
      ],
    });
    expect(findings).toContainEqual(
      expect.objectContaining({ trial: "drain Node/old", workload: "Deployment/default/picky", lasting: true }),
    );
  });

  test("holds an outage's longest time in a range against what is tolerated", async () => {
    const workloads = [{ name: "web", runningOn: ["worker-1"], annotations: { "simsched/startup": "5s..61s" } }];
    const { findings } = await drilled({ nodes: roomy, workloads }, { toleratedOutageMs: 60_000 });
    expect(findings.find(({ trial }) => trial.startsWith("drain")).downtime).toBe(61);
  });

  test.each([1, 2, 3])("tries other layouts of pods that the input does not place, from seed %i", async (seed) => {
    const scheduler = {
      profiles: [{ plugins: { score: { disabled: [{ name: "*" }], enabled: [{ name: "TaintToleration" }] } } }],
    };
    const nodes = [{ name: "worker", count: 2, cpu: 8, memory: "32Gi" }];
    const { findings } = await drilled({
      seed,
      nodes,
      settings: { scheduler },
      workloads: [{ name: "web", replicas: 2 }],
    });
    expect(findings.length).toBeGreaterThan(0);
    expect(findings.filter(({ problem, byChance }) => problem !== "outage" || !byChance)).toEqual([]);
  });

  test("does not call it chance when every layout has the problem on some node", async () => {
    const { findings } = await drilled({ nodes: roomy, workloads: [{ name: "web" }] });
    expect(findings.map(({ byChance }) => byChance)).toEqual([undefined, undefined]);
  });
});

test.each([1, 2, 3])("capacity counts only what works in every sample, from seed %i", async (seed) => {
  const question = { nodesOf: "spare", survive: "node", seed };
  const spare = { name: "spare", count: 1, cpu: 8, memory: "4Gi" };
  const { answer, limit } = await capacity(sourceOf({ ...contested, nodes: [...contested.nodes, spare] }), question);
  expect([answer, limit.byChance]).toEqual([1, true]);
});

test("suggest says that an incident comes by chance", async () => {
  const { incident } = await suggest(sourceOf({ ...contested, timeline: drain }));
  expect(incident.byChance).toBe(true);
});
