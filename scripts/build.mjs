// Bundles the command line. Usage: build.mjs [OUTPUT_FOLDER]
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, parse, resolve } from "node:path";
import { build } from "esbuild";
import { writeLicenceNotices } from "./licence-notices.mjs";

const root = resolve(import.meta.dirname, "..");
const outdir = resolve(process.argv[2] ?? resolve(root, "dist"));
const pageFolder = resolve(root, "packages/cli/src/reports/html/page");
const builds = [];

/** The HTML report's browser code, as the two strings of the module `simsched:page`. */
const pagePlugin = {
  name: "page",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^simsched:page$/ }, ({ path }) => ({ path, namespace: "page" }));
    onLoad({ filter: /./, namespace: "page" }, async () => {
      const { outputFiles, metafile } = await build({
        absWorkingDir: pageFolder,
        metafile: true,
        entryPoints: { script: "main.tsx", style: "styles/page.css" },
        outdir,
        write: false,
        bundle: true,
        minify: true,
        format: "esm",
        // The page uses none of the core's file input, so these leave with it.
        external: ["node:*", "tinyglobby"],
        conditions: ["simsched-source"],
        logLevel: "warning",
      });
      builds.push({ metafile, workingDir: pageFolder });
      const texts = Object.fromEntries(outputFiles.map(({ path, text }) => [parse(path).name, text]));
      return { contents: JSON.stringify(texts), loader: "json" };
    });
  },
};

const forNode = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  platform: "node",
  target: "node20.19",
  conditions: ["simsched-source"],
  logLevel: "warning",
};

// The program is one function, which packages/cli/src/launcher.ts compiles and calls.
const { outputFiles, metafile } = await build({
  ...forNode,
  entryPoints: ["packages/cli/src/program.ts"],
  entryNames: "[name]-[hash]",
  format: "cjs",
  // Also inlines constants, which the scheduler's loops would otherwise load at each turn.
  minifySyntax: true,
  banner: { js: '(function (require, launcher) {\n"use strict";' },
  footer: { js: "})" },
  define: { "import.meta": "launcher" },
  supported: { "dynamic-import": false },
  plugins: [pagePlugin],
  write: false,
  metafile: true,
});
const [program] = outputFiles;
const programFile = basename(program.path);
// esbuild leaves regular expressions as they are, and a single "µ" would double the size of the text in memory.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
mkdirSync(outdir, { recursive: true });
writeFileSync(program.path, program.text.replace(/[\u0080-\uffff]/g, escaped));
writeLicenceNotices(outdir, [...builds, { metafile, workingDir: root }]);

await build({
  ...forNode,
  entryPoints: { simsched: "packages/cli/src/launcher.ts" },
  format: "esm",
  define: { PROGRAM_FILE: JSON.stringify(programFile) },
});

// Programs are named by their content, so those of earlier builds would pile up.
for (const file of readdirSync(outdir)) {
  if (/-[A-Z0-9]{8}\.js/.test(file) && !file.startsWith(programFile)) rmSync(resolve(outdir, file));
}

// This scenario goes through policies, controllers, the scheduler and the autoscaler. The program works without a
// cache too, so a failure here is left for the tests to report.
const typicalUse = [resolve(outdir, "simsched.js"), "run", "scenarios/coroot.yaml"];
spawnSync(process.execPath, ["scripts/write-code-cache.mjs", ...typicalUse], { cwd: root, stdio: "ignore" });
