// When two findings are the same one.

import { traitsOf } from "../../api/workload.ts";
import { groupBy } from "../../support/collections.ts";
import { keysAccepting, signatureKey } from "../drill/baseline.ts";
import { worstFirst } from "../drill/result.ts";
import type { DiffFinding } from "./result.ts";

const SLACK_SECONDS = 60;

const keyOf = ({ signature }: DiffFinding) => signatureKey(signature);

/** The same problem from the same kind of disruption, with nothing new in its way and no far longer outage. */
export function isAmong(finding: DiffFinding, others: readonly DiffFinding[]): boolean {
  const keys = keysAccepting(finding.signature);
  const alike = others.filter(
    ({ signature }) => signature.workload === finding.signature.workload && keys.includes(signatureKey(signature)),
  );
  const { downtime = 0 } = finding;
  const isAsLong = alike.some(
    (other) => other.downtime === undefined || downtime <= 2 * other.downtime + SLACK_SECONDS,
  );
  return isAsLong && finding.rules.every((rule) => alike.some(({ rules }) => rules.includes(rule)));
}

/** One replica is down while it moves, and a pod that cannot be replaced elsewhere waits for its dead node. */
export function isTrueOfEveryCluster({ workload, lasting, desired, signature, causes }: DiffFinding): boolean {
  if (!lasting) return desired <= 1;
  const waitsForItsNode =
    traitsOf(workload)?.hasStableNames &&
    !causes.some(({ problem }) => problem === "stranded" || problem === "refused");
  return signature.on.startsWith("fail ") && waitsForItsNode === true;
}

/** From the findings of each sample: the worst of each signature and cause. */
export function formsOf(samples: readonly (readonly DiffFinding[])[]): DiffFinding[] {
  const keysBySample = samples.map((findings) => new Set(findings.map(keyOf)));
  const forms = groupBy(samples.flat().sort(worstFirst), (finding) => `${keyOf(finding)}\n${finding.rules}`);
  return [...forms.values()].map(([worst]) =>
    keysBySample.every((keys) => keys.has(keyOf(worst!))) ? worst! : { ...worst!, byChance: true },
  );
}

/** One for each signature. Those of the deploy come first, and then the worst. */
export const distinct = (findings: readonly DiffFinding[]): DiffFinding[] =>
  [...groupBy(findings, keyOf).values()]
    .map((same) => same[0]!)
    .sort((a, b) => Number(a.phase === "drill") - Number(b.phase === "drill") || worstFirst(a, b));
