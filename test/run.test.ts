import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ENVIRONMENT, folderWith, PROGRAM, simsched, simschedJson } from "./testing/cli.ts";

const HOST = "kubernetes.io/hostname";
const scenario = (more = {}) => ({
  apiVersion: "simsched/v1",
  kind: "Scenario",
  name: "shop",
  nodes: [{ name: "worker", count: 3, cpu: 4, memory: "4Gi" }],
  workloads: [{ name: "web", replicas: 2, memory: "1Gi" }],
  timeline: [{ at: "1m", restart: "deployment/web" }],
  expect: [{ name: "in-time", rolledOut: { target: "deployment/web", within: "1m" } }],
  ...more,
});
const tooSlow = { settings: { podStartup: "5m" } };
const inFolder = (content) => ({ cwd: folderWith({ "s.yaml": content }) });

/** Starts the program, and gives a way to wait for what it prints. */
function start(args, { cwd, env }) {
  const child = spawn(process.execPath, [PROGRAM, ...args], { cwd, env: { ...ENVIRONMENT, ...env } });
  onTestFinished(() => child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (output[stream] += chunk));
  return { child, output };
}

describe("the exit code", () => {
  test.each([
    [0, "all is as declared", {}],
    [0, "an incident reproduces", { ...tooSlow, violates: ["in-time"] }],
    [1, "an expectation is violated", tooSlow],
    [1, "an incident no longer reproduces", { violates: ["in-time"] }],
    [3, "the run ends before a deadline", { until: "61s" }],
    [1, "a violation and an open verdict meet", { ...tooSlow, variants: [{ name: "short", until: "61s" }] }],
    [2, "a key is misspelt", { timelin: [] }],
  ])("is %d when %s", async (code, _, more) => {
    expect((await simsched(["run", "s.yaml"], inFolder(scenario(more)))).code).toBe(code);
  });

  test.each([
    [["--variant", "nope"]],
    [["--seeds", "0"]],
    [["--replay", "x"]],
    [["--replay", "99"]],
    [["--shard", "3/2"]],
    [["-o", "yaml"]],
  ])("is 2, with no stack trace, for %j", async (flags) => {
    const { code, stdout, stderr } = await simsched(["run", "s.yaml", ...flags], inFolder(scenario()));
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toMatch(/^error: /);
    expect(stderr).not.toMatch(/\n\s+at /);
  });
});

describe("the same input and seeds give the same bytes", () => {
  const seeds = ["run", "s.yaml", "--seeds", "12", "-o", "json"];
  const twoVariants = scenario({ variants: [{ name: "slow", ...tooSlow }] });

  test("on any number of threads", async () => {
    const place = inFolder(twoVariants);
    const [one, three] = await Promise.all(["1", "3"].map((count) => simsched([...seeds, "--workers", count], place)));
    expect(three).toEqual(one);
    expect(JSON.parse(one.stdout).runs).toHaveLength(24);
  });

  test.each([[seeds], [["prove", "s.yaml", "-o", "json"]]])("from shards that are merged: %j", async (command) => {
    const place = inFolder(twoVariants);
    const whole = await simsched(command, place);
    await Promise.all(
      [1, 2, 3].map((index) => simsched([...command, "--shard", `${index}/3`, "--out", `${index}.json`], place)),
    );
    expect(await simsched(["merge", "3.json", "1.json", "2.json", "-o", "json"], place)).toEqual(whole);
    expect(await simsched(["merge", "1.json", "3.json"], place)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("missing: shard 2 of 3"),
    });
  });
});

describe("merge", () => {
  test("takes an empty shard, and refuses one that has been changed", async () => {
    const place = inFolder(scenario(tooSlow));
    await Promise.all(
      [1, 2].map((at) => simsched(["run", "s.yaml", "--shard", `${at}/2`, "--out", `${at}.json`], place)),
    );
    expect((await simsched(["merge", "1.json", "2.json"], place)).code).toBe(1);
    const shard = JSON.parse(readFileSync(join(place.cwd, "1.json"), "utf8"));
    for (const change of [{ runs: [] }, { runs: [{}] }, { kind: "Drill" }]) {
      writeFileSync(join(place.cwd, "1.json"), JSON.stringify({ ...shard, ...change }));
      const { code, stderr } = await simsched(["merge", "1.json", "2.json"], place);
      expect([code, stderr]).toEqual([2, expect.stringContaining("1.json has been changed")]);
    }
  });

  test("keeps two scenarios of one name apart", async () => {
    const place = { cwd: folderWith({ "a.yaml": scenario({ expect: [] }), "b.yaml": scenario(tooSlow) }) };
    await simsched(["run", "a.yaml", "b.yaml", "--shard", "1/1", "--out", "1.json"], place);
    const { code, stdout } = await simsched(["merge", "1.json", "-o", "junit"], place);
    expect(code).toBe(1);
    expect(stdout).toContain('<testsuite name="shop (a.yaml)" tests="1" failures="0"');
    expect(stdout).toContain('<testsuite name="shop (b.yaml)" tests="2" failures="1"');
  });
});

