import { type Status, worstStatus } from "@simsched/core/simulation/verdicts";

export const ExitCode = { ok: 0, notOk: 1, badInput: 2, inconclusive: 3, bug: 70 } as const;

export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

export function exitCodeOf(results: readonly { status: Status }[], interrupted = false): ExitCode {
  const status = worstStatus(results);
  if (status === "failed") return ExitCode.notOk;
  return status === "inconclusive" || interrupted ? ExitCode.inconclusive : ExitCode.ok;
}
