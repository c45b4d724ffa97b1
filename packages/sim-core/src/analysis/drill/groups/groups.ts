// Findings with one cause, gathered for people to read.

import { nameOfRef } from "../../../api/ref.ts";
import { groupBy } from "../../../support/collections.ts";
import { hashText } from "../../../support/hash.ts";
import { foldedNames } from "../../../support/phrases.ts";
import { type Finding, type FindingGroup, worstFirst } from "../result.ts";
import { causeKey, causeWords, titleOf } from "./cause.ts";
import { ranked } from "./ranking.ts";

const MOST_TRIALS_NAMED = 3;
const LONGEST_NAME = 80;

/** The suffix keeps apart causes whose short names are equal, also when shards export to one folder. */
function nameOf({ cause }: Finding): string {
  const words = causeWords(cause)
    .toLowerCase()
    .match(/[a-z\d]+/g)!;
  return `${words.join("-").slice(0, LONGEST_NAME)}-${hashText(causeKey(cause)).toString(36)}`;
}

/** One for each cause, in the order of their worst findings. */
export function groupFindings(findings: readonly Finding[]): FindingGroup[] {
  return [...groupBy(ranked(findings), ({ cause }) => causeKey(cause)).values()].map((same) => {
    const worst = same[0]!;
    const alongside = same.filter(({ trial, workload }) => trial === worst.trial && workload === worst.workload);
    const workloads = [...new Set(same.map(({ workload }) => workload))];
    return {
      name: nameOf(worst),
      title: titleOf(worst.cause, workloads),
      workloads,
      problems: [...new Set(alongside.sort(worstFirst).map(({ problem }) => problem))],
      worst,
    };
  });
}

/** Worst first. */
export function findingsIn({ worst }: FindingGroup, findings: readonly Finding[]): Finding[] {
  const key = causeKey(worst.cause);
  return ranked(findings.filter(({ cause }) => causeKey(cause) === key));
}

const placeOf = ({ disruption }: Finding) => nameOfRef(String(Object.values(disruption)[0]));

function phraseOf(kind: string, findings: readonly Finding[], most: number): string {
  if (/^\w+ (?:node|zone)$/.test(kind)) return `${kind} ${foldedNames(findings.map(placeOf), most)}`;
  const named = findings.slice(0, most).map(({ trial }) => trial);
  return named.join("; ") + (findings.length > most ? ` and ${findings.length - most} more` : "");
}

/** `drain node worker-1..3`, `restart Deployment/default/web`: a phrase for each kind of trial. */
export function trialPhrases(findings: readonly Finding[], most = MOST_TRIALS_NAMED): string[] {
  const trials = [...groupBy(findings, ({ trial }) => trial).values()].map(
    (same) => same.find(({ byChance }) => !byChance) ?? same[0]!,
  );
  return [...groupBy(trials, ({ signature, byChance }) => `${signature.on} ${byChance}`).values()].map((own) => {
    const { signature, after, byChance } = own[0]!;
    // Pairs have long names, and are of many kinds.
    return (
      phraseOf(signature.on, own, after && most === MOST_TRIALS_NAMED ? 1 : most) + (byChance ? " (by chance)" : "")
    );
  });
}
