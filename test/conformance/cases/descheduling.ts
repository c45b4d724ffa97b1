// Small clusters with pods placed at random, and a descheduler policy. Each plugin takes its turn to be in it.
import { HOSTNAME_LABEL, ZONE_LABEL } from "@simsched/core/api/well-known";
import { Dice } from "./dice.ts";

/** Just before the first cycle, and its instant. */
export const CYCLE = { beforeMs: 119_000, afterMs: 120_000 };

const scopeOf = (dice: Dice) => ({
  namespaces: dice.sometimes(8, dice.pick({ include: ["default"] }, { exclude: ["default"] })),
  labelSelector: dice.sometimes(8, { matchExpressions: [{ key: "app", operator: "NotIn", values: ["api"] }] }),
});

function percentages(dice: Dice, ...levels: number[]) {
  const resources = dice.pick(["cpu"], ["memory"], ["cpu", "memory"], ["cpu", "memory", "pods"]);
  return levels.map((level) => Object.fromEntries(resources.map((resource) => [resource, level])));
}

const utilizationOf = (dice: Dice) => ({
  numberOfNodes: dice.sometimes(8, 1),
  evictableNamespaces: dice.sometimes(8, { exclude: ["shop"] }),
});

const [REQUIRED, PREFERRED] = ["required", "preferred"].map(
  (kind) => `${kind}DuringSchedulingIgnoredDuringExecution`,
) as [string, string];

const PLUGINS: Record<string, (dice: Dice) => object> = {
  RemovePodsViolatingNodeTaints: (dice) => ({
    ...scopeOf(dice),
    includePreferNoSchedule: dice.oneIn(2),
    ...dice.pick({}, {}, { excludedTaints: ["team=a"] }, { includedTaints: ["team"] }),
  }),
  RemovePodsViolatingNodeAffinity: (dice) => ({
    ...scopeOf(dice),
    nodeAffinityType: dice.pick([REQUIRED], [PREFERRED], [REQUIRED, PREFERRED]),
  }),
  RemovePodsViolatingInterPodAntiAffinity: scopeOf,
  RemovePodsHavingTooManyRestarts: (dice) => ({
    ...scopeOf(dice),
    podRestartThreshold: dice.between(2, 6),
    includingInitContainers: dice.oneIn(2),
    states: dice.sometimes(4, dice.pick(["Running"], ["CrashLoopBackOff"])),
  }),
  RemoveDuplicates: (dice) => ({
    namespaces: scopeOf(dice).namespaces,
    excludeOwnerKinds: dice.sometimes(5, ["StatefulSet"]),
  }),
  RemovePodsViolatingTopologySpreadConstraint: (dice) => ({
    ...scopeOf(dice),
    constraints: dice.sometimes(2, ["DoNotSchedule", "ScheduleAnyway"]),
    topologyBalanceNodeFit: dice.sometimes(3, false),
  }),
  LowNodeUtilization(dice) {
    const useDeviationThresholds = dice.oneIn(3);
    const levels = useDeviationThresholds ? [5, 10] : [dice.between(15, 35), dice.between(35, 55)];
    const [thresholds, targetThresholds] = percentages(dice, ...levels);
    const evictionLimits = dice.sometimes(5, { node: 1 });
    return { ...utilizationOf(dice), thresholds, targetThresholds, useDeviationThresholds, evictionLimits };
  },
  HighNodeUtilization: (dice) => ({
    ...utilizationOf(dice),
    thresholds: percentages(dice, dice.between(25, 50))[0],
    evictionModes: dice.sometimes(4, ["OnlyThresholdingResources"]),
  }),
};

const evictorOf = (dice: Dice) => ({
  nodeFit: dice.oneIn(3),
  minReplicas: dice.sometimes(8, 4),
  minPodAge: dice.sometimes(8, "1h"),
  priorityThreshold: dice.sometimes(8, dice.pick({ value: 100 }, { name: "high" })),
  noEvictionPolicy: dice.sometimes(6, "Mandatory"),
  ...dice.pick(
    {},
    {},
    { evictLocalStoragePods: true, evictDaemonSetPods: true },
    { podProtections: { defaultDisabled: ["PodsWithLocalStorage", "SystemCriticalPods"] } },
    dice.pick({}, { podProtections: { extraEnabled: ["PodsWithoutPDB"] } }),
  ),
});

function policyOf(dice: Dice, plugins: readonly string[]) {
  const enabled = (isBalance: boolean) => ({
    enabled: plugins.filter((name) => /Duplicates|Spread|Utilization/.test(name) === isBalance),
  });
  const pluginConfig = [
    { name: "DefaultEvictor", args: evictorOf(dice) },
    ...plugins.map((name) => ({ name, args: PLUGINS[name]!(dice) })),
  ];
  return {
    apiVersion: "descheduler/v1alpha2",
    kind: "DeschedulerPolicy",
    maxNoOfPodsToEvictPerNode: dice.sometimes(6, dice.between(1, 2)),
    maxNoOfPodsToEvictPerNamespace: dice.sometimes(8, 2),
    maxNoOfPodsToEvictTotal: dice.sometimes(8, 3),
    profiles: [{ name: "all", pluginConfig, plugins: { deschedule: enabled(false), balance: enabled(true) } }],
  };
}

