import type { Fix, Suggestions } from "@simsched/core/analysis/suggest/suggest";
import { counted } from "@simsched/core/objects/phrases";
import { Document, isCollection, visit } from "yaml";
import { figuresFor } from "../run-sheet.ts";
import { columns, indented, joined, paragraph, table } from "./layout.ts";
import { bold, dim, green, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";

const WIDEST_ON_ONE_LINE = 90;

/** Small maps and lists go on one line, as in a hand-written scenario. */
function yamlLines(value: unknown): string[] {
  const document = new Document(JSON.parse(JSON.stringify(value)));
  visit(document, (_, node, parents) => {
    if (isCollection(node) && parents.length > 3) node.flow = JSON.stringify(node).length <= WIDEST_ON_ONE_LINE;
  });
  return document.toString({ lineWidth: 0 }).trimEnd().split("\n");
}

function effectOf({ prevents, recovers }: Fix): string {
  if (recovers) return prevents ? "both" : "recovers";
  return "prevents";
}

function whatItDoes(fix: Fix, seeds: number): string {
  const { prevents, proved, caveat, recovers, followUp, tradeOff } = fix;
  const steps = followUp.flatMap(Object.entries).map(([action, target]) => `${action} ${target}`);
  const evidence = caveat
    ? `as far as can be told: ${caveat}`
    : proved
      ? "however chance falls"
      : `on ${counted(seeds, "seed")}`;
  const recovery =
    steps.length > 0
      ? `It ends one that has happened once you also ${steps.join(", ")}.`
      : "It ends one that has happened.";
  return [
    prevents ? `It prevents the incident, ${evidence}.` : `It does not prevent the incident: ${caveat}.`,
    recovers ? recovery : recovers === false && "It does not end one that has happened.",
    tradeOff,
  ]
    .filter(Boolean)
    .join(" ");
}

function ranking({ incident, fixes, span }: Suggestions): string[] {
  const figures = figuresFor([incident!, ...fixes].flatMap(({ totals }) => totals ?? []));
  const amounts = (totals: Fix["totals"]) => figures.map(([, key, format]) => (totals ? format(totals[key]) : "-"));
  const rows = fixes.map((fix, at) => [
    `${at + 1}`,
    fix.title,
    (fix.prevents ? green : yellow)(effectOf(fix)),
    ...amounts(fix.totals),
  ]);
  const head = ["", "change", "effect", ...figures.map(([heading]) => heading)];
  return [
    ...table(head, [["", dim("as it stands"), "", ...amounts(incident!.totals)], ...rows]),
    dim(`Figures are over ${formatSeconds(span)}.`),
  ];
}

export function suggestionsText(suggestions: Suggestions): string[] {
  const { scenario, variant, incident, doubt, fixes, failed, seeds } = suggestions;
  const name = bold(variant === "base" ? scenario : `${scenario}, ${variant}`);
  if (!incident)
    return paragraph(
      "",
      `${name}: ${doubt ? `cannot tell whether anything is wrong. ${doubt}` : "nothing is violated, so there is nothing to mend."}`,
    );
  const sections = fixes.map((fix, at) => [
    bold(`${at + 1}. ${fix.title}`),
    ...paragraph("   ", whatItDoes(fix, seeds)),
    ...indented(yamlLines(fix.variant), 5),
  ]);
  const rejected =
    failed.length > 0
      ? [
          bold("Tried, and no help"),
          ...failed.flatMap(({ title, detail }) => columns([["-", `${title}. ${dim(detail)}`]], 1)),
        ]
      : [];
  const closing =
    fixes.length > 0
      ? "Paste a patch under a new entry of `variants` to keep it."
      : "None of the changes that simsched knows mends this; `simsched explain` shows the cause.";
  return joined([
    paragraph("", `${name}: ${incident.detail}`),
    fixes.length > 0 ? ranking(suggestions) : [],
    ...sections,
    rejected,
    paragraph("", closing),
  ]);
}
