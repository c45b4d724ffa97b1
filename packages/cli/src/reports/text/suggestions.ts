import { counted, type Fix, figuresFor, listed, type Suggestions } from "@simsched/core/internal";
import type { FixDiff } from "../../fix-diff/fix-diff.ts";
import { columns, indented, joined, paragraph, table } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, green, red, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";
import { yamlLines } from "./yaml-lines.ts";

export type SuggestionsReport = Omit<Suggestions, "fixes"> & { fixes: (Fix & FixDiff)[] };
type ShownFix = Fix & FixDiff & { diffLines: string[] };
type ShownSuggestions = Omit<Suggestions, "fixes"> & { fixes: ShownFix[] };

const sentence = (text: string): string => (text.endsWith(".") ? text : `${text}.`);

function effectOf({ prevents, caveat, recovers }: Fix): string {
  if (prevents && caveat) return "may prevent";
  if (recovers) return prevents ? "prevents, recovers" : "recovers";
  return "prevents";
}

function preventionWords({ prevents, proved, caveat }: Fix, seeds: number): string {
  if (!prevents) return sentence(`Does not prevent the incident: ${caveat}`);
  if (caveat) return sentence(`May prevent the incident, but that is not certain: ${caveat}`);
  return `Prevents the incident ${proved ? "in every order of events" : `in each of ${counted(seeds, "run")}`}.`;
}

function recoveryWords({ recovers, followUp }: Fix): string[] {
  if (recovers === null) return [];
  if (!recovers) return ["Does not help once it has happened."];
  const steps = followUp.flatMap(Object.entries).map(([action, target]) => `${action} ${target}`);
  return [`Recovers once it has happened${steps.length > 0 ? `, if you also ${steps.join(", ")}` : ""}.`];
}

const DIFF_COLOURS: Record<string, (text: string) => string> = { "+": green, "-": red, "@": dim };

function diffSection({ diffLines, directory, whyNoDiff }: ShownFix): string[] {
  if (whyNoDiff) return paragraph("   No diff: ", whyNoDiff);
  const coloured = diffLines.map((line) => DIFF_COLOURS[line[0]!]?.(line) ?? line);
  return [`   As a diff${directory === "." ? "" : `, in ${directory}`}:`, ...indented(coloured, 5)];
}

function fixSection(fix: ShownFix, at: number, seeds: number): string[] {
  return [
    bold(`${at + 1}. ${fix.title}`),
    ...paragraph("   ", [preventionWords(fix, seeds), ...recoveryWords(fix)].join(" ")),
    ...(fix.tradeOff ? paragraph(fix.lastResort ? "   Last resort: " : "   Trade-off: ", fix.tradeOff) : []),
    ...diffSection(fix),
    "   As an entry to paste under variants:",
    // Indented as such an entry usually is.
    ...indented(yamlLines([{ name: `fix-${at + 1}`, ...fix.variant }]), 2),
  ];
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
    ...table(head, [["", dim("no change"), "", ...amounts(incident!.totals)], ...rows]),
    dim(`Figures are over ${formatSeconds(span)}.`),
  ];
}

function withoutIncident({ doubt, alreadyStuck }: Suggestions): string {
  if (doubt) return `cannot tell whether anything is wrong: ${sentence(doubt)}`;
  return `nothing is violated${alreadyStuck.length > 0 ? " or newly stuck" : ""}, so there is nothing to fix.`;
}

const bulleted = (heading: string, items: readonly string[]): string[] =>
  items.length > 0 ? [bold(heading), ...items.flatMap((item) => columns([["-", item]], 1))] : [];

function closing({ incident, fixes, complete, alreadyStuck }: ShownSuggestions): string[] {
  const withDiff = fixes.findIndex(({ whyNoDiff }) => !whyNoDiff) + 1;
  const sentences = [
    alreadyStuck.length > 0 && `Already stuck in the input, so no fix was sought: ${listed(alreadyStuck)}.`,
    withDiff > 0 && `To edit your files, add \`--diff ${withDiff} | git apply\` to this command.`,
    fixes.length > 0 && "To test a fix first, paste it under a new entry of `variants`.",
    !complete && "The time ran out before everything was tried. Raise --budget to try the rest.",
    complete && incident && fixes.length === 0 && "simsched found no fix. `simsched run` shows the cause in full.",
  ].filter(Boolean);
  return sentences.length > 0 ? paragraph("", sentences.join(" ")) : [];
}

/** A diff is split into lines before its text is made safe for a terminal. */
export const asShown = (report: SuggestionsReport): ShownSuggestions => ({
  ...report,
  fixes: report.fixes.map((fix) => ({
    ...fix,
    diffLines: fix.diff?.replaceAll("\t", "  ").trimEnd().split(/\r?\n/) ?? [],
  })),
});

export function suggestionsText(suggestions: ShownSuggestions): string[] {
  const { scenario, variant, incident, fixes, failed, untried, decisions, unmodelled, seeds } = suggestions;
  const name = bold(variant === "base" ? scenario : `${scenario}, ${variant}`);
  return joined([
    paragraph(
      "",
      `${name}${incident?.byChance ? ", by chance" : ""}: ${incident?.detail ?? withoutIncident(suggestions)}`,
    ),
    fixes.length > 0 ? ranking(suggestions) : [],
    ...fixes.map((fix, at) => fixSection(fix, at, seeds)),
    bulleted(
      "For you to decide",
      decisions.map(({ objects, text }) => (objects.length > 0 ? `${listed(objects)}: ${text}` : text)),
    ),
    bulleted(
      "Tried, and no fix",
      failed.map(({ title, detail }) => `${title}: ${dim(detail)}`),
    ),
    bulleted("Not tried", untried),
    noticeLines([{ unmodelled, notices: [] }], false),
    [dim(`Kubernetes ${suggestions.kubernetes}.`), ...closing(suggestions)],
  ]);
}
