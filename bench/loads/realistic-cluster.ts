// A cluster as companies run them: three zones, four pools, and many small workloads that all differ. Everything runs
// already, with room to lose a node but not a zone.
import { sumOf } from "@simsched/core/support/collections";
import { Dice } from "../../test/conformance/cases/dice.ts";
import { HOST, numbered, ZONE } from "./load.ts";

const ZONES = ["a", "b", "c"];
const WORKLOADS_PER_NODE = 4;
const NODES_PER_NAMESPACE = 3;
const FULLEST = 0.85;

/** CPUs and GiB. The autoscaler has `burst`, and only databases tolerate `data`. */
const POOLS = [
  { name: "general", share: 0.5, cpu: 8, memory: 32, costPerHour: 0.38 },
  { name: "compute", share: 0.2, cpu: 16, memory: 32, costPerHour: 0.68 },
  { name: "data", share: 0.1, cpu: 8, memory: 64, costPerHour: 0.5 },
  { name: "burst", share: 0.2, cpu: 4, memory: 16, costPerHour: 0.19 },
];

/** Millicores and MiB, as are the sizes below. */
const DAEMONS = [
  { name: "cni", cpu: 100, memory: 128 },
  { name: "node-exporter", cpu: 50, memory: 64 },
  { name: "log-shipper", cpu: 100, memory: 200 },
];

interface Size {
  cpu: number;
  memory: number;
}

interface Machine {
  name: string;
  zone: string;
  pool: (typeof POOLS)[number];
  free: Size;
}

function machinesOf(nodes: number): Machine[] {
  const left = (resource: keyof Size, amount: number) =>
    amount * FULLEST - sumOf(DAEMONS, (daemon) => daemon[resource]);
  return POOLS.flatMap((pool) =>
    numbered(Math.max(ZONES.length, Math.round(nodes * pool.share)), (number) => {
      const zone = ZONES[(number - 1) % ZONES.length]!;
      const free = { cpu: left("cpu", pool.cpu * 1000), memory: left("memory", pool.memory * 1024) };
      return { name: `${pool.name}-${zone}${number}`, zone, pool, free };
    }),
  );
}

const nodeEntry = ({ name, zone, pool }: Machine) => ({
  name,
  zone,
  cpu: pool.cpu,
  memory: `${pool.memory}Gi`,
  labels: { pool: pool.name },
  taints: pool.name === "data" ? ["dedicated=data:NoSchedule"] : undefined,
  costPerHour: pool.name === "burst" ? undefined : pool.costPerHour,
});

/** Gives each replica a machine of its own, going round the zones until one is full. */
function seat(machines: readonly Machine[], size: Size, replicas: number, dice: Dice): string[] {
  const seats: string[] = [];
  for (let turn = dice.between(0, ZONES.length - 1); seats.length < replicas; turn++) {
    const fitting = machines.filter(
      ({ name, zone, free }) =>
        zone === ZONES[turn % ZONES.length] &&
        !seats.includes(name) &&
        free.cpu >= size.cpu &&
        free.memory >= size.memory,
    );
    if (fitting.length === 0) break;
    const { name, free } = dice.pick(...fitting);
    free.cpu -= size.cpu;
    free.memory -= size.memory;
    seats.push(name);
  }
  return seats;
}

/** Each of four rules for 15% of the workloads, and none for the rest. */
function placementOf(app: string, dice: Dice): object {
  const labelSelector = { matchLabels: { app } };
  const term = { topologyKey: HOST, labelSelector };
  const spread = (whenUnsatisfiable: string) => ({
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: ZONE, whenUnsatisfiable, labelSelector }],
  });
  const rules = [
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } },
    {
      affinity: {
        podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }] },
      },
    },
    spread("DoNotSchedule"),
    spread("ScheduleAnyway"),
  ];
  return rules[Math.floor(dice.between(0, 99) / 15)] ?? {};
}

const CLAIM = {
  metadata: { name: "data" },
  spec: { storageClassName: "ssd", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "20Gi" } } },
};

