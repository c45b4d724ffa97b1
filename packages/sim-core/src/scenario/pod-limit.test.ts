import { describe, expect, test } from "vitest";
import { play, sourceOf } from "../testing/play.ts";

const HUGE = 2_000_000_000;
const nodes = [{ name: "worker", count: 2, cpu: 2, memory: "4Gi" }];
const template = { metadata: { labels: { app: "x" } }, spec: { containers: [{ name: "app", image: "app:1" }] } };
const jobSpec = (more) => ({ template: { spec: { ...template.spec, restartPolicy: "Never" } }, ...more });
const objectOf = (apiVersion, kind, spec, metadata) => ({
  apiVersion,
  kind,
  metadata: { name: "x", ...metadata },
  spec,
});
const replicated = (kind, replicas, metadata) =>
  objectOf("apps/v1", kind, { replicas, selector: { matchLabels: { app: "x" } }, template }, metadata);
const job = (more) => objectOf("batch/v1", "Job", jobSpec(more));
const patch = (target, spec) => ({ at: "1m", patch: { target, merge: { spec } } });
const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
const playWith = async (more, options) => play({ nodes, workloads: [{ name: "web" }], ...more }, options);

describe("the limit on pods holds for", () => {
  const rule = {
    name: "more",
    match: { any: [{ resources: { kinds: ["Deployment"] } }] },
    mutate: { patchStrategicMerge: { spec: { replicas: HUGE } } },
  };
  const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Database", name: "x", uid: "1", controller: true }];
  const triggers = [{ type: "prometheus", metadata: { threshold: "1" } }];

  test.each([
    [
      "a patch",
      { timeline: [patch("deployment/web", { replicas: HUGE })] },
      "Deployment/default/web: spec.replicas: at 1m",
    ],
    ["an apply", { timeline: [{ at: "1m", apply: [replicated("StatefulSet", HUGE)] }] }, "StatefulSet/default/x"],
    [
      "scales that add up",
      {
        objects: [replicated("Deployment", 1)],
        timeline: [{ at: "1m", scale: { target: "deployment/web", replicas: 500_000 } }],
      },
      "this becomes 500000",
    ],
    ["a policy", { objects: [objectOf("kyverno.io/v1", "ClusterPolicy", { rules: [rule] })] }, "at 0s this becomes"],
    [
      "an autoscaler's minimum",
      {
        objects: [
          objectOf("autoscaling/v2", "HorizontalPodAutoscaler", {
            scaleTargetRef,
            minReplicas: HUGE,
            maxReplicas: HUGE,
          }),
        ],
      },
      "Deployment/default/web",
    ],
    [
      "KEDA's minimum",
      {
        objects: [
          objectOf("keda.sh/v1alpha1", "ScaledObject", {
            scaleTargetRef,
            minReplicaCount: HUGE,
            maxReplicaCount: HUGE,
            triggers,
          }),
        ],
      },
      "Deployment/default/web",
    ],
    [
      "a Job",
      { objects: [job({ parallelism: 1 })], timeline: [{ ...patch("job/x", { parallelism: HUGE }), at: "1s" }] },
      "spec.parallelism",
    ],
    [
      "a CronJob",
      {
        objects: [
          objectOf("batch/v1", "CronJob", {
            schedule: "* * * * *",
            jobTemplate: { spec: jobSpec({ parallelism: HUGE }) },
          }),
        ],
        until: "5m",
      },
      "CronJob/default/x: spec.jobTemplate.spec.parallelism",
    ],
    [
      "an operator's workload",
      { objects: [replicated("StatefulSet", HUGE, { uid: "2", ownerReferences })] },
      "spec.replicas",
    ],
  ])("%s", async (_, more, words) => {
    const playing = playWith(more);
    await expect(playing).rejects.toThrow("past the limit of 500000 pods");
    await expect(playing).rejects.toThrow(words);
  });

  test("a variant", () => {
    const variants = [{ name: "big", patch: [{ target: "deployment/web", merge: { spec: { replicas: HUGE } } }] }];
    expect(() => sourceOf({ nodes, workloads: [{ name: "web" }], variants }).resolve("big")).toThrow("past the limit");
  });

  test("a program's admission step", async () => {
    const mutate = ({ spec }) => void Object.assign(spec, { replicas: HUGE });
    const { buildScenario, run } = await import("../library/index.ts");
    const scenario = buildScenario({ name: "big", nodes, workloads: [{ name: "web" }] });
    const running = run(scenario, { admissionSteps: [{ name: "more", kinds: ["Deployment"], mutate }] });
    await expect(running).rejects.toThrow("past the limit of 500000 pods");
  });
});

test("a Job asks for no more pods than its completions", async () => {
  const { world } = await playWith({ workloads: [], objects: [job({ parallelism: HUGE, completions: 3 })] });
  expect(world.store.count("Pod")).toBe(3);
});
