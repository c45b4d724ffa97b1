import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith, ROOT, simsched, simschedJson } from "./testing/cli.ts";

const DUMP = join(ROOT, "test/fixtures/cluster-dump.yaml");
const COROOT = join(ROOT, "scenarios/coroot.yaml");
const CLICKHOUSE = "StatefulSet/observability/clickhouse";

const scenario = (fields) => ({ apiVersion: "simsched/v1", kind: "Scenario", name: "shop", ...fields });
const cluster = (count, workloads) => scenario({ nodes: [{ name: "n", count, cpu: 4, memory: "4Gi" }], workloads });
const web = (more = {}) => ({ name: "web", memory: "3Gi", runningOn: ["n-1", "n-2"], ...more });
const inFolder = (files) => ({ cwd: folderWith(files) });
const disruptionsOf = ({ findings }, workload, problem) =>
  findings.filter((found) => found.workload === workload && found.problem === problem).map((found) => found.disruption);

describe("drill", () => {
  it("finds a dump's stalled rollout and blocked drains, and lists apart what was stuck before", async () => {
    const result = await simschedJson(["drill", DUMP]);
    expect(result).toMatchObject({ code: 1, kind: "Drill", tried: 16 });
    expect(disruptionsOf(result, "Deployment/default/web", "rolloutStalled")).toEqual([
      { restart: "Deployment/default/web" },
    ]);
    expect(disruptionsOf(result, "StatefulSet/default/db", "drainBlocked")).toEqual([
      { drain: "Node/worker-2" },
      { drain: "Node/worker-3" },
    ]);
    expect(new Set(result.earlier.map(({ workload }) => workload))).toEqual(new Set(["Deployment/default/report"]));
    expect(disruptionsOf(result, "Deployment/default/report", "stranded")).toEqual([]);
  });

  it("finds the Coroot stranding by itself, and tells it first", async () => {
    const { stdout } = await simsched(["drill", COROOT]);
    expect(stdout.split("\n").slice(2, 6)).toEqual([
      `STRANDED  ${CLICKHOUSE}: 1 of 2 Ready`,
      `  on   restart ${CLICKHOUSE}; drain node worker-1, worker-3`,
      `  why  The nodes have too little room. After restart ${CLICKHOUSE}:`,
      expect.stringContaining("The pod needs 1.3Gi of free memory"),
    ]);
    const fixed = await simschedJson(["drill", COROOT, "--variant", "priority-class"]);
    expect(disruptionsOf(fixed, CLICKHOUSE, "stranded")).not.toContainEqual({ restart: CLICKHOUSE });
  });

  it.each([
    ["a dump", ["dump.yaml", "--upgrade"], true],
    ["a variant", [COROOT, "--variant", "priority-name-only", "--tolerate-outage", "1h"], false],
  ])("exports each cause in %s as a scenario that reproduces it, with its fix", async (_, args, hasFix) => {
    const place = inFolder();
    copyFileSync(DUMP, join(place.cwd, "dump.yaml"));
    const { groups, notes } = await simschedJson(["drill", ...args, "--export", "found"], place);
    const { code, runs } = await simschedJson(["run", "found", "--no-events"], place);
    expect(code).toBe(0);
    expect(readdirSync(join(place.cwd, "found"))).toHaveLength(groups.length + notes.length);
    expect(groups[0].fix !== null).toBe(hasFix);
    const expected = [...groups, ...notes].flatMap(({ name, fix }) => [
      `${name} base violated`,
      ...(fix ? [`${name} fix held`] : []),
    ]);
    const verdicts = runs.map(
      ({ scenario, variant, expectations }) => `${scenario} ${variant} ${expectations[0].verdict}`,
    );
    expect(verdicts.sort()).toEqual(expected.sort());
  });

  it("fails only on what the baseline lacks, and mentions stale entries", async () => {
    const place = inFolder({
      "full.json": cluster(2, [web()]),
      "worse.json": cluster(2, [web(), { name: "debug", kind: "Pod", runningOn: ["n-1"] }]),
      "mended.json": cluster(3, [web()]),
    });
    const drill = (file, ...flags) => simsched(["drill", file, "--baseline", "accepted.yaml", ...flags], place);
    expect(await drill("full.json")).toMatchObject({ code: 2, stderr: expect.stringContaining("--update-baseline") });
    expect((await drill("full.json", "--update-baseline")).code).toBe(0);
    expect(readFileSync(join(place.cwd, "accepted.yaml"), "utf8")).toContain("kind: DrillBaseline");
    const [same, worse, mended] = await Promise.all([
      drill("full.json", "--seed", "7"),
      drill("worse.json"),
      drill("mended.json"),
    ]);
    expect(same.code).toBe(0);
    expect(worse).toMatchObject({ code: 1, stdout: expect.stringContaining("DOWN  Pod/default/debug") });
    expect(worse.stdout).not.toContain("Deployment/default/web");
    expect(mended).toMatchObject({ code: 0, stdout: expect.stringContaining("stale in baseline") });
  });

  it("gives the same on any number of threads and shards", async () => {
    const workloads = ["a", "b", "c"].map((name) => ({ name, replicas: 2, memory: "2Gi" }));
    const place = inFolder({ "s.json": cluster(4, workloads) });
    const command = ["drill", "s.json", "--pairs", "--grow", "30"];
    const drill = (...flags) => simschedJson([...command, ...flags], place);
    const [one, two] = await Promise.all([drill("--workers", "1"), drill("--workers", "2")]);
    await Promise.all(
      [1, 2].map((index) => simsched([...command, "--shard", `${index}/2`, "--out", `${index}.json`], place)),
    );
    expect(one.findings.length).toBeGreaterThan(10);
    expect(two).toEqual(one);
    expect(await simschedJson(["merge", "2.json", "1.json"], place)).toEqual(one);
  });

  it("does not take a pod that is evicted over and over for one that stays down", async () => {
    const result = await simschedJson(["drill", "scenarios/descheduler-loop.yaml", "--upgrade"]);
    expect(result.notices).toContainEqual(expect.objectContaining({ id: "drill/restless" }));
    expect(result.findings.filter(({ lasting }) => lasting)).toEqual([]);
  });

  it("writes reports for CI", async () => {
    const place = inFolder({ "s.json": cluster(2, [web()]) });
    const { stdout } = await simsched(["drill", "s.json", "-o", "github", "--out", "r.xml", "--out", "r.md"], place);
    const read = (name) => readFileSync(join(place.cwd, name), "utf8");
    expect(stdout.match(/^::error file=s\.json,line=\d+/gm)).toHaveLength(1);
    expect(read("r.xml")).toContain('<testsuites name="simsched" tests="2" failures="1" errors="0">');
    expect(read("r.md")).toContain(
      "| Deployment/default/web | rollout stalls | restart Deployment/default/web; drain node n-1..2; fail node n-1..2 |",
    );
  });

  it.each([
    [["--grow", "much"], "percentage"],
    [["--update-baseline"], "--baseline FILE"],
    [["--variant", "nope"], "no variant"],
    [["--baseline", "s.json"], "s.json:"],
    [["t.json"], "takes one cluster"],
  ])("refuses %j", async (flags, message) => {
    const place = inFolder({ "s.json": cluster(2, []), "t.json": cluster(2, []) });
    expect(await simsched(["drill", "s.json", ...flags], place)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe("capacity", () => {
  it("answers for a dump", async () => {
    const [replicas, nodes, room] = await Promise.all([
      simschedJson(["capacity", DUMP, "--replicas-of", "deploy/api"]),
      simschedJson(["capacity", DUMP, "--nodes-of", "pool=baseline"]),
      simsched(["capacity", DUMP]),
    ]);
    expect(replicas).toMatchObject({ code: 0, kind: "Capacity", answer: 18, limitedBy: "Insufficient memory" });
    expect(nodes).toMatchObject({ code: 0, answer: 3, earlier: [{ workload: "Deployment/default/report" }, {}] });
    expect(room.stdout).toMatch(/pool=baseline +3 +10.7 of 12 .* 3.6 cpu, 5.04Gi on worker-1/);
  });

  it("reads a shape's labels and taints", async () => {
    const ask = (shape) =>
      simsched(
        ["capacity", "s.json", "--nodes-of", "n", "--shape", shape],
        inFolder({ "s.json": cluster(3, [web()]) }),
      );
    const size = "gpu:cpu=8,memory=8Gi";
    expect((await ask(`${size},label=a=b,taint=gpu=true:NoSchedule`)).stdout).toMatch(/gpu +none works/);
    expect(await ask(`${size},taint=gpu`)).toMatchObject({ code: 2, stderr: expect.stringContaining("taint=KEY") });
  });

  it("compares shapes", async () => {
    const shapes = ["--shape", "big:cpu=8,memory=8Gi,cost=0.3", "--shape", "small:cpu=2,memory=3Gi,cost=0.1"];
    const { stdout } = await simsched(
      ["capacity", "s.json", "--nodes-of", "n", ...shapes],
      inFolder({ "s.json": cluster(3, [web()]) }),
    );
    expect(stdout).toContain("n: 2 nodes suffice; 1 fewer than the 3 now.");
    expect(stdout).toMatch(/small \(cheapest\) +2 +0.2 .*\nbig +1 +0.3 /);
  });
});
