// The answer first, then what stands in the way of a better one, then what was tried.
import {
  type Attempt,
  type CapacityResult,
  counted,
  foldedNames,
  groupBy,
  listed,
  type Sizing,
} from "@simsched/core/internal";
import { stuckSection } from "./drill.ts";
import { headroomSections } from "./headroom.ts";
import { columns, joined, paragraph, table } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, green, red, yellow } from "./style.ts";
import { statusWord } from "./verdict-table.ts";
import { waitLines } from "./waits.ts";

const MOST_WAITING_WORKLOADS = 2;

const WHY_NOT_OK = {
  failed: "the change leaves something stuck",
  inconclusive: "not everything could be simulated or tried",
};

const SUPPOSED = { "hpa-max": "every HPA at its maximum", "vpa-target": "every VPA recommendation applied" };

function whatIfLines({ whatIf = [], headroom, status }: CapacityResult): string[] {
  if (whatIf.length === 0) return [];
  const lead = `With ${listed([...new Set(whatIf)].map((name) => SUPPOSED[name]))}`;
  const answers = {
    ok: green("it fits"),
    failed: red("it does not fit"),
    inconclusive: yellow("it is not certain whether it fits"),
  };
  return paragraph("", headroom ? `${lead}, ${answers[status]}.` : `${lead}:`);
}

const nounOf = ({ replicasOf }: CapacityResult) => (replicasOf ? "replica" : "node");

function headline(result: CapacityResult): string {
  const { answer, current = 0, replicasOf, nodesOf, survive } = result;
  const subject = bold(replicasOf ?? nodesOf!);
  const condition = survive ? `, with any one ${survive} gone` : "";
  if (answer === null) return `${subject}: ${red(`no number of ${nounOf(result)}s works`)}${condition}.`;
  const gap = Math.abs(answer - current);
  const change = gap === 0 ? "as many as now" : `${gap} ${answer > current ? "more" : "fewer"} than the ${current} now`;
  const verb = replicasOf ? "fit" : "suffice";
  return `${subject}: ${bold(`${counted(answer, nounOf(result))} ${verb}${answer === 1 ? "s" : ""}`)}${condition}; ${change}.`;
}

function footprintLines({ spared = [], autoscaled = {}, costPerHour }: CapacityResult, verbose: boolean): string[] {
  const groups = Object.entries(autoscaled).map(([group, size]) => `${counted(size, "node")} in ${group}`);
  return [
    ...(spared.length > 0
      ? paragraph("", `That is without ${foldedNames(spared, verbose ? spared.length : undefined)}.`)
      : []),
    ...(groups.length > 0 ? paragraph("", `The autoscaler then keeps ${listed(groups)}.`) : []),
    ...(costPerHour === undefined ? [] : [`All nodes then cost ${costPerHour} an hour.`]),
  ];
}

function limitSection(result: CapacityResult, verbose: boolean): string[] {
  if (!result.limit) return result.answer === 0 ? ["Every pod runs elsewhere."] : [];
  const { count, reason, without, byChance, detail, waits } = result.limit;
  const situation = `${result.answer === null ? "Even with" : "With"} ${count}${without ? `, and ${without} gone` : ""}${byChance ? ", by chance" : ""}`;
  const groups = [...groupBy(waits, ({ workload }) => workload)];
  const told = verbose ? groups : groups.slice(0, MOST_WAITING_WORKLOADS);
  const isSaidBelow = waits.some(({ summary }) => summary === reason);
  return [
    ...paragraph("", `${situation}:${isSaidBelow ? "" : ` ${yellow(reason)}`}`),
    ...(detail ? paragraph("  ", detail) : []),
    ...told.flatMap(([workload, own]) => [`  ${bold(workload)} waits`, ...own.flatMap((wait) => waitLines(wait, 4))]),
    ...(groups.length > told.length ? [dim(`  and ${groups.length - told.length} more; --verbose lists all`)] : []),
  ];
}

/** Neighbouring counts with the same outcome share a line. */
function triedSection({ tried, exhaustive }: Sizing): string[] {
  const runs: Attempt[][] = [];
  for (const attempt of tried) {
    const last = runs.at(-1)?.at(-1);
    if (last?.count === attempt.count - 1 && last.limitedBy === attempt.limitedBy) runs.at(-1)!.push(attempt);
    else runs.push([attempt]);
  }
  const rows = runs.map((run) => [
    [...new Set([run[0]!.count, run.at(-1)!.count])].join(".."),
    run[0]!.limitedBy ?? green("works"),
  ]);
  const gaps = "There were too many counts to try each, so one in the gaps may work too.";
  return ["Tried:", ...columns(rows, 2), ...(exhaustive ? [] : paragraph("  ", yellow(gaps)))];
}

function shapesSection({ shapes }: CapacityResult): string[] {
  if (!shapes) return [];
  const rows = shapes.map(({ name, answer, costPerHour, limitedBy, exhaustive }, position) => [
    position === 0 && costPerHour !== undefined ? green(`${name} (cheapest)`) : name,
    answer === null ? "none works" : `${answer}${exhaustive ? "" : " or fewer"}`,
    String(costPerHour ?? "-"),
    limitedBy ?? "-",
  ]);
  return table(["SHAPE", "NODES", "ALL NODES COST/HOUR", "LIMITED BY"], rows);
}

export function capacityText(result: CapacityResult, verbose: boolean): string[] {
  const { headroom, seed, heldFixed, status } = result;
  const answer = headroom
    ? headroomSections(result.scenario, headroom, verbose)
    : [
        [...paragraph("", headline(result)), ...footprintLines(result, verbose)],
        shapesSection(result),
        limitSection(result, verbose),
        triedSection(result),
      ];
  const samples = result.tried.find(({ count }) => count === result.answer)?.samples ?? 1;
  const runs =
    samples > 1
      ? `The answer held in ${samples} runs from seed ${seed}, with other orders and slow pods. Otherwise:`
      : `${headroom ? "One run" : "One run of each count"}, from seed ${seed};`;
  const basis = `${runs} ${heldFixed.join("; ")}.`;
  return joined([
    whatIfLines(result),
    ...answer,
    stuckSection(
      red("STUCK"),
      result.broken,
      result.whatIf ? "at that size" : "once the manifests are applied",
      verbose,
    ),
    stuckSection(
      yellow("ALREADY STUCK"),
      result.earlier,
      headroom ? "in the input" : "and left out of the question",
      verbose,
    ),
    [...noticeLines([result], verbose), ...paragraph("", basis).map(dim)],
    status === "ok" ? [] : [`${statusWord(status)}: ${WHY_NOT_OK[status]}`],
  ]);
}
