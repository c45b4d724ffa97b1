// Which changes are tried, and in what order: each alone, then what one that helped still needs, then pairs.
import { compareText } from "../../support/json.ts";
import { overwriteEachOther, type ProposedChange, reachingTimeline, together } from "./change.ts";
import { Incident } from "./incident.ts";
import { type Prevention, tryPrevention, type UnfixedResult } from "./prevention.ts";
import { autopilotChanges } from "./rules/autopilot.ts";
import { budgetChanges } from "./rules/budgets.ts";
import { autoscalerChanges } from "./rules/cluster-autoscaler.ts";
import { deschedulerChanges } from "./rules/descheduler.ts";
import { hpaChanges } from "./rules/hpa.ts";
import { jobChanges } from "./rules/jobs.ts";
import { karpenterChanges } from "./rules/karpenter.ts";
import { placementChanges } from "./rules/placement.ts";
import { podChanges } from "./rules/pods.ts";
import { quotaChanges } from "./rules/quotas.ts";
import { rolloutChanges } from "./rules/rollout.ts";
import { roomChanges } from "./rules/room.ts";
import { spreadingChanges } from "./rules/spreading.ts";
import { volumeChanges } from "./rules/volumes.ts";
import { vpaChanges } from "./rules/vpa.ts";
import { webhookChanges } from "./rules/webhooks.ts";
import { addedHarm } from "./trade-offs.ts";
import type { Trials } from "./trial.ts";

export interface FixCandidate {
  parts: readonly ProposedChange[];
  /** All the parts as one. */
  change: ProposedChange;
  prevention: Prevention;
  /** The smaller form of the same change, which was not enough. */
  smaller?: FixCandidate;
}

/** Among changes that cost the same, those of earlier rules come first: they give up less. */
const RULES = [
  volumeChanges,
  spreadingChanges,
  quotaChanges,
  budgetChanges,
  jobChanges,
  hpaChanges,
  rolloutChanges,
  vpaChanges,
  deschedulerChanges,
  webhookChanges,
  podChanges,
  autopilotChanges,
  karpenterChanges,
  autoscalerChanges,
  roomChanges,
  placementChanges,
];
const MOST_PARTS = 4;
const MOST_CONTINUED = 12;
const MOST_PAIRS = 30;

export function changesFor(incident: Incident): ProposedChange[] {
  const changes = RULES.flatMap((rule) => rule(incident)).flatMap(
    (change) => incident.operated.redirected(change) ?? [],
  );
  return [...new Map(changes.map((change) => [JSON.stringify(change.edits), change])).values()];
}

const pairsOf = (changes: readonly ProposedChange[]): ProposedChange[][] =>
  changes.flatMap((first, at) => changes.slice(at + 1).map((second) => [first, second]));

/**
 * Yields each candidate as soon as it has been tried, so that running out of budget loses none. At any moment,
 * `untried` has the titles of those that wait their turn.
 */
export async function* tryCandidates(
  trials: Trials,
  incident: Incident,
  baseline: UnfixedResult,
  untried: Set<string>,
) {
  const tried = new Map<string, FixCandidate>();
  const keyOf = (parts: readonly ProposedChange[]) =>
    parts
      .map(({ title }) => title)
      .sort(compareText)
      .join();
  const preventsAlone = (change: ProposedChange) => tried.get(keyOf([change]))?.prevention.prevents === true;
  const isHarmless = ({ prevention, change }: FixCandidate) =>
    prevention.prevents &&
    !change.isLastResort &&
    !addedHarm([{ changed: prevention.outcomes, unchanged: baseline.outcomes }], incident.concerned).some(
      ({ other }) => other,
    );

  async function tryOne(parts: readonly ProposedChange[], smaller?: FixCandidate): Promise<FixCandidate> {
    const change = reachingTimeline(together(parts), incident.appliedLater);
    trials.tell(`trying change ${tried.size + 1} of ${tried.size + Math.max(1, untried.size)}`);
    const candidate = { parts, change, smaller, prevention: await tryPrevention(trials, change.edits, baseline) };
    tried.set(keyOf(parts), candidate);
    return candidate;
  }

  /** A part that only a later run showed the need for may be enough by itself. */
  async function withoutIdleParts(candidate: FixCandidate): Promise<FixCandidate> {
    const last = candidate.parts.slice(-1);
    if (!candidate.prevention.prevents || tried.has(keyOf(last))) return candidate;
    const alone = await tryOne(last);
    return alone.prevention.prevents ? alone : candidate;
  }

  /** The larger form of a change that fails waits its turn behind the other changes. */
  async function* tryEach(lists: readonly ProposedChange[][]): AsyncGenerator<FixCandidate> {
    const queue = new Map<string, Pick<FixCandidate, "parts" | "smaller">>();
    const enqueue = (parts: readonly ProposedChange[], smaller?: FixCandidate) => {
      const key = keyOf(parts);
      if (tried.has(key) || queue.has(key) || parts.some(preventsAlone) || overwriteEachOther(parts)) return;
      queue.set(key, { parts, smaller });
      untried.add(together(parts).title);
    };
    for (const parts of lists) enqueue(parts);
    for (const { parts, smaller } of queue.values()) {
      const candidate = await withoutIdleParts(await tryOne(parts, smaller));
      untried.delete(together(parts).title);
      yield candidate;
      const { larger } = parts.at(-1)!;
      if (larger && !candidate.prevention.prevents) enqueue(parts.with(-1, larger), candidate);
    }
  }

  const changes = changesFor(incident);
  yield* tryEach(changes.map((change) => [change]));

  // A spread rule, say, evens the pods out but strands some, and that run shows where a node is missing.
  let continued = 0;
  for (const { parts, change, prevention, smaller } of tried.values()) {
    if (continued === MOST_CONTINUED || [...tried.values()].some(isHarmless)) break;
    if (prevention.prevents || !prevention.partly || parts.length === MOST_PARTS) continue;
    if (smaller && !smaller.prevention.prevents && smaller.prevention.partly) continue;
    continued++;
    const edits = { ...change.edits };
    const rest = await Incident.of(trials.resolve(edits), await trials.prepare(edits), prevention.partly.start);
    yield* tryEach(changesFor(rest).map((next) => [...parts, next]));
  }

  // Two changes may do together what neither does at all.
  if ([...tried.values()].some((candidate) => isHarmless(candidate) && !candidate.change.tradeOff)) return;
  yield* tryEach(pairsOf(changes.filter((change) => !preventsAlone(change))).slice(0, MOST_PAIRS));
}
