// A drill for a pull-request comment: a line for each cause.
import { type DrillResult, findingsIn, listed, trialPhrases } from "@simsched/core/internal";
import { describeFix, drillClosing, drillNotes, groupLabel, lookFurther, noteRemark } from "./drill-words.ts";
import { markdownDetails, markdownTable, markdownText } from "./markdown.ts";
import { INTERRUPTED, STATUS_WORDS } from "./result-table.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_ROWS = 50;

export function drillMarkdown(result: DrillResult, interrupted: boolean): string {
  const { groups, notes, findings } = result;
  const rows = groups.slice(0, MOST_ROWS).map((group) => {
    const { workloads, title, worst, fix } = group;
    const on = trialPhrases(findingsIn(group, findings)).join("; ");
    const next = fix ? describeFix(fix) : `To look for one, ${lookFurther(group)}`;
    return [listed(workloads), groupLabel(group), on, `${title}. ${worst.detail}`, next].map(markdownText);
  });
  const usual = notes.map((note) => {
    const remark = noteRemark(findingsIn(note, findings));
    return `- ${markdownText(`${note.title}${remark && ` (${remark})`}: ${listed(note.workloads)}`)}`;
  });
  const blocks = [
    `### Drill of ${markdownText(result.scenario)}`,
    interrupted ? `**${INTERRUPTED}**` : "",
    `**${STATUS_WORDS[result.status]}**: ${markdownText(drillClosing(result))}`,
    rows.length > 0 ? markdownTable(["workload", "problem", "on", "cause", "fix"], rows) : "",
    groups.length > rows.length ? `And ${groups.length - rows.length} more.` : "",
    usual.length > 0 ? `True of every cluster:\n\n${usual.join("\n")}` : "",
    ...markdownDetails(
      "What this rests on",
      drillNotes(result).map((note) => `- ${markdownText(note)}`),
    ),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
