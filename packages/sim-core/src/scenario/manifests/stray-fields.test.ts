import { expect, test } from "vitest";
import { node, pod, workload } from "../../testing/builders.ts";
import { play } from "../../testing/play.ts";
import { scenarioFromText } from "../load.ts";
import { strayFields } from "./stray-fields.ts";
import { typeFault } from "./type-faults.ts";

const withContainer = (fields) => pod("p", { containers: [{ name: "a", image: "a", ...fields }] });
const thing = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: "x" }, spec });
const withRule = (rule) => thing("kyverno.io/v1", "ClusterPolicy", { rules: [{ name: "r", ...rule }] });
const dumped = (object) => ({
  ...object,
  metadata: { ...object.metadata, uid: "u" },
  status: { observedGeneration: 1 },
});
const under = (place) => `It belongs under ${place}; check the indentation.`;
const noticesOf = (objects, applied = [], options = {}) =>
  scenarioFromText(
    JSON.stringify(objects),
    { new: JSON.stringify(applied) },
    { apply: applied.length > 0 ? ["new"] : [], ...options },
  ).resolve("base").scenario.notices;

test.each([
  [withContainer({ resource: {} }), "Did you mean resources?"],
  [withContainer({ imagePullPolcy: "Always" }), "Did you mean imagePullPolicy?"],
  [withContainer({ limits: {} }), under("spec.containers[].resources")],
  [withContainer({ nodeSelector: {} }), under("spec")],
  [pod("p", { podAntiAffinity: {} }), under("spec.affinity")],
  [pod("p", { affinity: { colour: 1 } }), "The fields of Affinity are: nodeAffinity, podAffinity, podAntiAffinity."],
  [workload("Deployment", "w", { strategy: { maxSurge: 1 } }), under("spec.strategy.rollingUpdate")],
  [workload("DaemonSet", "w", { updateStrategy: { typ: "OnDelete" } }), "Did you mean type?"],
  [withRule({ validate: { failureActon: "Enforce" } }), "Did you mean failureAction?"],
  [withRule({ failureAction: "Enforce" }), under("spec.rules[].validate")],
  [withRule({ validate: { deny: { condition: [] } } }), "Did you mean conditions?"],
  [withRule({ validate: { pattern: { mesage: "mine" } } }), undefined],
  [thing("policies.kyverno.io/v1", "NamespacedValidatingPolicy", { validation: [] }), "Did you mean validations?"],
  [
    thing("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", { validations: [{ mesage: "" }] }),
    "Did you mean message?",
  ],
  [thing("keda.sh/v1alpha1", "ScaledObject", { minReplicasCount: 1 }), "Did you mean minReplicaCount?"],
  [thing("example.com/v1", "Widget", { replica: 1 }), undefined],
  [pod("p", { workloadRef: {}, colour: 1 }), undefined],
  [dumped(withContainer({ resource: {} })), undefined],
])("refuses what is plainly a slip: case %#", (object, mend) => {
  expect(strayFields(object).map((problem) => problem.mend)).toEqual(mend ? [mend] : []);
});

test("a patch answers for its own slips in a dumped object", () => {
  const before = dumped(pod("p", { tolerationz: [] }));
  const after = { ...before, spec: { ...before.spec, nodeSelecter: {} } };
  expect(strayFields(after, before).map(({ path }) => path)).toEqual([["spec", "nodeSelecter"]]);
});

test.each([
  ["app/v1", "Deployment", "Write apiVersion: apps/v1."],
  ["apps.k8s.io/v1", "Deployment", "Write apiVersion: apps/v1."],
  ["storage.k8s.io/v1beta1", "StorageClass", "Write apiVersion: storage.k8s.io/v1."],
  ["kyverno.oi/v1", "ClusterPolicy", "Write apiVersion: kyverno.io/v1."],
  ["kyverno.io/v1", "ValidatingPolicy", "Write apiVersion: policies.kyverno.io/v1."],
  ["kyverno.io/v1", "ClusterPolcy", "Did you mean ClusterPolicy?"],
  ["kyverno.io/v2", "ClusterCleanupPolicy", undefined],
  ["policies.kyverno.io/v1alpha1", "PolicyException", undefined],
  ["admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", undefined],
  ["longhorn.io/v1beta2", "Node", undefined],
  ["serving.knative.dev/v1", "Service", undefined],
  ["networking.k8s.io/v1", "Ingress", undefined],
])("%s %s", (apiVersion, kind, mend) => {
  expect(typeFault({ apiVersion, kind })?.mend).toBe(mend);
});

test.each([
  ["1.31", { resources: {} }, true],
  ["1.32", { resources: {} }, false],
  ["1.34", { workloadRef: {} }, true],
  ["1.35", { workloadRef: {} }, false],
  ["1.36", { workloadRef: {} }, true],
  ["1.37", { evictionResponders: [] }, false],
])("on %s, %j is unknown: %s", (kubernetes, fields, isUnknown) => {
  const notices = noticesOf([node("a")], [workload("Deployment", "w", { pod: fields })], { kubernetes });
  expect(notices.filter(({ id }) => id === "unknown-fields/w").map(({ message }) => message)).toEqual(
    isUnknown ? [expect.stringContaining(`Kubernetes ${kubernetes} does not know`)] : [],
  );
});

test("a dumped policy with a field of a newer Kyverno is named, and still acts", async () => {
  const match = { resources: { kinds: ["Pod"], colour: "red" } };
  const policy = dumped(withRule({ match, validate: { failureAction: "Enforce", deny: {} } }));
  const { result, world } = await play({ objects: [node("a"), policy, workload("Deployment", "w")] });
  expect(result.notices.find(({ id }) => id === "input/unknown-fields").message).toContain("resources.colour");
  expect(world.store.count("Pod")).toBe(0);
});

test("a manifest without a namespace is warned of its namesake, unless the command line gives one", () => {
  const { metadata, ...web } = workload("Deployment", "web");
  const warnings = (namespaces, options) =>
    noticesOf(
      namespaces.map((namespace) => dumped({ ...web, metadata: { ...metadata, namespace } })),
      [{ ...web, metadata: { name: "web" } }],
      options,
    ).filter(({ id }) => id === "input/namespace");
  expect(warnings(["shop"])).toMatchObject([{ message: expect.stringContaining("--namespace shop") }]);
  expect([warnings(["shop"], { namespace: "default" }), warnings(["shop", "default"])]).toEqual([[], []]);
});

test("a dump without autoscalers, webhooks or the policies of its Kyverno says what that hides", () => {
  const kyverno = dumped(workload("Deployment", "kyverno-admission-controller"));
  const { message } = noticesOf([{ ...kyverno, metadata: { ...kyverno.metadata, resourceVersion: "1" } }]).find(
    ({ id }) => id === "input/missing-kinds",
  );
  expect(message).toMatch(/HorizontalPodAutoscaler.*MutatingWebhookConfiguration.*ClusterPolicy \(what Kyverno/);
  expect(message).not.toContain("ScaledObject");
});
