import { expect, it } from "vitest";
import { play } from "../../testing/play.ts";

const priorityClassName = "system-node-critical";
const gke = { "cloud.google.com/gke-nodepool": "default-pool" };
const quota = (namespace, values = [priorityClassName]) => ({
  apiVersion: "v1",
  kind: "ResourceQuota",
  metadata: { name: "critical", namespace },
  spec: {
    hard: { pods: 100 },
    scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator: "In", values }] },
  },
});
const live = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "live" },
  spec: { nodeName: "worker-1", priorityClassName, containers: [{ name: "c", image: "c" }] },
  status: { phase: "Running" },
};

it.each([
  ["with quotas only elsewhere", gke, "default", [quota("kube-system")], "failed"],
  ["with a quota for another class", gke, "default", [quota("kube-system"), quota("default", ["high"])], "failed"],
  ["with its quota", gke, "default", [quota("kube-system"), quota("default")], "ok"],
  ["with no quotas in the input", gke, "default", [], "inconclusive"],
  ["beside a live critical pod", gke, "default", [live], "ok"],
  ["in kube-system", gke, "kube-system", [], "ok"],
  ["outside GKE", {}, "default", [quota("kube-system")], "ok"],
])("a critical pod %s", async (_, labels, namespace, objects, status) => {
  const { result } = await play({
    nodes: [{ name: "worker", count: 2, cpu: 4, memory: "8Gi", labels }],
    objects,
    workloads: [{ name: "tracer", namespace, pod: { priorityClassName } }],
  });
  expect(result.status).toBe(status);
});
