// From the samples to what is new, what is resolved, and what is only worth a note.

import type { Ref } from "../../api/ref.ts";
import type { Notice } from "../../engine/notices.ts";
import { groupBy } from "../../support/collections.ts";
import { worstFirst } from "../drill/result.ts";
import { distinct, isAmong, isPartOfShortage, isTrueOfEveryCluster, lackedBy, movesWithin } from "./comparison.ts";
import type { Deploy } from "./deploy.ts";
import { isWithin } from "./open-questions.ts";
import { type Reach, reachOf } from "./reach.ts";
import type { DiffFinding, DiffResult } from "./result.ts";
import type { Sample, Samples } from "./samples.ts";
import { outcomeOf } from "./side.ts";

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

const byUrgency = (a: DiffFinding, b: DiffFinding) =>
  Number(a.phase === "drill") - Number(b.phase === "drill") || worstFirst(a, b);

export function studyOf(samples: Samples, deploy: Deploy, edited: ReadonlySet<Ref>): Study {
  const { deployed, drilled } = samples;
  const first = deployed[0]!;
  const reach = reachOf(deployed, edited);
  const controls = samples.controls(deploy, [...reach.changed]);

  const ofDeploy = distinct(deployed.map((sample) => sample.deploy.findings));
  const isUsual = (finding: DiffFinding) =>
    (finding.byChance || !finding.lasting) && controls.some((control) => isAmong(finding, control().restart.findings));
  // What the change itself leaves stuck would be found again by every disruption.
  const isStuck = (sample: Sample, workload: Ref) =>
    sample.deploy.findings.some((finding) => finding.lasting && finding.workload === workload);

  const trials = drilled.map((sample) =>
    movesWithin(reach, sample.head)
      .filter(({ rollouts }) => !rollouts.some((workload) => isStuck(sample, workload)))
      .map((move) => ({ move, ...sample.head.play(move) })),
  );
  const ofDrills = trials.map((own, at) => {
    const sample = drilled[at]!;
    const counts = (finding: DiffFinding) =>
      !isStuck(sample, finding.workload) && !isPartOfShortage(finding, sample.base, reach);
    return own.flatMap(({ findings }) => findings).filter(counts);
  });
  const before = [
    ...drilled.map(
      ({ base }) =>
        () =>
          base,
    ),
    ...controls.map((control) => () => control().side),
  ];
  const fresh = distinct(ofDrills, (findings) => lackedBy(before, findings));
  const isExpected = (finding: DiffFinding) =>
    !first.base.world.store.get(finding.workload) && isTrueOfEveryCluster(finding);

  const isKept = (finding: DiffFinding) =>
    first.head.world.store.get(finding.workload) &&
    !isStuck(first, finding.workload) &&
    isWithin(reach, finding.workload) &&
    !isPartOfShortage(finding, first.head, reach);
  const ofBase = drilled.map(({ base }) =>
    movesWithin(reach, base)
      .flatMap((move) => base.play(move).findings)
      .filter(isKept),
  );
  const after = deployed.map(
    ({ head }) =>
      () =>
        head,
  );
  const resolved = distinct(ofBase, (findings) => lackedBy(after, findings)).filter(({ byChance }) => !byChance);

  const played = trials.flat();
  const unsettled = [
    ...(deployed.every((sample) => sample.deploy.isConclusive) ? [] : [deploy.name]),
    ...played.filter(({ isConclusive }) => !isConclusive).map(({ move }) => move.name),
  ];
  const byKind = groupBy(new Map(played.map(({ move }) => [move.name, move.kind])).values(), (kind) => kind);
  return {
    reach,
    findings: [
      ...ofDeploy.filter((finding) => !isUsual(finding)),
      ...fresh.filter((finding) => !isExpected(finding)),
    ].sort(byUrgency),
    notes: [...ofDeploy.filter(isUsual), ...fresh.filter(isExpected)].sort(byUrgency),
    resolved: [
      ...distinct(deployed.map((sample) => freedBy(sample, deploy))).filter(({ byChance }) => !byChance),
      ...resolved,
    ],
    triedByKind: Object.fromEntries([...byKind].map(([kind, { length }]) => [kind, length])),
    unsettled: [...new Set(unsettled)],
    notices: played
      .flatMap(({ notices }) => notices)
      .filter(({ impact }) => impact?.workload === undefined || isWithin(reach, impact.workload)),
  };
}
