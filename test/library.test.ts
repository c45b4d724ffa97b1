import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as library from "@simsched/core";
import { CHECKS } from "@simsched/core/expectations/expectation";
import { readScenario } from "@simsched/core/node/index";
import { variantSchema } from "@simsched/core/scenario/format/schema";
import { settingsSchema } from "@simsched/core/scenario/settings";
import { nodeGroupSchema } from "@simsched/core/scenario/shorthands/node-groups";
import { nodesSchema } from "@simsched/core/scenario/shorthands/nodes";
import { workloadSchema } from "@simsched/core/scenario/shorthands/workloads";
import { ACTIONS } from "@simsched/core/scenario/timeline/actions";
import { describe, expect, it } from "vitest";
import { folderWith, ROOT, simschedJson } from "./testing/cli.ts";

const { assertScenario, buildScenario, capacity, drill, explain, InputError, parseScenario, prove, run } = library;
const { simulate, suggest } = library;

const COROOT = join(ROOT, "scenarios/coroot.yaml");
const workers = (count = 2) => [{ name: "worker", count, cpu: 4, memory: "8Gi" }];
const web = (fields = {}) => ({ name: "web", replicas: 2, cpu: 1, memory: "1Gi", ...fields });
const small = (fields = {}) => buildScenario({ name: "small", nodes: workers(), workloads: [web()], ...fields });
const custom = (fields = {}) => [{ name: "mine", custom: { check: "mine" }, ...fields }];
const nodesOfWeb = ({ workloads }) => workloads["Deployment/default/web"].nodes;
/** Only the command edits files. */
const withoutDiffs = ({ fixes, ...rest }) => {
  const { code: _code, apiVersion: _version, kind: _kind, ...fields } = rest;
  return { ...fields, fixes: fixes.map(({ diff: _diff, directory: _directory, whyNoDiff: _why, ...fix }) => fix) };
};
const messageOf = (promise) => promise.then(expect.unreachable, ({ message }) => message);

it("exports these names and no others", () => {
  const values =
    "InputError assertScenario buildScenario capacity diff drill explain parseScenario prove run simulate suggest";
  expect(Object.keys(library).sort().join(" ")).toBe(values);
  const index = readFileSync(join(ROOT, "packages/sim-core/src/library/index.ts"), "utf8");
  const names = [...index.matchAll(/\{([^}]*)\}/g)].flatMap(([, list]) => list.match(/\b[A-Z]\w+/g) ?? []);
  expect(names.sort().join(" ")).toBe(
    "AdmissionStep CapacityResult Cluster CustomCheck DiffResult DrillResult Explanation Extensions InputError KubeNode " +
      "KubeObject NodeExplanation Pod PodExplanation ProofResult RunEvent RunResult Scenario ScenarioDefinition " +
      "SchedulerPlugin Simulation Suggestions",
  );
});

it("types each key of the scenario format", () => {
  const definition = readFileSync(join(ROOT, "packages/sim-core/src/library/definition.ts"), "utf8");
  const shapes = [variantSchema, nodesSchema, nodeGroupSchema, workloadSchema, settingsSchema].map(
    ({ shape }) => shape,
  );
  const argumentShapes = Object.values({ ...CHECKS, upgrade: ACTIONS.upgrade }).map(({ schema }) => schema.shape);
  const keys = [...shapes, ACTIONS, CHECKS, ...argumentShapes].flatMap(Object.keys);
  expect(keys.filter((key) => !new RegExp(`\\b${key}\\??:`).test(definition))).toEqual([]);
});

