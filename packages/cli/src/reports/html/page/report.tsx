// The whole page, answer first. It is drawn twice: into the file, and again in the browser with a `Player`.
import { listed, worstStatus } from "@simsched/core/internal";
import { useEffect, useRef, useState } from "preact/hooks";
import { INTERRUPTED } from "../../result-table.ts";
import type { PageData, ScenarioPart } from "../page-data.ts";
import { ScenarioName, useAddress } from "./links.tsx";
import { PlaybackSection, type WithPlayer } from "./playback-section.tsx";
import { DecisionSection } from "./summary/decision.tsx";
import { Findings } from "./summary/findings.tsx";
import { Outcomes } from "./summary/outcomes.tsx";
import { Declared, Notes, StatusBadge } from "./summary/parts.tsx";
import { VerdictTable } from "./summary/verdict-table.tsx";

function Scenario({ part: { table, outcomes, playbacks }, Player }: { part: ScenarioPart } & WithPlayer) {
  const { description, decision, rows, span, notes } = table;
  return (
    <>
      {decision ? (
        <DecisionSection decision={decision} rows={rows} outcomes={outcomes} />
      ) : (
        description && <p class="description">{description}</p>
      )}
      <VerdictTable rows={rows} span={span} />
      <Outcomes rows={rows} outcomes={outcomes} played={Player ? playbacks.map(({ name }) => name) : []} />
      <PlaybackSection playbacks={playbacks} Player={Player} />
      <Notes notes={notes} />
    </>
  );
}

function FoldedScenario({ part, Player }: { part: ScenarioPart } & WithPlayer) {
  const { scenario, rows } = part.table;
  const status = worstStatus(rows);
  const details = useRef<HTMLDetailsElement>(null);
  const [isOpen, setOpen] = useState(status !== "ok");
  const follow = () => setOpen(details.current!.open);
  useEffect(follow, []);
  useAddress(scenario, () => setOpen(true));
  return (
    <details class="fold scenario" ref={details} open={isOpen} onToggle={follow}>
      <summary>
        <strong>{scenario}</strong>
        <span class="answer">{part.headline}</span>
        <Declared status={status} />
      </summary>
      <div class="fold-body">
        <ScenarioName.Provider value={scenario}>
          <Scenario part={part} Player={isOpen ? Player : undefined} />
        </ScenarioName.Provider>
      </div>
    </details>
  );
}

function Header({ data: { command, version, title, status, closing, scenarios } }: { data: PageData }) {
  const answer = scenarios.length === 1 ? scenarios[0]!.headline : undefined;
  // Of scenarios, "ok" means as declared, and would read as praise above an incident.
  const badge = (status !== "ok" || scenarios.length === 0) && <StatusBadge status={status} />;
  return (
    <header>
      <p class="eyebrow">
        simsched {command} <span class="muted">v{version}</span>
      </p>
      <h1>{title}</h1>
      <p class="closing">
        {badge} {answer && closing}
      </p>
      <h2 class="headline">{answer ?? `${closing[0]!.toUpperCase()}${closing.slice(1)}.`}</h2>
    </header>
  );
}

export function Report({ data, Player }: { data: PageData } & WithPlayer) {
  const { interrupted, unmodelled, scenarios, findings } = data;
  const isOk = ({ table }: ScenarioPart) => Number(worstStatus(table.rows) === "ok");
  return (
    <main>
      <Header data={data} />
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
      {findings && <Findings findings={findings} Player={Player} />}
    </main>
  );
}
