// What holds however chance falls: each expectation proved, violated with a counterexample, or left open.

import { OutOfBudget } from "../../engine/budget.ts";
import { type ChoiceKind, replayChooser } from "../../engine/chooser.ts";
import type { Notice } from "../../engine/notices.ts";
import type { Verdict } from "../../expectations/check.ts";
import { countOf } from "../../objects/collections.ts";
import type { SourceLocation } from "../../objects/input-error.ts";
import { counted } from "../../objects/phrases.ts";
import { isUnscheduled } from "../../objects/pod-state.ts";
import { isPod } from "../../objects/workload.ts";
import { fixedTimings } from "../../simulation/fixed-timings.ts";
import { NOTHING_STUCK, verdictsOf } from "../../simulation/nothing-stuck.ts";
import type { Prepared } from "../../simulation/prepare.ts";
import type { RunResult } from "../../simulation/result.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { type Declared, declaredFor, type Status } from "../../simulation/verdicts.ts";
import { CounterexampleShrinker, type DecisiveChoice } from "./counterexample.ts";
import { type DistinctEnding, endingFrom, endingKey } from "./endings.ts";
import { formatReplayToken } from "./replay-token.ts";
import { search } from "./search.ts";
import { symmetryOf } from "./symmetry.ts";

export interface ExpectationProof {
  name: string;
  verdict: "proved" | "violated" | "inconclusive";
  detail: string;
  declared: Declared;
  location?: SourceLocation;
  /** For a violation: the token that plays it. */
  replay?: string;
  /** For a violation: whether every run was seen to violate it, in a search that completed. */
  always?: boolean;
  choice?: DecisiveChoice;
}

export interface ProofResult {
  scenario: string;
  variant: string;
  ok: boolean;
  status: Status;
  /** States, counting those of passes that had to be repeated. */
  explored: number;
  complete: boolean;
  expectations: ExpectationProof[];
  /** At most the first 100; `endingCount` counts all. */
  endings: DistinctEnding[];
  endingCount: number;
  varied: ChoiceKind[];
  heldFixed: string[];
  unmodelled: RunResult["unmodelled"];
  notices: Notice[];
}

export interface ProveOptions {
  /** Asked often, with the number of states so far. The budget that it was prepared with ends a search too. */
  shouldStop?(explored: number): boolean | Promise<boolean>;
  /** False gives each counterexample as it was found: not shortened, and without its decisive choice. */
  explain?: boolean;
}

interface Witness {
  choices: number[];
  detail: string;
}

/** The first run seen with each verdict. */
type Witnesses = Partial<Record<Verdict, Witness>>;

const MOST_ENDINGS_LISTED = 100;
/** A search that has found a violation leaves the rest of its budget for explaining it. */
const SHARE_FOR_SEARCH = 0.9;

export async function prove(prepared: Prepared, options: ProveOptions = {}): Promise<ProofResult> {
  const { shouldStop = () => false, explain = true } = options;
  const { scenario } = prepared;
  const symmetry = symmetryOf(prepared);
  const subjects = scenario.expect.length > 0 ? scenario.expect : [{ name: NOTHING_STUCK, location: undefined }];
  const witnesses = subjects.map((): Witnesses => ({}));
  const endings = new Map<string, DistinctEnding>();
  const unmodelled = new Map<string, RunResult["unmodelled"][number]>();
  const notices = new Map<string, Notice>();
  const isTimeToExplain = () =>
    prepared.wiring.budget.used() >= SHARE_FOR_SEARCH && witnesses.some(({ violated }) => violated);

  const { explored, complete, varied } = await search(prepared, {
    symmetry,
    reductions: { merging: true, lanes: true },
    shouldStop: (explored) => isTimeToExplain() || shouldStop(explored),
    onEnd(simulation, choices) {
      const result = simulation.result({ events: false });
      for (const [index, { verdict, detail }] of verdictsOf(result).entries()) {
        witnesses[index]![verdict] ??= { choices: choices(), detail };
      }
      for (const entry of result.unmodelled) unmodelled.set(entry.id, entry);
      for (const notice of result.notices) notices.set(notice.id, notice);
      const ending = endingFrom(result, "");
      const key = endingKey(ending, symmetry);
      if (!endings.has(key)) endings.set(key, { ...ending, replay: formatReplayToken(choices()) });
    },
  });

  function conclude({ held, violated, inconclusive }: Witnesses, index: number) {
    if (violated)
      return {
        ...(explain ? explainWithinBudget(prepared, index, violated, held) : asFound(violated)),
        always: complete && !held && !inconclusive,
      };
    if (inconclusive) return { verdict: "inconclusive", detail: inconclusive.detail } as const;
    if (complete && held)
      return {
        verdict: "proved",
        detail: `holds in ${endings.size > 1 ? `all ${endings.size} endings` : "the only ending"}`,
      } as const;
    const progress = `${counted(explored, "state")} and ${counted(endings.size, "ending")}`;
    return { verdict: "inconclusive", detail: `no violation in ${progress}, but the search did not finish` } as const;
  }

  const expectations = subjects.map(
    ({ name, location }, index): ExpectationProof => ({
      name,
      ...conclude(witnesses[index]!, index),
      declared: declaredFor(scenario, name),
      location,
    }),
  );
  const status = proofStatus(expectations);
  return {
    scenario: scenario.name,
    variant: scenario.variant,
    ok: status === "ok",
    status,
    explored,
    complete,
    expectations,
    endings: [...endings.values()].slice(0, MOST_ENDINGS_LISTED),
    endingCount: endings.size,
    varied: [...varied].sort(),
    heldFixed: [...fixedTimings(scenario), ...fixedOrders(prepared)],
    unmodelled: [...unmodelled.values()],
    notices: [...notices.values()],
  };
}

function fixedOrders({ existing }: Prepared): string[] {
  const pending = countOf(existing, (object) => isPod(object) && isUnscheduled(object));
  return pending > 1 ? ["pods that are Pending in the input queue in the order in which it lists them"] : [];
}

const asFound = ({ choices, detail }: Witness) =>
  ({ verdict: "violated", detail, replay: formatReplayToken(choices) }) as const;

function explainWithinBudget(prepared: Prepared, index: number, bad: Witness, good: Witness | undefined) {
  try {
    return refute(prepared, index, bad.choices, good?.choices);
  } catch (error) {
    if (error instanceof OutOfBudget) return asFound(bad);
    throw error;
  }
}

function refute(prepared: Prepared, index: number, bad: readonly number[], good: readonly number[] | undefined) {
  const judge = (simulation: Simulation) => verdictsOf(simulation.result({ events: false }))[index]!;
  const shrinker = new CounterexampleShrinker(prepared, (simulation) => judge(simulation).verdict === "violated");
  const choices = shrinker.shorten(bad);
  const { verdict, detail } = judge(new Simulation(prepared, replayChooser(choices, prepared.scenario.seed)).run());
  const replay = formatReplayToken(choices);
  if (verdict !== "violated") throw new Error(`the counterexample ${replay} does not replay`);
  return { verdict, detail, replay, choice: good && shrinker.decisiveChoice(choices, good) };
}

/** A declared violation, certain or by chance, is met by a counterexample. */
export function proofStatus(expectations: readonly ExpectationProof[]): Status {
  const isContrary = ({ verdict, declared }: ExpectationProof) =>
    verdict === (declared === "held" ? "violated" : "proved");
  if (expectations.some(isContrary)) return "failed";
  return expectations.some(({ verdict }) => verdict === "inconclusive") ? "inconclusive" : "ok";
}
