import {
  counted,
  type Explanation,
  foldedNames,
  formatLocation,
  groupBy,
  holderRows,
  listed,
  type NodeExplanation,
  type PodExplanation,
  type RunEvent,
  type SpreadReport,
  spreadRows,
  totalOf,
} from "@simsched/core/internal";
import { columns, joined, paragraph, table } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, green, red, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";
import { waitLines } from "./waits.ts";

const MOST_ROWS = 8;

const SHORT_NAMES: Record<string, string> = {
  NodeResourcesBalancedAllocation: "BalancedAllocation",
  NodeResourcesFit: "ResourcesFit",
};

const section = (title: string, lines: string[]) => (lines.length > 0 ? [bold(title), ...lines] : []);

function heading(
  label: string,
  name: string,
  at: number | null,
  { summary, variant, kubernetes, seed }: Explanation,
): string[] {
  const when = at === null ? "" : ` at ${formatSeconds(at)}`;
  return [
    `${label}  ${bold(name)}${when} ${dim(`(${variant}, Kubernetes ${kubernetes}, seed ${seed})`)}`,
    ...paragraph("  ", summary),
  ];
}

function labelOf({ pod, node, message, preemption, waits }: PodExplanation): string {
  if (pod === null) return red("NO POD");
  if (node !== null) return green("SCHEDULED");
  if (preemption) return yellow("PREEMPTING");
  return message !== null || waits.some(({ problem }) => problem === "stranded") ? red("PENDING") : dim("NO ATTEMPT");
}

/** Only the plugins that tell the nodes apart get a column. */
function scoreLines({ scores, node }: PodExplanation): string[] {
  const ranked = Object.entries(scores).sort(
    ([a, x], [b, y]) => totalOf(y) - totalOf(x) || +(b === node) - +(a === node),
  );
  const best = ranked[0]?.[1];
  if (!best) return [];
  const telling = Object.keys(best).filter((plugin) => ranked.some(([, other]) => other[plugin] !== best[plugin]));
  const even = Object.entries(best).filter(([plugin]) => !telling.includes(plugin));
  const alike = [...groupBy(ranked, ([name, own]) => `${name === node} ${Object.values(own)}`).values()];
  const rows = alike.slice(0, MOST_ROWS).map((nodes) => {
    const own = nodes[0]![1];
    return [
      foldedNames(
        nodes.map(([name]) => name),
        2,
      ),
      `${totalOf(own)}`,
      ...telling.map((plugin) => `${own[plugin]}`),
    ];
  });
  const hidden = alike.slice(MOST_ROWS).flat().length;
  return [
    ...table(["node", "total", ...telling.map((plugin) => SHORT_NAMES[plugin] ?? plugin)], rows, 2),
    ...(hidden > 0 ? [dim(`  and ${counted(hidden, "node")} with less`)] : []),
    ...(even.length > 0
      ? paragraph("  ", dim(`The same on all: ${even.map((pair) => pair.join(" ")).join(", ")}`))
      : []),
  ];
}

function preemptionLines({ preemption, priority, nodesWithoutVictims }: PodExplanation): string[] {
  if (preemption) {
    const { node, victims, budgetViolations } = preemption;
    const despite = budgetViolations > 0 ? `, ${budgetViolations} of them against a disruption budget` : "";
    return paragraph("  ", `With priority ${priority} it evicts ${listed(victims, MOST_ROWS)} from ${node}${despite}.`);
  }
  if (!nodesWithoutVictims) return [];
  return paragraph(
    "  ",
    `Eviction could help on ${counted(nodesWithoutVictims, "node")}, but no pod there has a priority below ${priority}.`,
  );
}

function spreadLines(report: SpreadReport): string[] {
  const { topologyKey, maxSkew, minDomains, whenUnsatisfiable, selector } = report;
  const terms = [`maxSkew ${maxSkew}`, minDomains && `minDomains ${minDomains}`, whenUnsatisfiable].filter(Boolean);
  const pods = selector ? `Pods with ${selector}` : "No pods (the selector is missing or empty)";
  return [
    ...paragraph("  ", `${pods}, by ${topologyKey} (${terms.join(", ")})`),
    ...columns(spreadRows(report, MOST_ROWS), 4),
  ];
}

/** The scheduler's own defaults are in the scores; they get lines only where they can reject a node. */
const spreadSection = (title: string, reports: SpreadReport[]) =>
  section(
    title,
    reports
      .filter((report) => report.position !== null || report.whenUnsatisfiable === "DoNotSchedule")
      .flatMap(spreadLines),
  );

function eventLines(events: readonly RunEvent[]): string[] {
  const rows = events.map(({ at, reason, message }) => [formatSeconds(at), reason, message]);
  const skipped = ["", "", dim(`${rows.length - MOST_ROWS + 1} more`)];
  return columns(rows.length > MOST_ROWS ? [...rows.slice(0, MOST_ROWS - 3), skipped, ...rows.slice(-2)] : rows, 2);
}

function podSections(explanation: PodExplanation): string[][] {
  const { pod, subject, at, node, details, message, fields, refusals, autoscaler, events, waits, ending } = explanation;
  const sources = fields.map(({ field, writtenBy, location }) => [
    field,
    [writtenBy && `written by ${writtenBy}`, location && dim(formatLocation(location))].filter(Boolean).join("  "),
  ]);
  const refused = refusals.flatMap(({ at, rule, message }) => [
    `  ${formatSeconds(at)}  ${rule}`,
    ...paragraph("    ", message.trim().replaceAll("\\n", " ")),
  ]);
  const told = [explanation.summary, autoscaler?.summary];
  const untold = waits.filter(({ summary, problem }) => !told.includes(summary) && problem !== "refused");
  const holding = waits.find((wait) => wait.holders.length > 0 && !untold.includes(wait));
  const groups = autoscaler?.reasons.map(({ group, text }) => (group ? [group, text] : [text])) ?? [];
  return [
    heading(labelOf(explanation), pod ?? subject, at, explanation),
    section("Scores", scoreLines(explanation)),
    section(node ? "Ruled out" : "Nodes, nearest first", columns(details, 2)),
    section("Room at the end", columns(holding ? holderRows(holding.holders, holding.workload) : [], 2)),
    section("Preemption", preemptionLines(explanation)),
    message ? spreadSection("Spread", explanation.spread) : spreadSection("Spread at the end", explanation.finalSpread),
    section("Refused by admission", refused),
    section("New nodes", autoscaler ? [...paragraph("  ", autoscaler.summary), ...columns(groups, 4)] : []),
    section(
      "Fields behind it",
      columns(
        sources.filter(([, source]) => source !== ""),
        2,
      ),
    ),
    section("Kubernetes says", message ? paragraph("  ", message) : []),
    section(at === null ? "Events" : "Afterwards", eventLines(events)),
    section(
      `At the end (${ending})`,
      untold.flatMap((wait) => waitLines(wait, 2)),
    ),
  ];
}

function nodeSections(explanation: NodeExplanation): string[][] {
  const { subject, at, exists, reasons, bought, events } = explanation;
  const label = exists ? green("PRESENT") : dim("ABSENT");
  return [
    [
      ...heading(label, subject, at, explanation),
      ...columns(
        reasons.map(({ rule, text }) => [rule, text]),
        4,
      ),
    ],
    section("Why this type", bought ? paragraph("  ", `Karpenter launched it ${bought}.`) : []),
    section("Events", eventLines(events)),
  ];
}

export const explanationText = (explanation: Explanation): string[] =>
  joined([
    ...("pod" in explanation ? podSections(explanation) : nodeSections(explanation)),
    noticeLines([explanation], false),
  ]);
