// The verdict on each expectation of a run, given what the run could not simulate.
import type { Notice } from "../../engine/notices.ts";
import type { Judgement } from "../../expectations/check.ts";
import type { Expectation } from "../../expectations/expectation.ts";
import type { SourceLocation } from "../../support/input-error.ts";
import { once } from "../../support/memo.ts";
import type { Simulation } from "../simulation.ts";
import { type Declared, declaredFor } from "../verdict.ts";
import { activityIn } from "./activity.ts";
import { doubted, idsOf, notAssumed, notModelled } from "./doubts.ts";
import { noticesAgainst, type Question } from "./impact.ts";
import { judgeNothingStuck } from "./nothing-stuck.ts";
import { questionOf } from "./questions.ts";

export interface ExpectationJudgement extends Judgement {
  name: string;
  declared: Declared;
  excused?: true;
  location?: SourceLocation;
  /** What is not modelled and could change the verdict. */
  against: readonly Notice[];
}

/** Makes a judgement inconclusive where something that is not modelled could change the answer to its question. */
export type Qualify = (judgement: Judgement, question: Question) => Judgement & { against: readonly Notice[] };

function qualifierOf(simulation: Simulation): Qualify {
  const { world, prepared, ranAway } = simulation;
  const { scenario, existing } = prepared;
  const unmodelled = notAssumed(simulation.notices(), scenario.assume);
  const activity = once(() => activityIn(world, existing, scenario.nodeGroups.length > 0));
  return (judgement, question) => {
    const { verdict } = judgement;
    if (verdict === "inconclusive")
      return { ...judgement, against: noticesAgainst("held", question, unmodelled, activity) };
    if (verdict === "held" && ranAway)
      return { ...doubted(judgement, "a runaway loop ended the run early"), against: [] };
    const against = noticesAgainst(verdict, question, unmodelled, activity);
    return { ...(against.length > 0 ? doubted(judgement, notModelled(idsOf(against))) : judgement), against };
  };
}

/** The scenario's own in their order, and then `nothing-newly-stuck`. */
export function judgementsOf(simulation: Simulation): ExpectationJudgement[] {
  const { world, prepared } = simulation;
  const qualify = qualifierOf(simulation);
  const labelsOf = ({ name, location }: Expectation) => ({
    name,
    location,
    declared: declaredFor(prepared.scenario, name),
  });
  const own = prepared.followers.map(({ expectation, judge }) => ({
    ...labelsOf(expectation),
    ...qualify(judge(world, simulation.ending()), questionOf(expectation, simulation)),
  }));
  return [...own, judgeNothingStuck(simulation, qualify)];
}