describe("results are the command line's JSON", () => {
  const TEXT = `apiVersion: simsched/v1
kind: Scenario
name: tight
nodes: [{ name: worker, count: 2, cpu: 4, memory: 8Gi }]
workloads:
  - { name: web, cpu: 3, memory: 100m, runningOn: [worker-1, worker-2] }
timeline: [{ at: 1m, restart: deployment/web }]
expect:
  - { name: rolls, rolledOut: { target: deployment/web, within: 5m } }
`;
  const only = ({ runs }) => runs[0];
  const body = ({ code: _code, apiVersion: _version, kind: _kind, ...fields }) => fields;

  it.each([
    ["run", ["--seed", "7"], (scenario) => run(scenario, { seed: 7 }), only],
    ["prove", [], prove, only],
    ["explain", ["deploy/web", "--at", "1m"], (scenario) => explain(scenario, "deploy/web", { at: "1m" }), body],
    ["drill", ["--upgrade"], (scenario) => drill(scenario, { upgrade: true }), body],
    ["capacity", ["--nodes-of", "worker"], (scenario) => capacity(scenario, { nodesOf: "worker" }), body],
    ["suggest", ["--seeds", "2"], (scenario) => suggest(scenario, { seeds: 2 }), withoutDiffs],
  ])("%s", async (command, flags, ask, partOf) => {
    const printed = await simschedJson([command, "tight.yaml", ...flags], { cwd: folderWith({ "tight.yaml": TEXT }) });
    expect(await ask(parseScenario(TEXT, { file: "tight.yaml" }))).toStrictEqual(partOf(printed));
  });

  it("with warnings and locations", async () => {
    const { notices, expectations, waits } = await run(parseScenario(TEXT));
    expect(notices).toContainEqual(expect.objectContaining({ kind: "warning", object: "Deployment/default/web" }));
    expect(expectations[0].location).toMatchObject({ file: "scenario.yaml", line: 9 });
    expect(waits.flatMap(({ fields }) => fields.map(({ location }) => location.line))).toContain(6);
  });
});

