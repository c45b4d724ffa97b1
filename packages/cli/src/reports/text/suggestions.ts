import { counted, type Fix, figuresFor, listed, type Suggestions } from "@simsched/core/internal";
import { Document, isCollection, visit } from "yaml";
import { columns, indented, joined, paragraph, table } from "./layout.ts";
import { noticeLines } from "./notices.ts";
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

const sentence = (text: string): string => (text.endsWith(".") ? text : `${text}.`);

function effectOf({ prevents, caveat, recovers }: Fix): string {
  if (prevents && caveat) return "may prevent";
  if (recovers) return prevents ? "both" : "recovers";
  return "prevents";
}

function whatItDoes(fix: Fix, seeds: number): string {
  const { prevents, proved, caveat, recovers, followUp, tradeOff } = fix;
  const steps = followUp.flatMap(Object.entries).map(([action, target]) => `${action} ${target}`);
  const prevention = caveat
    ? `It may prevent the incident, but that is not certain: ${caveat}`
    : `It prevents the incident, ${proved ? "however chance falls" : `on ${counted(seeds, "seed")}`}`;
  const recovery =
    steps.length > 0
      ? `It ends one that has happened once you also ${steps.join(", ")}.`
      : "It ends one that has happened.";
  return [
    sentence(prevents ? prevention : `It does not prevent the incident: ${caveat}`),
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
    (fix.prevents && !fix.caveat ? green : yellow)(effectOf(fix)),
    ...amounts(fix.totals),
  ]);
  const head = ["", "change", "effect", ...figures.map(([heading]) => heading)];
  return [
    ...table(head, [["", dim("as it stands"), "", ...amounts(incident!.totals)], ...rows]),
    dim(`Figures are over ${formatSeconds(span)}.`),
  ];
}

function withoutIncident({ doubt, alreadyStuck }: Suggestions): string {
  if (doubt) return `cannot tell whether anything is wrong: ${sentence(doubt)}`;
  return `nothing is violated${alreadyStuck.length > 0 ? " or newly stuck" : ""}, so there is nothing to fix.`;
}

const bulleted = (heading: string, items: readonly string[]): string[] =>
  items.length > 0 ? [bold(heading), ...items.flatMap((item) => columns([["-", item]], 1))] : [];

function closing({ incident, fixes, complete, alreadyStuck }: Suggestions): string[] {
  const sentences = [
    alreadyStuck.length > 0 && `No fix was sought for what is stuck in the input already: ${listed(alreadyStuck)}.`,
    fixes.length > 0 && "Paste a patch under a new entry of `variants` to keep it.",
    !complete && "The budget ran out before everything was tried; a larger --budget goes further.",
    complete &&
      incident &&
      fixes.length === 0 &&
      "None of the changes that simsched knows fixes this; `simsched explain` shows the cause.",
  ].filter(Boolean);
  return sentences.length > 0 ? paragraph("", sentences.join(" ")) : [];
}

export function suggestionsText(suggestions: Suggestions): string[] {
  const { scenario, variant, incident, fixes, failed, untried, unmodelled, seeds } = suggestions;
  const name = bold(variant === "base" ? scenario : `${scenario}, ${variant}`);
  const sections = fixes.map((fix, at) => [
    bold(`${at + 1}. ${fix.title}`),
    ...paragraph("   ", whatItDoes(fix, seeds)),
    ...indented(yamlLines(fix.variant), 5),
  ]);
  return joined([
    paragraph(
      "",
      `${name}${incident?.byChance ? ", by chance" : ""}: ${incident?.detail ?? withoutIncident(suggestions)}`,
    ),
    fixes.length > 0 ? ranking(suggestions) : [],
    ...sections,
    bulleted(
      "Tried, and no fix",
      failed.map(({ title, detail }) => `${title}: ${dim(detail)}`),
    ),
    bulleted("Not tried", untried),
    noticeLines([{ unmodelled, notices: [] }], false),
    [dim(`Kubernetes ${suggestions.kubernetes}.`), ...closing(suggestions)],
  ]);
}
