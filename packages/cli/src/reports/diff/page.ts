import type { DiffFinding, DiffResult, Playback } from "@simsched/core/internal";
import { htmlDocument } from "../html/document.tsx";
import { type Entry, findingsPart, type Limits } from "../html/findings-page.ts";
import {
  changesPhrase,
  costPhrase,
  describeDoubts,
  describeFix,
  describeLine,
  diffClosing,
  diffNotes,
  type Incident,
  incidentsOf,
  whenOf,
} from "./words.ts";

export type PlayFinding = (finding: DiffFinding, limits: Limits) => Promise<Playback | undefined>;

function entryOf(incident: Incident): Entry {
  const { worst, label, triggers } = incident;
  const { workload, lasting, detail, causes, ready, desired, causedBy, fix, remark, doubts } = worst;
  const facts = {
    "caused by": causedBy && describeLine(causedBy),
    on: whenOf(incident),
    note: remark,
    doubt: doubts && describeDoubts(doubts),
  };
  return {
    title: workload,
    label,
    tone: lasting ? "bad" : "unsure",
    standing: lasting && desired > 0 ? `${ready} of ${desired} Ready` : "",
    advice: fix && describeFix(fix),
    facts: Object.entries(facts).flatMap(([name, text]) => (text ? [[name, text]] : [])),
    cases: [{ heading: `After ${triggers[0]}`, detail, causes }],
  };
}

export async function diffPage(result: DiffResult, play: PlayFinding): Promise<string> {
  const { findings, resolved, accepted, earlier, triedByKind, samples } = result;
  const played = (incident: Incident): Entry => ({
    ...entryOf(incident),
    about: {
      workload: incident.worst.workload,
      caption: `What happens to ${incident.worst.workload} on ${incident.triggers[0]}.`,
    },
    play: (limits) => play(incident.worst, limits),
  });
  const mended = (incident: Incident): Entry => ({ ...entryOf(incident), tone: "good" });
  const sections = [
    { heading: "New problems, worst first", entries: incidentsOf(findings).map(played), isUrgent: true },
    { heading: "Resolved by the change", entries: incidentsOf(resolved).map(mended) },
    { heading: "Accepted by the baseline", entries: incidentsOf(accepted).map(entryOf) },
  ];
  const notes = [costPhrase(result) ?? [], diffNotes({ ...result, earlier: [] })].flat();
  return htmlDocument(
    {
      command: "diff",
      title: `${result.cluster}: ${changesPhrase(result)}`,
      status: result.status,
      closing: diffClosing(result),
      interrupted: false,
      scenarios: [],
      findings: await findingsPart({
        sections,
        earlier,
        triedByKind: { deploy: samples.deployed, ...triedByKind },
        notes,
      }),
    },
    [result],
  );
}
