// Bundles the command line. Usage: build.mjs [OUTPUT_FOLDER]
import { rmSync } from "node:fs";
import { parse, resolve } from "node:path";
import { build } from "esbuild";
import { writeLicenceNotices } from "./licence-notices.mjs";

const root = resolve(import.meta.dirname, "..");
const ownFolder = resolve(root, "dist");
const outdir = resolve(process.argv[2] ?? ownFolder);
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

// Chunks are named by their content, so those of earlier builds would pile up.
if (outdir === ownFolder) rmSync(outdir, { recursive: true, force: true });

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: {
    simsched: "packages/cli/src/simsched.ts",
    worker: "packages/cli/src/jobs/worker.ts",
    helper: "packages/cli/src/jobs/helper.ts",
  },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  conditions: ["simsched-source"],
  // For the dependencies that are CommonJS.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  plugins: [pagePlugin],
  metafile: true,
  logLevel: "warning",
});
writeLicenceNotices(outdir, [...builds, { metafile, workingDir: root }]);
