#!/usr/bin/env node
// The `simsched` executable, and the file that its threads start from. Compiling the program takes longer than most
// runs do, so the build leaves V8's bytecode beside it. Another version of Node rejects that, and compiles as usual.

/** Set by the build: the bundle's file name, which changes with its content and so can never meet a stale cache. */
declare const PROGRAM_FILE: string;

// An `import` of a built-in module loads all that the module would otherwise load on demand.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

const filename = join(import.meta.dirname, PROGRAM_FILE);

export const cacheFile = `${filename}.cache`;

export const program = new Script(readFileSync(filename, "latin1"), {
  filename,
  cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
});

program.runInThisContext()(process.getBuiltinModule, import.meta);
