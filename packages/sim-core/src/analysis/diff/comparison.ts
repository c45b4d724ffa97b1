// When two findings are the same one.

import type { Ref } from "../../api/ref.ts";
import { groupBy } from "../../support/collections.ts";
import { keysAccepting, signatureKey } from "../drill/baseline.ts";
import { isTrueOfEveryCluster } from "../drill/groups/cause.ts";
import { worstFirst } from "../drill/result.ts";
import type { DiffFinding } from "./result.ts";

const SLACK_SECONDS = 60;

export const keyOf = ({ signature }: DiffFinding) => signatureKey(signature);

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

/** What the other side must have for it to be no news. A problem may come every time, and this cause of it only by chance. */
export function claimsOf(finding: DiffFinding, samples: readonly (readonly DiffFinding[])[]): DiffFinding[] {
  if (finding.byChance || samples.every((findings) => isAmong(finding, findings))) return [finding];
  return [
    { ...finding, byChance: true },
    { ...finding, rules: [], downtime: 0 },
  ];
}

/** A way in which a finding can be worse than one with the same signature. */
export interface Worsening {
  remark: string;
  isMatchedBy(other: DiffFinding): boolean;
}

const shortfallOf = ({ desired, ready }: DiffFinding) => desired - ready;

/** The objects behind it, and of the workload itself the fields. */
const causesOf = ({ workload, causes }: DiffFinding, edited: ReadonlySet<Ref>): string[] =>
  causes.flatMap(({ fields }) =>
    fields
      .filter(({ object }) => edited.has(object))
      .map(({ object, path }) =>
        object === workload ? String(path.findLast((key) => typeof key === "string")) : object,
      ),
  );

/** What holds of a lasting finding in every sample. Luck decides how many pods a bystander loses, unless `comparesPods`. */
export function worseningsOf(
  finding: DiffFinding,
  samples: readonly (readonly DiffFinding[])[],
  edited: ReadonlySet<Ref>,
  comparesPods: boolean,
): Worsening[] {
  const own = samples.map((findings) => findings.filter((other) => keyOf(other) === keyOf(finding)));
  const causes = own.map((findings) => findings.flatMap((one) => causesOf(one, edited)));
  const byShortfall = (a: DiffFinding, b: DiffFinding) => shortfallOf(a) - shortfallOf(b);
  const least = own.map((findings) => findings.sort(byShortfall).at(-1)!).sort(byShortfall)[0]!;
  const ofPods: Worsening = {
    remark: `This happened before the change too, but it is now worse, with ${shortfallOf(least)} of ${least.desired} pods missing.`,
    isMatchedBy: (other) =>
      shortfallOf(other) >= shortfallOf(least) || other.ready * least.desired <= least.ready * other.desired,
  };
  return [
    ...[...new Set(causes[0])]
      .filter((cause) => causes.every((some) => some.includes(cause)))
      .map((cause) => ({
        remark: `This happened before the change too, but not because of ${cause}.`,
        isMatchedBy: (other: DiffFinding) => causesOf(other, edited).includes(cause),
      })),
    ...(comparesPods && shortfallOf(least) > 0 && !isTrueOfEveryCluster(least) ? [ofPods] : []),
  ];
}

/** From the findings of each sample: the worst of each signature and cause. */
export function formsOf(samples: readonly (readonly DiffFinding[])[]): DiffFinding[] {
  const keysBySample = samples.map((findings) => new Set(findings.map(keyOf)));
  const forms = groupBy(samples.flat().sort(worstFirst), (finding) =>
    [keyOf(finding), finding.rules, isTrueOfEveryCluster(finding)].join("\n"),
  );
  return [...forms.values()].map(([worst]) =>
    keysBySample.every((keys) => keys.has(keyOf(worst!))) ? worst! : { ...worst!, byChance: true },
  );
}

/** One for each signature. Those of the deploy come first, and then the worst. */
export const distinct = (findings: readonly DiffFinding[]): DiffFinding[] =>
  [...groupBy(findings, keyOf).values()]
    .map((same) => same[0]!)
    .sort((a, b) => Number(a.phase === "drill") - Number(b.phase === "drill") || worstFirst(a, b));
