import { describe, expect, test } from "vitest";
import { replayChooser, seededChooser } from "../../engine/choices/chooser.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { parseTimeRange } from "../../support/time-range.ts";
import { play, prepared, sourceOf } from "../../testing/play.ts";
import { prove } from "../prove/prove.ts";
import { parseReplayToken } from "../prove/replay-token.ts";

const nodes = [{ name: "worker", count: 3, cpu: 4, memory: "8Gi" }];
const timesOf = (world, reason) => world.log.all().flatMap((event) => (event.reason === reason ? event.atMs : []));

/** When the number of pods that match goes up, in seconds. */
async function risesIn(scenario, matches) {
  const simulation = new Simulation(await prepared(scenario), seededChooser(1));
  const times = [];
  while (simulation.step()) {
    const count = simulation.world.store.list("Pod").filter(matches).length;
    while (times.length < count) times.push(simulation.world.nowMs / 1000);
  }
  return times;
}

function expectScattered(times, count, least, most) {
  expect(times).toHaveLength(count);
  expect(new Set(times).size).toBeGreaterThan(2);
  expect(times.filter((time) => time < least || time > most)).toEqual([]);
}

test.each([
  ["1m..10m", [60_000, 600_000]],
  ["0 .. 1.5s", [0, 1500]],
  ["5s", [5000, 5000]],
  ["10m..1m"],
  ["1..10m"],
  ["1s...5s"],
  ["1s.."],
  ["1s..2s..3s"],
])("the range %s", (text, ends) => {
  expect(parseTimeRange(text)).toEqual(ends && { leastMs: ends[0], mostMs: ends[1] });
});

test.each([
  { settings: { podStartup: "1m..5s" } },
  { workloads: [{ name: "web", annotations: { "simsched/shutdown": "1m..5s" } }] },
  { timeline: [{ at: "1m..5s", drain: "node/worker-1" }] },
])("a range that ends before it begins is an input error: %j", (fields) => {
  expect(() => sourceOf({ nodes, ...fields }).resolve("base")).toThrow(/duration/);
});

describe("each gets a value of its own", () => {
  const isReady = ({ status }) => status.conditions?.some(({ type, status }) => type === "Ready" && status === "True");

  test.each([
    [{ settings: { podStartup: "1m..10m" } }, {}],
    [{}, { annotations: { "simsched/startup": "1m..10m" } }],
    [{ settings: { podStartup: "0s..10m" } }, { pod: { containers: [probed(60)] } }],
  ])("a pod's start: %j %j", async (scenario, fields) => {
    const workloads = [{ name: "web", replicas: 6, ...fields }];
    expectScattered(await risesIn({ nodes, workloads, ...scenario }, isReady), 6, 60, 600);
  });

  function probed(initialDelaySeconds) {
    return { name: "web", image: "web", readinessProbe: { tcpSocket: { port: 80 }, initialDelaySeconds } };
  }

  test("a pod's run", async () => {
    const annotations = { "simsched/run-for": "1m..10m" };
    const workloads = [{ name: "job", kind: "Job", annotations, spec: { parallelism: 6, completions: 6 } }];
    expectScattered(await risesIn({ nodes, workloads }, ({ status }) => status.phase === "Succeeded"), 6, 65, 605);
  });

  test("a pod's stop, within its grace period", async () => {
    const { world } = await play({
      nodes,
      settings: { podShutdown: "10s..1h" },
      workloads: [{ name: "db", kind: "StatefulSet", runningOn: Array(6).fill("worker-1") }],
      timeline: [{ at: "1m", scale: { target: "statefulset/db", replicas: 0 } }],
    });
    const deletions = timesOf(world, "SuccessfulDelete");
    expectScattered(
      deletions.slice(1).map((atMs, at) => atMs - deletions[at]),
      5,
      10_000,
      30_000,
    );
  });

  test("a node's boot", async () => {
    const nodeGroups = [{ name: "pool", max: 6, bootTime: "1m..5m", node: { cpu: 4, memory: "8Gi" } }];
    const { world, result } = await play({ nodeGroups, workloads: [{ name: "web", replicas: 6, cpu: 3 }] });
    const [orderedAtMs] = timesOf(world, "TriggeredScaleUp");
    expectScattered(timesOf(world, "NodeAdded"), 6, orderedAtMs + 60_000, orderedAtMs + 300_000);
    expect(result.status).toBe("ok");
  });

  test("an entry's time, so that entries may swap", async () => {
    const timeline = [
      { at: "1m..10m", cordon: "node/worker-1" },
      { at: "5m", cordon: "node/worker-2" },
    ];
    const firsts = new Set();
    for (let seed = 1; seed <= 10; seed++) {
      const { world } = await play({ nodes, timeline }, { seed });
      const actions = world.log.all().filter(({ reason }) => reason === "Action");
      expect(actions.filter(({ atMs }) => atMs >= 60_000 && atMs <= 600_000)).toHaveLength(2);
      firsts.add(actions[0].object);
    }
    expect(firsts.size).toBe(2);
  });
});

