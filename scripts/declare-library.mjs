// Writes the types of @simsched/core: one file with all that its exports reach, and nothing else of the engine.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const root = resolve(import.meta.dirname, "..");
const core = join(root, "packages/sim-core");
const outdir = join(core, "dist");

function rollUp(entry, output) {
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: join(core, "package.json"),
    configObject: {
      projectFolder: core,
      mainEntryPointFilePath: entry,
      newlineKind: "lf",
      compiler: {
        overrideTsconfig: { files: [entry], compilerOptions: { module: "NodeNext", strict: true, types: [] } },
      },
      dtsRollup: { enabled: true, untrimmedFilePath: output },
      tsdocMetadata: { enabled: false },
    },
  });
  const messageCallback = (message) => {
    message.handled = message.category === "console";
  };
  if (!Extractor.invoke(config, { localBuild: true, messageCallback }).succeeded)
    throw new Error("the types have errors");
}

mkdirSync(outdir, { recursive: true });
// Inside the package, so that the declarations' imports resolve.
const declarations = mkdtempSync(join(outdir, "declarations-"));
try {
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "-p", join(core, "tsconfig.library.json"), "--outDir", declarations], {
    stdio: "inherit",
  });
  rollUp(join(declarations, "library/index.d.ts"), join(outdir, "index.d.ts"));
  // This entry has no types of its own, and must share the other's `Scenario`.
  const forNode = readFileSync(join(declarations, "node/index.d.ts"), "utf8");
  writeFileSync(join(outdir, "node.d.ts"), forNode.replace("../library/scenario.ts", "./index.js"));
} finally {
  rmSync(declarations, { recursive: true });
}
