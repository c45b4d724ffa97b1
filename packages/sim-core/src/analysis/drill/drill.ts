// Tries each disruption on a cluster, to find the incident that nobody has written down.

import type { Locate, Scenario, ScenarioSource } from "../../scenario/scenario.ts";
import { heldFixedIn } from "../../simulation/fixed-timings.ts";
import { type Doubts, doubtsOf, idsToAssume, joinDoubts } from "../../simulation/judgement/doubts.ts";
import type { Extensions } from "../../simulation/prepare.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import { locateWaits, waitOf } from "../../simulation/result/waits.ts";
import { conclusionOf, type Outcome, UNKNOWN } from "../../simulation/verdict.ts";
import { groupBy, sumOf } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { type Baseline, keysAccepting, signatureKey } from "./baseline.ts";
import { DrillRunner, type Played } from "./drill-runner.ts";
import { isTrueOfEveryCluster } from "./groups/cause.ts";
import { withFixes } from "./groups/fixes.ts";
import { groupFindings } from "./groups/groups.ts";
import { replayOf } from "./groups/reproduction.ts";
import { kindOfTrial, nameOfTrial, type PlanOptions } from "./plan.ts";
import type { DrillGroup, FindingGroup } from "./result.ts";
import { type DrillResult, type Finding, hasNodes, worstFirst } from "./result.ts";

export interface DrillOptions extends PlanOptions {
  /** An outage that ends within this time is no finding. */
  toleratedOutageMs?: number;
  baseline?: Baseline;
  /** Gives causes their file and line. */
  locate?: Locate;
  /** That of the scenario. With it, fixes are sought. */
  source?: ScenarioSource;
  extensions?: Extensions;
}

const NEVER_SETTLES = {
  kind: "warning",
  id: "drill/restless",
  message: "Left alone, the cluster never comes to rest; `simsched run` tells why. Only what stays stuck is reported.",
} as const;

function verdictOf(facts: Doubts & Pick<DrillResult, "findings" | "unsettled" | "triedByKind">, isCutShort: boolean) {
  const isUnsure = isCutShort || !hasNodes(facts) || facts.unsettled.length > 0 || idsToAssume([facts]).length > 0;
  const found = facts.findings.map(({ doubts }): Outcome => (doubts ? UNKNOWN : { verdict: "violated" }));
  return conclusionOf(isUnsure ? [...found, UNKNOWN] : found);
}

function groupsAndNotes(
  findings: readonly Finding[],
  rest: (group: FindingGroup) => Pick<DrillGroup, "replay" | "fix">,
) {
  const all = groupFindings(findings).map((group): DrillGroup => ({ ...group, ...rest(group) }));
  return {
    groups: all.filter(({ worst }) => !isTrueOfEveryCluster(worst)),
    notes: all.filter(({ worst }) => isTrueOfEveryCluster(worst)),
  };
}

