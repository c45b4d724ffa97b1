// What every format says of things that are not modelled.
import { type Doubts, idsToAssume, joinDoubts, listed, type UnmodelledEntry } from "@simsched/core/internal";
import { commandLine } from "../command-line.ts";

export const labelOf = ({ assumed, affects }: UnmodelledEntry): string =>
  assumed ? "assumed harmless" : affects.length > 0 ? "not modelled" : "no effect here";

export const describeUnmodelled = ({ id, message, affects }: UnmodelledEntry): string =>
  `${id}: ${message}${affects.length > 0 ? ` This could affect: ${listed(affects)}.` : ""}`;

/** The two ways to accept what made the results inconclusive, ready to paste. */
export function assumeLines(results: readonly Doubts[]): { yaml: string[]; flags: string } | undefined {
  const ids = idsToAssume(results).sort();
  if (ids.length === 0) return undefined;
  const scalar = (id: string) => (/^[\w./-]+$/.test(id) ? id : JSON.stringify(id));
  return {
    yaml: ["assume:", ...ids.map((id) => `  - ${scalar(id)}`)],
    flags: commandLine(ids.flatMap((id) => ["--assume", id])),
  };
}

export function noticeNotes(results: readonly Doubts[]): string[] {
  const { unmodelled, notices } = joinDoubts(results);
  const flags = assumeLines(results)?.flags;
  return [
    ...unmodelled.map((entry) => `${labelOf(entry)}: ${describeUnmodelled(entry)}`),
    ...(flags ? [`If you know that this does not matter, add: ${flags}`] : []),
    ...notices.map(({ kind, message }) => `${kind}: ${message}`),
  ];
}
