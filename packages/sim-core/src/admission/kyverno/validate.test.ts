import { describe, expect, test } from "vitest";
import { node, pod, workload } from "../../testing/builders.ts";
import { kyvernoEngine } from "./engine.ts";
import { apply, clusterPolicy, matching } from "./testing/policies.ts";

const NEEDS_TEAM = { message: "Name a team", pattern: { metadata: { labels: { team: "?*" } } } };
const web = pod("web", { namespace: "shop", labels: { app: "web" }, annotations: { "a/b": "c" } });
const object = (kind, metadata, rest) => ({ apiVersion: "v1", kind, metadata, ...rest });
const shop = object("Namespace", { name: "shop", labels: { tier: "prod" } });

test.each([
  [NEEDS_TEAM, "validation error: Name a team. rule rule-0 failed at path /metadata/labels/team/"],
  [
    { anyPattern: [{ kind: "x" }, { "(kind)": "x" }, { apiVersion: "x" }] },
    "validation error: rule rule-0[0] failed at path /kind/ rule rule-0[2] failed at path /apiVersion/",
  ],
  [
    {
      message: "No {{ request.name }}",
      deny: { conditions: [{ key: 1, operator: "Equals", value: 1, message: "ever" }] },
    },
    "No web; ever",
  ],
  [
    {
      foreach: [
        { list: "request.object.spec.initContainers", deny: {} },
        { list: "request.object.spec.containers", pattern: { image: "x" } },
      ],
    },
    "validation failure: validation error: rule rule-0 failed at path /image/",
  ],
])("%j denies with Kyverno's message", (validate, message) => {
  expect(apply(clusterPolicy({ validate }), web)).toMatchObject({ denied: true, message });
});

test("CEL is evaluated, for templates too", async () => {
  const cel = { expressions: [{ expression: "object.spec.containers.size() > 1", message: "Add a sidecar" }] };
  const policy = clusterPolicy({ validate: { cel } });
  await kyvernoEngine.prepare([policy]);
  for (const given of [web, workload("Job", "web")])
    expect(apply(policy, given)).toMatchObject({ denied: true, message: "Add a sidecar" });
});

test("a webhook's matchConditions keep requests from the policy", async () => {
  const matchConditions = [{ name: "web", expression: "object.metadata.name == 'web'" }];
  const policy = clusterPolicy({ validate: NEEDS_TEAM }, { webhookConfiguration: { matchConditions } });
  await kyvernoEngine.prepare([policy]);
  expect([web, pod("db")].map((given) => apply(policy, given).results)).toEqual([["fail"], []]);
});

test.each([
  [{ kinds: ["v1/Pod"], names: ["w?b"], namespaces: ["sh*"] }, true],
  [{ kinds: ["*"], annotations: { "a/*": "?" }, operations: ["CREATE"] }, true],
  [
    { kinds: ["Pod"], selector: { matchLabels: { app: "*" } }, namespaceSelector: { matchLabels: { tier: "prod" } } },
    true,
  ],
  [{ kinds: ["Pod/exec"] }, false],
  [{ kinds: ["example.com/v1/Pod"] }, false],
  [{ kinds: ["Pod"], operations: ["UPDATE"] }, false],
  [{ kinds: ["Pod"], namespaceSelector: { matchExpressions: [{ key: "tier", operator: "DoesNotExist" }] } }, false],
])("%j matches: %j", (resources, isMatched) => {
  const deniedBy = (rule) => apply(clusterPolicy({ ...rule, validate: NEEDS_TEAM }), web, { cluster: [shop] }).denied;
  expect([deniedBy({ match: { resources } }), deniedBy({ exclude: { all: [{ resources }] } })]).toEqual([
    isMatched,
    !isMatched,
  ]);
});

test.each([
  { subjects: [{ kind: "ServiceAccount", namespace: "kube-system", name: "job-*" }] },
  { clusterRoles: ["system:controller:job-controller"] },
  { roles: ["shop:runner"] },
])("%j excludes that requester only", (filter) => {
  const subjects = [{ kind: "Group", name: "system:serviceaccounts" }];
  const cluster = [
    object("RoleBinding", { name: "b", namespace: "shop" }, { subjects, roleRef: { kind: "Role", name: "runner" } }),
  ];
  const policy = clusterPolicy({ exclude: { any: [filter] }, validate: NEEDS_TEAM });
  expect(["job-controller", undefined].map((requester) => apply(policy, web, { cluster, requester }).denied)).toEqual([
    false,
    true,
  ]);
});

