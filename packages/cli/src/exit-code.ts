export const ExitCode = { ok: 0, notOk: 1, badInput: 2, inconclusive: 3, bug: 70 } as const;

export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

const BY_PRECEDENCE: ExitCode[] = [ExitCode.bug, ExitCode.badInput, ExitCode.notOk, ExitCode.inconclusive];

export const worstOf = (codes: readonly ExitCode[]): ExitCode =>
  BY_PRECEDENCE.find((code) => codes.includes(code)) ?? ExitCode.ok;
