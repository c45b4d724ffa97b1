// What simsched writes loses nothing, and does not spoil the folder that it is written to.
import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith, simsched, simschedJson } from "./testing/cli.ts";

const resources = { cpu: "2", memory: "4Gi", pods: "110" };
const node = (name) => ({ apiVersion: "v1", kind: "Node", metadata: { name }, status: { allocatable: resources } });
const web = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    selector: { matchLabels: { app: "web" } },
    template: { metadata: { labels: { app: "web" } }, spec: { containers: [{ name: "app", image: "web:1" }] } },
  },
};
const scenario = (fields) => ({ apiVersion: "simsched/v1", kind: "Scenario", name: "shop", ...fields });

function workspace() {
  const cwd = folderWith({
    "cluster/nodes.json": [node("a"), node("b")],
    "cluster/web.json": web,
    "spare.json": node("c"),
    "later.json": web,
    "accepted.json": { apiVersion: "simsched/v1", kind: "DrillBaseline", accepted: [] },
    "shop.json": scenario({
      include: ["cluster"],
      variants: [{ name: "more", include: ["spare.json"], timeline: [{ at: "1m", apply: "later.json" }] }],
    }),
  });
  const at = (path) => join(cwd, path);
  const read = (path) => readFileSync(at(path), "utf8");
  const contents = () =>
    readdirSync(cwd, { recursive: true }).map((path) => [path, lstatSync(at(path)).isFile() && read(path)]);
  return {
    at,
    read,
    contents,
    run: (line, env) => simsched(line.split(" "), { cwd, env }),
    json: (line) => simschedJson(line.split(" "), { cwd }),
  };
}

describe("an output", () => {
  it.each([
    ["run spare.json --out spare.json", "would replace an input"],
    ["run spare.json --out ./cluster/../spare.json", "would replace the input spare.json"],
    ["run spare.json --out absent/../spare.json", "would replace the input spare.json"],
    ["run spare.json --out soft.json", "would replace the input spare.json"],
    ["run soft.json --out spare.json", "would replace the input soft.json"],
    ["run spare.json --out hard.json", "would replace the input spare.json"],
    ["prove cluster --out linked/web.json", "would replace the input"],
    ["run cluster --out later.json --apply later.json", "would replace an input"],
    ["run shop.json --out cluster/web.json", "would replace an input"],
    ["run shop.json --variant base --out spare.json", "would replace an input"],
    ["run shop.json --out later.json", "would replace an input"],
    ["run cluster --out shop.json", "would replace a scenario"],
    ["run cluster --out accepted.json", "would replace a drill's baseline"],
    ["run cluster --out cluster/report.yaml", "would be read as a manifest of cluster"],
    ["run shop.json --out linked/new/report.yml", "would be read as a manifest of cluster"],
    ["run cluster --out cluster", "is a folder"],
    ["run cluster --out cluster/r.json --out linked/r.json", "is also written by --out cluster/r.json"],
    ["drill cluster --baseline accepted.json --out accepted.json", "would replace an input"],
    ["drill cluster --baseline new.json --update-baseline --out new.json", "is also written by --out new.json"],
    ["drill cluster --baseline cluster/web.json --update-baseline", "would replace an input"],
    ["drill cluster --export spare.json", "is not a folder"],
    ["merge spare.json --out soft.json", "would replace the input spare.json"],
  ])("is refused before any work: %s", async (line, fault) => {
    const { at, run, contents } = workspace();
    symlinkSync("spare.json", at("soft.json"));
    symlinkSync("cluster", at("linked"));
    linkSync(at("spare.json"), at("hard.json"));
    const before = contents();
    expect(await run(line)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(fault) });
    expect(contents()).toEqual(before);
  });

  it.each([
    ["soft.json", "would replace the input spare.json"],
    ["shop.json", "would replace a scenario"],
  ])("of snapshot is not %s", async (file, fault) => {
    const { at, run } = workspace();
    symlinkSync("spare.json", at("soft.json"));
    // Without a PATH there is no kubectl, so nothing can be asked of any cluster.
    const { code, stderr } = await run(`snapshot --kubeconfig spare.json --file ${file}`, { PATH: at("absent") });
    expect([code, stderr]).toEqual([2, expect.stringContaining(fault)]);
  });

  it("is written through a link, with the permissions that the file had", async () => {
    const { at, read, run } = workspace();
    writeFileSync(at("private.md"), "old");
    chmodSync(at("private.md"), 0o600);
    symlinkSync("private.md", at("latest.md"));
    await run("run cluster --out latest.md");
    expect(read("private.md")).toContain("nodes");
    expect(statSync(at("latest.md")).mode & 0o777).toBe(0o600);
  });
});

