// The decisions that an incident leaves to a person.

import type { Ref } from "../../api/ref.ts";
import { refOf } from "../../api/ref.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { CauseKind } from "../../engine/causes.ts";
import type { CheckName } from "../../expectations/expectation.ts";
import { canAddNodes } from "../../provisioning/provisioners.ts";
import { lossesIn } from "../../simulation/judgement/losses.ts";
import { groupBy } from "../../support/collections.ts";
import { DECISION_ON_CAUSE, DECISION_ON_CHECK } from "./decisions.ts";
import type { Incident } from "./incident.ts";

export interface Decision {
  /** A kind of cause, as in a run's `waits`; or the check of an expectation, where nothing waits. */
  cause: string;
  /** The workloads or nodes that it is about. */
  objects: Ref[];
  text: string;
}

/** Only these can be violated by a wait that was over by the end. */
const DEADLINES: CheckName[] = ["scheduled", "rolledOut", "drained"];
const UNRELATED_TO_WAITS: CheckName[] = ["admissionLatency", "admitted", "cost", "custom"];

type Named = { kind: CauseKind; object: Ref };

/** A rollout that waits for a pod is no cause of its own. */
function namedBy(blockers: readonly Blocker[]): Named[] {
  const all = blockers.flatMap(({ kinds, workload }) => kinds.map((kind) => ({ kind, object: workload })));
  const explained = new Set(all.flatMap(({ kind, object }) => (kind === "RolloutStrategy" ? [] : object)));
  return all.filter(({ kind, object }) => kind !== "RolloutStrategy" || !explained.has(object));
}

const decisionsOn = (named: readonly Named[]): Decision[] =>
  [...groupBy(named, ({ kind }) => DECISION_ON_CAUSE[kind])].map(([text, alike]) => ({
    cause: alike[0]!.kind,
    objects: [...new Set(alike.map(({ object }) => object))],
    text,
  }));

export const decisionsOnWaits = (blockers: readonly Blocker[]): Decision[] => decisionsOn(namedBy(blockers));

export function decisionsIn(incident: Incident): Decision[] {
  const { world, looping, violated, stuck, operated } = incident;
  const isLate = violated.some(({ check }) => DEADLINES.includes(check));
  // A cluster that starts with no nodes is as it should be, where something adds them.
  const isUsual = ({ kind }: Named) => kind === "NoNodes" && canAddNodes(incident.resolved.scenario);
  const waiting = namedBy(stuck.length === 0 && isLate ? incident.causes() : stuck).filter((one) => !isUsual(one));
  const named: Named[] = [
    ...waiting,
    ...looping.map((object) => ({ kind: "Loop" as const, object })),
    ...lossesIn(world)
      .filter(({ workload }) => !waiting.some(({ object }) => object === workload))
      .map(({ kind, workload }) => ({ kind, object: workload })),
    ...incident.reasonsToKeepNodes().map(({ rule, node }) => ({ kind: rule, object: node })),
  ];
  const resources = named.flatMap(({ object }) => operated.resourceOf(object) ?? []);
  const ofCauses = decisionsOn([...named, ...resources.map((object) => ({ kind: "OperatorOwned" as const, object }))]);
  const checks = [...new Set(violated.map(({ check }) => check))].filter(
    (check) => ofCauses.length === 0 || UNRELATED_TO_WAITS.includes(check),
  );
  const ofChecks = checks.map((check) => ({
    cause: check,
    objects: incident.workloadsViolating(check).map(refOf),
    text: DECISION_ON_CHECK[check],
  }));
  return [...ofCauses, ...ofChecks];
}