/** A rule is likelier when its plugin is on. */
function rulesOf(dice: Dice, app: string, plugins: readonly string[]) {
  const rarity = (plugin: string) => (plugins.includes(`RemovePodsViolating${plugin}`) ? dice.between(1, 2) : 8);
  const term = { labelSelector: { matchLabels: { app } }, topologyKey: dice.pick(HOSTNAME_LABEL, ZONE_LABEL) };
  const onSsd = { matchExpressions: [{ key: "disk", operator: "In", values: ["ssd"] }] };
  const nodeAffinity = dice.pick(
    { [REQUIRED]: { nodeSelectorTerms: [onSsd] } },
    { [PREFERRED]: [{ weight: 10, preference: onSsd }] },
  );
  const rival = { ...term, labelSelector: { matchLabels: { app: dice.pick(app, app, "web") } } };
  const spread = {
    ...term,
    maxSkew: dice.pick(1, 1, 2),
    whenUnsatisfiable: dice.pick("DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"),
    nodeTaintsPolicy: dice.sometimes(4, "Honor"),
    nodeAffinityPolicy: dice.sometimes(4, "Ignore"),
  };
  return {
    nodeSelector: dice.sometimes(10, { disk: "ssd" }),
    tolerations: dice.sometimes(3, [dice.pick({ key: "team", operator: "Exists" }, { operator: "Exists" })]),
    topologySpreadConstraints: dice.sometimes(rarity("TopologySpreadConstraint"), [spread]),
    affinity: {
      nodeAffinity: dice.sometimes(rarity("NodeAffinity"), nodeAffinity),
      podAntiAffinity: dice.sometimes(rarity("InterPodAntiAffinity"), { [REQUIRED]: [rival] }),
    },
  };
}

function workloadOf(dice: Dice, name: string, nodes: readonly string[], plugins: readonly string[]) {
  const helper = { name: "helper", image: "helper", resources: { requests: { cpu: "400m", memory: "700Mi" } } };
  const mark = `descheduler.alpha.kubernetes.io/${dice.pick("evict", "prefer-no-eviction")}`;
  const favourite = dice.pick(...nodes);
  return {
    name,
    namespace: dice.sometimes(4, "shop"),
    kind: dice.sometimes(5, "StatefulSet"),
    ...dice.pick(
      {},
      ...dice.several(5, 5, () => ({ cpu: `${dice.between(1, 6)}00m`, memory: `${dice.between(2, 12)}00Mi` })),
    ),
    age: dice.pick("10m", "5h"),
    annotations: dice.sometimes(5, { [mark]: "true" }),
    runningOn: dice.several(2, 6, () => (dice.oneIn(2) ? favourite : dice.pick(...nodes))),
    pod: {
      ...rulesOf(dice, name, plugins),
      priorityClassName: dice.sometimes(4, dice.pick("high", "high", "system-cluster-critical")),
      volumes: dice.sometimes(8, [{ name: "scratch", emptyDir: {} }]),
      initContainers: dice.sometimes(3, [{ ...helper, restartPolicy: dice.pick("Always", "Always", undefined) }]),
    },
  };
}

/** As a dump shows it, with an owner that is not there. */
function restartedPod(dice: Dice, name: string, nodeName: string) {
  const container = (called: string) => ({ name: called, image: called });
  const restarted = (called: string) => [
    { ...container(called), imageID: "", ready: true, restartCount: dice.between(0, 5) },
  ];
  const owner = { apiVersion: "example.com/v1", kind: "Worker", name: "crew", uid: "crew", controller: true };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, uid: name, labels: { app: name }, ownerReferences: dice.oneIn(5) ? undefined : [owner] },
    spec: { nodeName, containers: [container("main")], initContainers: [container("setup")] },
    status: { phase: "Running", containerStatuses: restarted("main"), initContainerStatuses: restarted("setup") },
  };
}

export function deschedulingCase(seed: number) {
  const dice = Dice.seeded(`descheduling ${seed}`);
  const names = Object.keys(PLUGINS);
  const plugins = [
    ...new Set([names[seed % names.length]!, ...dice.several(0, dice.pick(0, 2), () => dice.pick(...names))]),
  ];
  const manyTaints = ["team=a:NoSchedule", "gpu:NoSchedule", "spot:NoSchedule", "old:PreferNoSchedule"];
  const nodes = dice.several(3, 5, (at) => ({
    name: `n${at}`,
    cpu: dice.pick(4, 4, 8),
    memory: dice.pick("8Gi", "16Gi"),
    pods: 20,
    zone: dice.pick("a", "b", "c"),
    labels: dice.sometimes(2, { disk: "ssd" }),
    taints: dice.sometimes(3, dice.pick(["team=a:NoSchedule"], ["team=b:PreferNoSchedule"], manyTaints)),
  }));
  const nodeNames = nodes.map(({ name }) => name);
  const apps = dice.several(2, 4, (at) => workloadOf(dice, ["web", "api", "queue", "cache"][at]!, nodeNames, plugins));
  const agent = {
    name: "agent",
    kind: "DaemonSet",
    runningOn: nodeNames,
    pod: { tolerations: [{ operator: "Exists" }] },
  };
  const budgets = apps
    .filter(() => dice.oneIn(4))
    .map(({ name, namespace, runningOn }) => ({
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name, namespace },
      spec: { selector: { matchLabels: { app: name } }, minAvailable: runningOn.length - dice.between(0, 2) },
    }));
  const restarted = plugins.includes("RemovePodsHavingTooManyRestarts")
    ? dice.several(3, 5, (at) => restartedPod(dice, `crew${"abcde"[at]}`, dice.pick(...nodeNames)))
    : [];
  const high = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 1000 };
  const trouble = { at: "1s", [dice.pick("cordon", "cordon", "fail")]: `node/${dice.pick(...nodeNames)}` };
  return {
    id: `${plugins[0]}-${seed}`,
    scenario: {
      nodes,
      workloads: dice.oneIn(3) ? [...apps, agent] : apps,
      objects: [policyOf(dice, plugins), high, ...budgets, ...restarted],
      timeline: dice.oneIn(4) ? [trouble] : [],
    },
  };
}
