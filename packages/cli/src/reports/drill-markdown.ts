// A drill for a pull-request comment: a line for each group of findings.
import { type DrillResult, groupFindings, trialPhrases } from "@simsched/core/internal";
import { drillClosing, drillNotes, groupLabel } from "./drill-words.ts";
import { markdownDetails, markdownTable, markdownText } from "./markdown.ts";
import { INTERRUPTED, STATUS_WORDS } from "./result-table.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_ROWS = 50;

export function drillMarkdown(result: DrillResult, interrupted: boolean): string {
  const groups = groupFindings(result.findings);
  const rows = groups.slice(0, MOST_ROWS).map((group) => {
    const { workload, findings } = group;
    return [workload, groupLabel(group), trialPhrases(findings).join("; "), findings[0]!.detail].map(markdownText);
  });
  const blocks = [
    `### Drill of ${markdownText(result.scenario)}`,
    interrupted ? `**${INTERRUPTED}**` : "",
    `**${STATUS_WORDS[result.status]}**: ${markdownText(drillClosing(result))}`,
    rows.length > 0 ? markdownTable(["workload", "problem", "on", "cause"], rows) : "",
    groups.length > rows.length ? `And ${groups.length - rows.length} more.` : "",
    ...markdownDetails(
      "What this rests on",
      drillNotes(result).map((note) => `- ${markdownText(note)}`),
    ),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
