// Results go to standard output; progress and errors to standard error.
import { safeData, safeJson } from "./safe-text.ts";

export const API_VERSION = "simsched/v1";

export const printJson = (kind: string, fields: object): void => {
  process.stdout.write(`${safeJson({ apiVersion: API_VERSION, kind, ...fields })}\n`);
};

/** The renderer is handed a copy of the data (which must be plain) in which users' text cannot act on a terminal. */
export function printText<Data>(data: Data, render: (data: Data) => readonly string[]): void {
  process.stdout.write(`${render(safeData(data)).join("\n")}\n`);
}
