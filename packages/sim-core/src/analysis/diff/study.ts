// From the samples to what is new, what is resolved, and what is only worth a note.

import type { Ref } from "../../api/ref.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { traitsOf } from "../../api/workload.ts";
import { servingPods } from "../../controllers/nodes/serving.ts";
import { desiredPods } from "../../controllers/workloads.ts";
import type { Notice } from "../../engine/notices.ts";
import { groupBy } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import { FEWEST_TO_DEGRADE } from "../drill/availability-recorder.ts";
import { isTrueOfEveryCluster } from "../drill/groups/cause.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import { claimsOf, distinct, formsOf, isAmong, keyOf, type Worsening, worseningsOf } from "./comparison.ts";
import { DEPLOY, type Deploy } from "./deploy.ts";
import { type DrillSettings, Drills, isTolerated } from "./drills.ts";
import { ON_LARGE_ZONES } from "./large-zones.ts";
import { isWithin, type Reach, reachOf } from "./reach.ts";
import type { DiffFinding, DiffResult } from "./result.ts";
import { type Control, quorumFor, type Sample, type Samples } from "./samples.ts";
import { outcomeOf, type Side } from "./side.ts";

export interface Study extends Pick<DiffResult, "findings" | "resolved" | "notes" | "triedByKind" | "unsettled"> {
  reach: Reach;
  /** Those that the drills of HEAD gave, on what the change reaches. */
  notices: Notice[];
}

/** What is stuck in BASE and no longer in HEAD, found by taking the change back. */
function freedBy({ base, head }: Sample, deploy: Deploy): DiffFinding[] {
  const undone = outcomeOf(head.cluster, deploy, { ...base.cluster, touched: new Map() });
  const isWell = (workload: Ref) => !head.cluster.blockers.some((blocker) => blocker.workload === workload);
  return undone.findings.filter(({ workload, causes }) => causes.length > 0 && isWell(workload));
}

/** The later sides are played only until the answer is known. */
function isShownBy<Other>(others: readonly Other[], quorum: number, shows: (other: Other) => boolean): boolean {
  let count = 0;
  return others.some((other) => shows(other) && ++count >= quorum);
}

/** What the change itself leaves stuck would be found again by every disruption. */
const isStuck = ({ deploy }: Sample, workload: Ref) =>
  deploy.findings.some((finding) => finding.lasting && finding.workload === workload);

/** A DaemonSet that no node suits any more wants no pod, and so waits for nothing. */
function daemonsLostIn({ base, head, revised }: Sample, { name }: Deploy): DiffFinding[] {
  return revised.flatMap((workload) => {
    const pods = servingPods(base.world, workload);
    if (!traitsOf(workload)?.runsOnEachNode || pods === 0) return [];
    if (desiredPods(head.world.store, head.world.store.get<Workload>(workload)!) > 0) return [];
    const why = "No node suits its node selector, affinity and tolerations.";
    return {
      phase: "deploy",
      trial: name,
      disruption: { apply: [workload] },
      workload,
      problem: "outage",
      detail: `It ran on ${counted(pods, "node")}, and now runs on none. ${why}`,
      why,
      lasting: true,
      desired: 0,
      ready: 0,
      rules: [],
      causes: [],
      cause: { type: "rule", rule: "NodeAffinity", of: workload },
      safeguards: [],
      signature: { workload, problem: "outage", on: DEPLOY },
    };
  });
}

function deployStudy(
  { deployed }: Samples,
  deploy: Deploy,
  controls: readonly (() => Control)[],
  settings: DrillSettings,
) {
  const counts = (finding: DiffFinding) => !isTolerated(finding, settings);
  const found = formsOf(
    deployed.map((sample) => [...sample.deploy.findings.filter(counts), ...daemonsLostIn(sample, deploy)]),
  );
  // What stays stuck every time fails this change, even if any other rollout would stick too.
  const isUsual = (finding: DiffFinding) =>
    (finding.byChance || !finding.lasting) &&
    isShownBy(controls, quorumFor(finding, deployed, controls), (control) =>
      isAmong(finding, control().restart.findings.filter(counts)),
    );
  return { findings: found.filter((finding) => !isUsual(finding)), notes: found.filter(isUsual) };
}

