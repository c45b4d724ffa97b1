// Random scenarios on the edge of what counting can show: few nodes, nearly full, with expectations at many limits.

import { Dice } from "../conformance/cases/dice.ts";

const [HOST, ZONE] = ["kubernetes.io/hostname", "topology.kubernetes.io/zone"];
const DRIVER = "ebs.csi.aws.com";
const LIMITS = ["1s", "2s", "5s", "7s", "10s", "14s", "25s", "1m"];

const object = (apiVersion: string, kind: string, name: string, fields: object) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...fields,
});

const FIXED_OBJECTS = [
  object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 10 }),
  object("storage.k8s.io/v1", "StorageClass", "disks", {
    provisioner: DRIVER,
    volumeBindingMode: "WaitForFirstConsumer",
  }),
];

const CLAIM = {
  metadata: { name: "data" },
  spec: { storageClassName: "disks", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
};

function rulesOf(name: string, dice: Dice): object {
  const labelSelector = { matchLabels: dice.pick({ app: name }, { app: name }, { tier: "front" }) };
  const term = { topologyKey: dice.pick(HOST, HOST, ZONE), labelSelector };
  const required = { requiredDuringSchedulingIgnoredDuringExecution: [term] };
  const spread = () => ({
    labelSelector,
    topologyKey: dice.pick(ZONE, ZONE, HOST),
    maxSkew: dice.pick(1, 1, 2),
    whenUnsatisfiable: "DoNotSchedule",
    nodeTaintsPolicy: dice.pick("Ignore", "Honor"),
    minDomains: dice.pick(undefined, undefined, 2, 3),
  });
  const ports = [{ containerPort: 80, hostPort: 80 }];
  return dice.pick(
    {},
    {},
    { priorityClassName: "high" },
    { tolerations: [{ operator: "Exists" }] },
    { nodeSelector: { [ZONE]: "a" } },
    { containers: [{ name, image: "app", ports }] },
    { affinity: { podAntiAffinity: required } },
    { affinity: { podAffinity: required } },
    { topologySpreadConstraints: [spread()] },
    {
      topologySpreadConstraints: [
        { ...spread(), topologyKey: ZONE },
        ...(dice.oneIn(2) ? [{ ...spread(), topologyKey: HOST }] : []),
      ],
    },
  );
}

function strategyOf(dice: Dice): object {
  const rolling = (maxSurge: number, maxUnavailable: number) => ({ rollingUpdate: { maxSurge, maxUnavailable } });
  return dice.pick({}, rolling(1, 0), rolling(0, 1), rolling(1, 1), { type: "Recreate" });
}

function provisionerOf(dice: Dice, size: object) {
  const pool = object("karpenter.sh/v1", "NodePool", "default", {
    spec: {
      limits: { cpu: 4 },
      template: {
        spec: {
          nodeClassRef: { group: "karpenter.kwok.sh", kind: "KWOKNodeClass", name: "default" },
          requirements: [],
        },
      },
    },
  });
  const instanceTypes = [{ name: "m.large", ...size, zones: ["a"], prices: { "on-demand": 0.1 } }];
  const group = { name: "extra", min: 0, max: 1, node: { ...size, zone: "a" } };
  const adopting = { name: "b", min: dice.between(0, 1), max: 3, nodeSelector: { [ZONE]: "b" } };
  return dice.pick<{ nodeGroups?: object[]; instanceTypes?: object[]; pools?: object[] }[]>(
    ...Array(8).fill({}),
    { nodeGroups: [group] },
    { nodeGroups: [adopting] },
    { instanceTypes, pools: [pool] },
  );
}

/** At `scale` 1 a search without reductions often completes. */
export function tightScenario(seed: number, scale = 1) {
  const dice = Dice.seeded(`tight ${seed}`);
  const nodes = Array.from({ length: dice.between(1 + scale, 2 + 3 * scale) }, (_, at) => ({
    name: `n${at}`,
    zone: "abc"[at % (seed % 3 === 0 ? 3 : 2)],
    cpu: 4,
    memory: `${dice.pick(3, 4, 6) * scale}Gi`,
    taints: at > 1 && dice.oneIn(8) ? ["dedicated=other:NoSchedule"] : undefined,
  }));
  const anyNode = () => dice.pick(...nodes).name;
  const workloads = ["web", "db", "api", "log"].slice(0, dice.between(scale, 1 + scale)).map((name) => {
    const kind = dice.pick("Deployment", "Deployment", "StatefulSet");
    const replicas = dice.between(1, name === "web" ? 1 + scale : scale);
    const isNew = dice.oneIn(8);
    return {
      name,
      kind,
      replicas,
      cpu: dice.pick("100m", "1", "1500m"),
      memory: dice.pick("1Gi", "1Gi", "2Gi", "3Gi"),
      labels: { tier: "front" },
      annotations: dice.oneIn(3) ? { "simsched/startup": dice.pick("1s", "2s", "7s") } : undefined,
      runningOn: isNew ? undefined : Array.from({ length: replicas }, () => dice.pick("n0", anyNode(), anyNode())),
      pod: rulesOf(name, dice),
      spec: {
        minReadySeconds: dice.oneIn(6) ? 3 : undefined,
        ...(kind === "Deployment"
          ? { strategy: strategyOf(dice) }
          : {
              podManagementPolicy: dice.pick("OrderedReady", "Parallel"),
              volumeClaimTemplates: dice.oneIn(3) ? undefined : [CLAIM],
            }),
      },
    };
  });
  const daemons = dice.oneIn(8)
    ? [
        {
          name: "agent",
          kind: "DaemonSet",
          cpu: "100m",
          runningOn: nodes.map(({ name }) => name),
          pod: { tolerations: [{ operator: "Exists" }] },
        },
      ]
    : [];
  const refs = workloads.map(({ kind, name }) => `${kind}/${name}`);
  const [web, other] = [refs[0]!, refs.at(-1)!];
  const budget = object("policy/v1", "PodDisruptionBudget", "budget", {
    spec: {
      ...dice.pick({ maxUnavailable: 1 }, { maxUnavailable: 1 }, { minAvailable: 1 }, { maxUnavailable: 2 }),
      selector: { matchLabels: dice.pick({ app: "web" }, { tier: "front" }) },
    },
  });
  const oneVolume = object("storage.k8s.io/v1", "CSINode", nodes.at(-1)!.name, {
    spec: { drivers: [{ name: DRIVER, nodeID: "last", allocatable: { count: 1 } }] },
  });
  const quota = object("v1", "ResourceQuota", "pods", { spec: { hard: { pods: `${dice.between(2, 8 * scale)}` } } });
  const hpa = object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: workloads[0]!.kind, name: "web" },
      minReplicas: 1 + (seed % 2),
      maxReplicas: 1 + scale,
    },
  });
  const { pools = [], ...provisioner } = provisionerOf(dice, { cpu: 4, memory: "4Gi" });

  const [restart, drain] = [{ restart: web }, { drain: "node/n0" }];
  const larger = {
    spec: { template: { spec: { containers: [{ name: "web", resources: { requests: { memory: "2047Mi" } } }] } } },
  };
  const actions = dice.pick<object[][]>(
    [restart],
    [drain],
    [drain],
    [restart, drain],
    [drain, restart],
    [{ patch: { target: web, strategic: larger } }],
    [{ scale: { target: other, replicas: dice.between(0, 2 + scale) } }, drain],
    [drain, { drain: "node/n1" }],
    [{ cordon: "node/n1" }, restart],
    [drain, { uncordon: "node/n0" }],
    [{ upgrade: { downtime: "10s", ...dice.pick({}, {}, { surge: 1 }, { maxUnavailable: 2 }) } }],
  );
  const gapSeconds = dice.pick(0, 2, 5, 120, 120);
  const does = (...names: string[]) => actions.some((action) => names.some((name) => name in action));
  const limits = (check: string, args: object) => LIMITS.map((within) => ({ [check]: { ...args, within } }));
  const checks = [
    { scheduled: { target: "all", within: "0s" } },
    ...[1, 2, 3].slice(0, 1 + scale).map((atLeast) => ({ available: { target: web, atLeast } })),
    { available: { target: "all", atLeast: "50%" } },
    ...[0, 1, 2].map((atMost) => ({ evictions: { atMost } })),
    ...(does("restart", "patch") ? limits("rolledOut", { target: web }) : []),
    ...(does("drain", "upgrade") ? limits("drained", { node: "n0" }) : []),
  ];
  return {
    settings: { podStartup: "5s", podShutdown: dice.pick("2s", "2s", "6s") },
    nodes,
    ...provisioner,
    workloads: [...workloads, ...daemons],
    objects: [
      ...FIXED_OBJECTS,
      ...pools,
      ...(dice.oneIn(2) ? [budget] : []),
      ...(dice.oneIn(3) ? [oneVolume] : []),
      ...(dice.oneIn(8) ? [quota] : []),
      ...(dice.oneIn(6) ? [hpa] : []),
    ],
    timeline: actions.map((action, at) => ({ at: `${60 + at * gapSeconds}s`, ...action })),
    expect: checks.map((check, at) => ({ name: `${Object.keys(check)[0]}-${at}`, ...check })),
  };
}

