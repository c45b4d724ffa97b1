// One Deployment of the realistic cluster is changed, against one `run` of that cluster.
import { deepEqual, ok } from "node:assert/strict";
import type { DiffResult } from "@simsched/core/analysis/diff/result";
import { type Load, type RunReport, scenario } from "./load.ts";
import { realisticCluster } from "./realistic-cluster.ts";

const clusterOf = (nodes: number) => scenario(`realistic-${nodes}`, realisticCluster(nodes));

export const realisticRun = (nodes: number): Load => ({
  name: `realistic-${nodes}`,
  command: "run",
  input: clusterOf(nodes),
  check: ({ runs }: RunReport) => ok(runs[0]!.ok, "the restart or the drain did not finish"),
});

function checkout(image: string, cpu: string) {
  const labels = { app: "checkout" };
  const containers = [{ name: "main", image, resources: { requests: { cpu, memory: "1Gi" } } }];
  const spec = {
    replicas: 4,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  };
  return JSON.stringify({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "checkout", namespace: "team-1" },
    spec,
  });
}

export const realisticDiff = (nodes: number, change: "image" | "requests"): Load => ({
  name: `realistic-${nodes}`,
  command: "diff",
  input: clusterOf(nodes),
  sides: [checkout("shop:1", "500m"), change === "image" ? checkout("shop:2", "500m") : checkout("shop:1", "900m")],
  check({ changes, triedByKind, status }: DiffResult) {
    deepEqual([changes.length, status], [1, "ok"]);
    ok(triedByKind.restart! >= 1 && (change === "image" || triedByKind["fail zone"] === 3), "too little was tried");
  },
});
