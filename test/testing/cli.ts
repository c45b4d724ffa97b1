// Runs the built command line as a user does.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PROGRAM = process.env.SIMSCHED ?? join(ROOT, "dist/simsched.js");

/** Whatever terminal or CI runs the tests must not show in the output. */
const { COLUMNS: _columns, GITHUB_ACTIONS: _actions, GITHUB_WORKSPACE: _workspace, ...neutral } = process.env;
export const ENVIRONMENT = neutral;

export function simsched(args, { cwd = ROOT, env = {}, input = "" } = {}) {
  return new Promise((done) => {
    const options = { cwd, env: { ...ENVIRONMENT, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [PROGRAM, ...args], options, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

export async function simschedJson(args, options) {
  const { code, stdout, stderr } = await simsched([...args, "--output", "json"], options);
  if (!stdout) throw new Error(`exit ${code}: ${stderr}`);
  return { code, ...JSON.parse(stdout) };
}

/** A folder with these files, for the length of the test. An object is written as JSON. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "simsched-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}
