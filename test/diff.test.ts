// `simsched diff` and its GitHub Action, as a user runs them.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { diff } from "@simsched/core";
import { readScenario } from "@simsched/core/node";
import { describe, expect, test } from "vitest";
import { ENVIRONMENT, folderWith, ROOT, simsched, simschedJson } from "./testing/cli.ts";
import { git, withPullRequest } from "./testing/repository.ts";

const CHECK = ["diff", "--base", "main", "k8s", "--cluster", "cluster.yaml", "--budget", "0s"];
const read = (...path) => readFileSync(join(...path), "utf8");

describe("diff", () => {
  test("shows a fix's fields when it is verbose", async () => {
    const { stdout } = await simsched([...CHECK, "--budget", "10m", "--verbose"], {
      cwd: withPullRequest(folderWith()),
    });
    expect(stdout).toMatch(/\n {4}patch:\n.*maxUnavailable: 1/s);
  });

  test("warns when the branch lacks commits of the revision", async () => {
    const cwd = withPullRequest(folderWith());
    const ids = async () => (await simschedJson(CHECK, { cwd })).notices.map(({ id }) => id);
    git(cwd, "commit", "--allow-empty", "--message=Later");
    expect(await ids()).not.toContain("diff/behind-base");
    git(cwd, "switch", "--create", "older", "HEAD~");
    expect(await ids()).toContain("diff/behind-base");
  });

  test("compares the work tree with a revision, in every format, and leaves nothing behind", async () => {
    const [cwd, out, TMPDIR] = [withPullRequest(folderWith()), folderWith(), folderWith()];
    const before = git(cwd, "status", "--porcelain");
    const files = ["md", "json", "xml", "html"].flatMap((extension) => ["--out", join(out, `diff.${extension}`)]);
    const { code, stdout } = await simsched([...CHECK, ...files, "--output", "github"], { cwd, env: { TMPDIR } });
    expect(code).toBe(1);
    expect(stdout).toMatch(/^::error file=k8s\/api.yaml,line=15,.*rollout stalls::/);
    expect(JSON.parse(read(out, "diff.json"))).toMatchObject({
      kind: "Diff",
      ok: false,
      costPerHour: { before: 0.6, after: 0.6 },
    });
    expect(read(out, "diff.md")).toMatch(
      /^### ❌ simsched: 1 new problem\n\n- \*\*Deployment\/default\/api: rollout stalls/,
    );
    expect(read(out, "diff.xml")).toContain("<failure");
    expect(read(out, "diff.html")).toContain("k8s/api.yaml:15");
    expect(git(cwd, "status", "--porcelain")).toBe(before);
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith("simsched"))).toEqual([]);
  });

  test("takes a path that the revision lacks for new, and names the revision's files as git does", async () => {
    const cwd = withPullRequest(folderWith());
    cpSync(join(cwd, "k8s"), join(cwd, "new"), { recursive: true });
    const added = await simschedJson(CHECK.with(3, "new"), { cwd });
    expect(added.changes).toEqual([{ object: "Deployment/default/api", change: "added" }]);

    writeFileSync(join(cwd, "k8s/broken.yaml"), "kind: [");
    git(cwd, "add", "k8s");
    git(cwd, "commit", "--message=Break a file");
    rmSync(join(cwd, "k8s/broken.yaml"));
    expect(await simsched(CHECK, { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("main:k8s/broken.yaml"),
    });
  });

  test.each([
    [CHECK.with(2, "nowhere"), /fetch it first/],
    [CHECK.with(3, "missing"), /no such file/],
    [["diff", "k8s"], /BASE and HEAD/],
    [["diff", "k8s", "cluster.yaml"], /this is a scenario/],
    [[...CHECK, "--out", "k8s/api.yaml"], /would replace/],
    [[...CHECK, "--as-group", "ops"], /--as USER/],
  ])("refuses %j", async (words, message) => {
    expect(await simsched(words, { cwd: withPullRequest(folderWith()) })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });

  test("adds to a baseline, which then accepts the findings", async () => {
    const old = { workload: "Deployment/default/old", problem: "stranded", on: "restart", reason: "Known." };
    const cwd = withPullRequest(
      folderWith({ "known.json": { apiVersion: "simsched/v1", kind: "DrillBaseline", accepted: [old] } }),
    );
    const withBaseline = [...CHECK, "--baseline", "known.json"];
    expect((await simsched(withBaseline, { cwd })).code).toBe(1);
    await simsched([...withBaseline, "--update-baseline"], { cwd });
    expect(JSON.parse(read(cwd, "known.json")).accepted).toContainEqual(old);
    expect(await simsched(withBaseline, { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("1 accepted"),
    });
  });

  test("gives a program what it prints", async () => {
    const [cluster, base, head] = ["cluster.yaml", "base", "head"].map((name) =>
      join(ROOT, "test/fixtures/pull-request", name),
    );
    const {
      code: _,
      apiVersion: _version,
      kind: _kind,
      ...printed
    } = await simschedJson(["diff", base, head, "--cluster", cluster, "--budget", "0s"]);
    const sides = { base: await readScenario(base), head: await readScenario(head) };
    expect(await diff(await readScenario(cluster), { ...sides, budget: "0s" })).toEqual(printed);
  });
});

test("--as decides who asks, in admit, run and diff", async () => {
  const flux = { kind: "ServiceAccount", name: "kustomize-controller", namespace: "flux-system" };
  const rule = {
    name: "only-git",
    match: { any: [{ resources: { kinds: ["Deployment"] } }] },
    exclude: { any: [{ subjects: [flux, { kind: "Group", name: "ops" }] }] },
    validate: { failureAction: "Enforce", message: "Make changes in Git.", deny: {} },
  };
  const policy = {
    apiVersion: "kyverno.io/v1",
    kind: "ClusterPolicy",
    metadata: { name: "git" },
    spec: { background: false, rules: [rule] },
  };
  const guarded = {
    apiVersion: "simsched/v1",
    kind: "Scenario",
    name: "guarded",
    include: ["cluster.yaml", "policy.json"],
  };
  const cwd = withPullRequest(folderWith({ "policy.json": policy, "guarded.json": guarded }));
  const api = join(ROOT, "test/fixtures/pull-request/base");
  const commands = [
    ["admit", api, "--with", "policy.json"],
    ["run", "guarded.json", "--apply", api],
    ["diff", "/dev/null", api, "--cluster", "guarded.json", "--budget", "0s"],
  ];
  const askers = [
    ["--as", "someone"],
    ["--as", "someone", "--as-group", "ops"],
    ["--as", "system:serviceaccount:flux-system:kustomize-controller"],
  ];
  for (const command of commands) {
    const results = await Promise.all(askers.map((asker) => simsched([...command, ...asker], { cwd })));
    expect(
      results.map(({ code }) => code),
      command[0],
    ).toEqual([1, 0, 0]);
  }
});

describe("the GitHub Action", () => {
  function step(script, cwd, inputs) {
    const runner = folderWith({ output: "", summary: "" });
    const env = {
      ...ENVIRONMENT,
      RUNNER_TEMP: runner,
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_OUTPUT: join(runner, "output"),
      GITHUB_STEP_SUMMARY: join(runner, "summary"),
      DIFF_PATH: "k8s",
      DIFF_CLUSTER: "cluster.yaml\n",
      ...inputs,
    };
    const { status: code, stdout } = spawnSync("bash", [join(ROOT, "action", script)], { cwd, env, encoding: "utf8" });
    return { code, stdout, output: read(runner, "output"), summary: read(runner, "summary") };
  }

  test("fetches the base into a shallow clone, and fails as the command does", () => {
    const origin = withPullRequest(folderWith());
    git(origin, "switch", "--create", "more-memory");
    git(origin, "commit", "--all", "--message=Raise the memory");
    const cwd = folderWith();
    git(cwd, "clone", "--depth=1", pathToFileURL(origin).href, ".");
    const check = (DIFF_BASE) => step("check.sh", cwd, { DIFF_BASE, DIFF_ARGS: "--budget 0s\n--seed 2" });
    expect(check(git(origin, "rev-parse", "main").trim())).toMatchObject({
      code: 1,
      output: expect.stringContaining("status=failed"),
      summary: expect.stringContaining("from seed 2"),
    });
    expect(check("HEAD")).toMatchObject({ code: 0, output: expect.stringContaining("status=ok") });
    const lost = check("nowhere");
    expect(lost.code).not.toBe(0);
    expect(lost).toMatchObject({
      output: expect.stringContaining("status=error"),
      summary: expect.stringContaining("could not check"),
    });
  });

  test.each([
    ["writes a comment", "true", /POST repos\/o\/r\/issues\/7\/comments/],
    ["replaces its earlier one", '[ "$2" != --paginate ] || echo 42', /PATCH repos\/o\/r\/issues\/comments\/42 /],
    ["warns where it may not write", '[ "$2" = --paginate ]', /::warning::/],
  ])("%s", (_, answer, expected) => {
    const cwd = folderWith({ "diff.md": "The report", gh: `#!/bin/sh\necho "$@" >>calls\n${answer}\n` });
    chmodSync(join(cwd, "gh"), 0o755);
    const { code, stdout } = step("comment.sh", cwd, {
      PATH: cwd + delimiter + process.env.PATH,
      REPORTS: cwd,
      GITHUB_REPOSITORY: "o/r",
      PULL_REQUEST: "7",
    });
    expect([code, read(cwd, "calls") + stdout]).toEqual([0, expect.stringMatching(expected)]);
    expect(read(cwd, "comment.md")).toMatch(/^<!-- simsched \w+ -->\nThe report/);
  });

  const lacksActionlint = !process.env.CI && spawnSync("actionlint", ["-version"]).error;
  test.skipIf(lacksActionlint)("passes actionlint, as the docs use it", () => {
    const docs = read(ROOT, "docs/ci.md") + read(ROOT, "docs/reference/shards.md");
    const workflows = [...docs.matchAll(/^```yaml\n(on: .*?)^```$/gms)].map(([, text]) =>
      text.replace(/OWNER\/simsched@\w+/, "./"),
    );
    expect(workflows.join()).toContain("uses: ./");
    const cwd = folderWith({
      "action.yml": read(ROOT, "action.yml"),
      ...Object.fromEntries(workflows.map((text, at) => [`.github/workflows/${at}.yml`, text])),
    });
    git(cwd, "init");
    expect(spawnSync("actionlint", { cwd, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
  });
});
