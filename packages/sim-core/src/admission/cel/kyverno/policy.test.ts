import { describe, expect, test } from "vitest";
import { pod, workload } from "../../../testing/builders.ts";
import { admit, contextOf } from "../testing/admit.ts";
import { applying, checks, kyverno, patching, when } from "../testing/policies.ts";
import { compileCelRule } from "./rule.ts";

const validating = (spec) => kyverno("ValidatingPolicy", spec);
const mutating = (mutations, spec) => kyverno("MutatingPolicy", { mutations, ...spec });
const deployment = workload("Deployment", "web");
const cronJob = {
  ...deployment,
  apiVersion: "batch/v1",
  kind: "CronJob",
  spec: { schedule: "@daily", jobTemplate: { spec: { template: deployment.spec.template } } },
};
const exception = (spec) =>
  kyverno("PolicyException", { policyRefs: [{ name: "rule", kind: "ValidatingPolicy" }], ...spec });
const MISSING = "object.spec.nodeName == 'a'";

describe("ValidatingPolicy", () => {
  test.each([
    [{ validations: [{ expression: "false", message: "no" }] }, "Policy rule failed: no"],
    [checks("true", "false"), "Policy rule failed: CEL expression validation failed at index 1"],
    [{ ...checks("false"), validationActions: ["Audit"] }, undefined],
    [{ ...checks(MISSING), failurePolicy: "Ignore" }, "Policy rule error: error: no such key: nodeName"],
    [{ ...checks("false"), ...when(MISSING), failurePolicy: "Ignore" }, undefined],
    [{ ...checks("false"), evaluation: { admission: { enabled: false } } }, undefined],
  ])("%j", (spec, denial) => {
    expect(admit([validating(spec)], pod("web")).denial).toBe(denial);
  });

  test.each([
    "object.spec.nodeName.orValue('none') == 'none'",
    "image('nginx').registry() == 'index.docker.io' && image('a.io:5000/b/c:1').repository() == 'b/c'",
    "resource.Get('v1', 'pods', 'other', 'db').metadata.name == 'db'",
    "resource.List('v1', 'pods', '').items.size() == 1 && resource.List('v1', 'pods', 'default').items == []",
    "time.now() == timestamp('2025-06-01T00:00:00Z')",
    "regex.replace('a-b', '(.)-(.)', r'\\2$\\1') == 'b$a'",
  ])("%s", (expression) => {
    expect(admit([validating(checks(expression)), pod("db", { namespace: "other" })], pod("web")).results).toEqual([
      "pass",
    ]);
  });

  test("it reads the kinds that it looks up", () => {
    const [policy] = admit([validating(checks("resource.List('v1', 'nodes', '').items == []"))], pod("web")).policies;
    expect(policy).toMatchObject({ reads: ["PolicyException", "Node"], volatile: false });
  });

  test("a namespaced one stays at home", () => {
    const policy = kyverno("NamespacedValidatingPolicy", checks("false"), { namespace: "shop" });
    expect(["shop", "default"].map((namespace) => admit([policy], pod("web", { namespace })).results)).toEqual([
      ["fail"],
      [],
    ]);
  });

  test("an exception by name exempts that pod, and makes the policy volatile", () => {
    const cluster = [validating(checks("false")), exception(when("object.metadata.name == 'web'"))];
    expect(admit(cluster, pod("web"))).toMatchObject({ results: ["skip"], policies: [{ volatile: true }] });
    expect(admit(cluster, pod("db")).results).toEqual(["fail"]);
  });

  test("an exception with values only supplies them", () => {
    const cluster = [validating(checks("exceptions.allowedValues == ['a']")), exception({ allowedValues: ["a"] })];
    expect(admit(cluster, pod("web")).results).toEqual(["pass"]);
  });
});

describe("autogen", () => {
  const onPods = checks("object.spec.containers.size() == 1 && object.metadata.namespace == 'default'");
  test.each([
    [{}, deployment, ["pass"]],
    [{}, cronJob, ["pass"]],
    [{ autogen: { podControllers: { controllers: ["cronjobs"] } } }, deployment, []],
  ])("validation %#", (spec, object, results) => {
    expect(admit([validating({ ...onPods, ...spec })], object).results).toEqual(results);
  });

  test("an apply configuration moves into the template", () => {
    const policy = mutating([applying("Object{spec: Object.spec{hostname: object.spec.containers[0].name}}")]);
    expect(admit([policy], deployment).object.spec.template.spec.hostname).toBe("main");
    expect(admit([policy], cronJob).object.spec.jobTemplate.spec.template.spec.hostname).toBe("main");
  });
});

describe("MutatingPolicy", () => {
  const tolerate = applying("Object{spec: Object.spec{tolerations: [Object.spec.tolerations{key: 'a'}]}}");

  test("it replaces an atomic list only when told to", () => {
    expect(admit([mutating([tolerate])], pod("web")).denial).toContain("may not mutate atomic");
    const told = mutating([tolerate], { evaluation: { useServerSideApply: true } });
    expect(admit([told], pod("web", { tolerations: [{ key: "b" }] })).object.spec.tolerations).toEqual([{ key: "a" }]);
  });

  test("an ignored error undoes the mutations before it", () => {
    const mutations = [patching("[JSONPatch{op: 'add', path: '/spec/hostname', value: 'a'}]"), tolerate];
    const { object, denial, results } = admit([mutating(mutations, { failurePolicy: "Ignore" })], pod("web"));
    expect([object.spec.hostname, denial, results]).toEqual([undefined, undefined, ["error"]]);
  });
});

test.each([
  validating(checks("http.Get('https://example.com').ok.orValue(true)")),
  validating(checks("globalContext.Get('a', '') != null")),
  kyverno("ImageValidatingPolicy", checks("images.containers.all(i, verify(i))")),
  kyverno("GeneratingPolicy", {}),
  kyverno("DeletingPolicy", {}),
  mutating([], { targetMatchConstraints: {} }),
])("$kind is unmodelled only where it matches: %#", (policy) => {
  expect(admit([policy], pod("web"))).toMatchObject({ results: ["unmodelled"], denial: undefined });
  expect(admit([policy], { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } }).results).toEqual([]);
});

test.each([
  ["object.spec.containers.size() == 1", "true", { result: "pass" }],
  ["false", "true", { result: "fail", message: "the rule's" }],
  ["false", "has(object.spec.nodeName)", { result: "skip" }],
  ["object.spec.nodeName == ''", "true", { result: "fail", message: expect.stringContaining("no such key") }],
  ["authorizer.path('/').check('get').allowed()", "true", { result: "unmodelled" }],
])("a ClusterPolicy's autogen rule: %s when %s", (expression, condition, verdict) => {
  const rule = {
    celPreconditions: when(condition).matchConditions,
    validate: { message: "the rule's", cel: { expressions: [{ expression }] } },
  };
  const { evaluate } = compileCelRule(rule, "ClusterPolicy/a", ["spec", "rules", 0], "spec.template");
  expect(evaluate({ operation: "CREATE", object: deployment }, contextOf())).toMatchObject(verdict);
});