test.each([
  [{ validationFailureAction: undefined }, {}, false],
  [{ validationFailureAction: "Audit" }, { failureAction: "Enforce" }, true],
  [
    { validationFailureActionOverrides: [{ action: "Audit", namespaces: ["sh*"] }] },
    { failureAction: "Enforce" },
    false,
  ],
  [{}, { failureActionOverrides: [{ action: "Audit", namespaces: ["other"] }] }, true],
  [{}, { failureActionOverrides: [{ action: "Audit", namespaceSelector: { matchLabels: { tier: "prod" } } }] }, false],
])("under %j and %j a failure denies: %j", (settings, own, denied) => {
  const policy = clusterPolicy({ validate: { ...NEEDS_TEAM, ...own } }, settings);
  expect(apply(policy, web, { cluster: [shop] })).toMatchObject({ results: ["fail"], denied });
});

test.each([
  ["was wrong before", web, undefined, false],
  ["was right before", pod("web", { labels: { team: "a" } }), undefined, true],
  ["was wrong before, under a rule that does not allow that", web, false, true],
])("an update of what %s", (_, oldObject, allowExistingViolations, denied) => {
  expect(
    apply(clusterPolicy({ validate: { ...NEEDS_TEAM, allowExistingViolations } }), web, { oldObject }).denied,
  ).toBe(denied);
});

test.each([
  [{}, "skip"],
  [{ exceptions: [{ policyName: "policy", ruleNames: ["other"] }] }, "fail"],
  [{ match: matching("Job") }, "fail"],
  [{ conditions: { all: [{ key: "{{ request.name }}", operator: "Equals", value: "db" }] } }, "fail"],
])("an exception with %j leaves a %s", (changed, result) => {
  const spec = { exceptions: [{ policyName: "policy", ruleNames: ["rule-*"] }], match: matching("Pod"), ...changed };
  const cluster = [
    { apiVersion: "kyverno.io/v2", kind: "PolicyException", metadata: { name: "e", namespace: "shop" }, spec },
  ];
  expect(apply(clusterPolicy({ validate: NEEDS_TEAM }), web, { cluster }).results).toEqual([result]);
});

describe("context", () => {
  const cluster = [
    shop,
    node("b", { labels: { pool: "x" } }),
    node("a"),
    pod("db", { namespace: "shop", nodeName: "a" }),
    pod("elsewhere"),
    object("ConfigMap", { name: "limits", namespace: "shop" }, { data: { most: "3" } }),
  ];
  const validate = {
    deny: {
      conditions: [{ key: "{{ to_string(x) }}", operator: "NotEquals", value: "", message: "{{ to_string(x) }}" }],
    },
  };
  const outcomeOf = (entry, settings) =>
    apply(clusterPolicy({ context: [{ name: "x", ...entry }], validate }, settings), web, { cluster });
  const names = (urlPath) => ({ apiCall: { urlPath, jmesPath: "items[].metadata.name" } });

  test.each([
    [{ variable: { jmesPath: "images.containers.main.[registry, tag]" } }, '["example.com","1"]'],
    [{ variable: { jmesPath: "request.object.spec.priority", default: 7 } }, "7"],
    [{ variable: { value: { a: "{{ request.name }}" }, jmesPath: "a" } }, "web"],
    [{ name: "x.y", variable: { value: 1 } }, '{"y":1}'],
    [
      { configMap: { name: "limits", namespace: "{{ request.namespace }}" } },
      expect.stringContaining('"data":{"most":"3"}'),
    ],
    [names("/api/v1/nodes"), '["a","b"]'],
    [names("/api/v1/nodes?labelSelector=pool%3Dx"), '["b"]'],
    [names("/api/v1/pods?fieldSelector=spec.nodeName=a"), '["db"]'],
    [names("/apis/policy/v1/namespaces/{{ request.namespace }}/poddisruptionbudgets"), "[]"],
    [{ apiCall: { urlPath: "/api/v1/namespaces/shop", jmesPath: "metadata.labels.tier" } }, "prod"],
    [{ apiCall: { urlPath: "/api/v1/nodes/c", default: "none" } }, "none"],
  ])("%j loads", (entry, message) => {
    expect(outcomeOf(entry)).toMatchObject({ results: ["fail"], message });
  });

  test.each([
    [{ variable: { jmesPath: "request.object.spec.priority" } }, "error"],
    [{ configMap: { name: "limits" } }, "error"],
    [{ apiCall: { urlPath: "/api/v1/nodes/c" } }, "error"],
    [names("/apis/networking.k8s.io/v1/ingresses"), "unmodelled"],
    [{ apiCall: { urlPath: "/api/v1/namespaces/shop/secrets/s", default: "none" } }, "unmodelled"],
    [{ apiCall: { urlPath: "/version" } }, "unmodelled"],
    [{ apiCall: { service: { url: "https://example.com" } } }, "unmodelled"],
    [{ imageRegistry: { reference: "x" } }, "unmodelled"],
  ])("%j ends as %s", (entry, result) => {
    expect(outcomeOf(entry).results).toEqual([result]);
  });

  test("a Policy cannot look outside its namespace", () => {
    expect(outcomeOf(names("/api/v1/pods"), { kind: "Policy", metadata: { namespace: "shop" } }).results).toEqual([
      "error",
    ]);
  });

  test("an entry that is not used is not loaded", () => {
    const rule = { context: [{ name: "x", imageRegistry: {} }], validate: NEEDS_TEAM };
    expect(apply(clusterPolicy(rule), web).results).toEqual(["fail"]);
  });
});

