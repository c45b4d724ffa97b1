import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith, PROGRAM, ROOT, simsched } from "./testing/cli.ts";

const ARGS = ["run", "scenarios/rollout-surge.yaml", "--variant", "base", "--seeds", "3", "--output", "json"];

const node = (...args) => execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });

test("the build leaves a code cache that this Node accepts", () => {
  const probe = `process.argv.push("--version");
    const { program } = await import(${JSON.stringify(pathToFileURL(PROGRAM).href)});
    process.on("exit", () => console.log("rejected:", program.cachedDataRejected));`;
  expect(node("--input-type=module", "--eval", probe, "--")).toContain("rejected: false");
});

test.each([
  ["is absent", (file) => rmSync(file)],
  ["is not one", (file) => writeFileSync(file, "not bytecode")],
])("the answer is the same, on several threads too, when the code cache %s", async (_, spoil) => {
  const folder = folderWith({ "package.json": { type: "module" } });
  cpSync(dirname(PROGRAM), folder, { recursive: true });
  const cache = readdirSync(folder).find((name) => name.endsWith(".cache"));
  spoil(join(folder, cache));
  expect(node(join(folder, "simsched.js"), ...ARGS, "--workers", "2")).toBe((await simsched(ARGS)).stdout);
});
