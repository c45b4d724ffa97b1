import type { DiffFinding, DiffResult } from "@simsched/core/internal";
import { htmlDocument } from "../html/document.tsx";
import type { DrillGroup } from "../html/page-data.ts";
import { changesPhrase, costPhrase, describeFix, describeLine, diffClosing, diffNotes, incidentsOf } from "./words.ts";

const MOST_GROUPS = 500;

const groupsOf = (findings: readonly DiffFinding[], kind?: DrillGroup["kind"]) =>
  incidentsOf(findings).map(({ worst, label, triggers }): DrillGroup => {
    const { workload, lasting, detail, causes, ready, desired, causedBy, fix } = worst;
    return {
      workload,
      label,
      kind: kind ?? (lasting ? "lasting" : "passing"),
      triggers,
      trial: triggers[0]!,
      detail,
      standing: lasting && desired > 0 ? `${ready} of ${desired} Ready` : "",
      causes,
      causedBy: causedBy && describeLine(causedBy),
      fix: fix && describeFix(fix),
    };
  });

export function diffPage(result: DiffResult): string {
  const { findings, resolved, accepted, triedByKind, samples } = result;
  const groups = [...groupsOf(findings), ...groupsOf(resolved, "resolved"), ...groupsOf(accepted, "accepted")];
  const hidden = groups.splice(MOST_GROUPS).length;
  const notes = [
    hidden > 0 ? `${hidden} more are left out; \`--output json\` has all.` : [],
    costPhrase(result) ?? [],
    diffNotes(result),
  ].flat();
  return htmlDocument(
    {
      command: "diff",
      title: `${result.cluster}: ${changesPhrase(result)}`,
      status: result.status,
      closing: diffClosing(result),
      interrupted: false,
      scenarios: [],
      drill: { triedByKind: { deploy: samples.deployed, ...triedByKind }, groups, notes },
    },
    [result],
  );
}
