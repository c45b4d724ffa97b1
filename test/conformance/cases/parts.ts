// Pieces of random scenarios, written as a user would write them.

import { kindNamed } from "@simsched/core/api/kinds";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { HOSTNAME_LABEL, ZONE_LABEL } from "@simsched/core/api/well-known";
import type { JsonMap } from "@simsched/core/support/json";
import type { Dice } from "./dice.ts";

export interface Workload extends JsonMap {
  name: string;
  kind: string;
  replicas?: number;
  pod?: JsonMap;
  spec?: JsonMap;
}

/** A timeline entry without its time. It follows once all is at rest, unless `afterSeconds` cuts that short. */
export type Step = JsonMap & { afterSeconds?: number };

export interface Plot {
  nodes: JsonMap[];
  objects?: (KubeObject | undefined)[];
  workloads?: Workload[];
  steps: Step[];
  secondsToRest?: number;
}

/** Short enough that a case ends before the scheduler's five-minute retry, which would hide a missed wake-up. */
const SECONDS_TO_REST = 55;

export function scenarioOf(name: string, plot: Plot): JsonMap {
  const { steps, objects = [], secondsToRest = SECONDS_TO_REST, ...cluster } = plot;
  let seconds = 0;
  const timeline = steps.map(({ afterSeconds = secondsToRest, ...action }) => {
    seconds += afterSeconds;
    return { at: `${seconds}s`, ...action };
  });
  return {
    apiVersion: "simsched/v1",
    kind: "Scenario",
    name,
    settings: { podStartup: "300ms", podShutdown: "800ms", scheduler: { podMaxBackoffSeconds: 1 } },
    until: `${seconds + secondsToRest}s`,
    ...cluster,
    objects: objects.filter(Boolean),
    timeline,
  };
}

export function manifest(kind: string, name: string, content: JsonMap = {}): KubeObject {
  return { apiVersion: kindNamed(kind)!.apiVersion, kind, metadata: { name }, ...content };
}

export const workers = (dice: Dice, least = 2, most = 4) =>
  dice.several(least, most, (index) => ({
    name: `worker-${index + 1}`,
    cpu: 4,
    memory: "4Gi",
    zone: "abc"[index % 3],
  }));

export const selecting = (app: string) => ({ matchLabels: { app } });

export const budgetFor = (app: string, limits: JsonMap) =>
  manifest("PodDisruptionBudget", app, { spec: { selector: selecting(app), ...limits } });

export const priorityClass = (name: string, value: number, more: JsonMap = {}) =>
  manifest("PriorityClass", name, { value, ...more });

const rolling = (maxSurge: number | string, maxUnavailable: number | string) => ({
  rollingUpdate: { maxSurge, maxUnavailable },
});

export function strategyFor(dice: Dice, kind: string): JsonMap {
  if (kind === "DaemonSet") return { updateStrategy: dice.pick(undefined, rolling(1, 0), rolling(0, 2)) };
  if (kind === "Deployment") {
    const bounds = [rolling(1, 0), rolling(0, 1), rolling("50%", "50%"), rolling(3, 1), rolling("100%", 0)];
    return { strategy: dice.pick(undefined, undefined, ...bounds, { type: "Recreate" }) };
  }
  return {
    podManagementPolicy: dice.sometimes(3, "Parallel"),
    updateStrategy: dice.sometimes(
      3,
      dice.pick({ type: "OnDelete" }, { type: "RollingUpdate", rollingUpdate: { partition: 1 } }),
    ),
  };
}

export function required(
  affinity: "podAffinity" | "podAntiAffinity",
  app: string,
  topologyKey: string,
  more: JsonMap = {},
) {
  const term = { topologyKey, labelSelector: selecting(app), ...more };
  return { affinity: { [affinity]: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
}

/** At most one thing that limits where a workload's pods go, as fields of its shorthand. */
export function limitFor(dice: Dice, name: string, kind: string): JsonMap {
  const matchLabelKeys = kind === "Deployment" ? dice.sometimes(3, ["pod-template-hash"]) : undefined;
  const topologyKey = dice.pick(HOSTNAME_LABEL, HOSTNAME_LABEL, ZONE_LABEL);
  const spread = { maxSkew: 1, topologyKey, whenUnsatisfiable: "DoNotSchedule", labelSelector: selecting(name) };
  const spreading = { ...spread, matchLabelKeys, nodeTaintsPolicy: dice.sometimes(3, "Honor") };
  const ofAnyKind = [
    {},
    { memory: dice.pick("1300Mi", "2200Mi") },
    { pod: { containers: [{ name, ports: [{ containerPort: 80, hostPort: 8080 }] }] } },
  ];
  if (kind === "DaemonSet") return dice.pick(...ofAnyKind);
  const spreadOut = { pod: { topologySpreadConstraints: [spreading] } };
  return dice.pick(...ofAnyKind, spreadOut, spreadOut, {
    pod: required("podAntiAffinity", name, topologyKey, { matchLabelKeys }),
  });
}

export function anyWorkload(dice: Dice, name: string, kind: string, mostReplicas = 5): Workload {
  const replicas = kind === "DaemonSet" ? undefined : dice.between(1, mostReplicas);
  return {
    name,
    kind,
    replicas,
    cpu: "100m",
    memory: "256Mi",
    spec: strategyFor(dice, kind),
    ...limitFor(dice, name, kind),
  };
}

export const anyKind = (dice: Dice) =>
  dice.pick("Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet");

export const withPod = (workload: Workload, pod: JsonMap): Workload => ({
  ...workload,
  pod: { ...workload.pod, ...pod },
});

export const refTo = ({ kind, name }: Workload) => `${kind}/${name}`;

const changeTemplate = (workload: Workload, template: JsonMap): Step => ({
  patch: { target: refTo(workload), strategic: { spec: { template } } },
});

export const release = (workload: Workload, annotations: JsonMap) =>
  changeTemplate(workload, { metadata: { annotations } });

export const resize = (workload: Workload, memory: string) =>
  changeTemplate(workload, { spec: { containers: [{ name: workload.name, resources: { requests: { memory } } }] } });

export const scale = (workload: Workload, replicas: number): Step => ({ scale: { target: refTo(workload), replicas } });

export const changeSpec = (target: string, spec: JsonMap): Step => ({ patch: { target, merge: { spec } } });
