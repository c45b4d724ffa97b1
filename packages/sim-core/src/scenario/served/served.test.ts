import { describe, expect, test } from "vitest";
import { admitManifests } from "../../analysis/admit.ts";
import { problemsOf, scenarioOf } from "../testing/scenarios.ts";

const manifest = (apiVersion, kind, rest = {}) => ({ apiVersion, kind, metadata: { name: "a" }, ...rest });
const dumped = (object) => ({ ...object, metadata: { name: "old", uid: "u" } });
const node = (kubeletVersion) => dumped(manifest("v1", "Node", { status: { nodeInfo: { kubeletVersion } } }));
const load = (objects, kubernetes) => scenarioOf(`objects: ${JSON.stringify(objects)}`, { options: { kubernetes } });
const problems = (...given) => problemsOf(() => load(...given)).join("\n");
const notice = (id, ...given) => load(...given).notices.find((found) => found.id === id);

describe("API versions", () => {
  const flows = manifest("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema");
  const attributes = manifest("storage.k8s.io/v1", "VolumeAttributesClass");

  test.each([
    [flows, "1.32", "removed in 1.32. Write apiVersion: flowcontrol.apiserver.k8s.io/v1."],
    [attributes, "1.33", "comes with 1.34. Write apiVersion: storage.k8s.io/v1beta1, which the cluster must turn on."],
    [manifest("networking.k8s.io/v1beta1", "Ingress"), undefined, "Write apiVersion: networking.k8s.io/v1."],
    [manifest("extensions/v1beta1", "Ingress"), undefined, "Write apiVersion: networking.k8s.io/v1."],
    [manifest("policy/v1beta1", "PodSecurityPolicy"), undefined, "removed in 1.25. Remove the manifest."],
    [manifest("networking.k8s.io/v1", "Ingres"), undefined, "Did you mean Ingress?"],
  ])("%j is refused on %s", (object, version, mend) => {
    expect(problems([object], version)).toContain(mend);
  });

  test("a dump, a custom namesake and a served version are taken", () => {
    expect(problems([dumped(flows), manifest("crd.projectcalico.org/v1", "NetworkPolicy"), attributes], "1.34")).toBe(
      "",
    );
    expect(notice("input/api-versions", [flows], "1.31")).toBeUndefined();
  });

  test("what a cluster can turn on, or another version has when none is stated, is assumed", () => {
    const beta = { ...attributes, apiVersion: "storage.k8s.io/v1beta1" };
    expect(notice("input/api-versions", [beta], "1.33").kind).toBe("assumption");
    expect(notice("input/api-versions", [flows]).kind).toBe("assumption");
    const spec = { spec: { devices: { requests: [{ name: "gpu", deviceClassName: "gpu" }] } } };
    const alpha = manifest("resource.k8s.io/v1alpha3", "ResourceClaimTemplate", { spec });
    expect(notice("input/api-versions", [alpha]).kind).toBe("assumption");
  });

  test("the nodes tell the version, unless the dump shows a newer control plane", () => {
    expect(problems([node("v1.33.2"), attributes])).toContain("1.33 does not serve");
    expect(problems([node("v1.33.2"), attributes, dumped(manifest("storage.k8s.io/v1", "CSINode"))])).toContain(
      "1.33 does not serve",
    );
    expect(problems([node("v1.33.2"), attributes, dumped(attributes)])).toBe("");
  });

  test("each variant has its own version, also for the timeline", () => {
    const text = `settings: { kubernetes: "1.31" }
timeline: [{ at: 1m, apply: ${JSON.stringify(flows)} }]
variants: [{ name: upgraded, settings: { kubernetes: "1.32" } }]`;
    expect(problemsOf(() => scenarioOf(text))).toEqual([]);
    expect(problemsOf(() => scenarioOf(text, { variant: "upgraded" }))[0]).toContain("1.32 does not serve FlowSchema");
  });

  test("admit refuses them too, unless it runs policies alone", async () => {
    await expect(admitManifests([flows], [node("v1.33.2")])).rejects.toThrow("1.33 does not serve FlowSchema");
    expect((await admitManifests([flows], [node("v1.33.2")], { policiesOnly: true })).ok).toBe(true);
  });
});

