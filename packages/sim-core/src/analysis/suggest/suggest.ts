// From a violated scenario to the changes that mend it, each one tried and none taken on trust.
import type { Chooser } from "../../engine/chooser.ts";
import { HOUR_MS } from "../../objects/duration.ts";
import type { JsonMap } from "../../objects/json.ts";
import { refOf } from "../../objects/ref.ts";
import type { ScenarioSource } from "../../scenario/scenario.ts";
import type { Extensions } from "../../simulation/prepare.ts";
import { type RunResult, secondsOf } from "../../simulation/result.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { type Change, combined, type Edits } from "./change.ts";
import { Incident } from "./incident.ts";
import { limitChanges } from "./rules/limits.ts";
import { rolloutChanges } from "./rules/rollout.ts";
import { roomChanges } from "./rules/room.ts";
import { spreadingChanges } from "./rules/spreading.ts";
import { type Evidence, Trials } from "./trial.ts";

export interface Fix {
  title: string;
  tradeOff?: string;
  /** The keys of a variant that makes the change. */
  variant: Edits;
  /** In place from the start, it makes every expectation hold. */
  prevents: boolean;
  /** That is so however chance falls; otherwise it is known for the seeds that were tried. */
  proved: boolean;
  /** Why it does not prevent the incident, or why that is not certain. */
  caveat?: string;
  /** Applied after the incident, it ends it. Null when the incident leaves nothing to recover from. */
  recovers: boolean | null;
  /** Timeline actions that recovery needs after the change. */
  followUp: JsonMap[];
  /** With the change in place from the start; the worst over the seeds. */
  totals?: RunResult["totals"];
}

export interface Suggestions {
  scenario: string;
  variant: string;
  /** What is wrong as it stands; null when nothing is. */
  incident: { detail: string; totals: RunResult["totals"] } | null;
  /** Why it cannot be told whether anything is wrong. */
  doubt?: string;
  seeds: number;
  /** The span that totals cover, in seconds. */
  span: number;
  /** Best first. */
  fixes: Fix[];
  failed: { title: string; variant: Edits; detail: string }[];
}

export interface SuggestOptions {
  variant?: string;
  /** How many seeds each candidate must hold on. */
  seeds?: number;
  extensions?: Extensions;
}

/** Among changes that cost the same, those of earlier rules come first: they give up less. */
const RULES = [spreadingChanges, limitChanges, rolloutChanges, roomChanges];
const DEFAULT_SEEDS = 10;
const MOST_PAIRS = 30;

const pairsOf = (changes: readonly Change[]): Change[] =>
  changes.flatMap((first, at) =>
    changes.slice(at + 1).map((second) => ({
      title: `${first.title}, and ${second.title[0]!.toLowerCase()}${second.title.slice(1)}`,
      tradeOff: [...new Set([first.tradeOff, second.tradeOff])].filter(Boolean).join(" ") || undefined,
      edits: combined([first.edits, second.edits]),
    })),
  );

/** Prevention first; then money, or else machines; then disruption. */
function rankOf({ prevents, recovers, totals, tradeOff, followUp }: Fix): number[] {
  const { cost = 0, nodeHours = 0, downtime = 0, evictions = 0, missingReplicaTime = 0 } = totals ?? {};
  return [
    Number(!prevents),
    cost,
    nodeHours,
    downtime,
    evictions,
    missingReplicaTime,
    Number(!!tradeOff),
    Number(!recovers),
    followUp.length,
  ];
}

const byRank = (a: Fix, b: Fix) =>
  rankOf(a)
    .map((value, at) => value - rankOf(b)[at]!)
    .find((difference) => difference !== 0) ?? 0;

export async function suggest(source: ScenarioSource, options: SuggestOptions = {}): Promise<Suggestions> {
  const { variant = "base", seeds = DEFAULT_SEEDS, extensions = {} } = options;
  const resolved = source.resolve(variant);
  const trials = new Trials(
    source,
    variant,
    Array.from({ length: seeds }, (_, at) => resolved.scenario.seed + at),
    extensions,
  );
  const head = { scenario: source.name, variant, seeds };
  const asItStands = await trials.evidenceFor(await trials.prepare());
  if (asItStands.verdict !== "violated") {
    const doubt = asItStands.verdict === "inconclusive" ? asItStands.detail : undefined;
    return { ...head, incident: null, doubt, span: 0, fixes: [], failed: [] };
  }

  const chooser = asItStands.chooser as () => Chooser;
  const incident = new Incident(resolved, await trials.prepare(), chooser());
  trials.spanMs = resolved.scenario.untilMs ?? Math.ceil(incident.world.nowMs / HOUR_MS + 0.5) * HOUR_MS;
  const bad = new Simulation(await trials.prepare(), chooser()).run();
  const added = bad.ending().stuck.filter((blocker) => !bad.prepared.input.isBlocked(blocker));
  const misplaced = incident.workloadsViolating("placed", "spread").map(refOf);
  const stuck = {
    pods: [...new Set(added.flatMap(({ pods = [], problem }) => (problem === "drainBlocked" ? [] : pods)))],
    workloads: [...new Set([...added.map(({ workload }) => workload), ...misplaced])],
  };
  const isLasting = stuck.workloads.length > 0 || bad.ending().loop !== undefined;

  const fixes: Fix[] = [];
  const failed: Suggestions["failed"] = [];
  async function attempt({ title, tradeOff, edits }: Change, alsoForRecovery: boolean): Promise<void> {
    const evidence: Evidence = await trials.prevention(edits);
    const prevents = evidence.verdict !== "violated";
    const followUp =
      isLasting && (prevents || alsoForRecovery) ? await trials.recovery(edits, incident, chooser, stuck) : undefined;
    if (evidence.verdict === "violated" && !followUp) {
      failed.push({ title, variant: edits, detail: evidence.detail });
      return;
    }
    fixes.push({
      title,
      tradeOff,
      variant: edits,
      prevents,
      proved: evidence.verdict === "held" && evidence.proved,
      caveat: evidence.verdict === "held" ? undefined : evidence.detail,
      recovers: isLasting ? followUp !== undefined : null,
      followUp: followUp ?? [],
      totals: "totals" in evidence ? evidence.totals : undefined,
    });
  }

  const changes = RULES.flatMap((rule) => rule(incident));
  for (const change of changes) await attempt(change, true);
  // Two changes may do together what neither does alone.
  if (!fixes.some(({ prevents, tradeOff }) => prevents && !tradeOff)) {
    const useless = changes.filter(({ edits }) => !fixes.some((fix) => fix.prevents && fix.variant === edits));
    const failedAlone = failed.length;
    for (const pair of pairsOf(useless).slice(0, MOST_PAIRS)) await attempt(pair, false);
    failed.length = failedAlone;
  }
  const { totals } = bad.result({ events: false });
  return {
    ...head,
    incident: { detail: asItStands.detail, totals },
    span: secondsOf(trials.spanMs),
    fixes: fixes.sort(byRank),
    failed,
  };
}
