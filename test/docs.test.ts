// The examples in the README and the docs are run, and their links are followed.
//
// A `console` block is a command with its output, in which `...` stands for anything. An `sh` block's simsched commands
// must not be usage errors. A `yaml` block is a file if its first line names one, and is checked if it is a scenario or
// a part of one. Each page has a folder of its own, with the files that examples may take for granted. One
// that shows `diff --base` gets a repository too, unless it makes its own.
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scenarioSchema } from "@simsched/core/scenario/format/schema";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { folderWith, ROOT, simsched } from "./testing/cli.ts";
import { git, withPullRequest } from "./testing/repository.ts";

const inDocs = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" }).filter((name) =>
  name.endsWith(".md"),
);
const pages = ["README.md", "CHANGELOG.md", ...inDocs.map((name) => `docs/${name}`)];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const FENCED = /^```(\w+)\n(.*?)^```$/gms;

const DEPLOYMENT = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "shop" },
  spec: {
    selector: { matchLabels: { app: "shop" } },
    template: { metadata: { labels: { app: "shop" } }, spec: { containers: [{ name: "shop", image: "shop:1" }] } },
  },
};

function folderForPage() {
  const folder = folderWith({
    "overlays/prod/kustomization.yaml": { resources: ["../../web.yaml"] },
    "charts/web/Chart.yaml": { apiVersion: "v2", name: "web", version: "1.0.0" },
    "charts/web/templates/web.yaml": DEPLOYMENT,
    "web.yaml": DEPLOYMENT,
    "deployment.yaml": DEPLOYMENT,
    "rendered.yaml": DEPLOYMENT,
  });
  cpSync(join(ROOT, "scenarios"), join(folder, "scenarios"), { recursive: true });
  cpSync(join(ROOT, "scenarios/policies/coroot/cluster"), join(folder, "policies"), { recursive: true });
  cpSync(join(ROOT, "test/fixtures/cluster-dump.yaml"), join(folder, "dump.yaml"));
  // What `snapshot` would have written is read as a dump is.
  cpSync(join(folder, "dump.yaml"), join(folder, "snapshot.json"));
  return folder;
}

const argumentsOf = (line) =>
  [...line.replace(/\s+#.*/, "").matchAll(/'([^']*)'|"([^"]*)"|\S+/g)].map(([word, a, b]) => a ?? b ?? word).slice(1);

/** `snapshot` would reach for whatever cluster the machine is set up for; its own tests give it a stand-in. */
const isRunnable = (line) => /^simsched (?!snapshot)[^|<>*$\\]*$/.test(line);

async function checkCommands(text, cwd) {
  for (const line of text.split("\n")) {
    if (/^git (?:init|add|commit) /.test(line)) git(cwd, ...argumentsOf(line));
    if (!isRunnable(line)) continue;
    const { code, stderr } = await simsched(argumentsOf(line), { cwd });
    expect([0, 1], `${line}\n${stderr}`).toContain(code);
  }
}

async function checkTranscript(text, cwd) {
  const [command, ...shown] = text.trimEnd().split("\n");
  expect(isRunnable(command.slice(2)), command).toBe(true);
  const { stdout, stderr } = await simsched(argumentsOf(command.slice(2)), { cwd });
  const literal = (part) => part.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const lines = shown.map((line) =>
    line === "..." ? "(?:.*\\n)*?" : `${line.split("...").map(literal).join(".*")}\\n`,
  );
  expect(stdout + stderr, command).toMatch(new RegExp(`^${lines.join("")}`));
}

async function checkYaml(text, cwd) {
  const [, adds, file] = /^# (add to )?(\S+\.yaml)\n/.exec(text) ?? [];
  if (file) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    return (adds ? appendFileSync : writeFileSync)(join(cwd, file), text);
  }
  const documents = parseAllDocuments(text, { merge: true });
  expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
  const value = documents[0].toJS();
  if (value.kind === "Scenario") {
    expect(await simsched(["run", "-"], { cwd, input: text }), text).toMatchObject({ code: 0, stderr: "" });
  } else if (!value.kind && Object.keys(value).some((key) => key in scenarioSchema.shape)) {
    const { error } = scenarioSchema.safeParse({ apiVersion: "simsched/v1", kind: "Scenario", name: "part", ...value });
    expect(error?.issues, text).toBeUndefined();
  }
}

const CHECKS = { sh: checkCommands, console: checkTranscript, yaml: checkYaml };

const anchorsOf = (page) =>
  [
    ...read(page)
      .replace(FENCED, "")
      .matchAll(/^#+ (.*)$/gm),
  ].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("the index links to every page", () => {
  const index = read("docs/README.md");
  expect(inDocs.filter((name) => name !== "README.md" && !index.includes(`](${name})`))).toEqual([]);
});

describe.each(pages)("%s", (page) => {
  const examples = [...read(page).matchAll(FENCED)].filter(([, language]) => language in CHECKS);

  if (examples.length > 0) {
    test("has examples that work", async () => {
      const cwd = folderForPage();
      if (read(page).includes("$ simsched diff --base") && !read(page).includes("git init")) withPullRequest(cwd);
      for (const [, language, text] of examples) await CHECKS[language](text, cwd);
    });
  }

  test("has no broken link", () => {
    const links = [
      ...read(page)
        .replace(FENCED, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
