import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { folderWith, ROOT, simsched, simschedJson } from "./testing/cli.ts";

const HEADER =
  "apiVersion: simsched/v1\nkind: Scenario\nname: deploy\nnodes: [{ name: worker, count: 2, cpu: 4, memory: 8Gi }]\n";
const RESTART = "timeline: [{ at: 1m, restart: deployment/api }]\n";
const including = (path) => `${HEADER}include: [${JSON.stringify(path)}]\n${RESTART}`;
const STOP_FIRST = "Let api stop an old pod before starting a new one";

const MANIFESTS = `# The public API.
apiVersion: v1
kind: Service
metadata:   {name: api}   # odd spacing stays
spec: {ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2 # one for each node
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: 'api'}
    spec:
      containers:
      - name: api
        image: api:1
        resources: {requests: {cpu: 3}}
`;
const [service, deployment] = parseAllDocuments(MANIFESTS).map((document) => document.toJS());
const list = { apiVersion: "v1", kind: "List", items: [service, deployment] };
const inFile = (name, text) => ({ "scenario.yaml": including(name), [name]: text });

const FORMS = {
  "YAML with comments and several documents": inFile("api.yaml", MANIFESTS),
  "CRLF and a byte-order mark": inFile("api.yaml", `\uFEFF${MANIFESTS.split("---\n")[1].replaceAll("\n", "\r\n")}`),
  "no line break at the end": inFile("api.yaml", MANIFESTS.trimEnd()),
  "a name with spaces and accents": inFile("my apps/café api.yaml", MANIFESTS),
  "a name with a space": inFile("my api.yaml", MANIFESTS),
  "JSON with tabs": inFile("api.json", JSON.stringify(deployment, null, "\t")),
  "a JSON list on one line": inFile("api.json", JSON.stringify(list)),
  "a kustomization's resource": {
    "scenario.yaml": including("prod"),
    "prod/kustomization.yaml": "resources: [../base]\nimages: [{ name: api, newTag: '2' }]\n",
    "base/kustomization.yaml": "resources: [api.yaml]\n",
    "base/api.yaml": MANIFESTS,
  },
  "a short form in flow style": {
    "scenario.yaml": `${HEADER}workloads: [{ name: api, replicas: 2, cpu: 3 }]\n${RESTART}`,
  },
  "a short form in block style": {
    "scenario.yaml": `${HEADER}workloads:\n  - name: api\n    replicas: 2 # two\n    cpu: 3\n${RESTART}`,
  },
  "a manifest that the timeline applies": {
    "scenario.yaml": `${HEADER}include: [v1.yaml]\ntimeline: [{ at: 1m, apply: v2.yaml }]\n`,
    "v1.yaml": MANIFESTS,
    "v2.yaml": MANIFESTS.replace("api:1", "api:2"),
  },
};

async function fixIn(cwd, title = STOP_FIRST, args = ["scenario.yaml"]) {
  const { fixes } = await simschedJson(["suggest", ...args, "--seeds", "1", "--workers", "1"], { cwd });
  const fix = fixes.find((one) => one.title === title);
  expect(fix, fixes.map((one) => one.title).join("\n")).toBeDefined();
  return fix;
}

const APPLIERS = { git: ["apply", "--whitespace=nowarn"], patch: ["-p1", "--binary", "--fuzz=0"] };
const apply = (cwd, input, program = "git") => execFileSync(program, APPLIERS[program], { cwd, input });
const run = async (cwd) => (await simsched(["run", "scenario.yaml"], { cwd })).code;

function isSubsequence(text, longer) {
  let at = 0;
  for (const character of longer) if (character === text[at]) at++;
  return at === text.length;
}

test.each(Object.entries(FORMS))("%s: the diff applies, only adds, and fixes the scenario", async (_, files) => {
  const cwd = folderWith(files);
  const { diff, whyNoDiff } = await fixIn(cwd);
  expect(whyNoDiff).toBeUndefined();
  expect(await run(cwd)).toBe(1);
  const twin = folderWith(files);
  apply(cwd, diff);
  apply(twin, diff, "patch");
  expect(await run(cwd)).toBe(0);
  for (const [name, before] of Object.entries(files)) {
    const after = readFileSync(join(cwd, name), "utf8");
    expect(readFileSync(join(twin, name), "utf8")).toBe(after);
    expect(isSubsequence(before, after), after).toBe(true);
    expect(/(?<!\r)\n/.test(after), "line breaks stay as they were").toBe(/(?<!\r)\n/.test(before));
    if (name.endsWith(".json")) JSON.parse(after);
  }
});

