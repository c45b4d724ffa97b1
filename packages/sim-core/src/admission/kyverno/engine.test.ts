import { expect, test } from "vitest";
import { InputError } from "../../support/input-error.ts";
import { kyvernoEngine } from "./engine.ts";
import { clusterPolicy, matching } from "./testing/policies.ts";

const validate = { deny: {} };
const compiled = (rules, settings) => kyvernoEngine.compile(clusterPolicy(rules, settings));
const deep = Array.from({ length: 300 }).reduce((inner) => ({ a: inner }), 1);

test.each([
  [{}, "spec.rules[0]: rule rule-0: it does not say what to do"],
  [{ validate: { patern: {} } }, "spec.rules[0].validate: rule rule-0: it does not say what to do"],
  [{ validate, mutate: { patchStrategicMerge: {} } }, "rule rule-0: it has both mutate and validate"],
  [{ validate, match: undefined }, "spec.rules[0].match: rule rule-0: expected object, but it is missing"],
  [{ validate, match: { resources: { names: ["a"] } } }, "match: rule rule-0: it names no kind"],
  [
    { validate, exclude: { resources: { namespace: "a" } } },
    "exclude.resources.namespace: rule rule-0: Kyverno has no such field",
  ],
  [
    { validate, preconditions: { all: [{ key: 1, operator: "Is" }] } },
    "all[0].operator: rule rule-0: this is not an operator\n  Use one of Equals,",
  ],
  [{ validate: { pattern: { a: ["{{ b[ }}"] } } }, 'validate.pattern.a[0]: rule rule-0: "b[" is invalid JMESPath'],
  [{ validate: { foreach: [{ list: "{{ a }}", deny: {} }] } }, "foreach[0].list: rule rule-0:"],
  [{ mutate: { patchesJson6902: "op: add" } }, "patchesJson6902: rule rule-0: this is not a list of operations"],
  [[{ validate }, { validate, name: "rule-0" }], "spec.rules[1].name: rule rule-0: an earlier rule has this name"],
  [{ validate: { pattern: deep } }, "spec: it is too large"],
])("broken policy %# is bad input", (rules, message) => {
  expect(() => compiled(rules)).toThrow(InputError);
  expect(() => compiled(rules)).toThrow(/^ClusterPolicy\/policy: /);
  expect(() => compiled(rules)).toThrow(message);
});

test("a policy says which kinds it could match in admission", () => {
  const { kinds } = compiled(
    [
      { match: matching("apps/v1/Deployment", "Deployment/scale"), mutate: { patchStrategicMerge: {} } },
      { match: matching("Node"), mutate: { patchStrategicMerge: {}, targets: [{ kind: "Pod" }] } },
      { validate },
    ],
    { metadata: { annotations: { "pod-policies.kyverno.io/autogen-controllers": "Job" } } },
  );
  expect([[...kinds.mutate], [...kinds.validate]]).toEqual([["Deployment"], ["Pod", "Job"]]);
});

test.each([
  [{ variable: { jmesPath: "request.name" } }, false, undefined],
  [{ variable: { jmesPath: "time_now()" } }, true, undefined],
  [{ configMap: { name: "a" } }, false, "ConfigMap"],
  [
    { apiCall: { urlPath: "/apis/apps/v1/namespaces/{{ request.namespace || 'a/b' }}/deployments" } },
    false,
    "Deployment",
  ],
  [{ apiCall: { urlPath: "/api/v1/{{ request.name }}" } }, true, undefined],
])("a policy with the context %j says what it depends on", (entry, volatile, read) => {
  const policy = compiled({ context: [{ name: "x", ...entry }], validate });
  const extraReads = policy.reads.filter((kind) => !compiled({ validate }).reads.includes(kind));
  expect([policy.volatile, extraReads]).toEqual([volatile, read ? [read] : []]);
});
