// Jobs that finish, fail, wait for room, or are disturbed while they run.
import type { Dice } from "./dice.ts";
import { budgetFor, changeSpec, type Plot, type Workload, workers } from "./parts.ts";

const JOB = "job/batch";
const ONLY_REAL_FAILURES = { rules: [{ action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] }] };
const FATAL_EXIT = { rules: [{ action: "FailJob", onExitCodes: { operator: "In", values: [3] } }] };

function batch(dice: Dice, annotations: object, spec: object): Workload {
  const completions = dice.pick(null, dice.between(1, 5), dice.between(1, 5));
  const sizes = {
    parallelism: dice.between(1, 3),
    completions,
    completionMode: completions ? dice.sometimes(3, "Indexed") : undefined,
  };
  return { name: "batch", kind: "Job", memory: dice.pick("256Mi", "2200Mi"), annotations, spec: { ...sizes, ...spec } };
}

function finishing(dice: Dice): Plot {
  const exitCode = dice.pick(undefined, undefined, "1", "3");
  const spec = { suspend: true, backoffLimit: dice.between(0, 1), podFailurePolicy: dice.sometimes(3, FATAL_EXIT) };
  return {
    nodes: workers(dice, 1, 2),
    workloads: [batch(dice, { "simsched/run-for": "1s", "simsched/exit-code": exitCode }, spec)],
    steps: [changeSpec(JOB, { suspend: false })],
  };
}

/** Its pods never become Ready, so they run until something stops them. */
function disturbed(dice: Dice): Plot {
  const spec = {
    backoffLimit: dice.pick(0, 1, 6),
    ...dice.pick({}, {}, { podFailurePolicy: ONLY_REAL_FAILURES }, { podReplacementPolicy: "Failed" }),
  };
  const step = () =>
    dice.pick(
      { drain: "node/worker-1" },
      changeSpec("node/worker-2", { taints: [{ key: "repair", effect: "NoExecute" }] }),
      changeSpec(JOB, { suspend: true }),
      changeSpec(JOB, { parallelism: dice.between(1, 4) }),
      changeSpec(JOB, { activeDeadlineSeconds: 1 }),
    );
  return {
    nodes: workers(dice, 2, 3),
    objects: [dice.sometimes(6, budgetFor("batch", { minAvailable: 1 }))],
    workloads: [batch(dice, { "simsched/startup": "never" }, spec)],
    steps: dice.several(1, 2, step),
  };
}

export const jobs = (dice: Dice): Plot => dice.pick(finishing, disturbed, disturbed)(dice);
