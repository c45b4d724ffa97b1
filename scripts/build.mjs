// Bundles the command line. Usage: build.mjs [OUTPUT_FOLDER]
import { readdirSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";
import { build } from "esbuild";

const root = resolve(import.meta.dirname, "..");
const outdir = resolve(process.argv[2] ?? resolve(root, "dist"));

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { simsched: "packages/cli/src/main.ts", worker: "packages/cli/src/jobs/worker.ts" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  conditions: ["simsched-source"],
  // Some dependencies are CommonJS and require Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  metafile: true,
  logLevel: "warning",
});

// Chunks are named by their content, so those of earlier builds would pile up.
const built = new Set(Object.keys(metafile.outputs).map((path) => basename(path)));
for (const file of readdirSync(outdir)) {
  if (/-[A-Z0-9]{8}\.js$/.test(file) && !built.has(file)) rmSync(resolve(outdir, file));
}