/** From all of the trials, or from a share of them. `isCutShort` when some of the share is missing. */
export function conclude(
  runner: DrillRunner,
  played: readonly Played[],
  { toleratedOutageMs = 0, baseline, locate = () => undefined }: DrillOptions,
  isCutShort = false,
): DrillResult {
  const { scenario, start, cluster, plan, isLeftToOneSeed } = runner;
  const found = played
    .flatMap(({ result }) => result.findings)
    .filter(({ downtime }) => downtime === undefined || downtime > secondsOf(toleratedOutageMs))
    .map((finding) => ({ ...finding, causes: locateWaits(finding.causes, locate) }))
    .sort(worstFirst);
  const entries = baseline?.accepted ?? [];
  const acceptedKeys = new Set(entries.map(signatureKey));
  const isAccepted = ({ signature }: Finding) => keysAccepting(signature).some((key) => acceptedKeys.has(key));
  const foundKeys = new Set(found.flatMap(({ signature }) => keysAccepting(signature)));
  const planned = [...new Set(plan.trials.map((trial) => kindOfTrial(plan, trial)))];
  const byKind = groupBy(played, ({ item }) => kindOfTrial(plan, item));
  const findings = found.filter((finding) => !isAccepted(finding));
  const byName = new Map(played.map((trial) => [nameOfTrial(plan, trial.item), trial]));

  const facts = {
    tried: played.length,
    samples: sumOf(played, ({ result }) => result.samples),
    triedByKind: Object.fromEntries(planned.map((kind) => [kind, byKind.get(kind)?.length ?? 0])),
    findings,
    ...groupsAndNotes(findings, ({ worst }) => ({ replay: replayOf(runner, byName.get(worst.trial)!, worst) })),
    fixesSought: 0,
    accepted: found.filter(isAccepted),
    stale: isCutShort
      ? []
      : entries.filter((entry) => planned.includes(entry.on) && !foundKeys.has(signatureKey(entry))),
    earlier: locateWaits(
      start.blockers.map((blocker) => waitOf(start.simulation.world, blocker, true)),
      locate,
    ),
    unsettled: played.flatMap(({ item, result }) => (result.isConclusive ? [] : nameOfTrial(plan, item))).sort(),
    skipped: plan.skipped,
    heldFixed: [
      ...heldFixedIn(scenario),
      ...(isLeftToOneSeed ? ["pods that the input does not place are where this seed puts them"] : []),
      ...(cluster.simulation.world.store.count("CronJob") > 0 ? ["CronJobs start no new Jobs"] : []),
    ],
    ...joinDoubts([
      doubtsOf(
        [...cluster.simulation.notices(), ...(cluster.isAtRest ? [] : [NEVER_SETTLES])],
        scenario.assume,
        new Map(),
      ),
      ...played.map(({ result }) => result),
    ]),
  };
  const { name, variant, seed } = scenario;
  return { scenario: name, variant, seed, ...verdictOf(facts, isCutShort), ...facts };
}

/** The whole, from the results of all its shares. */
export function joinDrills(parts: readonly DrillResult[], isCutShort: boolean): DrillResult {
  const first = parts[0]!;
  const total = (kind: string) => sumOf(parts, ({ triedByKind }) => triedByKind[kind] ?? 0);
  const staleKeys = parts.map(({ stale }) => new Set(stale.map(signatureKey)));
  const findings = parts.flatMap((part) => part.findings).sort(worstFirst);
  // The share that has a group's worst trial has it as the worst of its own group too.
  const keyOf = ({ name, worst }: FindingGroup) => `${name} ${worst.trial}`;
  const shared = new Map(parts.flatMap(({ groups, notes }) => [...groups, ...notes]).map((one) => [keyOf(one), one]));
  const { groups, notes } = groupsAndNotes(findings, (group) => {
    const { replay, fix } = shared.get(keyOf(group))!;
    return fix === undefined ? { replay } : { replay, fix };
  });
  const facts = {
    tried: sumOf(parts, ({ tried }) => tried),
    samples: sumOf(parts, ({ samples }) => samples),
    triedByKind: Object.fromEntries(Object.keys(first.triedByKind).map((kind) => [kind, total(kind)])),
    findings,
    groups: groups.map(({ fix, ...group }, rank) =>
      rank < first.fixesSought && fix !== undefined ? { ...group, fix } : group,
    ),
    notes,
    accepted: parts.flatMap(({ accepted }) => accepted).sort(worstFirst),
    stale: first.stale.filter((entry) => staleKeys.every((keys) => keys.has(signatureKey(entry)))),
    unsettled: parts.flatMap(({ unsettled }) => unsettled).sort(compareText),
    ...joinDoubts(parts),
  };
  return { ...first, ...verdictOf(facts, isCutShort), ...facts };
}

/** The scenario's timeline and expectations play no part. Throws `InputError`. */
export async function drill(scenario: Scenario, options: DrillOptions = {}): Promise<DrillResult> {
  const runner = await DrillRunner.of(scenario, options, options.extensions);
  const played = runner.plan.trials.map((item) => ({ item, result: runner.play(item) }));
  const result = conclude(runner, played, options);
  const { source, extensions } = options;
  return source ? withFixes(result, { source, runner, options, extensions }) : result;
}
