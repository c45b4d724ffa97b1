// Pending pods on an empty cluster with one NodePool: groups of 50, three in five with a spread or anti-affinity.
import { equal } from "node:assert/strict";
import { HOST, type Load, numbered, podsThatAre, type RunReport, scenario, spreadOver, ZONE } from "./load.ts";

const REPLICAS = 50;

/** Cores, GiB, pods, the two prices, and zones. */
const TYPES = {
  "general-2": [2, 8, 12, 0.097, 0.035, "abc"],
  "general-4": [4, 16, 29, 0.189, 0.079, "abc"],
  "general-8": [8, 32, 58, 0.371, 0.139, "abc"],
  "general-16": [16, 64, 110, 0.761, 0.293, "abc"],
  "compute-2": [2, 4, 12, 0.083, 0.038, "abc"],
  "compute-8": [8, 16, 58, 0.337, 0.149, "abc"],
  "memory-2": [2, 16, 12, 0.131, 0.047, "abc"],
  "memory-4": [4, 32, 29, 0.253, 0.073, "ab"],
  "arm-2": [2, 8, 12, 0.077, 0.041, "abc"],
  "arm-4": [4, 16, 29, 0.157, 0.061, "bc"],
} as const;

const instanceTypes = Object.entries(TYPES).map(([name, [cores, gib, pods, onDemand, spot, zones]]) => ({
  name,
  cpu: `${cores * 1000 - 100}m`,
  memory: `${gib * 1024 - 10}Mi`,
  pods,
  arch: name.startsWith("arm") ? "arm64" : "amd64",
  capacity: { cpu: cores, memory: `${gib}Gi` },
  zones: [...zones],
  prices: { "on-demand": onDemand, spot },
}));

const pool = {
  apiVersion: "karpenter.sh/v1",
  kind: "NodePool",
  metadata: { name: "general" },
  spec: { template: { spec: { requirements: [] } }, disruption: { consolidateAfter: "Never" } },
};

function workload(number: number) {
  const [name, at] = [`app-${number}`, number - 1];
  const apart = [{ topologyKey: HOST, labelSelector: { matchLabels: { app: name } } }];
  const placements = [
    {},
    {},
    { topologySpreadConstraints: [spreadOver(ZONE, name)] },
    { topologySpreadConstraints: [{ ...spreadOver(HOST, name), maxSkew: 2 }] },
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } },
  ];
  const [cpu, memory] = [`${100 + ((at * 370) % 1400)}m`, `${128 + ((at * 911) % 3968)}Mi`];
  return { name, replicas: REPLICAS, cpu, memory, pod: placements[at % placements.length] };
}

export const karpenterFill = (pods: number): Load => ({
  name: `karpenter-${pods}`,
  command: "run",
  input: scenario("karpenter", {
    until: "20m",
    instanceTypes,
    objects: [pool],
    workloads: numbered(pods / REPLICAS, workload),
    settings: {
      podStartup: "200ms",
      podShutdown: "600ms",
      scheduler: { podMaxBackoffSeconds: 1 },
      karpenter: { bootTime: "3s", "batch-idle-duration": "2s", "batch-max-duration": "5s" },
    },
  }),
  check: ({ runs }: RunReport) => equal(podsThatAre("ready", runs[0]!), pods),
});
