// Each variant in detail: its verdicts, and what is left waiting.
import type { Cell, Row } from "../../../result-table.ts";
import { formatSeconds } from "../../../text/time.ts";
import type { Outcome } from "../../page-data.ts";
import { Pairs, Verdict } from "./parts.tsx";
import { WaitList } from "./wait-list.tsx";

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

function VariantOutcome({ row, outcome, isOpen }: { row: Row; outcome: Outcome; isOpen: boolean }) {
  const remarkable = row.cells.filter(isRemarkable);
  return (
    <details class="fold" open={isOpen}>
      <summary>
        <strong>{row.variant}</strong>
        <span class="muted">{outcome.caption}</span>
        <span class="gist">{remarkable.map(({ name, verdict }) => `${name} ${verdict}`).join(", ")}</span>
      </summary>
      <div class="fold-body">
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
        {outcome.waiting.map(({ workload, standing, waits }) => (
          <div key={workload} class="waiting">
            <h3>
              <span class="tag unsure">waiting</span> <code>{workload}</code> <span class="muted">{standing}</span>
            </h3>
            <WaitList waits={waits} />
          </div>
        ))}
        <Pairs rows={outcome.facts} />
      </div>
    </details>
  );
}

export function Outcomes({ rows, outcomes }: { rows: readonly Row[]; outcomes: readonly Outcome[] }) {
  const firstRemarkable = rows.find(({ cells }) => cells.some(isRemarkable));
  return (
    <section>
      <h2>Why</h2>
      {rows.map((row, at) => (
        <VariantOutcome
          key={row.variant}
          row={row}
          outcome={outcomes[at]!}
          isOpen={row === firstRemarkable || row.status !== "ok"}
        />
      ))}
    </section>
  );
}
