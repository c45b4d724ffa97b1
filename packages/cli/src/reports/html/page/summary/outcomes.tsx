// Each variant in detail: its verdicts, and what is left waiting.
import { listed } from "@simsched/core/internal";
import type { Cell, Row } from "../../../result-table.ts";
import { formatSeconds } from "../../../text/time.ts";
import type { Counterexample, Outcome } from "../../page-data.ts";
import { Anchor, Link } from "../links.tsx";
import { Pairs, Verdict } from "./parts.tsx";
import { WaitingWorkload } from "./wait-list.tsx";

const isRemarkable = ({ isMet, status }: Cell) => !isMet || status !== "ok";

const Loop = ({ loop: { workloads, writer, period, evidence } }: { loop: NonNullable<Outcome["loop"]> }) => (
  <div class="waiting">
    <h3>
      <span class="tag bad">looping</span> <code>{workloads.join(", ")}</code>
    </h3>
    <p>
      Driven by {writer}, {period > 0 ? `every ${formatSeconds(period)}` : "as fast as it can"}, without end.
    </p>
    {evidence.map((line) => (
      <p key={line}>{line}</p>
    ))}
  </div>
);

interface WithPlayed {
  /** The names of the playbacks that can be shown. */
  played: readonly string[];
}

function Replay({ counterexample, played }: { counterexample: Counterexample } & WithPlayed) {
  const { violates, conditions, command, playback } = counterexample;
  return (
    <div class="waiting counterexample">
      <h3>
        <span class="tag bad">counterexample</span> to {listed(violates)}{" "}
        {playback !== undefined && played.includes(playback) && <Link to={playback}>Play it</Link>}
      </h3>
      {conditions.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      <code class="command">{command}</code>
    </div>
  );
}

function VariantOutcome({
  row,
  outcome,
  isOpen,
  played,
}: { row: Row; outcome: Outcome; isOpen: boolean } & WithPlayed) {
  const remarkable = row.cells.filter(isRemarkable);
  return (
    <details class="fold" open={isOpen}>
      <summary>
        <strong>{row.variant}</strong>
        <span class="muted">{outcome.caption}</span>
        <span class="gist">{remarkable.map(({ name, verdict }) => `${name} ${verdict}`).join(", ")}</span>
      </summary>
      <div class="fold-body">
        {!played.includes(row.variant) && <Anchor of={row.variant} />}
        <dl class="pairs judgements">
          {[...remarkable, ...row.cells.filter((cell) => !isRemarkable(cell))].map((cell) => (
            <div key={cell.name}>
              <dt>
                <Verdict cell={cell} />
              </dt>
              <dd class={isRemarkable(cell) ? undefined : "muted"}>
                <strong>{cell.name}</strong> {cell.detail}
              </dd>
            </div>
          ))}
        </dl>
        {outcome.loop && <Loop loop={outcome.loop} />}
        {outcome.counterexamples.map((counterexample) => (
          <Replay key={counterexample.command} counterexample={counterexample} played={played} />
        ))}
        {outcome.waiting.map((waiting) => (
          <WaitingWorkload key={waiting.workload} waiting={waiting} />
        ))}
        <Pairs rows={outcome.facts} />
      </div>
    </details>
  );
}

export function Outcomes({
  rows,
  outcomes,
  played,
}: { rows: readonly Row[]; outcomes: readonly Outcome[] } & WithPlayed) {
  const firstRemarkable = rows.find(({ cells }) => cells.some(isRemarkable));
  return (
    <section>
      <h2>Each verdict in detail</h2>
      {rows.map((row, at) => (
        <VariantOutcome
          key={row.variant}
          row={row}
          played={played}
          outcome={outcomes[at]!}
          isOpen={row === firstRemarkable || row.status !== "ok"}
        />
      ))}
    </section>
  );
}
