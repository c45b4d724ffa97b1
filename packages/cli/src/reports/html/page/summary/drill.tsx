// A drill's findings: what stays broken comes first.
import { groupBy } from "@simsched/core/internal";
import type { DrillGroup, DrillPart } from "../../page-data.ts";
import { Notes, Pairs, type Tone } from "./parts.tsx";
import { WaitList } from "./wait-list.tsx";

const MOST_OPEN = 5;

const SECTIONS: Record<DrillGroup["kind"], { heading: string; tone: Tone }> = {
  lasting: { heading: "Stays broken", tone: "bad" },
  passing: { heading: "Goes down, then recovers", tone: "unsure" },
  resolved: { heading: "Resolved by the change", tone: "good" },
  accepted: { heading: "Accepted by the baseline", tone: "good" },
};

function Finding({ group, isOpen }: { group: DrillGroup; isOpen: boolean }) {
  const { kind, label, workload, standing, triggers, trial, detail, causes, causedBy, fix } = group;
  return (
    <details class="fold" open={isOpen}>
      <summary>
        <span class={`tag ${SECTIONS[kind].tone}`}>{label}</span>
        <strong>{workload}</strong>
        <span class="muted">{standing}</span>
        <span class="gist">on {triggers.join("; ")}</span>
      </summary>
      <div class="fold-body">
        {triggers.join() !== trial && <Pairs rows={triggers.map((trigger, at) => [at === 0 ? "on" : "or", trigger])} />}
        <div class="waiting">
          <h3>After {trial}</h3>
          {causes.length > 0 ? <WaitList waits={causes} /> : <p>{detail}</p>}
        </div>
        {causedBy && <Pairs rows={[["caused by", causedBy]]} />}
        {fix && <Pairs rows={[["fix", fix]]} />}
      </div>
    </details>
  );
}

export const Drill = ({ drill: { triedByKind, groups, notes } }: { drill: DrillPart }) => (
  <>
    {[...groupBy(groups, ({ kind }) => kind)].map(([kind, own]) => (
      <section key={kind}>
        <h2>
          {SECTIONS[kind].heading} <span class="muted">{own.length}</span>
        </h2>
        {own.map((group, at) => (
          <Finding key={at} group={group} isOpen={kind === "lasting" && at < MOST_OPEN} />
        ))}
      </section>
    ))}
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
