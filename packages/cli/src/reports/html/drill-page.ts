import {
  changesOfVariant,
  type DrillFix,
  type DrillGroup,
  type DrillResult,
  type Finding,
  type FindingGroup,
  findingsIn,
  groupFindings,
  listed,
  notModelled,
  playDrillFix,
  playDrillGroup,
  type ScenarioSource,
  trialPhrases,
  worstStatus,
} from "@simsched/core/internal";
import { describeFix, downtimeRange, drillClosing, drillNotes, groupLabel, lookFurther } from "../drill-words.ts";
import { formatSeconds } from "../text/time.ts";
import { htmlDocument } from "./document.tsx";
import { type Entry, findingsPart } from "./findings-page.ts";
import type { FindingCase } from "./page-data.ts";

const MOST_NAMED = 8;

/** An outage of 5s and one of 5m have different reasons, so the longest is told too. */
function casesOf(worst: Finding, findings: readonly Finding[]): FindingCase[] {
  const longest = findings.reduce((a, b) => ((b.downtime ?? 0) > (a.downtime ?? 0) ? b : a), worst);
  return [...new Set(worst.lasting ? [worst] : [longest, worst])].map(
    ({ trial, workload, downtime, detail, causes }) => ({
      heading: `After ${trial}${trial.includes(workload) ? "" : `: ${workload}`}${downtime === undefined ? "" : `, for ${formatSeconds(downtime)}`}`,
      detail,
      causes,
    }),
  );
}

function entryOf(group: FindingGroup, among: readonly Finding[]): Entry {
  const { title, workloads, worst } = group;
  const { ready, desired, lasting, doubts } = worst;
  const findings = findingsIn(group, among);
  return {
    title,
    label: groupLabel(group),
    tone: lasting ? "bad" : "unsure",
    standing: lasting ? `${ready} of ${desired} Ready` : `for ${downtimeRange(findings)}`,
    facts: [
      ["hits", listed(workloads, MOST_NAMED)],
      ["on", trialPhrases(findings, MOST_NAMED).join("; ")],
      ...(doubts ? [["but", `${notModelled(doubts)}, and might prevent it.`]] : []),
    ],
    cases: casesOf(worst, findings),
  };
}

const changesOf = ({ variant: edits }: DrillFix, source: ScenarioSource, variant: string) =>
  changesOfVariant(
    source.resolve(variant),
    source.resolve(variant, { ...edits }),
    edits.settings ? [edits.settings] : [],
  );

/** `source` is the means to play a finding. `merge` has none. */
export async function drillPage(result: DrillResult, interrupted: boolean, source?: ScenarioSource): Promise<string> {
  const { scenario, variant, groups, notes, findings, accepted, earlier, triedByKind } = result;
  const weakness = (group: DrillGroup): Entry => {
    const { fix, worst } = group;
    const entry = entryOf(group, findings);
    const advice = fix ? describeFix(fix) : `${fix === null ? "None found yet" : "Not sought"}: ${lookFurther(group)}`;
    if (!source || interrupted) return { ...entry, advice };
    return {
      ...entry,
      advice,
      changes: fix ? changesOf(fix, source, variant) : undefined,
      about: { workload: worst.workload, caption: `What happens to ${worst.workload} on ${worst.trial}.` },
      play: (limits) => playDrillGroup(source, variant, group, limits),
      playFixed: fix ? (limits) => playDrillFix(source, variant, group, limits) : undefined,
    };
  };
  const sections = [
    { heading: "Weaknesses, worst first", entries: groups.map(weakness), isUrgent: true },
    { heading: "True of every cluster", entries: notes.map((group) => entryOf(group, findings)) },
    { heading: "Accepted by the baseline", entries: groupFindings(accepted).map((group) => entryOf(group, accepted)) },
  ];
  return htmlDocument(
    {
      command: "drill",
      title: variant === "base" ? scenario : `${scenario}, ${variant}`,
      status: worstStatus([result], interrupted),
      closing: drillClosing(interrupted ? { ...result, status: "ok" } : result),
      interrupted,
      scenarios: [],
      findings: await findingsPart({ sections, earlier, triedByKind, notes: drillNotes({ ...result, earlier: [] }) }),
    },
    [result],
  );
}