/** A drain of several pods that compete for a few nodes, with a rollout before or during it. */
export function crowdedScenario(seed: number) {
  const dice = Dice.seeded(`crowded ${seed}`);
  const nodes = Array.from({ length: dice.between(4, 7) }, (_, at) => ({
    name: `n${at}`,
    zone: "abc"[at % (2 + (seed % 2))],
    cpu: dice.pick(3, 4, 6),
    memory: `${dice.pick(4, 6, 8)}Gi`,
  }));
  const elsewhere = () => dice.pick(...nodes.slice(1)).name;
  const spreadOf = (app: string) => ({
    topologySpreadConstraints: [
      {
        labelSelector: { matchLabels: dice.pick({ app }, { app }, { tier: "front" }) },
        topologyKey: ZONE,
        maxSkew: dice.pick(1, 1, 2),
        whenUnsatisfiable: "DoNotSchedule",
        nodeTaintsPolicy: dice.pick("Ignore", "Honor"),
      },
    ],
  });
  const workloads = ["web", "db", "api", "log"].slice(0, dice.between(2, 4)).map((name) => ({
    name,
    cpu: dice.pick("100m", "1", "2"),
    memory: dice.pick("512Mi", "1Gi", "2Gi", "3Gi"),
    labels: { tier: dice.pick("front", "back") },
    runningOn: [dice.pick("n0", "n0", elsewhere()), ...Array.from({ length: dice.between(0, 2) }, elsewhere)],
    pod: dice.oneIn(2) ? rulesOf(name, dice) : spreadOf(name),
    spec: { strategy: strategyOf(dice) },
  }));
  const restart = dice.oneIn(2) ? [{ at: dice.pick("1m", "1m", "597s", "10m"), restart: "deployment/web" }] : [];
  return {
    settings: { podStartup: "5s", podShutdown: "6s" },
    nodes,
    workloads,
    objects: FIXED_OBJECTS,
    timeline: [...restart, { at: "10m", drain: "node/n0" }],
  };
}

