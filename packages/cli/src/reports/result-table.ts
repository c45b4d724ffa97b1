// Variants against expectations, in the one form that the terminal, JUnit, Markdown and annotations are drawn from.
import { type Decision, NOTHING_STUCK, type SourceLocation, type Status } from "@simsched/core/internal";

export interface Cell {
  /** The expectation. */
  name: string;
  /** `held`, `violated 3/100`, `proved`. */
  verdict: string;
  /** Whether that is as declared. */
  status: Status;
  /** The expectation was met, whatever was declared. */
  isMet: boolean;
  detail: string;
  /** Plays the run that shows it. */
  command?: string;
  location?: SourceLocation;
}

export interface Row {
  variant: string;
  status: Status;
  cells: Cell[];
  /** By heading. */
  figures: Record<string, string>;
}

export interface ResultTable {
  scenario: string;
  description?: string;
  decision?: Decision;
  rows: Row[];
  /** What the figures cover. */
  span?: string;
  /** What was not modelled, assumed or held fixed. */
  notes: string[];
}

export function expectationNames(rows: readonly Row[]): string[] {
  const names = new Set(rows.flatMap(({ cells }) => cells.map(({ name }) => name)));
  return [...names].sort((a, b) => Number(a === NOTHING_STUCK) - Number(b === NOTHING_STUCK));
}

/** For formats that have only plain text. */
export const detailWithCommand = ({ detail, command }: Cell): string =>
  command ? `${detail.replace(/\.$/, "")}. Replay: ${command}` : detail;

export const STATUS_WORDS: Record<Status, string> = { ok: "ok", failed: "NOT OK", inconclusive: "inconclusive" };

export const INTERRUPTED = "Interrupted: these are only the results so far.";

/** A fixture that stops reproducing its incident fails too, which surprises unless it is said. */
export const NO_LONGER_VIOLATED =
  ", though the scenario says that it is violated. If it is fixed, remove it from the scenario's violates";