function drillStudy(
  { drilled }: Samples,
  controls: readonly (() => Control)[],
  drills: Drills,
  reach: Reach,
  edited: ReadonlySet<Ref>,
) {
  const trials = drilled.map((sample) =>
    drills
      .moves(sample.head)
      .filter(({ rollouts }) => !rollouts.some((workload) => isStuck(sample, workload)))
      .map((move) => ({ move, ...drills.play(sample.head, move) })),
  );
  const bySample = drilled.map((sample, at) =>
    trials[at]!.flatMap(({ findings }) => findings).filter(
      (finding) => !isStuck(sample, finding.workload) && !drills.isPartOfShortage(finding, sample.base),
    ),
  );
  const found = formsOf(bySample);
  const bases = [...drilled, ...controls];
  const sideOf = (other: (typeof bases)[number]) => ("base" in other ? other.base : other().side);
  const isKnown = (finding: DiffFinding) =>
    isShownBy(bases, quorumFor(finding, drilled, bases), (other) => drills.occursOn(sideOf(other), finding));
  const fresh = found.filter((finding) => !claimsOf(finding, bySample).every(isKnown));
  const worse = distinct(found)
    .filter((finding) => finding.lasting && !finding.byChance && !fresh.some((one) => keyOf(one) === keyOf(finding)))
    .flatMap((finding) => {
      const isInBase = ({ isMatchedBy }: Worsening) =>
        bases.some((base) =>
          drills.occursOn(sideOf(base), finding, (others) =>
            others.some((other) => keyOf(other) === keyOf(finding) && isMatchedBy(other)),
          ),
        );
      const comparesPods = reach.changed.has(finding.workload) || quorumFor(finding, drilled, bases) > 1;
      const worsening = worseningsOf(finding, bySample, edited, comparesPods).find((one) => !isInBase(one));
      return worsening ? { ...finding, remark: worsening.remark } : [];
    });
  const isExpected = (finding: DiffFinding) =>
    !drilled[0]!.base.world.store.get(finding.workload) && isTrueOfEveryCluster(finding);
  return {
    played: trials.flat(),
    findings: [...fresh.filter((finding) => !isExpected(finding)), ...worse],
    notes: fresh.filter(isExpected),
  };
}

/** Only what BASE has every time and HEAD never, of a workload that is still there. */
function resolvedIn({ deployed, drilled }: Samples, deploy: Deploy, reach: Reach, drills: Drills): DiffFinding[] {
  const isCertain = ({ byChance }: DiffFinding) => !byChance;
  // In a large cluster a zone is slow to lose, so only one that holds all of a workload is tried.
  const isWorthPlaying = ({ kind, nodes }: PlannedDisruption, base: Side) =>
    kind !== "fail zone" ||
    [...reach.changed]
      .map((workload) => base.nodesOf(workload))
      .some((own) => own.length > 0 && own.every((node) => nodes.includes(node)));
  const ofDrills = drilled.map((sample) =>
    (drilled.length > 1
      ? drills.moves(sample.base)
      : drills.nearMoves(sample.base).filter((move) => isWorthPlaying(move, sample.base))
    )
      .flatMap((move) => drills.play(sample.base, move).findings)
      .filter(({ workload }) => sample.head.world.store.get(workload) && !isStuck(sample, workload))
      // With fewer replicas the same loss only goes by another name, or by none.
      .filter(
        ({ workload, problem }) =>
          problem !== "degraded" || servingPods(sample.head.world, workload) >= FEWEST_TO_DEGRADE,
      )
      // One sample cannot tell a bystander's luck from the change's doing.
      .filter(
        (finding) =>
          (drilled.length > 1 || isWithin(reach, finding.workload)) && !drills.isPartOfShortage(finding, sample.head),
      ),
  );
  return [
    ...formsOf(deployed.map((sample) => freedBy(sample, deploy))).filter(isCertain),
    ...formsOf(ofDrills).filter(
      (finding) =>
        isCertain(finding) &&
        !deployed.some(({ head }) => drills.occursOn(head, { ...finding, rules: [], downtime: 0 })),
    ),
  ];
}

export function studyOf(samples: Samples, deploy: Deploy, edited: ReadonlySet<Ref>, settings: DrillSettings): Study {
  const reach = reachOf(samples.deployed, edited);
  const controls = samples.controls(deploy);
  const drills = new Drills(samples.drilled, reach, settings);
  const ofDeploy = deployStudy(samples, deploy, controls, settings);
  const { played, ...ofDrills } = drillStudy(samples, controls, drills, reach, edited);
  const unsettled = [
    ...(samples.deployed.every((sample) => sample.deploy.isConclusive) ? [] : [deploy.name]),
    ...played.filter(({ isConclusive }) => !isConclusive).map(({ move }) => move.name),
  ];
  const byKind = groupBy(new Map(played.map(({ move }) => [move.name, move.kind])).values(), (kind) => kind);
  const isReached = ({ impact }: Notice) => impact?.workload === undefined || isWithin(reach, impact.workload);
  return {
    reach,
    findings: distinct([...ofDeploy.findings, ...ofDrills.findings]),
    notes: distinct([...ofDeploy.notes, ...ofDrills.notes]),
    resolved: distinct(resolvedIn(samples, deploy, reach, drills)),
    triedByKind: Object.fromEntries([...byKind].map(([kind, { length }]) => [kind, length])),
    unsettled: [...new Set(unsettled)],
    notices: [
      ...played.flatMap(({ notices }) => notices).filter(isReached),
      ...(drills.hasLeftPodsInPlace ? [ON_LARGE_ZONES] : []),
    ],
  };
}
