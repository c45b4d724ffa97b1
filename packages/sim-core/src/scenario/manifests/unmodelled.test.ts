import { expect, test } from "vitest";
import { sourceOf } from "../../testing/play.ts";

const thing = (apiVersion, kind, more) => ({ apiVersion, kind, metadata: { name: "it" }, ...more });

const unmodelledIn = (scenario) =>
  sourceOf(scenario)
    .resolve("base")
    .scenario.notices.flatMap(({ kind, id }) => (kind === "unmodelled" ? id : []));

test.each([
  ["karpenter/it", thing("karpenter.sh/v1", "NodePool")],
  ["autoscaler/it", thing("autoscaling.x-k8s.io/v1alpha1", "CapacityBuffer")],
  ["scheduler/configuration", thing("kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration")],
])("%s is unmodelled, at time 0 and when the timeline applies it", (id, object) => {
  expect(unmodelledIn({ objects: [object] })).toEqual([id]);
  expect(unmodelledIn({ timeline: [{ at: "1m", apply: [object] }] })).toEqual([id]);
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