test("--diff prints one fix's diff alone, byte for byte", async () => {
  const cwd = folderWith(FORMS["CRLF and a byte-order mark"]);
  const { stdout, stderr, code } = await simsched(["suggest", "scenario.yaml", "--seeds", "1", "--diff", "1"], { cwd });
  expect([code, stderr]).toEqual([0, `1. ${STOP_FIRST}\n`]);
  apply(cwd, stdout);
  expect(await run(cwd)).toBe(0);
  const again = await simsched(["suggest", "scenario.yaml", "--seeds", "1", "--diff", "1"], { cwd });
  expect(again).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("there is no fix 1") });
});

test("a file outside the current folder is named from a folder above both", async () => {
  const folder = folderWith({ ...FORMS["JSON with tabs"], "elsewhere/note.txt": "" });
  const { diff, directory } = await fixIn(join(folder, "elsewhere"), STOP_FIRST, ["../scenario.yaml"]);
  expect(directory).toBe("..");
  apply(folder, diff);
  expect(await run(folder)).toBe(0);
});

test("a new object goes beside the manifest that needs it", async () => {
  const cwd = folderWith({
    "scenario.yaml":
      `${HEADER}include: [api.yaml]\nworkloads: [{ name: batch, cpu: 2, runningOn: [worker-1, worker-2] }]\n`.concat(
        "nodeGroups: [{ name: small, max: 2, node: { cpu: 2500m, memory: 1Gi } }]\n",
      ),
    "api.yaml": MANIFESTS,
  });
  const { diff } = await fixIn(cwd, "Give api a priority above the other pods");
  expect(diff.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/api.yaml"]);
  apply(cwd, diff);
  expect(await run(cwd)).toBe(0);
});

const SECRET = "hunter2-hunter2";
const replicasThen = (lines) => MANIFESTS.replace("  selector:\n    matchLabels: {app: api}\n", lines);

test("context stops short of a line that may hold a secret", async () => {
  const annotated = MANIFESTS.replace("  name: api\nspec:", `  name: api\n  annotations: {hook: ${SECRET}}\nspec:`);
  const cwd = folderWith(inFile("api.yaml", annotated));
  const { diff } = await fixIn(cwd);
  expect(diff).not.toContain(SECRET);
  apply(cwd, diff);
  expect(await run(cwd)).toBe(0);
});

const withEnv = structuredClone(deployment);
withEnv.spec.template.spec.containers[0].env = [{ name: "DB", value: SECRET }];

const WITHOUT_DIFF = {
  "an env value on the changed line": [inFile("api.json", JSON.stringify(withEnv)), "may hold a secret"],
  "a password in a comment next to it": [
    inFile("api.yaml", replicasThen(`  # password: ${SECRET}\n  selector:\n    matchLabels: {app: api}\n`)),
    "may hold a secret",
  ],
  "a chart": [
    {
      "scenario.yaml": including("chart"),
      "chart/Chart.yaml": "apiVersion: v2\nname: api\nversion: 1.0.0\n",
      "chart/templates/api.yaml": MANIFESTS,
    },
    "is rendered from a chart",
  ],
  "a patch that sets the field": [
    {
      "scenario.yaml": `${including("api.yaml")}patch: [{ target: deployment/api, merge: { spec: { strategy: { rollingUpdate: { maxSurge: 1 } } } } }]\n`,
      "api.yaml": MANIFESTS,
    },
    "a patch overrides it",
  ],
};

test.each(Object.entries(WITHOUT_DIFF))("with %s there is no diff, and a reason", async (_, [files, reason]) => {
  const cwd = folderWith(files);
  expect(await fixIn(cwd)).toMatchObject({ diff: null, whyNoDiff: expect.stringContaining(reason) });
  const { stdout } = await simsched(["suggest", "scenario.yaml", "--seeds", "1"], { cwd });
  expect(stdout).toContain("No diff: ");
  expect(stdout).not.toContain(SECRET);
});

test("nor is there one of a dump, or of UTF-16", async () => {
  const dump = readFileSync(join(ROOT, "test/fixtures/cluster-dump.yaml"), "utf8");
  const scenario =
    "{ apiVersion: simsched/v1, kind: Scenario, name: x, include: [dump.yaml], timeline: [{ at: 1m, restart: deployment/web }] }";
  const dumped = await fixIn(folderWith({ "scenario.yaml": scenario, "dump.yaml": dump }), "Allow a skew of one more");
  expect(dumped.whyNoDiff).toContain("Deployment/default/web comes from a dump (dump.yaml)");

  const cwd = folderWith(inFile("api.yaml", ""));
  writeFileSync(join(cwd, "api.yaml"), `\uFEFF${MANIFESTS}`, "utf16le");
  expect((await fixIn(cwd)).whyNoDiff).toContain("not saved as UTF-8");
});
