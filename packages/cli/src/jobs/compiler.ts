// A job of a few seconds goes through all of the engine and dwells on no part of it, so V8's optimiser falls behind.
// These hold for the whole process, and must come after loading: V8 rejects bytecode that was cached under other flags.

const setFlag = (flag: string) => process.getBuiltinModule("node:v8").setFlagsFromString(flag);

/** Cuts the optimiser's work, of which each thread has its own to do. */
export const inlineLess = (): void => setFlag("--max-inlined-bytecode-size-cumulative=150");

/** Only pays while the optimiser has a core to itself. Later versions of V8 have no such flag, and would complain. */
export function optimiseSooner(): void {
  if (process.versions.v8.startsWith("11.3.")) setFlag("--interrupt-budget=16000");
}
