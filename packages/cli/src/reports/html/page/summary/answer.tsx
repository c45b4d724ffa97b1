// What a reviewer came for: which variants work.
import { groupBy } from "@simsched/core/objects/collections";
import type { Row } from "../../../sheet.ts";
import { Mark, type Tone, toneOf } from "./parts.tsx";

const HEADINGS: [Tone, string][] = [
  ["good", "Meets every expectation"],
  ["bad", "Violates at least one"],
  ["unsure", "Cannot tell"],
];

function toneOfRow({ cells }: Row): Tone {
  const tones = cells.map(toneOf);
  return tones.includes("bad") ? "bad" : tones.includes("unsure") ? "unsure" : "good";
}

export function Answer({ rows }: { rows: readonly Row[] }) {
  const byTone = groupBy(rows, toneOfRow);
  return (
    <dl class="answer">
      {HEADINGS.filter(([tone]) => byTone.has(tone)).map(([tone, heading]) => (
        <div key={tone} class={tone}>
          <dt>
            <Mark tone={tone} />
            {heading}
          </dt>
          {byTone.get(tone)!.map(({ variant }) => (
            <dd key={variant}>{variant}</dd>
          ))}
        </div>
      ))}
    </dl>
  );
}
