import { expect, test } from "vitest";
import { merging, namespaced, priorityClass, requiring } from "../admission/testing/cluster.ts";
import { pod, workload } from "../testing/builders.ts";
import { admitManifests } from "./admit.ts";

const pin = merging("pin", { spec: { nodeSelector: { pool: "a" } } });

test("gives the rule and the line behind each change", async () => {
  const locate = (object, path) => ({ file: object, line: path.length, column: 1 });
  const { results } = await admitManifests([pod("p")], [pin], { locate });
  expect(results[0].changes.at(-1)).toEqual({
    rule: "ClusterPolicy/pin (rule)",
    location: { file: "ClusterPolicy/pin", line: 3, column: 1 },
    fields: [{ field: "spec.nodeSelector", path: ["spec", "nodeSelector"], after: { pool: "a" } }],
  });
});

test("with policies only, nothing else touches the object and nothing is filtered", async () => {
  const given = pod("p", { namespace: "kube-system", priorityClassName: "missing" });
  const { results } = await admitManifests([given], [pin], { policiesOnly: true });
  expect(results).toMatchObject([{ admitted: true, message: null }]);
  expect(results[0].object).toEqual({ ...given, spec: { ...given.spec, nodeSelector: { pool: "a" } } });
});

const job = workload("Job", "w", { pod: { restartPolicy: "Never" } });
const cronJob = { ...job, kind: "CronJob", spec: { schedule: "* * * * *", jobTemplate: { spec: job.spec } } };

test.each([
  ...["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"].map((kind) => workload(kind, "w")),
  job,
  cronJob,
])("a $kind can be admitted while its pod is not", async (object) => {
  const { results } = await admitManifests([object], [namespaced("ResourceQuota", "q", { hard: { pods: "0" } })]);
  expect(results).toMatchObject([{ admitted: true, pod: { admitted: false, refusedBy: { rule: "ResourceQuota" } } }]);
});

test("a workload's pod finds the class that is applied with it", async () => {
  const web = workload("Deployment", "web", { pod: { priorityClassName: "high" } });
  const { results } = await admitManifests([web, priorityClass("high", 10)], []);
  expect(results[0].pod.object.spec.priority).toBe(10);
});

test("a rule under Audit is listed and refuses nothing", async () => {
  const audit = requiring("team", { metadata: { name: "team-*" } });
  delete audit.spec.rules[0].validate.failureAction;
  const { results } = await admitManifests([pod("p")], [audit]);
  expect(results).toMatchObject([{ admitted: true, audits: [{ rule: "ClusterPolicy/team (rule)" }] }]);
});
