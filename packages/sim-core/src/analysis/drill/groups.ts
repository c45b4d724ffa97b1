// Like findings, gathered for people to read.

import { nameOfRef, type Ref } from "../../api/ref.ts";
import { groupBy } from "../../support/collections.ts";
import { foldedNames } from "../../support/phrases.ts";
import type { DrillProblem, Finding } from "./result.ts";

/** The trials that hurt one workload in the same way. */
export interface FindingGroup {
  workload: Ref;
  /** Worst first. */
  problems: DrillProblem[];
  lasting: boolean;
  /** The worst finding of each trial. The first speaks for the group. */
  findings: Finding[];
}

const MOST_TRIALS_NAMED = 3;

/** Keeps the order of the findings, which is worst first. */
export function groupFindings(findings: readonly Finding[]): FindingGroup[] {
  const incidents = groupBy(findings, ({ trial, workload, lasting }) => `${trial}\n${workload}\n${lasting}`);
  const alike = groupBy(incidents.values(), (own) => {
    const { workload, lasting, rules, after, disruption } = own[0]!;
    const isRollout = ["restart", "patch", "apply"].some((action) => action in disruption);
    const manner = lasting
      ? [own.map(({ problem }) => problem), rules, isRollout, after !== undefined]
      : [own[0]!.problem];
    return [workload, ...manner].join("\n");
  });
  return [...alike.values()].map((same) => {
    const { workload, lasting } = same[0]![0]!;
    return {
      workload,
      problems: same[0]!.map(({ problem }) => problem),
      lasting,
      findings: same.map((own) => own[0]!),
    };
  });
}

const placeOf = ({ disruption }: Finding) => nameOfRef(String(Object.values(disruption)[0]));

function phraseOf(kind: string, findings: readonly Finding[], most: number): string {
  if (/^\w+ (?:node|zone)$/.test(kind)) return `${kind} ${foldedNames(findings.map(placeOf), most)}`;
  const named = findings.slice(0, most).map(({ trial }) => trial);
  return named.join("; ") + (findings.length > most ? ` and ${findings.length - most} more` : "");
}

/** `drain node worker-1..3`, `restart Deployment/default/web`: a phrase for each kind of trial. */
export function trialPhrases(findings: readonly Finding[], most = MOST_TRIALS_NAMED): string[] {
  return [...groupBy(findings, ({ signature, byChance }) => `${signature.on} ${byChance}`).values()].map((own) => {
    const { signature, byChance } = own[0]!;
    return phraseOf(signature.on, own, most) + (byChance ? " (by chance)" : "");
  });
}
