import { join } from "node:path";
import { readScenarios } from "@simsched/core/node/read";
import { prepare } from "@simsched/core/simulation/prepare";
import { prepared } from "@simsched/core/testing/play";
import { describe, test } from "vitest";
import { ROOT } from "./testing/cli.ts";
import { expectNoTraceOfShortcuts } from "./testing/shortcuts.ts";

const sources = await readScenarios([join(ROOT, "scenarios")], {});

describe.each(sources.map((source) => [source.name, source]))("%s", (_, source) => {
  test.each(source.variants)("%s: the engine's shortcuts leave no trace", async (variant) => {
    expectNoTraceOfShortcuts(await prepare(source.resolve(variant).scenario), 1, 6);
  });
});

test("a fork keeps the order of daemons that were created on one node within a second", async () => {
  const patchAt = (at, revision, startup) => {
    const annotations = { revision, "simsched/startup": startup };
    return { at, patch: { target: "daemonset/agent", merge: { spec: { template: { metadata: { annotations } } } } } };
  };
  const agent = {
    name: "agent",
    kind: "DaemonSet",
    annotations: { "simsched/startup": "0s", "simsched/shutdown": "5s" },
    spec: { minReadySeconds: 3, updateStrategy: { rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } } },
  };
  const scenario = {
    until: "3m",
    nodes: [{ name: "worker", count: 2, cpu: 4, memory: "4Gi" }],
    workloads: [agent],
    timeline: [
      patchAt("100ms", "1", "never"),
      patchAt("400ms", "2", "2s"),
      patchAt("500ms", "1", "5s"),
      patchAt("600ms", "2", "50ms"),
    ],
  };
  expectNoTraceOfShortcuts(await prepared(scenario), 1, 30);
});

test("a fork keeps the order in which parked pods are retried", async () => {
  const labels = { tier: "front" };
  const spread = { topologyKey: "kubernetes.io/hostname", minDomains: 3, labelSelector: { matchLabels: labels } };
  const slowToStop = { annotations: { "simsched/shutdown": "20m" }, pod: { terminationGracePeriodSeconds: 1500 } };
  const scenario = {
    nodes: [{ name: "worker", count: 2, cpu: 3, memory: "4Gi" }],
    workloads: [
      { name: "resident", replicas: 2, cpu: 1, labels, runningOn: ["worker-1", "worker-2"], ...slowToStop },
      { name: "replica", cpu: 2, labels, spread },
      { name: "spread", kind: "Pod", cpu: 2, labels, spread },
      { name: "free", kind: "Pod", cpu: 2, labels },
    ],
    timeline: [{ at: "1m", scale: { target: "deployment/resident", replicas: 1 } }],
  };
  expectNoTraceOfShortcuts(await prepared(scenario), 1, 30);
});
