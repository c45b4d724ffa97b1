import { describe, expect, test } from "vitest";
import { pod } from "../../testing/builders.ts";
import { celEngine } from "./engine.ts";
import { admit } from "./testing/admit.ts";
import { applying, checks, evaluated, kyverno, native, patching, rule } from "./testing/policies.ts";

const compiled = (spec) => celEngine.compile(native(spec)[0]);
const OVER_BUDGET = "operation cancelled: actual cost limit exceeded";

describe("broken input", () => {
  const FIRST = ["spec", "validations", 0, "expression"];
  test.each([
    [checks("object.spec.("), FIRST, "syntax error"],
    [checks("'open"), FIRST, "syntax error"],
    [checks("objet.spec"), FIRST, "undeclared reference to 'objet'"],
    [checks("params.data"), FIRST, "undeclared reference to 'params'"],
    [checks("has(object)"), FIRST, "has()"],
    [checks("[1].all(a.b, true)"), FIRST, "simple name"],
    [checks(`${"!".repeat(50_000)}true`), FIRST, "does not compile"],
    [checks(`1${"+1".repeat(2000)}`), FIRST, "nested too deeply"],
    [
      { variables: [{ name: "a", expression: "variables.a" }] },
      ["spec", "variables", 0, "expression"],
      "'variables.a'",
    ],
    [{ validations: [{}] }, FIRST, "required"],
    [{}, ["spec", "validations"], "at least one"],
    [{ ...checks("true"), failurePolicy: "Deny" }, ["spec", "failurePolicy"], "Ignore"],
  ])("case %#", (spec, path, text) => {
    const problems = [{ object: "ValidatingAdmissionPolicy/rule", path, message: expect.stringContaining(text) }];
    expect(() => compiled(spec)).toThrow(expect.objectContaining({ problems }));
  });

  test("a binding is checked too", () => {
    expect(() => celEngine.compile(native({}, { paramRef: {} })[1])).toThrow("spec.paramRef: give either a name");
  });
});

describe("hostile expressions", () => {
  const doubled = (seed, step) => `[${seed}]${`.map(x, ${step})`.repeat(60)}`;
  test.each([
    ["strings", `${doubled("'ab'", "x + x")}.size()`],
    ["lists", `${doubled("[1]", "x + x")}.size()`],
    ["shared structure", `${doubled("1", "[x, x]")} == ${doubled("1", "[x, x]")}`],
    ["formatting", `'%s'.format(${doubled("1", "[x, x]")})`],
    ["replacement", `${doubled("'aa'", "x.replace('a', x)")}.size()`],
    ["a range, behind an absorbing operator", "lists.range(9000000000).size() > 0 || true"],
    ["many patterns", "lists.range(9000).exists(n, ''.matches('(abcdefghijklmnopqrstuvwxyz){999}' + string(n)))"],
  ])("the budget ends %s", (_, expression) => {
    expect(evaluated(expression)).toBe(`error: ${OVER_BUDGET}`);
  });

  test("a patch that copies the object into itself ends", () => {
    const copies = "lists.range(60).map(n, JSONPatch{op: 'copy', from: '/spec', path: '/spec/k' + string(n)})";
    expect(admit(native({ mutations: [patching(copies)] }), pod("web")).denial).toContain("copies more than");
  });

  test.each([
    applying("Object{spec: Object.spec{__proto__: {'escaped': 'yes'}}}"),
    patching("[JSONPatch{op: 'add', path: '/spec/__proto__', value: {'escaped': 'yes'}}]"),
    patching("[JSONPatch{op: 'add', path: '/spec/__proto__/escaped', value: 'yes'}]"),
    patching("[JSONPatch{op: 'add', path: '/spec/constructor/prototype/escaped', value: 'yes'}]"),
  ])("no key reaches a prototype: %#", (mutation) => {
    const { object } = admit([kyverno("MutatingPolicy", { mutations: [mutation] })], pod("web"));
    expect([object.spec.escaped, {}.escaped]).toEqual([undefined, undefined]);
  });

  test.each(["/spec/containers", "/metadata", ""])("a patch that wrecks '%s' is an error", (path) => {
    const mutations = [patching(`[JSONPatch{op: 'add', path: '${path}', value: 7}]`)];
    expect(admit(native({ mutations }), pod("web")).denial).toContain("the patched object is");
  });
});

test.each([
  "authorizer.group('').resource('pods').check('get').allowed() || true",
  "unheardOf(1)",
  "'a'.unheardOf()",
  "resource.Get('v1', 'pods', '', 'a') != null",
])("%s neither passes nor denies", (expression) => {
  expect(admit(native(checks(expression)), pod("web"))).toMatchObject({ results: ["unmodelled"], denial: undefined });
});

test("a policy without a binding does nothing", () => {
  expect(admit(native(checks("false")).slice(0, 1), pod("web")).results).toEqual([]);
});

test("an update shows the old object and the requester", () => {
  const expression = "oldObject.metadata.labels.a == 'b' && request.userInfo.username.endsWith(':job-controller')";
  const request = { operation: "UPDATE", oldObject: pod("web", { labels: { a: "b" } }), requester: "job-controller" };
  const selecting = { matchResources: { objectSelector: { matchLabels: { a: "b" } } } };
  expect(admit(native(checks(expression), selecting), pod("web"), request).results).toEqual(["pass"]);
});

test.each([
  ["has(object.metadata.labels) && object.spec.containers.all(c, c.name != request.namespace)", false],
  ["[1].all(object, object > 0)", false],
  ["object.metadata.name != ''", true],
  ["object.?metadata['name'].hasValue()", true],
  ["size(object.metadata) > 0", true],
  ["request.name != ''", true],
])("%s is volatile: %s", (expression, volatile) => {
  expect(compiled(checks(expression)).volatile).toBe(volatile);
});

test("kinds follow the resource rules", () => {
  const kindsOf = (...args) => compiled({ ...checks("true"), matchConstraints: rule(...args) }).kinds;
  expect([...kindsOf(["pods", "nodes/status"]).validate]).toEqual(["Pod"]);
  expect([...kindsOf(["pods"]).mutate]).toEqual([]);
  expect(["Rollout", "Pod"].map((kind) => kindsOf(["rollouts"], ["argoproj.io"]).validate.has(kind))).toEqual([
    true,
    false,
  ]);
});