describe("gated fields", () => {
  const pod = (spec, container = {}) =>
    manifest("v1", "Pod", { spec: { containers: [{ name: "app", image: "app", ...container }], ...spec } });
  const withImage = pod({ volumes: [{ name: "model", image: { reference: "model" } }] });
  const fileKeyRef = { volumeName: "env", path: "a", key: "A" };

  test.each([
    [withImage, "1.34", "1.35", "unmodelled"],
    [pod({}, { lifecycle: { preStop: { sleep: { seconds: 0 } } } }), "1.32", "1.33", "unmodelled"],
    [pod({}, { env: [{ name: "A", valueFrom: { fileKeyRef } }] }), "1.34", "1.35", "unmodelled"],
    [pod({}, { restartPolicy: "Never" }), "1.33", "1.34", "unmodelled"],
    [pod({}, { env: [{ name: "a:b", value: "c" }] }), "1.31", "1.32", "unmodelled"],
    [pod({ dnsConfig: { searches: ["_a.b"] } }), "1.32", "1.33", "unmodelled"],
    [pod({ resources: { requests: { cpu: "6" } } }), "1.33", "1.34", "warning"],
    [pod({ hostUsers: false }), "1.32", "1.33", "warning"],
  ])("%j is reported on %s and not on %s", (object, off, on, kind) => {
    expect(notice("gated-fields/a", [object], off).kind).toBe(kind);
    expect(notice("gated-fields/a", [object], on)).toBeUndefined();
  });

  test("a stored pod shows that the gate is on, but not in an older version", () => {
    expect(notice("gated-fields/a", [node("v1.34.1"), dumped(withImage), withImage])).toBeUndefined();
    expect(notice("gated-fields/a", [node("v1.35.1"), dumped(withImage), withImage], "1.34")).toBeDefined();
  });

  test("admit names the missing spec of a pod", async () => {
    await expect(admitManifests([manifest("v1", "Pod")], [])).rejects.toThrow("spec: this field is required");
  });

  test("admit is inconclusive", async () => {
    const object = { ...withImage, metadata: { name: "a", namespace: "default" } };
    expect((await admitManifests([object], [])).status).toBe("inconclusive");
  });
});

describe("what a policy matches", () => {
  const kyverno = (...kinds) =>
    manifest("kyverno.io/v1", "ClusterPolicy", {
      spec: { rules: [{ name: "r", match: { any: [{ resources: { kinds } }] }, validate: { deny: {} } }] },
    });
  const native = (apiGroups, resources) =>
    manifest("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", {
      spec: {
        matchConstraints: { resourceRules: [{ apiGroups, apiVersions: ["*"], operations: ["CREATE"], resources }] },
        validations: [{ expression: "false" }],
      },
    });

  test.each([
    [kyverno("Deploymnet"), "Deployment"],
    [kyverno("Pods"), "Pod"],
    [kyverno("app/v1/Deployment"), "apps"],
    [native(["app"], ["deployments"]), "apps"],
    [native(["core"], ["pods"]), '""'],
    [native([""], ["deployments"]), "apps"],
    [native([""], ["pod"]), "pods"],
    [native([""], ["Pod"]), "pods"],
    [native(["*"], ["ingreses/status"]), "ingresses"],
  ])("%j is a slip for %s", async (policy, meant) => {
    expect(problems([policy])).toContain(`Did you mean ${meant}?`);
    await expect(admitManifests([], [policy])).rejects.toThrow("matches nothing");
    expect(problems([dumped(policy)])).toBe("");
  });

  test("custom names are left alone", () => {
    expect(problems([kyverno("Rule", "Route", "XService", "Pod/exec", "*Set", "example.com/v1/Services")])).toBe("");
    expect(problems([native(["", "core", "example.com"], ["pods", "pod"])])).toBe("");
    const spec = { group: "example.com", names: { kind: "Endpoint", plural: "endpoints" } };
    expect(
      problems([kyverno("Endpoint"), manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", { spec })]),
    ).toBe("");
  });
});