test("a run that ends before an entry that chance put off is no pass", async () => {
  const { result } = await play({ nodes, until: "1m1s", timeline: [{ at: "1m..1h", drain: "node/worker-1" }] });
  expect(result.status).toBe("inconclusive");
});

describe("a proof", () => {
  const restartDuringDrain = (at) => ({
    nodes,
    objects: [
      {
        apiVersion: "policy/v1",
        kind: "PodDisruptionBudget",
        metadata: { name: "db" },
        spec: { maxUnavailable: 1, selector: { matchLabels: { app: "db" } } },
      },
    ],
    settings: { podStartup: "5s", podShutdown: "2s" },
    workloads: [
      {
        name: "db",
        kind: "StatefulSet",
        runningOn: ["worker-1", "worker-2", "worker-3"],
        spec: { podManagementPolicy: "Parallel" },
      },
    ],
    timeline: [
      { at: "37m", drain: "node/worker-1" },
      { at, restart: "statefulset/db" },
    ],
    expect: [{ name: "quorum", available: { target: "statefulset/db", atLeast: 2 } }],
  });

  test("finds the bad seconds in a range of hours, and they replay", async () => {
    const setup = await prepared(restartDuringDrain("1m..3h"));
    const [{ verdict, replay, choice, always }] = (await prove(setup)).expectations;
    expect([verdict, choice.kind, always]).toEqual(["violated", "time", false]);
    const replayed = new Simulation(setup, replayChooser(parseReplayToken(replay), 1)).run();
    expect(replayed.judgements()[0].verdict).toBe("violated");
  });

  test("is inconclusive on a range that it only sampled, and proves a single value", async () => {
    const { expectations, sampled } = await prove(await prepared(restartDuringDrain("1h..2h")), { certify: false });
    expect(expectations[0]).toMatchObject({ verdict: "inconclusive", detail: expect.stringContaining("1h..2h") });
    expect(sampled).toEqual(['the time of "restart StatefulSet/default/db" (1h..2h)']);
    expect(await prove(await prepared(restartDuringDrain("1h")))).toMatchObject({ status: "ok", sampled: [] });
  });

  test("proves a range that a certificate covers", async () => {
    const { expectations, sampled } = await prove(await prepared(restartDuringDrain("1h..2h")));
    expect([expectations[0].verdict, expectations[0].method, sampled]).toEqual(["proved", "certificate", []]);
  });

  test("needs no samples to see that a range is not covered", async () => {
    const { expectations } = await prove(await prepared(restartDuringDrain("1m..3h")), { sample: false });
    expect(expectations[0]).toMatchObject({ verdict: "inconclusive", samples: 0 });
  });

  test("is not held up by a range that no run meets", async () => {
    const nodeGroups = [{ name: "pool", max: 2, bootTime: "1m..5m", node: { cpu: 4, memory: "8Gi" } }];
    expect((await prove(await prepared({ nodes, nodeGroups, workloads: [{ name: "web" }] }))).status).toBe("ok");
  });

  test("counts a range that is met only in the look past `until`", async () => {
    const nodeGroups = [{ name: "pool", max: 2, bootTime: "1m..1h", node: { cpu: 4, memory: "8Gi" } }];
    const proof = await prove(await prepared({ nodeGroups, until: "1s", workloads: [{ name: "web", cpu: 1 }] }));
    expect(proof.status).not.toBe("ok");
  });
});
