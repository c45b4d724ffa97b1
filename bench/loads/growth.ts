// Loads that take a size, to show how time grows with it.
import { equal, ok } from "node:assert/strict";
import type { RunResult } from "@simsched/core/simulation/result/result";
import { apps, type Load, node, numbered, podsThatAre, type RunReport, scenario } from "./load.ts";

function runOf(name: string, fields: object, check: (run: RunResult) => void): Load {
  return { name, command: "run", input: scenario(name, fields), check: ({ runs }: RunReport) => check(runs[0]!) };
}

/** Four small pods fill each node; then as many urgent pods arrive as there are nodes, and each needs half of one. */
export function preemption(nodes: number): Load {
  const urgent = {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: "urgent" },
    value: 1000,
  };
  const objects = [urgent, ...numbered(nodes, node), ...apps("filler", 4 * nodes, { cpu: "1" })];
  const timeline = [{ at: "1m", apply: apps("urgent", nodes, { cpu: "2", pod: { priorityClassName: "urgent" } }) }];
  return runOf(`preemption-${nodes}`, { objects, timeline }, (run) => {
    equal(podsThatAre("ready", run), 3 * nodes, "Ready pods");
    ok(run.totals.evictions >= 2 * nodes, "too few evictions");
  });
}

export function rolloutOfAll(pods: number): Load {
  const deployments = apps("app", pods, { replicas: 20 });
  const timeline = deployments.map(({ metadata }) => ({ at: "1m", restart: `deployment/${metadata.name}` }));
  return runOf(`rollout-${pods}`, { objects: [...numbered(pods / 10, node), ...deployments], timeline }, (run) => {
    equal(podsThatAre("replaced", run), pods, "replaced pods");
    equal(podsThatAre("ready", run), pods, "Ready pods");
  });
}

/** The pods that are too large arrive first, and are still waiting while as many others are placed. */
export function neverFit(pods: number): Load {
  const tooLarge = apps("large", pods, { cpu: "5" });
  const objects = [...numbered(pods / 10, node), ...tooLarge, ...apps("small", pods)];
  return runOf(`never-fit-${pods}`, { objects }, (run) => {
    equal(podsThatAre("unscheduled", run), pods, "unscheduled pods");
    equal(podsThatAre("ready", run), pods, "Ready pods");
    equal(run.waits.length, tooLarge.length, "diagnoses");
  });
}

function elastic(nodes: number) {
  const nodeGroups = [{ name: "pool", max: nodes, node: { cpu: 4, memory: "16Gi" } }];
  return { nodeGroups, objects: apps("app", 10 * nodes, { cpu: "400m" }) };
}

export const scaleUp = (nodes: number): Load =>
  runOf(`scale-up-${nodes}`, elastic(nodes), (run) => {
    equal(run.nodes.length, nodes, "nodes");
    equal(podsThatAre("ready", run), 10 * nodes, "Ready pods");
  });

/** After a scale-up, every workload shrinks to a fifth, and the autoscaler drains the nodes that it can spare. */
export function scaleDown(nodes: number): Load {
  const cluster = elastic(nodes);
  const timeline = cluster.objects.map(({ metadata, spec }) => ({
    at: "30m",
    scale: { target: `deployment/${metadata.name}`, replicas: spec.replicas / 5 },
  }));
  return runOf(`scale-down-${nodes}`, { ...cluster, timeline }, (run) => {
    ok(run.totals.evictions > 0 && run.nodes.length <= nodes / 2, `${run.nodes.length} nodes are left`);
    equal(podsThatAre("ready", run), 2 * nodes, "Ready pods");
  });
}

const POLICIES = 30;

/** Half of them write a label and half check the pod. The last adds a selector, which shows in the result. */
function policy(number: number) {
  const label = { metadata: { labels: { [`policy-${number}`]: "{{ request.object.metadata.labels.app }}" } } };
  const containers = [{ image: `!*:banned-${number}`, resources: { requests: { memory: "?*" } } }];
  const patch = number === POLICIES ? { spec: { nodeSelector: { "topology.kubernetes.io/zone": "a" } } } : label;
  const action =
    number % 2 === 0
      ? { mutate: { patchStrategicMerge: patch } }
      : { validate: { failureAction: "Enforce", message: "Not allowed.", pattern: { spec: { containers } } } };
  return {
    apiVersion: "kyverno.io/v1",
    kind: "ClusterPolicy",
    metadata: { name: `policy-${number}`, annotations: { "pod-policies.kyverno.io/autogen-controllers": "none" } },
    spec: { rules: [{ name: "rule", match: { any: [{ resources: { kinds: ["Pod"] } }] }, ...action }] },
  };
}

export function policies(pods: number): Load {
  const objects = [...numbered(POLICIES, policy), ...numbered(pods / 10, node), ...apps("app", pods)];
  const isInZoneA = (name: string) => Number(name.split("-")[1]) % 3 === 1;
  return runOf(`policies-${pods}`, { objects }, (run) => {
    equal(podsThatAre("ready", run), pods, "Ready pods");
    ok(
      Object.values(run.workloads).every(({ nodes }) => Object.keys(nodes).every(isInZoneA)),
      "a pod was not mutated",
    );
  });
}

/** Fifty nodes with the autoscaler on, and nothing for it to do. */
export function quiet(hours: number): Load {
  const nodeGroups = [{ name: "pool", size: 50, max: 100, node: { cpu: 4, memory: "16Gi" } }];
  return runOf(`quiet-${hours}h`, { nodeGroups, objects: apps("app", 1500), until: `${hours}h` }, (run) => {
    equal(run.endedAt, hours * 3600, "seconds simulated");
    equal(podsThatAre("ready", run), 1500, "Ready pods");
  });
}
