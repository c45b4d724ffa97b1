// Workloads that are rolled, scaled and paused: alone, under a quota, in mid-rollout, and side by side.
import { HOSTNAME_LABEL } from "@simsched/core/api/well-known";
import type { Dice } from "./dice.ts";
import {
  anyKind,
  anyWorkload,
  changeSpec,
  manifest,
  type Plot,
  refTo,
  release,
  required,
  resize,
  type Step,
  scale,
  type Workload,
  withPod,
  workers,
} from "./parts.ts";

const NEVER_READY = { "simsched/startup": "never" };
const LONGEST_BACKOFF_SECONDS = 1000;
const CONTROL_PLANE = {
  name: "control-1",
  cpu: 2,
  memory: "4Gi",
  taints: ["node-role.kubernetes.io/control-plane:NoSchedule"],
};

function anyChange(dice: Dice, workload: Workload): Step {
  const restart = { restart: refTo(workload) };
  const changes = [
    restart,
    restart,
    resize(workload, dice.pick("1500Mi", "3Gi", "5Gi")),
    release(workload, NEVER_READY),
  ];
  return dice.pick(...changes, workload.kind === "DaemonSet" ? restart : scale(workload, dice.between(0, 7)));
}

export function rollout(dice: Dice): Plot {
  const web = anyWorkload(dice, "web", anyKind(dice));
  return {
    nodes: [...workers(dice), ...(dice.oneIn(3) ? [CONTROL_PLANE] : [])],
    workloads: [{ ...web, spec: { ...web.spec, minReadySeconds: dice.sometimes(6, 1) } }],
    steps: dice.several(1, 2, () => anyChange(dice, web)),
  };
}

export function quota(dice: Dice): Plot {
  const web = anyWorkload(dice, "web", dice.pick("Deployment", "Deployment", "StatefulSet"));
  const hard = dice.pick(
    { pods: `${web.replicas! + dice.between(0, 1)}` },
    { "requests.memory": dice.pick("1Gi", "3Gi", "5Gi") },
  );
  return {
    nodes: workers(dice),
    secondsToRest: LONGEST_BACKOFF_SECONDS + 200,
    objects: [manifest("ResourceQuota", "team", { spec: { hard } })],
    workloads: [web],
    steps: [
      anyChange(dice, web),
      ...(dice.oneIn(3) ? [changeSpec("quota/team", { hard: { pods: "9", "requests.memory": "9Gi" } })] : []),
    ],
  };
}

/** The second change comes while the first is stuck, or halfway between two of its steps. */
export function overlap(dice: Dice): Plot {
  const web = anyWorkload(dice, "web", dice.pick("Deployment", "Deployment", anyKind(dice)), 6);
  const slow = release(web, { "simsched/startup": "5s" });
  const first = dice.pick(slow, slow, release(web, NEVER_READY), resize(web, "5Gi"));
  const scaling = web.kind === "DaemonSet" ? [] : [scale(web, dice.between(1, 9)), scale(web, dice.between(1, 9))];
  const second = dice.pick(
    release(web, { "simsched/startup": "400ms" }),
    release(web, { "simsched/startup": null }),
    release(web, { ...NEVER_READY, attempt: "2" }),
    ...scaling,
    ...(web.kind === "Deployment" ? [changeSpec(refTo(web), { paused: true })] : []),
  );
  return {
    nodes: workers(dice, 3, 4),
    workloads: [web],
    steps: [
      first,
      { ...second, afterSeconds: first === slow ? 3 : undefined },
      ...(dice.oneIn(3) ? scaling.slice(1) : []),
    ],
  };
}

export function neighbours(dice: Dice): Plot {
  const web = anyWorkload(dice, "web", "Deployment", 3);
  const db = anyWorkload(dice, "db", "StatefulSet", 2);
  const bond = required(dice.pick("podAffinity", "podAntiAffinity"), "db", HOSTNAME_LABEL);
  const workloads = [
    dice.oneIn(2) ? withPod(web, bond) : web,
    db,
    ...(dice.oneIn(2) ? [anyWorkload(dice, "agent", "DaemonSet")] : []),
  ];
  const last = dice.pick(
    { delete: refTo(db) },
    { drain: "node/worker-1" },
    { ...anyChange(dice, db), afterSeconds: 0 },
    anyChange(dice, workloads.at(-1)!),
  );
  return { nodes: workers(dice, 2, 3), workloads, steps: [anyChange(dice, web), last] };
}