describe("a folder of manifests", () => {
  it("is the same input with reports, a baseline and exports in it", async () => {
    const { at, read, run, json } = workspace();
    const ask = () => Promise.all(["run cluster", "drill cluster", "run shop.json", "admit cluster"].map(json));
    const before = await ask();
    const line = "drill cluster --baseline cluster/accepted.yaml --out cluster/report.json";
    await run("drill cluster --export cluster/found");
    await run(`${line} --update-baseline`);
    writeFileSync(at("cluster/accepted.yaml"), `# Reviewed.\n${read("cluster/accepted.yaml")}`);
    for (const command of ["validate cluster", "admit cluster", "schema"])
      writeFileSync(at(`cluster/${command.split(" ")[0]}.json`), (await run(`${command} -o json`)).stdout);
    const { apiVersion, kind, ...rest } = JSON.parse(read("cluster/report.json"));
    writeFileSync(at("cluster/reordered.json"), JSON.stringify({ ...rest, kind, apiVersion }));
    writeFileSync(at("cluster/cut-short.json"), read("cluster/report.json").slice(0, 100));

    expect(readdirSync(at("cluster/found"))).not.toEqual([]);
    expect((await run(line)).code).toBe(0);
    expect(await ask()).toEqual(before);
    expect((await json("run cluster/found")).runs).toHaveLength(readdirSync(at("cluster/found")).length);
  });

  it.each([
    ["run report.json", "this is output of simsched"],
    ["admit report.json", "this is output of simsched"],
    ["run cluster --apply accepted.json", "Give it to simsched drill with --baseline."],
    ["run including.json", "this is output of simsched"],
  ])("cannot be replaced by our own output: %s", async (line, message) => {
    const { at, run } = workspace();
    await run("run cluster --out report.json");
    writeFileSync(at("including.json"), JSON.stringify(scenario({ include: ["report.json"] })));
    expect(await run(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describe("an export", () => {
  it("is refreshed until it is edited, and then kept, and played with its folder", async () => {
    const { at, read, run, json } = workspace();
    const spec = { minAvailable: 1, selector: web.spec.selector };
    const budget = { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "web" }, spec };
    writeFileSync(at("cluster/budget.json"), JSON.stringify(budget));
    const line = "drill cluster --export cluster/found";
    await run(line);
    const [first, second] = readdirSync(at("cluster/found")).map((name) => `cluster/found/${name}`);
    const edited = `${read(first)}# my fix\n`;
    const original = read(second);
    writeFileSync(at(first), edited);
    writeFileSync(at(second), original.replaceAll("\n", "\r\n"));

    const { stderr } = await run(line);
    expect(stderr.match(/^Kept [^,]+/gm)).toEqual([`Kept ${first}`]);
    expect([read(first), read(second)]).toEqual([edited, original]);
    expect((await json("run cluster")).runs.filter(({ variant }) => variant === "base")).toHaveLength(2);
  });

  it("is kept when it is what was drilled", async () => {
    const { at, read, run } = workspace();
    await run("drill cluster --export found");
    const file = `found/${readdirSync(at("found"))[0]}`;
    const before = read(file);
    expect((await run(`drill ${file} --export found`)).stderr).toContain(`Kept ${file}, which is an input`);
    expect(read(file)).toBe(before);
  });
});