/** Several steps on nodes beside several changes, with rules that tie the workloads to one another. */
export function mixedScenario(seed: number) {
  const dice = Dice.seeded(`mixed ${seed}`);
  const nodes = Array.from({ length: dice.between(5, 9) }, (_, at) => ({
    name: `n${at}`,
    zone: "abc"[at % (2 + (seed % 2))],
    cpu: 8,
    memory: `${dice.pick(4, 6, 8)}Gi`,
    labels: { pool: at < 2 || dice.oneIn(3) ? "old" : "new" },
    taints: at > 2 && dice.oneIn(8) ? ["dedicated=other:NoSchedule"] : undefined,
  }));
  const spreadOf = (app: string, topologyKey: string) => ({
    labelSelector: { matchLabels: dice.pick({ app }, { app }, { tier: "front" }) },
    topologyKey,
    maxSkew: dice.pick(1, 1, 2, 3),
    whenUnsatisfiable: "DoNotSchedule",
    matchLabelKeys: dice.pick(undefined, undefined, ["pod-template-hash"], ["version"]),
    minDomains: dice.pick(undefined, undefined, undefined, 2, 3),
    nodeTaintsPolicy: dice.pick("Ignore", "Honor"),
    nodeAffinityPolicy: dice.pick("Ignore", "Honor"),
  });
  const spreading = (app: string) => ({
    topologySpreadConstraints: dice.pick([ZONE], [ZONE], [HOST], [ZONE, HOST]).map((key) => spreadOf(app, key)),
    ...dice.pick({}, {}, {}, { nodeSelector: { pool: "new" } }, { tolerations: [{ operator: "Exists" }] }),
  });
  const workloads = ["web", "db", "api"].slice(0, dice.between(1, 3)).map((name) => {
    const kind = dice.pick("Deployment", "Deployment", "StatefulSet");
    const replicas = dice.between(1, 3);
    return {
      name,
      kind,
      replicas,
      cpu: "100m",
      memory: dice.pick("512Mi", "1Gi", "2Gi", "3Gi"),
      labels: { tier: dice.pick("front", "back"), version: "1" },
      runningOn: dice.oneIn(8) ? undefined : Array.from({ length: replicas }, () => dice.pick(...nodes).name),
      pod: dice.oneIn(3) ? rulesOf(name, dice) : spreading(name),
      spec: kind === "Deployment" ? { strategy: strategyOf(dice) } : {},
    };
  });
  const changes = workloads.flatMap(({ kind, name }) => {
    const target = `${kind}/${name}`;
    const patched = (template: object) => ({ patch: { target, strategic: { spec: { template } } } });
    return dice.pick<object[][]>(
      [],
      [],
      [],
      [{ restart: target }],
      [{ scale: { target, replicas: dice.between(0, 4) } }],
      [patched({ metadata: { labels: { tier: "front", version: "2" } } })],
      [patched({ spec: { containers: [{ name, resources: { requests: { memory: "2560Mi" } } }] } })],
    );
  });
  const [first, second] = [{ drain: "node/n0" }, { drain: "node/n1" }];
  const pace = dice.pick({}, { surge: 1 }, { maxUnavailable: 2 }, { surge: 1, maxUnavailable: 1 });
  const steps = dice.pick<object[][]>(
    [first],
    [first, second],
    [{ drain: "zone/a" }],
    [{ cordon: "node/n1" }, first],
    [first, { uncordon: "node/n0" }, second],
    [{ upgrade: { downtime: dice.pick("10s", "2m", "7m"), ...pace } }],
    [{ upgrade: { downtime: dice.pick("10s", "2m"), nodes: { pool: "old" }, ...pace } }],
  );
  const gapSeconds = dice.pick(0, 3, 120);
  return {
    settings: { podStartup: "5s", podShutdown: "6s" },
    nodes,
    workloads,
    objects: FIXED_OBJECTS,
    timeline: [
      ...changes.map((change) => ({ at: dice.pick("1m", "1m", "590s..610s", "20m"), ...change })),
      ...steps.map((step, at) => ({ at: `${600 + at * gapSeconds}s`, ...step })),
    ],
  };
}
