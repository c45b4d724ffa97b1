// What a reviewer came for: what broke, which fix to choose, and why the others fail.
import {
  type Candidate,
  type Decision,
  type JudgedVariant,
  type Standing,
  withoutSummaries,
} from "@simsched/core/internal";
import { reasonsInBrief, rejectionsOf } from "../../../decision.ts";
import type { Row } from "../../../result-table.ts";
import type { Outcome, Tone } from "../../page-data.ts";
import { Link } from "../links.tsx";
import { ChangeList } from "./change-list.tsx";
import { Mark } from "./parts.tsx";

const MOST_CAUSES = 2;

const STANDINGS: Record<Standing, { word: string; tone: Tone }> = {
  holds: { word: "holds", tone: "good" },
  fails: { word: "fails", tone: "bad" },
  unknown: { word: "cannot tell", tone: "unsure" },
};

const Tag = ({ standing }: { standing: Standing }) => (
  <span class={`tag ${STANDINGS[standing].tone}`}>
    <Mark tone={STANDINGS[standing].tone} />
    {STANDINGS[standing].word}
  </span>
);

/** Each verdict ends with what blocks the run, which is said once here. */
function Reasons({ variant: { reasons, standing }, outcome }: { variant: JudgedVariant; outcome: Outcome }) {
  const waits = outcome.waiting.flatMap(({ waits }) => waits).filter(({ inInput }) => !inInput);
  const summaries = standing === "fails" ? [...new Set(waits.map(({ summary }) => summary))].slice(0, MOST_CAUSES) : [];
  if (reasons.length === 0) return null;
  return (
    <ul class={`reasons ${STANDINGS[standing].tone}`}>
      {reasons.map(({ summary, detail }) => (
        <li key={summary}>
          <strong>It {summary}</strong>
          {detail && `: ${withoutSummaries(detail, summaries)}`}
        </li>
      ))}
      {summaries.length > 0 && (
        <li>
          <strong>Cause</strong>: {summaries.join(" ")}
        </li>
      )}
    </ul>
  );
}

const Changes = ({ variant: { changes, unlistedChanges, buildsOn } }: { variant: JudgedVariant }) => (
  <>
    {buildsOn.length > 1 && (
      <p>
        <span class="muted">builds on</span> <Link to={buildsOn[0]!} />
      </p>
    )}
    <ChangeList changes={changes} />
    {unlistedChanges > 0 && <p class="muted">and {unlistedChanges} more</p>}
  </>
);

const Retests = ({ heading, retests }: { heading: string; retests: JudgedVariant[] }) =>
  retests.length === 0 ? null : (
    <>
      <h4>{heading}</h4>
      <ul class="retests">
        {retests.map((retest) => (
          <li key={retest.name}>
            <Tag standing={retest.standing} /> <Link to={retest.name} />
            {retest.description && `: ${retest.description}`}
            {retest.standing !== "holds" && <span class="muted"> It {reasonsInBrief(retest)}.</span>}
            {!retest.description && <Changes variant={retest} />}
          </li>
        ))}
      </ul>
    </>
  );

interface CardProps {
  candidate: Candidate;
  isChosen: boolean;
  outcome: Outcome;
}

const CandidateCard = ({ candidate, isChosen, outcome }: CardProps) => (
  <article class={isChosen ? "card candidate chosen" : "card candidate"} aria-label={candidate.name}>
    <div>
      <h3>
        <Tag standing={candidate.standing} /> <Link to={candidate.name} />
        {isChosen && <span class="pick">the one to choose</span>}
      </h3>
      {candidate.description && <p>{candidate.description}</p>}
      <Reasons variant={candidate} outcome={outcome} />
      <Retests heading="The same fix under other conditions" retests={candidate.retests} />
    </div>
    <div>
      <h4>What it changes</h4>
      <Changes variant={candidate} />
    </div>
  </article>
);

interface Props {
  decision: Decision;
  rows: readonly Row[];
  outcomes: readonly Outcome[];
}

export function DecisionSection({ decision, rows, outcomes }: Props) {
  const { base, candidates, choice, advice, caveat, isBroken } = decision;
  const outcomeOf = ({ name }: JudgedVariant) => outcomes[rows.findIndex(({ variant }) => variant === name)]!;
  const broken = [base, ...base.retests].find(({ standing }) => standing === "fails") ?? base;
  const [verdict, ...grounds] = advice;
  return (
    <section aria-label="Decision">
      <div class="opening">
        <article class="card" aria-label={isBroken ? "What broke" : "The base"}>
          <h3>
            {isBroken ? "What broke in" : "Without a change:"} <Link to={broken.name} />
          </h3>
          <p>{base.description}</p>
          {broken !== base && <p>{broken.description}</p>}
          <Reasons variant={broken} outcome={outcomeOf(broken)} />
          <Retests
            heading="Without a fix, under other conditions"
            retests={[base, ...base.retests].filter((one) => one !== broken)}
          />
        </article>
        {verdict && (
          <article class={`card advice ${choice ? "good" : "unsure"}`} aria-label="Which to choose">
            <h3>{verdict}</h3>
            {grounds.map((sentence) => (
              <p key={sentence}>{sentence}</p>
            ))}
            {rejectionsOf(decision).map((sentence) => (
              <p key={sentence} class="muted">
                {sentence}
              </p>
            ))}
            {caveat && <p class="hint">{caveat}</p>}
          </article>
        )}
      </div>
      {candidates.length > 0 && <h2>{isBroken ? "The fixes" : "The variants"}</h2>}
      {candidates.map((candidate) => (
        <CandidateCard
          key={candidate.name}
          candidate={candidate}
          isChosen={candidate.name === choice}
          outcome={outcomeOf(candidate)}
        />
      ))}
    </section>
  );
}
