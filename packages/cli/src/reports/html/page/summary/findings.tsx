// What a drill or a diff found, in its own order of importance.
import { listed } from "@simsched/core/internal";
import type { FindingCard, FindingsPart } from "../../page-data.ts";
import { Link } from "../links.tsx";
import { PlaybackSection, type WithPlayer } from "../playback-section.tsx";
import { ChangeList } from "./change-list.tsx";
import { Notes, Pairs } from "./parts.tsx";
import { WaitingWorkload, WaitList } from "./wait-list.tsx";

function Finding({ card, canPlay }: { card: FindingCard; canPlay: boolean }) {
  const { title, label, tone, standing, advice, changes, facts, cases, playback, fixedPlayback, isOpen } = card;
  return (
    <details class="fold finding" open={isOpen}>
      <summary>
        <span class={`tag ${tone}`}>{label}</span>
        <strong>{title}</strong>
        <span class="muted">{standing}</span>
      </summary>
      <div class="fold-body">
        {advice && (
          <div class="remedy">
            <p>
              <strong>Fix:</strong> {advice}
            </p>
            {changes && <ChangeList changes={changes} />}
          </div>
        )}
        <Pairs rows={facts} />
        {canPlay && playback && (
          <p class="plays">
            <Link to={playback}>Play it</Link>
            {fixedPlayback && (
              <Link to={playback} beside={fixedPlayback}>
                Play it beside the fix
              </Link>
            )}
          </p>
        )}
        {cases.map(({ heading, detail, causes }) => (
          <div key={heading} class="waiting">
            <h3>{heading}</h3>
            {causes.length > 0 ? <WaitList waits={causes} /> : <p>{detail}</p>}
          </div>
        ))}
      </div>
    </details>
  );
}

export function Findings({ findings, Player }: { findings: FindingsPart } & WithPlayer) {
  const { earlier, sections, playbacks, triedByKind, notes } = findings;
  return (
    <>
      {earlier.length > 0 && (
        <details class="fold earlier">
          <summary>
            <span class="tag bad">stuck already</span>
            <strong>{listed(earlier.map(({ workload }) => workload))}</strong>
            <span>{earlier.length === 1 ? earlier[0]!.waits[0]!.summary : "before anything was tried"}</span>
          </summary>
          <div class="fold-body">
            {earlier.map((waiting) => (
              <WaitingWorkload key={waiting.workload} waiting={waiting} />
            ))}
          </div>
        </details>
      )}
      {sections
        .filter(({ cards }) => cards.length > 0)
        .map(({ heading, cards }) => (
          <section key={heading} aria-label={heading}>
            <h2>
              {heading} <span class="muted">{cards.length}</span>
            </h2>
            {cards.map((card, at) => (
              <Finding key={at} card={card} canPlay={Player !== undefined} />
            ))}
          </section>
        ))}
      <PlaybackSection playbacks={playbacks} Player={Player} />
      <section>
        <h2>What was tried</h2>
        <dl class="tried">
          {Object.entries(triedByKind).map(([kind, count]) => (
            <div key={kind} class="card">
              <dt>{kind}</dt>
              <dd>{count}</dd>
            </div>
          ))}
        </dl>
      </section>
      <Notes notes={notes} />
    </>
  );
}
