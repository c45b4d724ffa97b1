// Which finding is told first: the one that does most harm where it is least expected.

import { groupBy } from "../../../support/collections.ts";
import { type Finding, worstFirst } from "../result.ts";
import { causeKey } from "./cause.ts";

/** By kind of trial. Any other kind is rare. */
const ROUTINE: Record<string, number> = {
  apply: 3,
  restart: 3,
  "drain node": 3,
  upgrade: 3,
  drift: 3,
  "interrupt node": 3,
  "fail node": 2,
  grow: 1,
  "stock-out of a type": 1,
};

const PAIR = -2;

function harmOf({ problem, lasting, cause }: Finding): number {
  // Nobody expects a pod without a controller to outlive its node.
  if (cause.type === "noController") return 2;
  if (problem === "outage") return lasting ? 6 : 4;
  return problem === "degraded" && !lasting ? 2 : 4;
}

function scoreOf(finding: Finding): number {
  const { problem, safeguards, signature, after, byChance } = finding;
  const inVain = problem === "outage" || problem === "degraded" ? Math.min(2, safeguards.length) : 0;
  return harmOf(finding) + inVain + (after ? PAIR : (ROUTINE[signature.on] ?? 0)) - (byChance ? 2 : 0);
}

/** A finding's place depends on its own trial only, so a shard orders its share as the whole is ordered. */
export function ranked(findings: readonly Finding[]): Finding[] {
  const incidents = groupBy(findings, ({ trial, cause }) => `${trial}\n${causeKey(cause)}`);
  return [...incidents.values()]
    .flatMap((together) => {
      const reach = new Set(together.map(({ workload }) => workload)).size;
      return together.map((finding) => ({ finding, reach, score: scoreOf(finding), doubt: finding.doubts ? 1 : 0 }));
    })
    .sort((a, b) => a.doubt - b.doubt || b.score - a.score || b.reach - a.reach || worstFirst(a.finding, b.finding))
    .map(({ finding }) => finding);
}
