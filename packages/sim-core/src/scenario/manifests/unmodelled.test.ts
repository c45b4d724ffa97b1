import { expect, test } from "vitest";
import { sourceOf } from "../../testing/play.ts";

const thing = (apiVersion, kind, more) => ({ apiVersion, kind, metadata: { name: "it" }, ...more });
const labels = { app: "it" };
const template = { metadata: { labels }, spec: { containers: [{ name: "it", image: "it" }] } };
const rollout = thing("argoproj.io/v1alpha1", "Rollout", { spec: { template } });
const steered = { name: "it", annotations: { "scheduler.alpha.kubernetes.io/node-selector": "pool=a" } };

const unmodelledIn = (scenario) =>
  sourceOf(scenario)
    .resolve("base")
    .scenario.notices.flatMap(({ kind, id }) => (kind === "unmodelled" ? id : []));

test.each([
  ["karpenter/it", thing("karpenter.sh/v1", "NodePool")],
  ["workload/it", rollout],
  ["workload/it", thing("v1", "ReplicationController", { spec: { selector: labels, template } })],
  ["autoscaler/it", thing("autoscaling.x-k8s.io/v1alpha1", "CapacityBuffer")],
  ["scheduler/configuration", thing("kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration")],
  ["namespace/it", thing("v1", "Namespace", { metadata: steered })],
])("%s is unmodelled, at time 0 and when the timeline applies it", (id, object) => {
  expect(unmodelledIn({ objects: [object] })).toEqual([id]);
  expect(unmodelledIn({ timeline: [{ at: "1m", apply: [object] }] })).toEqual([id]);
});

test("a custom workload that is already running is known by its pods", () => {
  expect(unmodelledIn({ objects: [{ ...rollout, status: { replicas: 1 } }] })).toEqual([]);
});

test.each([
  [["v1/Pod"], ["policy/it"]],
  [["ConfigMap", "Job"], []],
])("a cleanup policy for %j is unmodelled only if there are such objects", (kinds, ids) => {
  const policy = thing("kyverno.io/v2", "ClusterCleanupPolicy", {
    spec: { match: { any: [{ resources: { kinds } }] } },
  });
  expect(unmodelledIn({ objects: [policy], workloads: [{ name: "web" }] })).toEqual(ids);
});
