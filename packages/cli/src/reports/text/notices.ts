// Can I believe this? What was left out, assumed or found odd.
import type { Doubts } from "@simsched/core/simulation/verdicts";
import { columns } from "./layout.ts";
import { dim, yellow } from "./style.ts";

const MOST_OF_A_KIND = 5;

export function noticeLines(results: readonly Doubts[], verbose: boolean): string[] {
  const distinct = <Entry extends { id: string }>(entries: Entry[]) => [
    ...new Map(entries.map((entry) => [entry.id, entry])).values(),
  ];
  const unmodelled = distinct(results.flatMap((result) => result.unmodelled)).map(({ id, message, assumed }) =>
    assumed
      ? [dim("assumed away"), `${id}: ${message}`]
      : [yellow("not modelled"), `${message} To accept that, add ${id} to \`assume\`.`],
  );
  const notices = distinct(results.flatMap((result) => result.notices));
  const others = (["race", "warning", "assumption"] as const).flatMap((kind) => {
    const label = kind === "assumption" ? dim(kind) : yellow(kind);
    const rows = notices.filter((notice) => notice.kind === kind).map(({ message }) => [label, message]);
    if (verbose || rows.length <= MOST_OF_A_KIND) return rows;
    return [
      ...rows.slice(0, MOST_OF_A_KIND),
      [label, dim(`and ${rows.length - MOST_OF_A_KIND} more; --verbose lists all`)],
    ];
  });
  return columns([...unmodelled, ...others]);
}
