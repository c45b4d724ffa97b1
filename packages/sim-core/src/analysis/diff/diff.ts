// Will this change break the cluster? Settles BASE, makes the change, drills both sides, and keeps what differs.

import type { Ref } from "../../api/ref.ts";
import { whyUnrendered } from "../../api/rendered.ts";
import { costPerHour } from "../../autoscaling/cost.ts";
import type { Budget } from "../../engine/budget.ts";
import type { Notice } from "../../engine/notices.ts";
import { BASE_VARIANT } from "../../scenario/format/schema.ts";
import { locating } from "../../scenario/locating.ts";
import type { Manifests, Scenario, ScenarioSource } from "../../scenario/scenario.ts";
import { leftAlone } from "../../simulation/ending/rest.ts";
import { heldFixedIn } from "../../simulation/fixed-timings.ts";
import { doubtsOf, idsOf, idsToAssume, notAssumed } from "../../simulation/judgement/doubts.ts";
import { type Extensions, prepareUnapplied } from "../../simulation/prepare.ts";
import { locateWaits, waitOf } from "../../simulation/result/waits.ts";
import { conclusionOf, type Outcome, UNKNOWN } from "../../simulation/verdict.ts";
import { groupBy } from "../../support/collections.ts";
import { once } from "../../support/memo.ts";
import { availabilityRecorder } from "../drill/availability-recorder.ts";
import { type Baseline, keysAccepting, signatureKey } from "../drill/baseline.ts";
import { changedLineOf } from "./changed-line.ts";
import { deployOf } from "./deploy.ts";
import { type DrillSettings, Drills } from "./drills.ts";
import { editsBetween, objectsToApply } from "./edits.ts";
import type { Recheck } from "./fixes.ts";
import { fixFor } from "./fixes.ts";
import {
  curesOf,
  isIdleVpa,
  isMetBy,
  newNotices,
  noticesOnNodes,
  noticesOnProvisioners,
  noticesOnUntried,
  remarkOnVpa,
} from "./open-questions.ts";
import { noticesOnLostMakers, noticesOnReferences } from "./references.ts";
import { noticesOnNeighbours, unseenAmong, withUnseenPods } from "./releases.ts";
import type { DiffFinding, DiffResult } from "./result.ts";
import { Samples } from "./samples.ts";
import { studyOf } from "./study.ts";
import { baseAsApplied, noticesOnSyncing, withoutUnknownRemovals } from "./syncing.ts";
import { warningsOn } from "./warnings.ts";

export interface DiffInput {
  base: Manifests;
  head: Manifests;
  cluster: ScenarioSource;
}

export interface DiffOptions extends DrillSettings {
  /** Of the cluster's scenario. */
  variant?: string;
  seed?: number;
  baseline?: Baseline;
  /** As if the baseline had every finding. */
  acceptsAll?: boolean;
  /** Starts the time for finding fixes, given the number of pods. Without a budget, none is sought. */
  fixBudget?(pods: number): Budget | undefined;
  extensions?: Extensions;
}

const givenIn = ({ existing, created }: Scenario) => [...existing, ...created];

/** Throws `InputError`. */
export const diff = async (input: DiffInput, options: DiffOptions = {}): Promise<DiffResult> =>
  (await stagedDiff(input, options)).result;

