// Bundles the command line. Usage: build.mjs [OUTPUT_FOLDER]
import { readdirSync, rmSync } from "node:fs";
import { basename, parse, resolve } from "node:path";
import { build } from "esbuild";

const root = resolve(import.meta.dirname, "..");
const outdir = resolve(process.argv[2] ?? resolve(root, "dist"));

/** The HTML report's browser code, as the two strings of the module `simsched:page`. */
const pagePlugin = {
  name: "page",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^simsched:page$/ }, ({ path }) => ({ path, namespace: "page" }));
    onLoad({ filter: /./, namespace: "page" }, async () => {
      const { outputFiles } = await build({
        absWorkingDir: resolve(root, "packages/cli/src/reports/html/page"),
        entryPoints: { script: "main.tsx", style: "styles/page.css" },
        outdir,
        write: false,
        bundle: true,
        minify: true,
        format: "esm",
        conditions: ["simsched-source"],
        logLevel: "warning",
      });
      const texts = Object.fromEntries(outputFiles.map(({ path, text }) => [parse(path).name, text]));
      return { contents: JSON.stringify(texts), loader: "json" };
    });
  },
};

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
  plugins: [pagePlugin],
  metafile: true,
  logLevel: "warning",
});

// Chunks are named by their content, so those of earlier builds would pile up.
const built = new Set(Object.keys(metafile.outputs).map((path) => basename(path)));
for (const file of readdirSync(outdir)) {
  if (/-[A-Z0-9]{8}\.js$/.test(file) && !built.has(file)) rmSync(resolve(outdir, file));
}