test("a closed pipe loses no file", async () => {
  const place = inFolder(scenario(tooSlow));
  const { child, output } = start(["run", "s.yaml", "--out", "junit.xml"], place);
  child.stdout.destroy();
  expect([(await once(child, "close"))[0], output.stderr]).toEqual([1, ""]);
  expect(readFileSync(join(place.cwd, "junit.xml"), "utf8")).toContain("<failure");
});

test("a counterexample replays from the command that prove prints", async () => {
  const workloads = [{ name: "web", replicas: 5, memory: "256Mi", spread: [{ topologyKey: HOST }] }];
  const place = inFolder(
    scenario({
      workloads,
      expect: [{ name: "even", spread: { target: "deployment/web", topologyKey: HOST, maxSkew: 1 } }],
    }),
  );
  const { code, stdout } = await simsched(["prove", "s.yaml"], place);
  const replayed = await simschedJson(/simsched (run .*)/.exec(stdout)[1].split(" "), place);
  expect([code, replayed.code, replayed.runs[0].expectations[0].verdict]).toEqual([1, 1, "violated"]);
});

test("a token is refused for any variant but its own", async () => {
  const place = inFolder(scenario({ variants: [{ name: "slow", ...tooSlow }] }));
  const { runs } = await simschedJson(["prove", "s.yaml", "--variant", "slow"], place);
  const replay = ["run", "s.yaml", "--replay", runs[0].expectations[0].replay];
  expect((await simsched([...replay, "--variant", "slow"], place)).code).toBe(1);
  expect(await simsched(replay, place)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/of the variant slow, not base\s+Use --variant slow/),
  });
});

describe("variants", () => {
  const drained = scenario({
    workloads: [{ name: "web", replicas: 3, memory: "3Gi" }],
    timeline: [{ at: "1m", drain: "node/worker-1" }],
    expect: [{ name: "comes-back", scheduled: { target: "deployment/web", within: "10m" } }],
    violates: ["comes-back"],
    variants: [
      { name: "uncordon", timeline: [{ at: "5m", uncordon: "node/worker-1" }] },
      { name: "late", timeline: [{ at: "30m", uncordon: "node/worker-1" }], violates: ["comes-back"] },
    ],
  });

  test("have their figures over one span, the same as if all had run that long", async () => {
    const { runs } = await simschedJson(["run", "s.yaml"], inFolder(drained));
    const { runs: longer } = await simschedJson(["run", "s.yaml"], inFolder({ ...drained, until: "30m5s" }));
    expect(runs.map(({ span }) => [span.from, span.until])).toEqual(Array(3).fill([60, 1805]));
    expect(runs.map(({ totals }) => totals.missingReplicaTime)).toEqual([1745, 245, 1745]);
    for (const [at, { totals }] of runs.entries()) expect(totals.nodeHours).toBeCloseTo(longer[at].totals.nodeHours);
    expect(runs[1].endedAt).toBeLessThan(1805);
  });

  test("count a shortage that they share from the same time", async () => {
    const short = scenario({
      until: "10m",
      workloads: [{ name: "web", replicas: 4, memory: "3Gi" }],
      timeline: [{ at: "5m", cordon: "node/worker-1" }],
      expect: [],
      variants: [{ name: "earlier", timeline: [{ at: "1m", cordon: "node/worker-2" }] }],
    });
    const { runs } = await simschedJson(["run", "s.yaml"], inFolder(short));
    expect(runs.map(({ totals }) => totals.missingReplicaTime)).toEqual([540, 540]);
  });

  test("that are cut off early are said not to compare", async () => {
    const cut = { ...drained, variants: [{ name: "cut", until: "61s" }, ...drained.variants] };
    const { stdout } = await simsched(["run", "s.yaml"], inFolder(cut));
    expect(stdout).toMatch(/Figures count from 1m until 30m5s.* cut at 1m1s stop earlier/);
  });

  test("lead to the same decision in text, Markdown and JSON, from shards too", async () => {
    const place = inFolder(drained);
    const { stdout } = await simsched(["run", "s.yaml", "--out", "r.md", "--out", "r.json"], place);
    const [markdown, json] = ["r.md", "r.json"].map((file) => readFileSync(join(place.cwd, file), "utf8"));
    for (const text of [stdout, markdown]) {
      expect(text).toMatch(/The incident reproduces. 1 of 2 fixes holds: uncordon.*Choose uncordon.*late violates/s);
    }
    expect(JSON.parse(json).decisions).toMatchObject([{ scenario: "shop", choice: "uncordon" }]);
    for (const at of [1, 2]) await simsched(["run", "s.yaml", "--shard", `${at}/2`, "--out", `${at}.json`], place);
    expect((await simsched(["merge", "1.json", "2.json", "-o", "json"], place)).stdout).toBe(json);
  });
});

