// Small pieces that several sections use.
import type { Status } from "@simsched/core/internal";
import { type Cell, STATUS_WORDS } from "../../../result-table.ts";
import type { Tone } from "../../page-data.ts";

const MARKS: Record<Tone, string> = { good: "✓", bad: "✕", unsure: "?" };
const TONES: Record<Status, Tone> = { ok: "good", failed: "bad", inconclusive: "unsure" };

export const Mark = ({ tone }: { tone: Tone }) => (
  <span class="mark" aria-hidden="true">
    {MARKS[tone]}
  </span>
);

export const StatusBadge = ({ status }: { status: Status }) => (
  <span class={`badge ${TONES[status]}`}>
    <Mark tone={TONES[status]} />
    {STATUS_WORDS[status]}
  </span>
);

/** A green "ok" beside a declared incident would read as praise. */
export const Declared = ({ status }: { status: Status }) =>
  status === "ok" ? <span class="declared">as declared</span> : <StatusBadge status={status} />;

const toneOf = ({ isMet, verdict }: Cell): Tone => (isMet ? "good" : verdict.startsWith("violated") ? "bad" : "unsure");

export function Verdict({ cell }: { cell: Cell }) {
  const isSurprise = cell.status === "failed";
  return (
    <span class={`verdict ${toneOf(cell)}${isSurprise ? " surprise" : ""}`}>
      <Mark tone={toneOf(cell)} />
      {cell.verdict}
      {isSurprise && <small> not as declared</small>}
    </span>
  );
}

/** Rows of a label and text. An empty label carries on the row above; text alone takes the whole width. */
export function Pairs({ rows }: { rows: readonly (readonly string[])[] }) {
  if (rows.length === 0) return null;
  return (
    <dl class="pairs">
      {rows.map((row, at) => (
        <div key={at}>
          {row.length > 1 && <dt>{row[0]}</dt>}
          <dd>{row.slice(row.length > 1 ? 1 : 0).join(" ")}</dd>
        </div>
      ))}
    </dl>
  );
}

export const Notes = ({ notes }: { notes: readonly string[] }) => (
  <section>
    <h2>What this rests on</h2>
    <ul class="notes">
      {notes.map((note) => (
        <li key={note}>{note.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</li>
      ))}
    </ul>
  </section>
);
