// For a pull-request comment or a job summary.
import { type Decision, worstStatus } from "@simsched/core/internal";
import { safeText } from "../safe-text.ts";
import { rejectionsOf } from "./decision.ts";
import { type Cell, expectationNames, INTERRUPTED, type ResultTable, type Row, STATUS_WORDS } from "./result-table.ts";

export const MARKS = { ok: "✅", failed: "❌", inconclusive: "❔" };
const WORD_JOINER = "&#8288;";

/** Users' text as text: no markup, and none of the mentions, issue links and bare links that GitHub would make. */
export const markdownText = (text: string): string =>
  safeText(text)
    .trim()
    .replace(/[\\`*_[\]<>|~&#!$]|^[-+=:]|(?<=^\d+)[.)]/g, "\\$&")
    .replace(/[@#]|:(?=\/\/|[\w+-]+:)|www(?=\.)/gi, `$&${WORD_JOINER}`);

/** Indented, as a block of code under a list item, which no character of it can end. */
const codeInItem = (line: string) => `      ${safeText(line)}\n`;

/** Cells are Markdown already. */
export function markdownTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export const markdownDetails = (summary: string, items: readonly string[]): string[] =>
  items.length > 0 ? [`<details><summary>${summary}</summary>\n\n${items.join("\n")}\n\n</details>`] : [];

const decisionBlocks = (decision: Decision): string[] => [
  `**${markdownText(decision.headline)}** ${markdownText([...decision.advice, decision.caveat ?? ""].join(" "))}`.trim(),
  rejectionsOf(decision)
    .map((sentence) => `- ${markdownText(sentence)}`)
    .join("\n"),
];

function section({ scenario, description, decision, rows, span, notes }: ResultTable): string[] {
  const names = expectationNames(rows);
  const figures = Object.keys(rows[0]!.figures);
  const verdict = (cell: Cell | undefined) =>
    !cell ? "" : cell.status === "ok" ? cell.verdict : `**${cell.verdict}** ${MARKS[cell.status]}`;
  const line = (row: Row) => [
    markdownText(row.variant),
    ...names.map((name) => verdict(row.cells.find((cell) => cell.name === name))),
    ...figures.map((figure) => row.figures[figure]!),
    `${MARKS[row.status]} ${STATUS_WORDS[row.status]}`,
  ];
  const items = (isWanted: (cell: Cell) => boolean) =>
    rows.flatMap(({ variant, cells }) =>
      cells
        .filter(isWanted)
        .map(
          ({ name, verdict, detail, command }) =>
            `- **${markdownText(`${variant}: ${name}`)}** ${verdict}: ${markdownText(detail)}${command ? `\n\n${codeInItem(command)}` : ""}`,
        ),
    );
  return [
    `### ${MARKS[worstStatus(rows)]} ${markdownText(scenario)}`,
    markdownText(description ?? ""),
    ...(decision ? decisionBlocks(decision) : []),
    markdownTable(["variant", ...names.map(markdownText), ...figures, "result"], rows.map(line)),
    markdownText(span ?? ""),
    items(({ status }) => status !== "ok").join("\n"),
    ...markdownDetails(
      "Violated, as declared",
      items(({ status, isMet }) => status === "ok" && !isMet),
    ),
    ...markdownDetails(
      "What this rests on",
      notes.map((note) => `- ${markdownText(note)}`),
    ),
  ];
}

export function markdownReport(sheets: readonly ResultTable[], interrupted: boolean): string {
  const blocks = [interrupted ? `**${INTERRUPTED}**` : "", ...sheets.flatMap(section)];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
