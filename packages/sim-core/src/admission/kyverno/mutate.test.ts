import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { pod, workload } from "../../testing/builders.ts";
import { apply, clusterPolicy, matching } from "./testing/policies.ts";

const TWO = "containers: [{name: a, image: 'a:1'}, {name: b, image: 'b:latest', tty: true}]";
const podWith = (spec) => ({ ...pod("web"), spec: parse(`{${spec}}`) });
const specAfter = (mutate, spec) => apply(clusterPolicy(`mutate: ${mutate}`), podWith(spec)).object.spec;
const label = (key, value = "yes") => ({ mutate: { patchStrategicMerge: { metadata: { labels: { [key]: value } } } } });

test.each([
  ["+() adds what is absent", "+(a): {b: 1}", "", "a: {b: 1}"],
  ["+() leaves even an empty map", "+(a): {b: 1}", "a: {}", "a: {}"],
  ["() holds", "(a): x*, b: 1", "a: xy", "a: xy, b: 1"],
  ["() cancels the patch", "(a): x*, b: 1", "a: y", "a: y"],
  ["null deletes", "a: null", "a: 1, b: 1", "b: 1"],
  ["a list without a key is replaced", "tolerations: [{key: b}]", "tolerations: [{key: a}]", "tolerations: [{key: b}]"],
  [
    "scheduling gates are replaced",
    "schedulingGates: [{name: b}]",
    "schedulingGates: [{name: a}]",
    "schedulingGates: [{name: b}]",
  ],
  [
    "a patched entry goes first",
    "initContainers: [{name: b, image: x}]",
    "initContainers: [{name: a}, {name: b}]",
    "initContainers: [{name: b, image: x}, {name: a}]",
  ],
  [
    "the first entry of a name wins",
    "initContainers: [{name: a, image: x}, {name: a, image: y}]",
    "",
    "initContainers: [{name: a, image: x}]",
  ],
  [
    "spread constraints have a two-part key",
    "topologySpreadConstraints: [{topologyKey: h, whenUnsatisfiable: A, maxSkew: 2}, {topologyKey: h, whenUnsatisfiable: B}, {topologyKey: z, maxSkew: 9}]",
    "topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: A}, {topologyKey: h, whenUnsatisfiable: A}]",
    "topologySpreadConstraints: [{topologyKey: h, whenUnsatisfiable: B}, {topologyKey: z, whenUnsatisfiable: A}, {topologyKey: h, whenUnsatisfiable: A, maxSkew: 2}]",
  ],
  [
    "() picks entries",
    "containers: [{(image): '*:latest', stdin: true}]",
    TWO,
    "containers: [{name: b, image: 'b:latest', tty: true, stdin: true}, {name: a, image: 'a:1'}]",
  ],
  [
    "the first entry settles +() for all",
    "containers: [{(name): '*', +(tty): false}]",
    TWO,
    "containers: [{name: a, image: 'a:1', tty: false}, {name: b, image: 'b:latest', tty: false}]",
  ],
  [
    "an entry without a name cannot be picked",
    "tolerations: [{(key): a, effect: X}]",
    "tolerations: [{key: a}]",
    "tolerations: [{key: a}]",
  ],
  ["<() needs one entry", "containers: [{<(image): '*:latest'}], a: 1", TWO, `${TWO}, a: 1`],
  ["<() cancels the patch", "containers: [{<(image): 'c:*'}], a: 1", TWO, TWO],
])("%s", (_, patch, before, after) => {
  expect(specAfter(`{patchStrategicMerge: {spec: {${patch}}}}`, before)).toEqual(parse(`{${after}}`));
});

test("the lists of a custom resource are replaced", () => {
  const rule = { match: matching("Widget"), mutate: { patchStrategicMerge: { spec: { env: [{ name: "b" }] } } } };
  const widget = {
    apiVersion: "example.com/v1",
    kind: "Widget",
    metadata: { name: "w" },
    spec: { env: [{ name: "a" }] },
  };
  expect(apply(clusterPolicy(rule), widget).object.spec.env).toEqual([{ name: "b" }]);
});

