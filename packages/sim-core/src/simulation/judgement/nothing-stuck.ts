// `nothing-newly-stuck`, which every run is held to: whatever its expectations say, it breaks nothing for good.

import { nameOfRef, type Ref } from "../../api/ref.ts";
import { held, inconclusive, type Judgement, NOTHING_STUCK, violated } from "../../expectations/check.ts";
import { nextEntryAtMs } from "../../expectations/monitor.ts";
import { BASE_VARIANT } from "../../scenario/format/schema.ts";
import { groupBy } from "../../support/collections.ts";
import { formatDuration } from "../../support/duration.ts";
import { counted } from "../../support/phrases.ts";
import { declaredFor } from "../verdict.ts";
import type { Question } from "./impact.ts";
import { problemsOf, type RunProblem } from "./problems.ts";
import { isTargeted } from "./questions.ts";
import type { ExpectationJudgement, Qualify, Run } from "./run.ts";

type Qualified = ReturnType<Qualify>;

const MOST_PROBLEMS_TOLD = 5;

const newProblemsOf = (simulation: Run): RunProblem[] =>
  problemsOf(simulation.world, simulation.ending()).filter((problem) => !simulation.prepared.input.has(problem));

function describe(problems: readonly RunProblem[]): string {
  const headingOf = ({ kind, workloads: [workload] }: RunProblem) =>
    ({ blocked: `${workload} is stuck. `, loss: `${workload}: `, loop: "" })[kind];
  const parts = [...groupBy(problems, headingOf)].map(
    ([heading, own]) => heading + [...new Set(own.map(({ summary }) => summary))].join(" "),
  );
  const untold = parts.splice(MOST_PROBLEMS_TOLD).length;
  return [...parts, ...(untold > 0 ? [`And ${counted(untold, "more problem")}.`] : [])].join(" ");
}

function judgeProblems(problems: readonly RunProblem[], simulation: Run): Judgement {
  if (problems.length === 0) {
    const dueMs = nextEntryAtMs(simulation.world);
    return dueMs === undefined
      ? held(`the run ends ${simulation.ending().kind}, with nothing newly stuck or lost`)
      : inconclusive(
          `the run ended before the timeline entry at ${formatDuration(dueMs)}; raise the scenario's \`until\``,
        );
  }
  const certain = problems.filter(({ isCertain }) => isCertain);
  return certain.length > 0
    ? violated(describe(certain))
    : inconclusive(`the run ended before it was clear whether this lasts: ${describe(problems)}`);
}

/** One problem that nothing unknown could cure is enough for a violation. */
function judge(problems: readonly RunProblem[], simulation: Run, qualify: Qualify): Qualified {
  const about = (some: readonly RunProblem[]): Question => ({
    check: "stuck",
    isAbout: some.length > 0 ? (ref) => some.some(({ workloads }) => workloads.includes(ref)) : undefined,
  });
  const judged = (some: readonly RunProblem[]) => qualify(judgeProblems(some, simulation), about(some));
  const incurable = problems.filter((problem) => judged([problem]).verdict === "violated");
  return judged(incurable.length > 0 ? incurable : problems);
}

/** What a variant's declared violations are about, and what is stuck in the base too. */
function isExcused({ workloads, blocker }: RunProblem, simulation: Run): boolean {
  const { scenario, stuckInBase } = simulation.prepared;
  const declared = scenario.expect.filter(({ name }) => declaredFor(scenario, name) !== "held");
  const isDeclared = (workload: Ref) =>
    declared.some(({ check, args: { target, node } }) =>
      check === "drained"
        ? blocker?.node !== undefined && nameOfRef(blocker.node) === nameOfRef(node!)
        : target !== undefined && isTargeted(target, workload, simulation),
    );
  return workloads.length > 0 && workloads.every((workload) => isDeclared(workload) || stuckInBase(workload));
}

export function judgeNothingStuck(simulation: Run, qualify: Qualify): ExpectationJudgement {
  const { scenario } = simulation.prepared;
  const name = NOTHING_STUCK;
  const problems = newProblemsOf(simulation);
  const declared = declaredFor(scenario, name);
  const declaresViolation = scenario.violates.length + scenario.sometimesViolates.length > 0;
  if (declared !== "held" || !declaresViolation) return { name, declared, ...judge(problems, simulation, qualify) };

  // A base that declares a violation is the incident.
  if (scenario.variant !== BASE_VARIANT) {
    const others = judge(
      problems.filter((problem) => !isExcused(problem, simulation)),
      simulation,
      qualify,
    );
    if (others.verdict !== "held") return { name, declared, ...others };
  }
  return { name, declared: "either", excused: true, ...judgeProblems(problems, simulation), against: [] };
}
