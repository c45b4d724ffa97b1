// Many short runs go through all of the engine and dwell on no part of it, so V8's optimiser falls behind.
// These hold for the whole process, and must come after loading: V8 rejects bytecode that was cached under other flags.
import { setFlagsFromString } from "node:v8";

/** Cuts the optimiser's work by a third. Each thread has its own to do. */
export const inlineLess = (): void => setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");

/** Only pays while the optimiser has a core to itself. Later versions of V8 have no such flag, and would complain. */
export function optimiseSooner(): void {
  if (process.versions.v8.startsWith("11.3.")) setFlagsFromString("--interrupt-budget=16000");
}