test.each([
  ["example.com/*", "unmodelled"],
  ["other.example/*", "skip"],
])("verifyImages of %s is %s", (reference, result) => {
  expect(apply(clusterPolicy({ verifyImages: [{ imageReferences: [reference] }] }), web).results).toEqual([result]);
});

describe("podSecurity", () => {
  const locked = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
  const confined = { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } };
  const podWith = (own, spec) =>
    pod("web", {
      securityContext: confined,
      containers: [{ name: "a", image: "app:1", securityContext: { ...locked, ...own } }],
      ...spec,
    });
  const adding = (...add) => podWith({ capabilities: { drop: ["ALL"], add } });
  const waiver = {
    controlName: "Capabilities",
    images: ["app*"],
    restrictedField: "spec.containers[*].securityContext.capabilities.add",
    values: ["NET_*"],
  };

  test.each([
    ["a plain pod", { level: "baseline" }, web, false],
    ["a plain pod", { level: "restricted" }, web, true],
    ["a locked pod", { level: "restricted" }, podWith(), false],
    [
      "a template on the host's network",
      { level: "baseline" },
      workload("Job", "j", { pod: { hostNetwork: true } }),
      true,
    ],
    ["a container that may be root", { level: "restricted" }, podWith({ runAsNonRoot: false }), true],
    ["user 0", { level: "restricted" }, podWith({ runAsUser: 0 }), true],
    ["user 0", { level: "restricted", version: "v1.22" }, podWith({ runAsUser: 0 }), false],
    ["an NFS volume", { level: "restricted" }, podWith({}, { volumes: [{ name: "v", nfs: {} }] }), true],
    ["a default capability", { level: "baseline" }, adding("CHOWN"), false],
    ["a waived capability", { level: "restricted", exclude: [waiver] }, adding("NET_ADMIN"), false],
    ["another capability", { level: "restricted", exclude: [waiver] }, adding("NET_ADMIN", "SYS_ADMIN"), true],
    [
      "a capability waived without images",
      { level: "baseline", exclude: [{ controlName: "Capabilities" }] },
      adding("NET_ADMIN"),
      true,
    ],
  ])("%s under %j", (_, podSecurity, given, denied) => {
    expect(apply(clusterPolicy({ validate: { podSecurity } }), given).denied).toBe(denied);
  });
});

describe("a hostile rule ends as an error", () => {
  const thousand = `\`${JSON.stringify(Array(1000).fill(1))}\``;
  const chained = Array.from({ length: 20_000 }, (_, at) => ({
    name: "x",
    variable: at ? { jmesPath: "x" } : { value: 1 },
  }));

  test.each([
    [
      "loops in loops",
      { validate: { foreach: [{ list: thousand, foreach: [{ list: thousand, pattern: {} }] }] } },
      "budget",
    ],
    ["an endless chain of variables", { context: chained, validate: { pattern: "{{ x }}" } }, "nested too deeply"],
  ])("%s", (_, rule, reason) => {
    expect(apply(clusterPolicy(rule), web)).toMatchObject({
      results: ["error"],
      message: expect.stringContaining(reason),
    });
  });
});
