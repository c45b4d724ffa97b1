// Bundles @simsched/core with its dependencies, so that it gives the results of the command line wherever it is
// installed. Usage: bundle-library.mjs [OUTPUT_FOLDER]
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { writeLicenceNotices } from "./licence-notices.mjs";

const root = resolve(import.meta.dirname, "..");
const ownFolder = resolve(root, "packages/sim-core/dist");
const outdir = resolve(process.argv[2] ?? ownFolder);

/** Node's own modules are left to Node. Only `node.js` imports any; `index.js` and its chunks run in a browser. */
const nodeModules = {
  name: "node-modules",
  setup({ onResolve }) {
    onResolve({ filter: /^(?:node:.*|fs|module|path|url)$/ }, ({ path }) => ({ path, external: true }));
  },
};

// Chunks are named by their content, so those of earlier builds would pile up.
if (outdir === ownFolder) rmSync(outdir, { recursive: true, force: true });

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { index: "packages/sim-core/src/library/index.ts", node: "packages/sim-core/src/node/index.ts" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "browser",
  target: "es2023",
  conditions: ["simsched-source"],
  plugins: [nodeModules],
  metafile: true,
  logLevel: "warning",
});
writeLicenceNotices(outdir, [{ metafile, workingDir: root }]);
