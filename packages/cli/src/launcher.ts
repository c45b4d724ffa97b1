#!/usr/bin/env node
// The `simsched` executable, and the file that its threads start from. Compiling the program takes longer than most
// runs do, so the build leaves V8's bytecode beside it. Any other Node finds none, and compiles as usual.

/** Set by the build: the bundle's file name, which changes with its content and so can never meet a stale cache. */
declare const PROGRAM_FILE: string;

// An `import` of a built-in module loads all that the module would otherwise load on demand.
const { existsSync, readFileSync, statSync } = process.getBuiltinModule("node:fs");
const { join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

const filename = join(import.meta.dirname, PROGRAM_FILE);

// V8 checks only its own version, and bytecode from another build of that version can crash it.
const executableBytes = statSync(process.execPath, { throwIfNoEntry: false })?.size;
export const cacheFile = `${filename}.${process.version}-${process.platform}-${process.arch}-${executableBytes}.cache`;

export const program = new Script(readFileSync(filename, "latin1"), {
  filename,
  cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
});

program.runInThisContext()(process.getBuiltinModule, import.meta);
