import { type Status, worstStatus } from "@simsched/core/simulation/verdicts";

export const ExitCode = { ok: 0, notOk: 1, badInput: 2, inconclusive: 3, bug: 70 } as const;

export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

export const exitCodeOf = (results: readonly { status: Status }[]): ExitCode =>
  ({ ok: ExitCode.ok, failed: ExitCode.notOk, inconclusive: ExitCode.inconclusive })[worstStatus(results)];