describe("scenarios", () => {
  const NODE = "{ apiVersion: v1, kind: Node, metadata: { name: n }, status: { allocatable: { cpu: 4, pods: 9 } } }";
  const POD = "{ apiVersion: v1, kind: Pod, metadata: { name: p }, spec: { containers: [{ name: c, image: i }] } }";

  it("takes includes and applied manifests from the caller's files", async () => {
    const text = "{ apiVersion: simsched/v1, kind: Scenario, name: s, include: [../cluster] }";
    const files = { "cluster/node.yaml": NODE, "new/pod.yaml": POD };
    const scenario = parseScenario(text, { file: "./tests/s.yaml", files, apply: ["new"], namespace: "shop" });
    expect((await run(scenario)).workloads["Pod/shop/p"].nodes).toEqual({ n: 1 });
  });

  it("reads a file with its includes, by path or URL", async () => {
    expect((await readScenario(COROOT)).variants).toContain("priority-class");
    expect((await run(await readScenario(pathToFileURL(COROOT)), { variant: "priority-class" })).ok).toBe(true);
    await expect(readScenario(join(ROOT, "scenarios"))).rejects.toThrow("readScenario takes one cluster");
  });

  it("copies an object, and makes up no lines for it", async () => {
    const workload = web({ cpu: 5 });
    const scenario = small({ workloads: [workload], expect: [{ name: "n", nodes: { atMost: 2 } }] });
    workload.cpu = 1;
    const result = await run(scenario);
    expect(result.ending).toBe("stuck");
    expect(JSON.stringify(result)).not.toContain("location");
  });

  it.each([
    [() => small({ workloads: [web({ cpu: "lots" })] }), /^workloads\[0\].cpu: "lots" is not a quantity/],
    [() => parseScenario("{ apiVersion: simsched/v1, kind: Scenario, name: s, node: [] }"), /^scenario.yaml:1:53/],
    [() => small({ include: ["absent.yaml"] }), /Pass its text among the files/],
    [() => small({ variants: [{ name: "v", remove: ["deploy/absent"] }] }), /Deployment\/default\/absent/],
    [() => buildScenario("name: s"), /use parseScenario/],
    [() => parseScenario({ name: "s" }), /use buildScenario/],
    [() => run({ name: "s" }), /this is not a scenario/],
    [() => run(small(), { varient: "a" }), /options.varient: unknown key\s+Did you mean variant/],
    [() => run(small(), { variant: "a" }), /no variant named a/],
    [() => run(small(), { seed: 1.5 }), /options.seed/],
    [() => run(small(), { seed: 1, replay: "0" }), /takes no seed/],
    [() => run(small(), { plugins: [{ name: "idle" }] }), /options.plugins\[0\]: this does nothing/],
    [() => run(small({ expect: custom() })), /no check named "mine"/],
    [() => prove(small(), { budget: 1000 }), /options.budget: 1000 is not a duration/],
    [() => drill(small(), { accepted: [{ workload: "w" }] }), /^accepted\[0\].problem: this is missing/],
    [() => assertScenario(small(), { prove: true, seeds: 2 }), /do not go together/],
    [async () => (await simulate(small())).get("web"), /"web" is not a reference/],
  ])("refuses bad input: %#", async (act, message) => {
    const error = await (async () => act())().then(expect.unreachable, (error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });
});

describe("prove", () => {
  const workloads = [..."abcdefgh"].map((name) => web({ name, replicas: 5, cpu: "100m" }));
  const vast = small({ nodes: workers(6), workloads, expect: [{ name: "n", nodes: { atMost: 6 } }] });

  it.each([
    ["its budget", () => ({ budget: "20ms" })],
    ["a signal that fires during the search", () => ({ budget: "1h", signal: AbortSignal.timeout(100) })],
    ["a signal that has fired", () => ({ signal: AbortSignal.abort() })],
  ])("is inconclusive when stopped by %s", async (_, options) => {
    expect(await prove(vast, options())).toMatchObject({ ok: false, status: "inconclusive", complete: false });
  });
});

it("accepts drill findings by their signatures", async () => {
  const scenario = small({ workloads: [web({ cpu: 3 })] });
  const { findings } = await drill(scenario);
  expect(findings).not.toEqual([]);
  const accepted = findings.map(({ signature }) => signature);
  expect(await drill(scenario, { accepted })).toMatchObject({ ok: true, accepted: findings });
});

describe("a simulation", () => {
  const rollout = small({ nodes: workers(5), until: "10m", timeline: [{ at: "1m", restart: "deployment/web" }] });

  it("steps to the result of a run", async () => {
    const simulation = await simulate(rollout, { seed: 4 });
    while (simulation.step()) expect(simulation.podsOf("deploy/web").length).toBeLessThanOrEqual(5);
    expect(simulation.result()).toEqual(await run(rollout, { seed: 4 }));
    expect(simulation.events()).toEqual(simulation.result().events);
  });

  it("shows the cluster as it is, frozen", async () => {
    const simulation = (await simulate(rollout)).runUntil("30s");
    const [pod] = simulation.list("Pod", "default");
    expect(simulation.now).toBe(30);
    expect(simulation.get("deploy/web").status.readyReplicas).toBe(2);
    expect(simulation.podsOn(pod.spec.nodeName)).toEqual([pod]);
    expect(simulation.list("Pod", "other")).toEqual([]);
    expect(() => pod.spec.containers.pop()).toThrow(TypeError);
    expect(simulation.result().ending).toBe("running");
    expect(simulation.runUntil("10s").now).toBe(30);
    expect(simulation.runUntil("1h").now).toBe(600);
  });

  it("forks into the same future, or with a seed into another, and is not disturbed by either", async () => {
    const simulation = (await simulate(rollout)).runUntil("30s");
    const futures = [2, 3, 4, 5].map((seed) => JSON.stringify(nodesOfWeb(simulation.fork({ seed }).run().result())));
    const same = simulation.fork().run().result();
    expect(simulation.now).toBe(30);
    expect(new Set(futures).size).toBeGreaterThan(1);
    expect([same, simulation.run().result()]).toEqual([await run(rollout), await run(rollout)]);
  });
});

describe("a scheduler plugin", () => {
  const filter = (_pod, node) => (node.metadata.name === "worker-2" ? undefined : "not the second");

  it("filters and scores", async () => {
    const score = (_pod, node) => (node.metadata.name === "worker-1" ? 100 : 0);
    expect(nodesOfWeb(await run(small(), { plugins: [{ name: "Second", filter }] }))).toEqual({ "worker-2": 2 });
    expect(nodesOfWeb(await run(small(), { plugins: [{ name: "First", score, weight: 9 }] }))).toEqual({
      "worker-1": 2,
    });
  });

  it("takes part in every question", async () => {
    const plugins = [{ name: "Second", filter }];
    const { rejected } = await explain(small(), "deploy/web", { plugins });
    expect(rejected["worker-1"]).toMatchObject([{ plugin: "Second", reason: "not the second" }]);
    expect((await capacity(small(), { replicasOf: "web", plugins })).answer).toBe(4);
    expect((await drill(small(), { plugins })).findings.map(({ trial }) => trial)).toContain("drain Node/worker-2");
    expect(
      (await suggest(small({ workloads: [web({ replicas: 5 })] }), { plugins, seeds: 1 })).incident,
    ).not.toBeNull();
  });

  it("tells replicas of one template apart", async () => {
    const byOrdinal = (pod, node) =>
      node.metadata.name.at(-1) === `${2 - pod.metadata.name.at(-1)}` ? undefined : "no";
    const scenario = small({ workloads: [web({ kind: "StatefulSet" })] });
    const simulation = (await simulate(scenario, { plugins: [{ name: "Ordinal", filter: byOrdinal }] })).run();
    expect(simulation.list("Pod").map(({ spec }) => spec.nodeName)).toEqual(["worker-2", "worker-1"]);
  });

  it.each([
    [() => false, "the filter of Bad returned false"],
    [async () => "no", "the filter of Bad returned a promise"],
    [(pod) => Object.assign(pod.spec, { nodeName: "x" }), "not extensible"],
  ])("is stopped when it breaks the rules: %#", async (filter, message) => {
    await expect(run(small(), { plugins: [{ name: "Bad", filter }] })).rejects.toThrow(message);
  });
});

describe("an admission step", () => {
  const onPods = (functions) => ({ admissionSteps: [{ name: "mine", kinds: ["Pod"], ...functions }] });

  it("mutates, and is named as the author", async () => {
    const nodeSelector = { pool: "none" };
    const { waits } = await run(small(), onPods({ mutate: (pod) => Object.assign(pod.spec, { nodeSelector }) }));
    expect(waits[0].fields).toContainEqual(expect.objectContaining({ setBy: { rule: "mine" } }));
    expect(Object.isFrozen(nodeSelector)).toBe(false);
  });

  it("refuses as a webhook does", async () => {
    const { ending, events } = await run(small(), onPods({ validate: (_, { operation }) => `no ${operation}` }));
    expect(ending).toBe("stuck");
    expect(events.at(-1).message).toContain('admission webhook "mine" denied the request: no CREATE');
  });

  it("is asked about each pod of a DaemonSet", async () => {
    const validate = ({ spec }) => (JSON.stringify(spec.affinity).includes("worker-3") ? "not there" : undefined);
    const scenario = small({ nodes: workers(3), workloads: [{ name: "agent", kind: "DaemonSet" }] });
    const { workloads } = await run(scenario, onPods({ validate }));
    expect(workloads["DaemonSet/default/agent"].nodes).toEqual({ "worker-1": 1, "worker-2": 1 });
  });

  it.each([
    [(pod) => ({ ...pod, spec: {} }), "returned a new object"],
    [async () => {}, "returned a promise"],
    [(pod) => Object.assign(pod.metadata, { namespace: "other" }), "changed an object's kind, name or namespace"],
    [(pod) => Object.assign(pod.spec, { containers: "none" }), "made a malformed object"],
  ])("is stopped when it breaks the rules: %#", async (mutate, message) => {
    await expect(run(small(), onPods({ mutate }))).rejects.toThrow(`the mutate of mine ${message}`);
  });
});

describe("a custom check", () => {
  const tooMany = (cluster, { most }) => (cluster.list("Pod").length > most ? `over ${most} pods` : undefined);
  const timeline = [{ at: "1m", restart: "deployment/web" }];

  it.each([
    [{ atEnd: tooMany }, {}, 2, "held", "mine holds at the end"],
    [{ atEnd: tooMany }, {}, 1, "violated", "over 1 pods"],
    [{ atEnd: tooMany }, { until: "61s" }, 2, "violated", "over 2 pods"],
    [{ always: tooMany }, {}, 2, "violated", "at 1m: over 2 pods"],
    [{ always: tooMany }, {}, 9, "held", "mine holds throughout"],
    [{ always: tooMany }, { from: "0s", until: "59s" }, 2, "held", "mine holds throughout"],
  ])("judges its window: %#", async (mine, window, most, verdict, detail) => {
    const scenario = small({ timeline, expect: custom({ ...window, custom: { check: "mine", with: { most } } }) });
    expect((await run(scenario, { checks: { mine } })).expectations[0]).toMatchObject({ verdict, detail });
  });

  it.each(["worker-1", "worker-2", "worker-3"])("is refuted, though only it tells %s from its twins", async (name) => {
    const checks = { mine: { atEnd: (cluster) => (cluster.podsOn(name).length > 0 ? "taken" : undefined) } };
    const scenario = small({ nodes: workers(3), workloads: [web({ replicas: 1 })], expect: custom() });
    const [proof] = (await prove(scenario, { checks })).expectations;
    expect(proof).toMatchObject({ verdict: "violated", always: false });
    expect(nodesOfWeb(await run(scenario, { checks, replay: proof.replay }))).toEqual({ [name]: 1 });
  });

  it.each(["a", "b"])("sees every order of independent workloads: %s first", async (first) => {
    const names = (cluster) => cluster.list("Pod").map(({ metadata }) => metadata.labels.app);
    const checks = { mine: { always: (cluster) => (names(cluster).join() === first ? "alone" : undefined) } };
    const workloads = ["a", "b"].map((name) => web({ name, replicas: 1 }));
    const { expectations } = await prove(small({ nodes: workers(1), workloads, expect: custom() }), { checks });
    expect(expectations[0]).toMatchObject({ verdict: "violated", always: false });
  });
});

describe("assertScenario", () => {
  const onFirst = [
    { name: "first", placed: { target: "deploy/web", nodeSelector: "kubernetes.io/hostname=worker-1" } },
  ];
  const byChance = small({ workloads: [web({ replicas: 1 })], expect: onFirst });

  it("passes when every variant is as declared", async () => {
    await expect(assertScenario(await readScenario(COROOT), { seeds: 2 })).resolves.toBeUndefined();
    await expect(assertScenario(small(), { prove: true })).resolves.toBeUndefined();
  });

  it.each([{ seeds: 30 }, { prove: true }])("tells a replay that works, with %o", async (options) => {
    const message = await messageOf(assertScenario(byChance, options));
    expect(message).toContain("first is violated: at the end, Deployment/default/web: 0 of 1 run on nodes with");
    const [, key, value] = /Replay: await run\(scenario, \{ variant: "base", (\w+): (.*) \}\)/.exec(message);
    expect((await run(byChance, { [key]: JSON.parse(value) })).status).toBe("failed");
  });

  it("names each failing variant, with lines and a command", async () => {
    const folder = folderWith({
      "s.yaml": `apiVersion: simsched/v1
kind: Scenario
name: s
nodes: [{ name: worker, cpu: 1, memory: 1Gi }]
workloads: [{ name: web, cpu: 2 }]
expect: [{ name: runs, placed: { target: deploy/web } }]
variants:
  - { name: known, violates: [runs] }
  - { name: stale, violates: [runs], workloads: [{ name: web, cpu: 1 }] }
`,
    });
    const message = await messageOf(assertScenario(await readScenario(join(folder, "s.yaml"))));
    expect(message.replaceAll(`${folder}/`, "")).toMatchInlineSnapshot(`
      "s, variant base, seed 1: not ok (ending: stuck)
        runs (s.yaml:6:10) is violated: at the end, Deployment/default/web: 0 of 1 run; 1 not running
        nothing-newly-stuck is violated: Deployment/default/web is stuck
        Deployment/default/web waits: The pod needs 2 free cpu, and no node offers that.
          because of spec.template.spec.containers[0].resources.requests.cpu (s.yaml:5:31)
        Replay: await run(scenario, { variant: "base", seed: 1 })
        or: simsched run s.yaml --variant base --seed 1

      s, variant stale, seed 1: not ok (ending: settled)
        runs (s.yaml:6:10) holds, but violates lists it: at the end, Deployment/default/web: 1 of 1 run
        Replay: await run(scenario, { variant: "stale", seed: 1 })
        or: simsched run s.yaml --variant stale --seed 1"
    `);
  });

  it("fails on a search that did not finish", async () => {
    const failure = assertScenario(small(), { prove: true, signal: AbortSignal.abort() });
    await expect(failure).rejects.toThrow("The search did not finish");
  });
});
