const LONGEST_COMPARED = 100;

/** Edits from one text to the other, where swapping two neighbours counts as one. */
function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, column) => column)];
  for (let i = 1; i <= a.length; i++) {
    const [row, above] = [[i], rows[i - 1]!];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? rows[i - 2]![j - 2]! + 1 : i + j;
      row.push(Math.min(above[j]! + 1, row[j - 1]! + 1, above[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1), swapped));
    }
    rows.push(row);
  }
  return rows[a.length]![b.length]!;
}

/** The known word that was most likely meant, if any is close. */
export function nearest(typed: string, known: Iterable<string>, mostEdits = (typed.length + 2) >> 2) {
  if (typed.length > LONGEST_COMPARED) return undefined;
  let best: string | undefined;
  let fewest = mostEdits + 1;
  for (const word of known) {
    if (Math.abs(word.length - typed.length) >= fewest) continue;
    const edits = distance(typed.toLowerCase(), word.toLowerCase());
    if (edits < fewest) [best, fewest] = [word, edits];
  }
  return best;
}

const MOST_LISTED = 24;

/** A mend for a word that is not among the known ones. */
export function suggestionFor(typed: string, known: readonly string[]): string | undefined {
  const lower = typed.toLowerCase();
  const overlaps = (word: string) => lower.startsWith(word.toLowerCase()) || word.toLowerCase().startsWith(lower);
  const meant =
    nearest(typed, known) ?? known.find((word) => Math.min(word.length, typed.length) > 3 && overlaps(word));
  if (meant !== undefined) return `Did you mean ${meant}?`;
  if (known.length === 0) return undefined;
  return `Use one of: ${known.slice(0, MOST_LISTED).join(", ")}${known.length > MOST_LISTED ? ", ..." : "."}`;
}
