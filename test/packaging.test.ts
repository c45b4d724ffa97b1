// Installs the project in each way that a user can, from a copy of the working tree. It needs the package registry.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { ENVIRONMENT, ROOT } from "./testing/cli.ts";

const INSTALL_TIMEOUT_MS = 600_000;
vi.setConfig({ testTimeout: INSTALL_TIMEOUT_MS, hookTimeout: INSTALL_TIMEOUT_MS });

/** What pnpm and vitest set for their children, and a user's shell does not have. */
const OF_THE_RUNNER = /^(?:p?npm_(?!config_)|p?npm_config_(?:verify|frozen|user_agent)|VITEST|NODE_PATH$|CI$)/i;
const USER_ENVIRONMENT = {
  ...Object.fromEntries(Object.entries(ENVIRONMENT).filter(([name]) => !OF_THE_RUNNER.test(name))),
  PATH: ENVIRONMENT.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
  NO_COLOR: "1",
};

let scratch = "";
const at = (...path) => join(scratch, ...path);
const textAt = (...path) => readFileSync(at(...path), "utf8");

function succeed(folder, [command, ...args], env = {}) {
  const options = { cwd: at(folder), env: { ...USER_ENVIRONMENT, ...env }, encoding: "utf8" };
  const { status, stdout, stderr, error } = spawnSync(command, args, options);
  if (status !== 0) throw new Error(`${[command, ...args].join(" ")}: ${error ?? status}\n${stdout}${stderr}`);
  return { stdout, stderr };
}

const cloneAs = (folder) => succeed(".", ["git", "clone", "--quiet", "origin", folder]);

function packed(folder) {
  const destination = mkdtempSync(at("packed-"));
  succeed(folder, ["npm", "pack", "--pack-destination", destination]);
  return join(destination, readdirSync(destination)[0]);
}

function projectWith(folder, dependency) {
  mkdirSync(at(folder));
  writeFileSync(at(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  succeed(folder, ["npm", "install", "--no-audit", "--no-fund", dependency]);
}

function expectNotices(folder, packages) {
  const notices = textAt(folder, "dist/THIRD-PARTY-NOTICES.txt");
  for (const name of [...packages, "@jmespath-community/jmespath", "zod"]) expect(notices).toContain(`\n${name} `);
  expect(notices).toContain("Mozilla Public License");
}

let firstRun = { stdout: "", stderr: "" };

beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "simsched-packaging-"));
  cpSync(ROOT, at("origin"), {
    recursive: true,
    filter: (path) => !/^(?:node_modules|dist|\.git)$/.test(basename(path)),
  });
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "--message", "Copy"]])
    succeed("origin", ["git", ...args]);
  cloneAs("clone");
  firstRun = succeed("clone", ["corepack", "pnpm", "simsched", "run", "scenarios/coroot.yaml"]);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe("a fresh clone", () => {
  it("installs what it needs to run a scenario, says little else, and changes no file", () => {
    const { stdout: result } = succeed("clone", ["node", "dist/simsched.js", "run", "scenarios/coroot.yaml"]);
    expect(firstRun.stdout).toContain(result);
    const rest = (firstRun.stdout.replace(result, "") + firstRun.stderr).split("\n").filter(Boolean);
    expect(rest.length, rest.join("\n")).toBeLessThan(8);
    expect(succeed("clone", ["git", "status", "--porcelain"]).stdout).toBe("");
  });

  it("installs what it needs to test, with CI=true", () => {
    cloneAs("tested");
    const { stdout } = succeed("tested", ["corepack", "pnpm", "test", "test/examples.test.ts"], { CI: "true" });
    expect(stdout).toMatch(/Test Files +1 passed/);
  });

  it("is tied to no registry", () => {
    expect(textAt("origin/pnpm-lock.yaml")).not.toContain("tarball:");
    expect(readdirSync(at("origin"))).not.toContain("package-lock.json");
  });
});