/** With the means to play a finding again. */
export async function stagedDiff({ base, head, cluster }: DiffInput, options: DiffOptions) {
  const { variant = BASE_VARIANT, baseline, extensions = {} } = options;
  const inCluster = once(() => givenIn(cluster.resolve(variant).scenario));
  const { compared, synced } = baseAsApplied(base.objects, head.objects, inCluster);
  const { edits: differences, notices: onTwins } = editsBetween(compared, head.objects);
  const edits = withoutUnknownRemovals(differences, base.objects);
  const edited = new Set(edits.map(({ object }) => object));
  const unchanged = cluster.withChange({ synced, applied: [], notices: base.notices });
  const applied = objectsToApply(edits, head.objects);
  const source = cluster.withChange({ synced, applied, notices: [...head.notices, ...onTwins] });
  const { scenario: resolved, locate } = source.resolve(variant);
  const scenario = leftAlone({ ...resolved, seed: options.seed ?? resolved.seed });

  const deploy = deployOf(edits, scenario, base.objects, head.objects);
  const components = [...(extensions.components ?? []), availabilityRecorder];
  const { samples, study } = await locating(locate, async () => {
    const samples = new Samples(await prepareUnapplied(scenario, { ...extensions, components }), deploy, edited);
    return { samples, study: studyOf(samples, deploy, edited, options) };
  });
  const first = samples.deployed[0]!;

  const unseen = base.objects.some(whyUnrendered) ? unseenAmong(base.objects, inCluster()) : [];
  const standing = withUnseenPods(
    [...scenario.notices, ...first.base.notices],
    base.objects,
    unseen,
    study.reach.growing,
  );
  const ofBase = unchanged.resolve(variant).scenario;
  const ofDeploy = [
    ...newNotices(ofBase, scenario, edited),
    ...standing.filter((notice) => isMetBy(study.reach, notice)),
    ...noticesOnNeighbours(unseen, edits, first.head.world.store),
    ...samples.deployed.flatMap(({ deploy }) => deploy.notices),
    ...(edits.length > 0 ? noticesOnNodes(first, scenario) : []),
    ...noticesOnProvisioners(edits),
    ...noticesOnSyncing(edits, base.objects, head.objects),
    ...noticesOnLostMakers(edits, head.objects, first.head.world.store),
    ...noticesOnReferences(edits, [...base.objects, ...givenIn(ofBase)], head.objects, first.head.world.store),
    ...noticesOnUntried(first, study.reach, edited),
  ];
  const open = (notices: readonly Notice[]) =>
    notAssumed(notices, scenario.assume).filter((notice) => !isIdleVpa(notice, study.reach, edited));
  const notices = [...standing, ...ofDeploy, ...study.notices, ...warningsOn(first)];
  const affected = new Map([
    ["deploy", open(ofDeploy)],
    ["drill", open(study.notices)],
  ]);
  const doubts = doubtsOf(notices, scenario.assume, affected);

  const told = (finding: DiffFinding): DiffFinding => ({
    ...finding,
    causes: locateWaits(finding.causes, locate),
    remark: finding.remark ?? remarkOnVpa(finding, notices),
    causedBy: changedLineOf(finding, edits, first.head.world.store),
  });
  const doubted = (finding: DiffFinding): DiffFinding => {
    const cures = curesOf(finding, open([...ofDeploy, ...(finding.phase === "drill" ? study.notices : [])]));
    return cures.length > 0 ? { ...finding, doubts: idsOf(cures) } : finding;
  };
  const acceptedKeys = new Set(baseline?.accepted.map(signatureKey));
  const isAccepted = ({ signature }: DiffFinding) =>
    options.acceptsAll || keysAccepting(signature).some((key) => acceptedKeys.has(key));
  const found = study.findings.map(told).map(doubted);
  const findings = found.filter((finding) => !isAccepted(finding));

  const budget = findings.length > 0 ? options.fixBudget?.(first.head.world.store.count("Pod")) : undefined;
  const staging = {
    source,
    variant,
    pruned: deploy.pruned,
    deployMs: first.deploy.durationMs,
    extensions: { ...extensions, budget },
  };
  const remains: Recheck = async (finding, fixed) => {
    const quiet = leftAlone({ ...fixed, seed: scenario.seed });
    const prepared = await prepareUnapplied(quiet, { ...extensions, components, budget });
    const { drilled } = new Samples(prepared, deployOf(edits, quiet, base.objects, head.objects), edited);
    const drills = new Drills(drilled, study.reach, options);
    return drilled.some((sample) => drills.occursOn(sample.head, { ...finding, rules: [], downtime: 0 }));
  };
  for (const [worst, ...others] of groupBy(findings, ({ workload, trial }) => `${workload} ${trial}`).values()) {
    if (!budget || budget.used() >= 1) break;
    const fix = await fixFor(worst!, staging, remains);
    for (const finding of [worst!, ...others]) finding.fix = fix;
  }

  const outcomes = findings.map(({ doubts }): Outcome => (doubts ? UNKNOWN : { verdict: "violated" }));
  const isUnsure = study.unsettled.length > 0 || idsToAssume([doubts]).length > 0;
  const isStillStuck = (workload: Ref) => first.head.cluster.blockers.some((blocker) => blocker.workload === workload);
  const earlier = first.base.cluster.blockers.filter(({ workload }) => isStillStuck(workload));
  const result: DiffResult = {
    ...conclusionOf(isUnsure ? [...outcomes, UNKNOWN] : outcomes),
    cluster: cluster.name,
    kubernetes: scenario.features.version,
    seed: scenario.seed,
    changes: edits.map(({ object, change }) => ({ object, change })),
    findings,
    resolved: study.resolved,
    notes: study.notes,
    accepted: found.filter(isAccepted),
    earlier: locateWaits(
      earlier.map((blocker) => waitOf(first.base.world, blocker, true)),
      locate,
    ),
    costPerHour: { before: costPerHour(first.base.world), after: costPerHour(first.head.world) },
    samples: { deployed: samples.deployed.length, drilled: samples.drilled.length },
    triedByKind: study.triedByKind,
    unsettled: study.unsettled,
    heldFixed: heldFixedIn(scenario),
    ...doubts,
  };
  return { result, staging };
}
