import type { Judgement } from "../../expectations/check.ts";
import type { Expectation } from "../../expectations/expectation.ts";
import { canAddNodes } from "../../provisioning/provisioners.ts";
import { once } from "../../support/memo.ts";
import { declaredFor } from "../verdict.ts";
import { activityIn } from "./activity.ts";
import { doubted, idsOf, notAssumed, notModelled } from "./doubts.ts";
import { noticesAgainst } from "./impact.ts";
import { judgeNothingStuck } from "./nothing-stuck.ts";
import { questionOf } from "./questions.ts";
import type { ExpectationJudgement, Qualify, Run } from "./run.ts";

function qualifierOf(simulation: Run): Qualify {
  const { world, prepared, ranAway } = simulation;
  const { scenario, existing } = prepared;
  const unmodelled = notAssumed(simulation.notices(), scenario.assume);
  const activity = once(() => activityIn(world, existing, canAddNodes(scenario)));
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

const namingWindow = ({ window, ...judgement }: Judgement): Judgement =>
  window ? { ...judgement, detail: `${window}, ${judgement.detail}` } : judgement;

/** The scenario's own in their order, and then `nothing-newly-stuck`. */
export function judgementsOf(simulation: Run): ExpectationJudgement[] {
  const { world, prepared } = simulation;
  const qualify = qualifierOf(simulation);
  const labelsOf = ({ name, location }: Expectation) => ({
    name,
    location,
    declared: declaredFor(prepared.scenario, name),
  });
  const own = prepared.monitors.map(({ expectation, judge }) => ({
    ...labelsOf(expectation),
    ...qualify(namingWindow(judge(world, simulation.ending())), questionOf(expectation, simulation)),
  }));
  return [...own, judgeNothingStuck(simulation, qualify)];
}
