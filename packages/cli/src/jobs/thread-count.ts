// Each thread starts cold, and for its first seconds keeps a second core busy with optimising the engine.

interface Pace {
  elapsedMs: number;
  begun: number;
  total: number;
}

/** A job's first items are its slowest, so the more threads are at stake, the longer it is watched. */
const STAGES = [
  { afterMs: 1500, ifRemainingMs: 3000, shareOfCores: 1 },
  { afterMs: 100, ifRemainingMs: 1000, shareOfCores: 0.5 },
];

/** Counting the one that is at work already. */
export function threadsWorthHaving({ elapsedMs, begun, total }: Pace, cores: number): number {
  const remainingMs = (elapsedMs / Math.max(1, begun)) * (total - begun);
  const stage = STAGES.find(({ afterMs, ifRemainingMs }) => elapsedMs > afterMs && remainingMs > ifRemainingMs);
  return stage ? Math.ceil(cores * stage.shareOfCores) : 1;
}
