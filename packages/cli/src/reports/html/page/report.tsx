// The whole page, answer first. It is drawn twice: into the file, and again in the browser with a `Player`.
import { listed, type Playback, worstStatus } from "@simsched/core/internal";
import type { ComponentType } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { INTERRUPTED } from "../../result-table.ts";
import type { PageData, ScenarioPart } from "../page-data.ts";
import { Answer } from "./summary/answer.tsx";
import { Drill } from "./summary/drill.tsx";
import { Outcomes } from "./summary/outcomes.tsx";
import { Notes, StatusBadge } from "./summary/parts.tsx";
import { VerdictTable } from "./summary/verdict-table.tsx";

interface WithPlayer {
  Player?: ComponentType<{ playbacks: Playback[] }>;
}

function Scenario({ part: { table, outcomes, playbacks }, Player }: { part: ScenarioPart } & WithPlayer) {
  return (
    <>
      {table.description && <p class="description">{table.description}</p>}
      <Answer rows={table.rows} />
      <VerdictTable rows={table.rows} />
      <Outcomes rows={table.rows} outcomes={outcomes} />
      {playbacks.length > 0 && (
        <section aria-label="Playback">
          <h2>Playback</h2>
          {Player ? <Player playbacks={playbacks} /> : <p class="muted">The playback needs JavaScript.</p>}
        </section>
      )}
      <Notes notes={table.notes} />
    </>
  );
}

function FoldedScenario({ part, Player }: { part: ScenarioPart } & WithPlayer) {
  const { scenario, description, rows } = part.table;
  const status = worstStatus(rows);
  const details = useRef<HTMLDetailsElement>(null);
  const [isOpen, setOpen] = useState(false);
  const follow = () => setOpen(details.current!.open);
  useEffect(follow, []);
  return (
    <details class="fold scenario" ref={details} open={status !== "ok"} onToggle={follow}>
      <summary>
        <StatusBadge status={status} />
        <strong>{scenario}</strong>
        <span class="gist">{description}</span>
      </summary>
      <div class="fold-body">
        <Scenario part={part} Player={isOpen ? Player : undefined} />
      </div>
    </details>
  );
}

export function Report({ data, Player }: { data: PageData } & WithPlayer) {
  const { command, version, title, status, closing, interrupted, unmodelled, scenarios, drill } = data;
  const isOk = ({ table }: ScenarioPart) => Number(worstStatus(table.rows) === "ok");
  return (
    <main>
      <header>
        <p class="eyebrow">
          simsched {command} <span class="muted">v{version}</span>
        </p>
        <h1>{title}</h1>
        <p class="closing">
          <StatusBadge status={status} /> {closing}
        </p>
      </header>
      {interrupted && <p class="callout">{INTERRUPTED}</p>}
      {unmodelled.length > 0 && (
        <p class="callout">
          <strong>Not modelled:</strong> {listed(unmodelled)}. A real cluster may do otherwise; see “What this rests
          on”.
        </p>
      )}
      {scenarios.length === 1 ? (
        <Scenario part={scenarios[0]!} Player={Player} />
      ) : (
        scenarios
          .toSorted((a, b) => isOk(a) - isOk(b))
          .map((part, at) => <FoldedScenario key={at} part={part} Player={Player} />)
      )}
      {drill && <Drill drill={drill} />}
    </main>
  );
}
