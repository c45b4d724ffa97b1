// Pods that are made to leave: by a drain, by a NoExecute taint, or for a more important pod.
import type { Dice } from "./dice.ts";
import {
  anyKind,
  anyWorkload,
  budgetFor,
  changeSpec,
  type Plot,
  priorityClass,
  refTo,
  release,
  scale,
  withPod,
  workers,
} from "./parts.ts";

const NODE = "node/worker-1";

const anyBudget = (dice: Dice, app: string) =>
  budgetFor(app, {
    ...dice.pick(
      { maxUnavailable: 1 },
      { maxUnavailable: 0 },
      { maxUnavailable: "34%" },
      { minAvailable: dice.between(1, 4) },
      { minAvailable: "50%" },
    ),
    unhealthyPodEvictionPolicy: dice.sometimes(4, "AlwaysAllow"),
  });

export function drain(dice: Dice): Plot {
  const web = anyWorkload(dice, "web", dice.pick("Deployment", "Deployment", "StatefulSet"));
  const budget = dice.oneIn(5) ? undefined : anyBudget(dice, "web");
  const before = dice.pick([], [], [release(web, { "simsched/startup": "never" })], [{ cordon: "node/worker-2" }]);
  const after = dice.pick(
    [],
    [],
    [{ uncordon: NODE }],
    [{ drain: "node/worker-2" }],
    budget ? [{ delete: "pdb/web" }] : [],
  );
  return {
    nodes: workers(dice),
    objects: [budget],
    workloads: [web, ...(dice.oneIn(4) ? [{ name: "agent", kind: "DaemonSet" }] : [])],
    steps: [...before, { drain: NODE }, ...after],
  };
}

export function noExecute(dice: Dice): Plot {
  const taints = [{ key: "repair", value: "disk", effect: "NoExecute" }];
  const tolerating = (tolerationSeconds?: number) => [
    { key: "repair", operator: "Exists", effect: "NoExecute", tolerationSeconds },
  ];
  const web = anyWorkload(dice, "web", anyKind(dice), 4);
  // A replacement that tolerates the taint for a while may land on the node again and again, so it is also closed.
  const closed = [...taints, { key: "closed", effect: "NoSchedule" }];
  const other = [{ key: "repair", value: "fan", effect: "NoExecute" }];
  const variant = dice.pick(
    { tolerations: dice.pick(undefined, tolerating(), other), taints },
    { tolerations: tolerating(dice.pick(0, 2)), taints: closed },
    { tolerations: tolerating(6), taints: closed, afterSeconds: 2 },
  );
  const lifts = "afterSeconds" in variant || dice.oneIn(3);
  const afterSeconds = "afterSeconds" in variant ? variant.afterSeconds : undefined;
  return {
    nodes: workers(dice),
    objects: [web.kind === "DaemonSet" ? undefined : dice.sometimes(3, budgetFor("web", { maxUnavailable: 0 }))],
    workloads: [
      withPod(web, { tolerations: variant.tolerations }),
      ...(dice.oneIn(3) ? [{ name: "other", kind: "Deployment", replicas: 2 }] : []),
    ],
    steps: [
      changeSpec(NODE, { taints: variant.taints }),
      ...(lifts ? [{ ...changeSpec(NODE, { taints: null }), afterSeconds }] : []),
    ],
  };
}

export function preemption(dice: Dice): Plot {
  const web = { ...anyWorkload(dice, "web", anyKind(dice), 4), memory: dice.pick("1Gi", "1800Mi") };
  const db = {
    name: "db",
    kind: "StatefulSet",
    replicas: dice.between(0, 2),
    memory: "1500Mi",
    pod: { priorityClassName: "middle" },
  };
  const urgent = {
    name: "urgent",
    kind: "Deployment",
    replicas: 0,
    memory: dice.pick("2Gi", "3Gi", "3900Mi"),
    pod: { priorityClassName: "high" },
  };
  return {
    nodes: workers(dice, 2, 3),
    objects: [
      priorityClass("middle", dice.pick(100, 100, 2000)),
      priorityClass("high", 1000, { preemptionPolicy: dice.sometimes(8, "Never") }),
      web.kind === "DaemonSet" ? undefined : dice.sometimes(3, anyBudget(dice, "web")),
    ],
    workloads: [web, db, urgent],
    steps: [
      scale(urgent, dice.between(1, 3)),
      ...dice.pick([], [], [{ delete: refTo(urgent) }], [{ restart: refTo(urgent) }]),
    ],
  };
}
