// Runs the command line, then saves the bytecode of every function that it used.
// Usage: write-code-cache.mjs LAUNCHER ARGUMENTS...
import { renameSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

process.argv.splice(1, 1);
const { program, cacheFile } = await import(pathToFileURL(process.argv[1]).href);

process.on("exit", () => {
  // V8 trusts a cache's content, so nobody may see half of one.
  const draft = `${cacheFile}.${process.pid}`;
  writeFileSync(draft, program.createCachedData());
  renameSync(draft, cacheFile);
});
