// Results go to standard output; progress and errors to standard error.
import type { ReportKind } from "@simsched/core/internal";
import { safeData, safeJson, safeText } from "./safe-text.ts";

export const API_VERSION = "simsched/v1";

/** A GitHub Actions runner takes such lines in a job's output as commands. */
const WORKFLOW_COMMAND = /^\s*:(?=:)|#(?=#\[)/;

export const jsonText = (kind: ReportKind, fields: object): string =>
  `${safeJson({ apiVersion: API_VERSION, kind, ...fields })}\n`;

/** The renderer is handed a copy of the data (which must be plain) in which users' text cannot act on a terminal. */
export function plainText<Data>(data: Data, render: (data: Data) => readonly string[]): string {
  return render(safeData(data))
    .map((line) => `${line.replace(WORKFLOW_COMMAND, "$&\\")}\n`)
    .join("");
}

export function printJson(kind: ReportKind, fields: object): void {
  process.stdout.write(jsonText(kind, fields));
}

export function printText<Data>(data: Data, render: (data: Data) => readonly string[]): void {
  process.stdout.write(plainText(data, render));
}

export const tell = (line: string): void => void process.stderr.write(`${safeText(line)}\n`);
