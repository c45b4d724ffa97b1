// One pod meets a cluster that stands still: where it goes, whom it displaces, or the exact words of why not.

import { HOSTNAME_LABEL, ZONE_LABEL } from "@simsched/core/api/well-known";
import type { JsonMap } from "@simsched/core/support/json";
import type { Dice } from "./dice.ts";
import { manifest, type Plot, priorityClass, required, selecting, workers } from "./parts.ts";

const APPS = ["red", "green", "blue"];
const CLASSES = { low: 10, middle: 100, high: 1000 };

const priorityClasses = Object.entries(CLASSES).map(([name, value]) => priorityClass(name, value));

const unevenNodes = (dice: Dice) =>
  dice.several(2, 6, (index) => ({
    name: `worker-${index + 1}`,
    cpu: dice.pick(2, 3, 4),
    memory: dice.pick("3Gi", "4Gi", "8Gi"),
    pods: dice.sometimes(6, 3),
    zone: dice.pick("a", "b", "c", "a", "b", undefined),
    labels: { disk: dice.pick("ssd", "ssd", "hdd") },
    taints: dice.sometimes(4, [`team=${dice.pick("a", "b")}:${dice.pick("NoSchedule", "PreferNoSchedule")}`]),
  }));

function podTerms(dice: Dice, oneIn: number): JsonMap {
  const term = () => ({
    topologyKey: dice.pick(HOSTNAME_LABEL, ZONE_LABEL),
    labelSelector: selecting(dice.pick(...APPS)),
  });
  return {
    requiredDuringSchedulingIgnoredDuringExecution: dice.sometimes(oneIn, [term()]),
    preferredDuringSchedulingIgnoredDuringExecution: dice.sometimes(oneIn, [
      { weight: dice.between(1, 100), podAffinityTerm: term() },
    ]),
  };
}

/** A pod spec with each kind of rule once in about so many draws. */
function anyPodSpec(dice: Dice, app: string, oneIn: number): JsonMap {
  const onDisk = () => ({ matchExpressions: [{ key: "disk", operator: dice.pick("In", "NotIn"), values: ["ssd"] }] });
  const spread = {
    maxSkew: dice.between(1, 2),
    topologyKey: dice.pick(HOSTNAME_LABEL, ZONE_LABEL),
    whenUnsatisfiable: dice.pick("DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"),
    labelSelector: selecting(app),
    nodeAffinityPolicy: dice.sometimes(4, "Ignore"),
    nodeTaintsPolicy: dice.sometimes(4, "Honor"),
  };
  const requests = {
    cpu: dice.pick("100m", "500m", "1", "1900m"),
    memory: dice.pick("200M", "1Gi", "1.5Gi", "2900Mi"),
  };
  const ports = dice.sometimes(2 * oneIn, [{ containerPort: 80, hostPort: 8080 }]);
  return {
    containers: [{ name: app, image: "example.com/app:1", resources: { requests }, ports }],
    initContainers: dice.sometimes(2 * oneIn, [
      {
        name: "setup",
        image: "example.com/setup:1",
        resources: { requests: { cpu: "700m" } },
        restartPolicy: dice.sometimes(2, "Always"),
      },
    ]),
    priorityClassName: dice.pick(undefined, ...Object.keys(CLASSES)),
    nodeSelector: dice.sometimes(2 * oneIn, { disk: "ssd" }),
    tolerations: dice.sometimes(3, [dice.pick({ key: "team", operator: "Exists" }, { key: "team", value: "a" })]),
    topologySpreadConstraints: dice.sometimes(oneIn - 1, [spread]),
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: dice.sometimes(2 * oneIn, { nodeSelectorTerms: [onDisk()] }),
        preferredDuringSchedulingIgnoredDuringExecution: dice.sometimes(oneIn, [
          { weight: dice.between(1, 100), preference: onDisk() },
        ]),
      },
      podAffinity: podTerms(dice, 2 * oneIn),
      podAntiAffinity: podTerms(dice, oneIn),
    },
  };
}

function resident(dice: Dice, index: number, nodeName: string) {
  const app = dice.pick(...APPS);
  const { containers, priorityClassName } = anyPodSpec(dice, app, 4);
  return manifest("Pod", "", {
    metadata: { name: `${app}-${index}`, labels: { app } },
    spec: {
      containers,
      priorityClassName,
      nodeName,
      affinity: dice.sometimes(3, { podAntiAffinity: podTerms(dice, 2) }),
    },
    status: {
      phase: "Running",
      startTime: `2025-01-01T00:${10 + index}:00Z`,
      conditions: [{ type: "Ready", status: "True" }],
    },
  });
}

export function decision(dice: Dice): Plot {
  const nodes = unevenNodes(dice);
  const residents = dice.several(nodes.length, 2 * nodes.length, (index) =>
    resident(dice, index, dice.pick(...nodes).name),
  );
  const app = dice.pick(...APPS);
  const probe = manifest("Pod", "", { metadata: { name: "probe", labels: { app } }, spec: anyPodSpec(dice, app, 3) });
  return { nodes, objects: [...priorityClasses, ...residents], steps: [{ apply: [probe] }] };
}

/** Too many endings to hold against a real run, but a good place to look for a broken rule. */
export const crowd = (dice: Dice): Plot => ({
  nodes: unevenNodes(dice),
  objects: priorityClasses,
  workloads: APPS.map((name) => ({
    name,
    kind: "Deployment",
    replicas: dice.between(1, 5),
    pod: anyPodSpec(dice, name, 3),
  })),
  steps: [{ scale: { target: "deployment/red", replicas: dice.between(3, 8) } }, { restart: "deployment/green" }],
});

/** The pod may have to wait, and then others leave: is it tried again at once, or left for the periodic retry? */
export function wakeUp(dice: Dice): Plot {
  const rule = () =>
    required(
      dice.pick("podAffinity", "podAntiAffinity", "podAntiAffinity"),
      dice.pick("red", "green"),
      dice.pick(HOSTNAME_LABEL, ZONE_LABEL),
    );
  const spread = {
    maxSkew: 1,
    topologyKey: ZONE_LABEL,
    whenUnsatisfiable: "DoNotSchedule",
    minDomains: 3,
    labelSelector: selecting("red"),
  };
  const nodes = workers(dice, 1, 2);
  const residents = nodes.map(({ name }, index) => ({
    name: `old-${index}`,
    kind: "Pod",
    labels: { app: dice.pick("red", "red", "green") },
    runningOn: [name],
    pod: dice.pick({}, rule(), required("podAntiAffinity", "red", ZONE_LABEL)),
  }));
  const spec = {
    containers: [{ name: "probe", image: "example.com/app:1" }],
    ...dice.pick({}, rule(), rule(), { topologySpreadConstraints: [spread] }),
  };
  const relabel = (pod: string) => ({
    patch: { target: `pod/${pod}`, merge: { metadata: { labels: { app: dice.pick("green", "blue") } } } },
  });
  return {
    nodes,
    workloads: residents,
    steps: [
      { apply: [manifest("Pod", "", { metadata: { name: "probe", labels: { app: "red" } }, spec })] },
      dice.pick({ delete: "pod/old-0" }, { delete: "pod/old-0" }, relabel("old-0"), relabel("probe")),
    ],
  };
}