/** Every tenth is a database. */
function workloadEntry(number: number, namespace: string, machines: readonly Machine[], dice: Dice) {
  const isDatabase = number % 10 === 0;
  const name = `${isDatabase ? "db" : "svc"}-${number}`;
  const size = { cpu: dice.between(5, 90) * 10, memory: dice.between(128, isDatabase ? 6144 : 2560) };
  const allowed = machines.filter(({ pool }) => isDatabase || pool.name !== "data");
  return {
    name,
    namespace,
    kind: isDatabase ? "StatefulSet" : "Deployment",
    cpu: `${size.cpu}m`,
    memory: `${size.memory}Mi`,
    labels: { team: namespace },
    annotations: { "simsched/startup": `${dice.between(3, 45)}s` },
    age: `${dice.between(1, 500)}h`,
    runningOn: seat(allowed, size, dice.between(1, 5), dice),
    pod: {
      ...placementOf(name, dice),
      priorityClassName: dice.oneIn(10) ? "important" : undefined,
      tolerations: isDatabase ? [{ key: "dedicated", value: "data", effect: "NoSchedule" }] : undefined,
    },
    spec: isDatabase ? { volumeClaimTemplates: [CLAIM] } : undefined,
  };
}

const object = (apiVersion: string, kind: string, metadata: object, fields: object) => ({
  apiVersion,
  kind,
  metadata,
  ...fields,
});

const podPolicy = (name: string, rule: object) =>
  object(
    "kyverno.io/v1",
    "ClusterPolicy",
    { name, annotations: { "pod-policies.kyverno.io/autogen-controllers": "none" } },
    { spec: { rules: [{ name, match: { any: [{ resources: { kinds: ["Pod"] } }] }, ...rule }] } },
  );

const CLUSTER_OBJECTS = [
  object("scheduling.k8s.io/v1", "PriorityClass", { name: "important" }, { value: 1000 }),
  object(
    "storage.k8s.io/v1",
    "StorageClass",
    { name: "ssd" },
    { provisioner: "ebs.csi.aws.com", volumeBindingMode: "WaitForFirstConsumer" },
  ),
  podPolicy("cost-centre", {
    mutate: { patchStrategicMerge: { metadata: { labels: { "+(cost-centre)": "{{ request.namespace }}" } } } },
  }),
  podPolicy("require-requests", {
    validate: {
      failureAction: "Enforce",
      message: "Every container needs a memory request.",
      pattern: { spec: { containers: [{ resources: { requests: { memory: "?*" } } }] } },
    },
  }),
];

/** The fields of a scenario with about 15 pods a node, in which one Deployment is restarted and one node drained. */
export function realisticCluster(nodes: number, seed = 1) {
  const dice = Dice.seeded(`realistic ${seed}`);
  const machines = machinesOf(nodes);
  const namespaces = Math.ceil(nodes / NODES_PER_NAMESPACE);
  const workloads = numbered(nodes * WORKLOADS_PER_NODE, (number) =>
    workloadEntry(number, `team-${number % namespaces}`, machines, dice),
  ).filter(({ runningOn }) => runningOn.length > 0);
  const daemons = DAEMONS.map(({ name, cpu, memory }) => ({
    name,
    namespace: "kube-system",
    kind: "DaemonSet",
    cpu: `${cpu}m`,
    memory: `${memory}Mi`,
    runningOn: machines.map((machine) => machine.name),
    pod: { priorityClassName: "system-node-critical", tolerations: [{ operator: "Exists" }] },
    spec: { updateStrategy: { rollingUpdate: { maxUnavailable: "10%" } } },
  }));
  const services = workloads.map(({ name, namespace }) =>
    object("v1", "Service", { name, namespace }, { spec: { selector: { app: name }, ports: [{ port: 80 }] } }),
  );
  const budgets = workloads
    .filter(({ runningOn }) => runningOn.length > 1 && dice.oneIn(2))
    .map(({ name, namespace }) =>
      object(
        "policy/v1",
        "PodDisruptionBudget",
        { name, namespace },
        { spec: { maxUnavailable: 1, selector: { matchLabels: { app: name } } } },
      ),
    );
  const burst = machines.filter(({ pool }) => pool.name === "burst");
  const [restarted, drained] = [
    `deployment/${workloads[0]!.namespace}/${workloads[0]!.name}`,
    `node/${machines[0]!.name}`,
  ];
  return {
    seed,
    nodes: machines.map(nodeEntry),
    nodeGroups: [
      {
        name: "burst",
        min: ZONES.length,
        max: burst.length * 2,
        costPerHour: burst[0]!.pool.costPerHour,
        nodeSelector: { pool: "burst" },
      },
    ],
    workloads: [...daemons, ...workloads],
    objects: [...CLUSTER_OBJECTS, ...services, ...budgets],
    timeline: [
      { name: "restart", at: "1m", restart: restarted },
      { name: "drain", at: "10m", drain: drained },
    ],
    expect: [
      { name: "rolls-out", rolledOut: { target: restarted, within: "8m" } },
      { name: "drains", drained: { node: drained, within: "15m" } },
    ],
  };
}
