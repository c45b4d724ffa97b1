// Which verdicts something that is not simulated could change. It errs towards doubt, but what a run never touches
// costs no pass: otherwise users would assume everything.

import type { Ref } from "../../api/ref.ts";
import type { Impact, Notice } from "../../engine/notices.ts";
import type { CheckName } from "../../expectations/expectation.ts";

/** What a verdict is about. */
export interface Question {
  /** `stuck` asks whether something newly waits for good. */
  check: CheckName | "stuck";
  /** Default: every workload. */
  isAbout?(workload: Ref): boolean;
  /** Nothing later can change the verdict. */
  untilMs?: number;
}

/** What a run did. */
export interface Activity {
  /** The workloads whose pods it created, placed, left waiting or removed. */
  moved: ReadonlySet<Ref>;
  /** Those with a pod that a PriorityClass of the input outranks. */
  preemptible: ReadonlySet<Ref>;
  hasProvisioner: boolean;
  /** Some pod found no node, if only for a while, or a node is down. */
  lackedRoom: boolean;
}

const ANYTHING: Impact = { effect: "any" };
const OF_NODES = new Set<Question["check"]>(["nodes", "cost"]);
/** These read what admission did to a workload's own pods, which no other pod's room can change. */
const OF_ADMISSION = new Set<Question["check"]>(["admitted", "admissionLatency"]);

const isAboutAny = ({ isAbout }: Question, workloads: ReadonlySet<Ref>): boolean =>
  isAbout ? [...workloads].some(isAbout) : workloads.size > 0;

const isAboutIt = ({ isAbout }: Question, { workload }: Impact): boolean =>
  workload === undefined || !isAbout || isAbout(workload);

function couldBreak(impact: Impact, question: Question, { moved, preemptible, hasProvisioner }: Activity): boolean {
  const { effect, workload, preexisting } = impact;
  const { check } = question;
  const isLeftAlone = preexisting && (workload === undefined ? moved.size === 0 : !moved.has(workload));
  if (check === "stuck") return !isLeftAlone;
  if (effect === "any" || check === "custom") return true;
  if (OF_NODES.has(check)) return effect === "nodes" || hasProvisioner;
  if (OF_ADMISSION.has(check)) return effect !== "nodes" && effect !== "add" && isAboutIt(question, impact);
  if (effect === "add") return true;
  if (effect === "nodes") return !isLeftAlone && isAboutAny(question, moved);
  if (isAboutIt(question, impact)) return true;
  // Its pods may hold or take the room that others move into, or preempt them.
  return !isLeftAlone && (isAboutAny(question, moved) || (effect === "change" && isAboutAny(question, preemptible)));
}

function couldCure(impact: Impact, question: Question, { hasProvisioner, lackedRoom }: Activity): boolean {
  const { effect } = impact;
  const { check } = question;
  if (effect === "any") return true;
  if (OF_NODES.has(check)) return effect === "nodes" || hasProvisioner;
  if (effect === "nodes") return lackedRoom && !OF_ADMISSION.has(check);
  return effect === "change" && isAboutIt(question, impact);
}

/** Those of the notices that could turn the verdict into its opposite. */
export function noticesAgainst(
  verdict: "held" | "violated",
  question: Question,
  notices: readonly Notice[],
  activity: () => Activity,
): Notice[] {
  const couldChange = verdict === "held" ? couldBreak : couldCure;
  const { untilMs = Number.POSITIVE_INFINITY } = question;
  return notices.filter(
    ({ impact = ANYTHING }) => (impact.sinceAtMs ?? 0) <= untilMs && couldChange(impact, question, activity()),
  );
}
