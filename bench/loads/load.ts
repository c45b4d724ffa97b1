// What a load is, and the objects that loads are made of.

import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { RunResult } from "@simsched/core/simulation/result/result";
import { sumOf } from "@simsched/core/support/collections";

/** One command line to time. */
export interface Load {
  name: string;
  command: "prove" | "run" | "drill" | "diff" | "capacity" | "suggest";
  input: { path: string } | { extension: "json" | "yaml"; text(): string };
  /** Of a diff, whose `input` is the cluster: BASE and HEAD as JSON. */
  sides?: [string, string];
  flags?: string[];
  /** Throws unless the command's JSON shows that all of the work was done. */
  check(report: never): void;
}

export interface RunReport {
  runs: RunResult[];
}

export const HOST = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";

/** Numbers start at 1. */
export const numbered = <Item>(count: number, make: (number: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index + 1));

export const scenario = (name: string, fields: object): Load["input"] => ({
  extension: "json",
  text: () => JSON.stringify({ apiVersion: "simsched/v1", kind: "Scenario", name, ...fields }),
});

/** Two sizes and three zones, in turn. */
export function node(number: number): KubeObject {
  const name = `node-${number}`;
  const size = { cpu: "4", memory: number % 2 === 1 ? "16Gi" : "32Gi", pods: "110" };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels: { [HOST]: name, [ZONE]: "abc"[(number - 1) % 3]! } },
    spec: {},
    status: { capacity: size, allocatable: size, conditions: [{ type: "Ready", status: "True" }] },
  };
}

export interface AppOptions {
  replicas?: number;
  cpu?: string;
  /** Further fields of the pod's spec. */
  pod?: object;
}

export const REPLICAS = 100;

/** Each number asks for a different amount of memory, so that no two are alike to the scheduler. */
export function app(name: string, number: number, { replicas = REPLICAS, cpu = "100m", pod }: AppOptions = {}) {
  const requests = { cpu, memory: `${64 + (((number - 1) * 37) % 448)}Mi` };
  const containers = [{ name: "main", image: "example.com/app:1", resources: { requests } }];
  const template = { metadata: { labels: { app: name } }, spec: { containers, ...pod } };
  const spec = { replicas, selector: { matchLabels: { app: name } }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name }, spec };
}

export const apps = (prefix: string, pods: number, options?: AppOptions) =>
  numbered(pods / (options?.replicas ?? REPLICAS), (number) => app(`${prefix}-${number}`, number, options));

export const spreadOver = (topologyKey: string, name: string, whenUnsatisfiable = "DoNotSchedule") => ({
  maxSkew: 1,
  topologyKey,
  whenUnsatisfiable,
  labelSelector: { matchLabels: { app: name } },
});

export const podsThatAre = (state: "ready" | "unscheduled" | "replaced", { workloads }: RunResult): number =>
  sumOf(Object.values(workloads), (workload) => workload[state]);