describe("foreach", () => {
  test("merges backwards, which keeps the order", () => {
    const patch =
      "{spec: {containers: [{(name): '{{ element.name }}', securityContext: {+(runAsUser): '{{ elementIndex }}'}}]}}";
    const { containers } = specAfter(
      `{foreach: [{list: request.object.spec.containers, patchStrategicMerge: ${patch}}]}`,
      TWO,
    );
    expect(containers.map(({ name, securityContext }) => `${name}${securityContext.runAsUser}`)).toEqual(["a0", "b1"]);
  });

  test("nests, with preconditions and JSON patches", () => {
    const patch = "[{op: add, path: /spec/seen/-, value: {{ element0.name }}{{ elementIndex1 }} }]";
    const inner = `{list: "['x', 'y']", preconditions: [{key: '{{ element }}', operator: Equals, value: 'y'}], patchesJson6902: '${patch}'}`;
    expect(specAfter(`{foreach: [{list: request.object.spec.containers, foreach: [${inner}]}]}`, TWO).seen).toEqual([
      "a1",
      "b1",
    ]);
  });

  test.each([
    ["request.object.spec.initContainers", "error"],
    ["request.object.spec.initContainers[]", "skip"],
  ])("over the missing %s is an %s", (list, result) => {
    expect(apply(clusterPolicy({ mutate: { foreach: [{ list, ...label("a").mutate }] } }), pod("web")).results).toEqual(
      [result],
    );
  });
});

describe("the rules of a policy", () => {
  const rules = [label("a"), label("b", "{{ request.object.metadata.labels.a }}!")];

  test("each see the last one's output", () => {
    expect(apply(clusterPolicy(rules), pod("web")).object.metadata.labels).toEqual({ a: "yes", b: "yes!" });
  });

  test("stop at the first that applies under applyRules: One", () => {
    expect(apply(clusterPolicy(rules, { applyRules: "One" }), pod("web")).object.metadata.labels).toEqual({ a: "yes" });
  });

  test.each([
    ["Fail", true],
    ["Ignore", false],
  ])("are all void after an error under %s", (failurePolicy, denied) => {
    const outcome = apply(clusterPolicy([label("a"), label("b", "{{ missing }}")], { failurePolicy }), pod("web"));
    expect([outcome.object.metadata.labels, outcome.denied]).toEqual([{}, denied]);
  });

  test("may not change the kind", () => {
    const rule = { mutate: { patchesJson6902: "[{op: replace, path: /kind, value: Node}]" } };
    expect(apply(clusterPolicy(rule), pod("web")).results).toEqual(["error"]);
  });

  test("treat __proto__ as a key like any other", () => {
    const rule = {
      mutate: { patchStrategicMerge: { spec: { "+(__proto__)": { a: 1 }, b: { "{{ '__proto__' }}": { a: 1 } } } } },
    };
    const { spec } = apply(clusterPolicy(rule), podWith("")).object;
    expect(JSON.stringify(spec)).toBe('{"b":{"__proto__":{"a":1}},"__proto__":{"a":1}}');
    expect([spec.a, spec.b.a, {}.a]).toEqual([undefined, undefined, undefined]);
  });
});

describe("autogen", () => {
  const rule = label("copy", `{{ request.object.metadata.labels.app }}.{{ request."object".metadata.namespace }}`);
  const deployment = workload("Deployment", "web");

  test("moves patches and expressions into the template", () => {
    const { object, outcomes } = apply(clusterPolicy(rule), deployment);
    expect([outcomes[0].rule, object.spec.template.metadata.labels.copy]).toEqual(["autogen-rule-0", "web.default"]);
  });

  test("reaches the template of a CronJob, in a loop too", () => {
    const patchStrategicMerge = { spec: { containers: [{ name: "{{ element.name }}", tty: true }] } };
    const loop = { mutate: { foreach: [{ list: "request.object.spec.containers", patchStrategicMerge }] } };
    const cronJob = {
      ...deployment,
      apiVersion: "batch/v1",
      kind: "CronJob",
      spec: { jobTemplate: { spec: deployment.spec } },
    };
    expect(apply(clusterPolicy(loop), cronJob).object.spec.jobTemplate.spec.template.spec.containers[0].tty).toBe(true);
  });

  const annotated = (value) => ({
    metadata: { annotations: { "pod-policies.kyverno.io/autogen-controllers": value } },
  });

  test.each([
    ["a JSON patch in another rule", [rule, { mutate: { patchesJson6902: "[]" } }]],
    ["a selector", { ...rule, match: { resources: { kinds: ["Pod"], selector: {} } } }],
    ["excluded names", { ...rule, exclude: { resources: { names: ["x"] } } }],
    ["Pod beside another kind", { ...rule, match: matching("Pod", "Service") }],
    ["the annotation none", rule, annotated("none")],
    ["an annotation of other kinds", rule, annotated("Job,CronJob")],
  ])("is turned off by %s", (_, rules, settings) => {
    expect(apply(clusterPolicy(rules, settings), deployment).outcomes).toEqual([]);
  });
});
