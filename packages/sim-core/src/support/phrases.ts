// Small pieces of English that explanations share.
import { compareText } from "./json.ts";

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** For a sentence that quotes a message of several lines, such as a Kyverno denial. */
export const oneLine = (text: string): string => text.trim().replace(/\s+/g, " ");

/** `a, b and c`; past `most` items, `a, b and 7 more`. */
export function listed(items: readonly string[], most = 4): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** Names that count up are folded: `worker-1..3, edge`. */
export function foldedNames(names: Iterable<string>, most = 4): string {
  const numbered = [...names].map((name) => {
    const [, stem = name, digits] = /^(.*\D)([1-9]\d{0,8}|0)$/.exec(name) ?? [];
    return { name, stem, number: digits === undefined ? Number.NaN : Number(digits) };
  });
  numbered.sort((a, b) => compareText(a.stem, b.stem) || a.number - b.number || 0);
  const runs: (typeof numbered)[] = [];
  for (const entry of numbered) {
    const last = runs.at(-1)?.at(-1);
    if (last?.stem === entry.stem && last.number + 1 === entry.number) runs.at(-1)!.push(entry);
    else runs.push([entry]);
  }
  const shown = runs.slice(0, most).map((run) => run[0]!.name + (run.length > 1 ? `..${run.at(-1)!.number}` : ""));
  const hidden = runs.slice(most).flat().length;
  return shown.join(", ") + (hidden > 0 ? ` and ${hidden} more` : "");
}