describe("reports", () => {
  const NASTY = '<b>&"|*x*\u001b[2J\n::error::@all';
  const nasty = scenario({ ...tooSlow, description: NASTY, expect: [{ ...scenario().expect[0], name: NASTY }] });

  test("come in several formats from one run, and users' text stays text in each", async () => {
    const place = inFolder(nasty);
    const { stdout, stderr } = await simsched(
      ["run", "s.yaml", "--out", "a/r.xml", "--out", "r.md", "--out", "r.json"],
      { ...place, env: { GITHUB_ACTIONS: "true" } },
    );
    const [junit, markdown, json] = ["a/r.xml", "r.md", "r.json"].map((file) =>
      readFileSync(join(place.cwd, file), "utf8"),
    );

    for (const text of [stdout, stderr, junit, markdown, json]) expect(text).not.toContain("\u001b");
    expect(stdout).toContain('<b>&"|*x*\\u001b[2J\\n::error::@all');
    expect(JSON.parse(json).runs[0].expectations[0].name).toBe(NASTY);
    expect(junit).toContain('<testsuites name="simsched" tests="2" failures="1" errors="0">');
    expect(junit).toContain('name="&lt;b&gt;&amp;&quot;|*x*\\u001b[2J\\n::error::@all">');
    expect(junit).toMatch(/\nat s\.yaml:\d+:\d+<\/failure>/);
    expect(markdown).toContain('| variant | \\<b\\>\\&"\\|\\*x\\*\\\\u001b\\[2J');
    expect(markdown).not.toContain("@all");

    const line =
      readFileSync(join(place.cwd, "s.yaml"), "utf8")
        .split("\n")
        .findIndex((text) => text.includes('"expect"')) + 2;
    expect(stderr.trimEnd().split("\n")).toEqual([
      expect.stringMatching(`^::error file=s.yaml,line=${line},col=\\d+,title=[^:]*::from 1m on, the rollout of`),
    ]);
  });

  test("fit the terminal's width", async () => {
    const { stdout } = await simsched(["run", "scenarios/coroot.yaml"], { env: { COLUMNS: "80" } });
    expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
  });

  test("of a folder end with one summary", async () => {
    const cwd = folderWith({ "a.yaml": scenario(), "b.yaml": scenario({ name: "slow", ...tooSlow }) });
    expect((await simsched(["run", "."], { cwd })).stdout).toMatch(
      /\nNOT OK: 1 of 2 runs in 2 scenarios as declared\n$/,
    );
  });

  test("end quietly when the reader closes the pipe", async () => {
    const { child, output } = start(["run", "s.yaml", "--seeds", "200", "-o", "json"], inFolder(scenario()));
    child.stdout.once("data", () => child.stdout.destroy());
    expect([(await once(child, "close"))[0], output.stderr]).toEqual([0, ""]);
  });
});

test("--watch runs again after each change, and outlives a mistake", async () => {
  const place = inFolder(scenario());
  const { output } = start(["run", "s.yaml", "--watch"], place);
  const afterRun = (count) =>
    expect.poll(() => output.stderr.split("Watching").length, { timeout: 60_000 }).toBeGreaterThan(count);
  await afterRun(1);
  writeFileSync(join(place.cwd, "s.yaml"), JSON.stringify(scenario({ nodez: [] })));
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain("Did you mean nodes?");
  writeFileSync(join(place.cwd, "s.yaml"), JSON.stringify(scenario(tooSlow)));
  await expect.poll(() => output.stdout, { timeout: 60_000 }).toMatch(/\nok: .*\nNOT OK: /s);
});

test.skipIf(process.platform === "win32")("Ctrl-C prints what is known so far, as inconclusive", async () => {
  const workloads = [..."abcdefgh"].map((name) => ({ name, replicas: 4, memory: "100Mi" }));
  const endless = scenario({ workloads, timeline: [], expect: [{ name: "up", placed: { target: "all" } }] });
  const place = inFolder({ ...endless, variants: [{ name: "again" }] });
  // Until the command listens for the signal, it would just end.
  const probe = 'process.on("newListener", (name) => name === "SIGINT" && setImmediate(console.error, "listening"));';
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(probe)}` };
  const args = ["prove", "s.yaml", "--budget", "1h", "--no-certificates", "--workers", "2", "-o", "json"];
  const { child, output } = start(args, { ...place, env });
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain("listening");
  child.kill("SIGINT");
  const [code] = await once(child, "close");
  const proof = JSON.parse(output.stdout);
  expect({ code, ...proof }).toMatchObject({ code: 3, ok: false, interrupted: true });
  expect(proof.runs).not.toEqual([]);
  expect(
    proof.runs.flatMap(({ expectations }) => expectations).filter(({ verdict }) => verdict !== "inconclusive"),
  ).toEqual([]);
});
