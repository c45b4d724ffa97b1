import { merging } from "@simsched/core/admission/testing/cluster";
import { admitManifests } from "@simsched/core/analysis/admit";
import { describe, expect, test } from "vitest";
import { maskedReport } from "./masking.ts";
import { admissionText } from "./text/admission.ts";

const SECRET = "classified-1";
const metadata = { name: "x", namespace: "default" };
const dumped = (object) => ({ ...object, metadata: { ...object.metadata, uid: "1" } });
const objectOf = (kind, fields, apiVersion = "v1") => ({ apiVersion, kind, metadata, ...fields });
const specOf = (container, more) => ({ containers: [{ name: "app", image: "app:1", ...container }], ...more });
const podOf = (...parts) => objectOf("Pod", { spec: specOf(...parts) });
const httpGet = { port: 80, httpHeaders: [{ name: "Authorization", value: SECRET }] };
const exec = { command: ["login", SECRET] };
const csi = { driver: "example.com", volumeAttributes: { key: SECRET } };

async function outputOf(object, cluster = [], policiesOnly = true) {
  const report = maskedReport(await admitManifests([object], cluster, { policiesOnly }), [object], cluster);
  return { report, all: JSON.stringify(report) + admissionText(report, true).join("\n") };
}

function policyOf(rule) {
  const match = { any: [{ resources: { kinds: ["Pod"] } }] };
  const spec = { validationFailureAction: "Enforce", rules: [{ name: "rule", match, ...rule }] };
  return { apiVersion: "kyverno.io/v1", kind: "ClusterPolicy", metadata: { name: "p" }, spec };
}

describe.each([
  ["env values", podOf({ env: [{ name: "KEY", value: SECRET }] })],
  ["arguments", podOf({ args: [SECRET] })],
  ["commands", podOf({}, { initContainers: [{ name: "init", image: "i", ...exec }] })],
  ["probes", podOf({ readinessProbe: { httpGet }, livenessProbe: { exec } })],
  ["hooks", podOf({ lifecycle: { postStart: { httpGet }, preStop: { exec } } })],
  ["volume attributes", podOf({}, { volumes: [{ name: "v", csi }] })],
  ["a volume's options", podOf({}, { volumes: [{ name: "v", flexVolume: { driver: "d", options: { a: SECRET } } }] })],
  ["a PersistentVolume", objectOf("PersistentVolume", { spec: { csi, mountOptions: [`password=${SECRET}`] } })],
  ["ConfigMap data", objectOf("ConfigMap", { data: { a: SECRET }, binaryData: { b: SECRET } })],
  ["Secret data", objectOf("Secret", { data: { a: SECRET } })],
  ["annotations", objectOf("Service", { metadata: { ...metadata, annotations: { token: SECRET } } })],
  ["a revision", objectOf("ControllerRevision", { data: { spec: { template: { spec: specOf(exec) } } } }, "apps/v1")],
  ["a custom resource", objectOf("App", { spec: { env: { KEY: SECRET }, command: SECRET } }, "example.com/v1")],
])("%s", (_, object) => {
  test("of a dump are hidden", async () => {
    expect((await outputOf(dumped(object))).all).not.toContain("classified");
  });

  test("that the user wrote are given back", async () => {
    expect((await outputOf(object)).report.results[0].object).toEqual(object);
  });
});

test("a dumped workload's pod is hidden too, and keeps its shape", async () => {
  const template = { metadata: { labels: { app: "x" } }, spec: specOf({ args: ["-p", SECRET] }) };
  const web = objectOf("Deployment", { spec: { selector: { matchLabels: { app: "x" } }, template } }, "apps/v1");
  const { report, all } = await outputOf(dumped(web), [], false);
  expect(report.results[0].pod.object.spec.containers[0]).toMatchObject({
    image: "app:1",
    args: ["(hidden)", "(hidden)"],
  });
  expect(all).not.toContain("classified");
});

test.each([
  [podOf({ args: [SECRET] }), { spec: specOf({ args: ["classified-2"] }) }, "args[0]"],
  [objectOf("ConfigMap", { data: { a: SECRET } }), { data: { a: "classified-2" } }, "data.a"],
  [objectOf("Secret", { data: { a: SECRET } }), { data: { a: "classified-2" } }, "data.a"],
])("a change is shown without its values: %#", async (object, patch, field) => {
  const { all } = await outputOf(dumped(object), [merging("p", patch, { kinds: [object.kind] })]);
  expect(all).toContain(`${field}: (hidden) -> (hidden)`);
  expect(all).not.toContain("classified");
});

test("a value that a policy quotes is hidden, unless the input has it in the open", async () => {
  const message = "{{ request.object.spec.containers[0].args }} in {{ request.namespace }}";
  const pod = dumped(podOf({ args: [`"${SECRET}"`, "default"] }));
  const { report } = await outputOf(pod, [policyOf({ validate: { message, deny: {} } })]);
  expect(report.results[0].message).toContain('["(hidden)","default"] in default');
});

test("so is one that it copies from the cluster into what the user wrote", async () => {
  const context = [{ name: "map", configMap: metadata }];
  const mutate = { patchStrategicMerge: { metadata: { labels: { copy: "is-{{ map.data.a }}" } } } };
  const cluster = [policyOf({ context, mutate }), dumped(objectOf("ConfigMap", { data: { a: SECRET } }))];
  const { report, all } = await outputOf(podOf(), cluster);
  expect(report.results[0].object.metadata.labels).toEqual({ copy: "is-(hidden)" });
  expect(all).not.toContain("classified");
});
