// What a reviewer came for: which variants work or, of a single one, which expectations it meets.
import { groupBy } from "@simsched/core/internal";
import type { Row } from "../../../result-table.ts";
import { Mark, type Tone, toneOf } from "./parts.tsx";

const OF_VARIANTS = { good: "Meets every expectation", bad: "Violates at least one", unsure: "Cannot tell" };
const OF_EXPECTATIONS = { bad: "Violated", unsure: "Cannot tell", good: "Met" };

function toneOfRow({ cells }: Row): Tone {
  const tones = cells.map(toneOf);
  return tones.includes("bad") ? "bad" : tones.includes("unsure") ? "unsure" : "good";
}

export function Answer({ rows }: { rows: readonly Row[] }) {
  const isSingle = rows.length === 1;
  const items = isSingle
    ? rows[0]!.cells.map((cell) => ({ name: cell.name, tone: toneOf(cell) }))
    : rows.map((row) => ({ name: row.variant, tone: toneOfRow(row) }));
  const byTone = groupBy(items, ({ tone }) => tone);
  const headings = Object.entries(isSingle ? OF_EXPECTATIONS : OF_VARIANTS) as [Tone, string][];
  return (
    <dl class="answer">
      {headings
        .filter(([tone]) => byTone.has(tone))
        .map(([tone, heading]) => (
          <div key={tone} class={tone}>
            <dt>
              <Mark tone={tone} />
              {heading}
            </dt>
            {byTone.get(tone)!.map(({ name }) => (
              <dd key={name}>{name}</dd>
            ))}
          </div>
        ))}
    </dl>
  );
}
