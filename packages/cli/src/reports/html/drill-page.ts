import {
  type DrillResult,
  type Finding,
  type FindingGroup,
  findingsIn,
  groupFindings,
  listed,
  trialPhrases,
  worstStatus,
} from "@simsched/core/internal";
import { downtimeRange, drillClosing, drillNotes, groupLabel } from "../drill-words.ts";
import { htmlDocument } from "./document.tsx";
import type { DrillGroup } from "./page-data.ts";

const MOST_GROUPS = 500;
const MOST_TRIALS_NAMED = 8;

function drillGroup(group: FindingGroup, all: readonly Finding[], kind: DrillGroup["kind"]): DrillGroup {
  const findings = findingsIn(group, all);
  const { trial, detail, ready, desired, causes, lasting } = group.worst;
  return {
    workload: listed(group.workloads),
    label: groupLabel(group),
    kind,
    triggers: trialPhrases(findings, MOST_TRIALS_NAMED),
    trial,
    detail,
    standing: lasting ? `${ready} of ${desired} Ready` : `down for ${downtimeRange(findings)}`,
    causes,
  };
}

export function drillPage(result: DrillResult, interrupted: boolean): string {
  const { scenario, variant, findings, accepted, triedByKind } = result;
  const groups = [
    ...[...result.groups, ...result.notes].map((group) =>
      drillGroup(group, findings, group.worst.lasting ? "lasting" : "passing"),
    ),
    ...groupFindings(accepted).map((group) => drillGroup(group, accepted, "accepted")),
  ];
  const hidden = groups.splice(MOST_GROUPS).length;
  const omissions = hidden > 0 ? [`The ${hidden} mildest problems are left out; \`--output json\` has all.`] : [];
  return htmlDocument(
    {
      command: "drill",
      title: variant === "base" ? scenario : `${scenario}, ${variant}`,
      status: worstStatus([result], interrupted),
      closing: drillClosing(interrupted ? { ...result, status: "ok" } : result),
      interrupted,
      scenarios: [],
      drill: { triedByKind, groups, notes: [...omissions, ...drillNotes(result)] },
    },
    [result],
  );
}