describe.each([
  ["a tarball", "from-tarball", () => packed("clone")],
  ["a git URL", "from-git", () => `git+${pathToFileURL(at("origin"))}`],
])("the command line, installed from %s", (_, folder, dependency) => {
  const simsched = (...args) => succeed(folder, [at(folder, "node_modules/.bin/simsched"), ...args]).stdout;
  beforeAll(() => projectWith(folder, dependency()));

  it("lists, copies and runs the Coroot scenario", () => {
    expect(simsched("examples")).toMatch(/^coroot +A volume-bound/m);
    expect(simsched("examples", "coroot")).toContain("simsched run coroot.yaml");
    const { ok, runs } = JSON.parse(simsched("run", "coroot.yaml", "--workers", "2", "--output", "json"));
    expect([ok, runs[0].ending]).toEqual([true, "stuck"]);
  });

  it("brings no other package, and the notices of those that it contains", () => {
    expect(readdirSync(at(folder, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["simsched"]);
    expectNotices(`${folder}/node_modules/simsched`, ["commander", "preact"]);
  });
});

describe("the library, installed from a tarball", () => {
  const INSTALLED = "consumer/node_modules/@simsched/core";
  const examples = ["docs/reference/library.md", "packages/sim-core/README.md"]
    .flatMap((page) => [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```ts\n([\s\S]*?)^```/gm)])
    .map(([, code], position) => ({
      code,
      file: `example-${position + 1}${code.includes('"vitest"') ? ".test" : ""}.ts`,
    }));
  const programs = examples.filter(({ file }) => !file.endsWith(".test.ts"));
  const tool = (path, ...args) => succeed("consumer", [process.execPath, join(ROOT, "node_modules", path), ...args]);

  const MISTAKES = `
    import { buildScenario, run, simulate } from "@simsched/core";
    // @ts-expect-error
    import "@simsched/core/engine/world";
    // @ts-expect-error
    const scenario = buildScenario({ name: "s", nodes: [{ name: "n", cpu: 1, memroy: "1Gi" }] });
    // @ts-expect-error
    (await run(scenario)).expectations[0].verdict === "passed";
    // @ts-expect-error
    (await simulate(scenario)).list("Pod")[0].spec.nodeName = "n";
    // @ts-expect-error
    await run({ name: "s", variants: [] });
    await run(scenario, { admissionSteps: [{ name: "inline", kinds: ["Pod"], validate: (object) => object.kind }] });
  `;

  beforeAll(() => {
    projectWith("consumer", packed("clone/packages/sim-core"));
    cpSync(join(ROOT, "scenarios"), at("consumer/scenarios"), { recursive: true });
    for (const { file, code } of examples) writeFileSync(at("consumer", file), code);
    writeFileSync(at("consumer/mistakes.ts"), MISTAKES);
  });

  it.each([
    ["NodeNext", "NodeNext"],
    ["ESNext", "bundler"],
  ])(
    "type-checks the documented examples, and refuses mistakes, as %s with %s resolution",
    (module, moduleResolution) => {
      const compilerOptions = {
        module,
        moduleResolution,
        target: "ES2022",
        strict: true,
        skipLibCheck: false,
        types: [],
      };
      const files = ["mistakes.ts", ...programs.map(({ file }) => file)];
      writeFileSync(at("consumer/tsconfig.json"), JSON.stringify({ compilerOptions, files }));
      expect(tool("typescript/bin/tsc", "--noEmit").stdout).toBe("");
    },
  );

  it.each(programs)("runs $file, which prints what its comments say", ({ file, code }) => {
    const promised = [...code.matchAll(/console\.log\(.*; \/\/ (.*)/g)].map(([, line]) => `${line}\n`).join("");
    expect(promised).not.toBe("");
    expect(tool("tsx/dist/cli.mjs", file).stdout).toBe(promised);
  });

  it("passes the documented vitest suite", () => {
    expect(tool("vitest/vitest.mjs", "run").stdout).toMatch(/Test Files +1 passed/);
  });

  it("has no internals, in its types or to import", () => {
    const types = textAt(INSTALLED, "dist/index.d.ts");
    expect(types).not.toMatch(/^import |\bimport\(|\bzod\b|\bWorld\b/m);
    expect(types.match(/\bclass \w+/g)).toEqual(["class InputError"]);
    for (const path of ["engine/world", "dist/index.js"]) {
      const importing = ["node", "--input-type=module", "--eval", `import "@simsched/core/${path}"`];
      expect(() => succeed("consumer", importing)).toThrow("ERR_PACKAGE_PATH_NOT_EXPORTED");
    }
  });

  it("carries the notices of the packages that it contains", () => expectNotices(INSTALLED, ["tinyglobby"]));
});
