import { type Status, worstStatus } from "@simsched/core/internal";

export const ExitCode = { ok: 0, notOk: 1, badInput: 2, inconclusive: 3, bug: 70 } as const;

export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

const BY_STATUS = { ok: ExitCode.ok, failed: ExitCode.notOk, inconclusive: ExitCode.inconclusive };

export const exitCodeOf = (results: readonly { status: Status }[], interrupted = false): ExitCode =>
  BY_STATUS[worstStatus(results, interrupted)];
