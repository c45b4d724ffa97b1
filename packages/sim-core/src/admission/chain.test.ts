import { describe, expect, test } from "vitest";
import { ownedBy } from "../api/ref.ts";
import { updateObject } from "../engine/api.ts";
import { noticesOf } from "../engine/notices.ts";
import { pod, workload } from "../testing/builders.ts";
import { messagesOf } from "../testing/world.ts";
import { settleExisting } from "./existing.ts";
import { ruleBehind } from "./mutations.ts";
import { clusterOf, merging, namespaced, policy, priorityClass, replica, requiring } from "./testing/cluster.ts";

const limitRange = (item) => namespaced("LimitRange", "limits", { limits: [{ type: "Container", ...item }] });
const appending = (name, spec) =>
  policy(name, { mutate: { patchesJson6902: `[{op: add, path: /spec/containers/0/args/-, value: ${name}}]` } }, spec);

describe("a priority that a webhook sets", () => {
  const classes = [priorityClass("high", 1000), priorityClass("polite", 5, { preemptionPolicy: "Never" })];
  const mismatch = (what, computed) =>
    `pods "x" is forbidden: the ${what} must not be provided in pod spec; priority admission controller computed ${computed} from the given PriorityClass name`;

  test.each([
    [{ priorityClassName: "high" }, mismatch("integer value of priority (0)", 1000)],
    [{ priorityClassName: "high", priority: 1000 }, 1000],

    [{ priority: 7 }, mismatch("integer value of priority (7)", 0)],
    [{ priorityClassName: "high", priority: 7 }, mismatch("integer value of priority (7)", 1000)],
    [{ priorityClassName: "nope" }, 'pods "x" is forbidden: no PriorityClass with name nope was found'],
    [
      { priorityClassName: "polite", priority: 5 },
      mismatch("string value of PreemptionPolicy (PreemptLowerPriority)", "Never"),
    ],
  ])("%j", async (spec, expected) => {
    const { create } = await clusterOf([...classes, merging("set", { spec })]);
    const answer = create(pod("x"));
    expect(answer.message ?? answer.object.spec.priority).toBe(expected);
    if (!answer.admitted)
      expect(answer.fields).toContainEqual({ object: "ClusterPolicy/set", path: ["spec", "rules", 0] });
  });

  // As on the real API server, under `reinvocationPolicy: IfNeeded`.
  test("may be removed, but only by a rule that does not remove it again when it is reinvoked", async () => {
    const mutate = { patchStrategicMerge: { spec: { priorityClassName: "high", priority: null } } };
    const preconditions = [{ key: "{{ request.object.spec.priorityClassName || '' }}", operator: "Equals", value: "" }];
    const guarded = await clusterOf([...classes, policy("set", { preconditions, mutate })]);
    expect(guarded.create(pod("x")).object.spec.priority).toBe(1000);
    expect(noticesOf(guarded.world)).toEqual([]);

    const unguarded = await clusterOf([...classes, policy("set", { mutate })]);
    expect(unguarded.create(pod("x")).object.spec.priority).toBeUndefined();
    expect(noticesOf(unguarded.world)).toMatchObject([{ kind: "warning", id: "priority-removed/set" }]);
  });

  test("is given to running pods from a class that is only being created, and never overrules their own", () => {
    const pods = [
      pod("a", { priorityClassName: "high" }),
      pod("b", { priorityClassName: "high", priority: 3 }),
      pod("c"),
    ];
    expect(settleExisting(pods, classes).map(({ spec }) => spec.priority)).toEqual([1000, 3, 0]);
  });
});

describe("the second pass", () => {
  const sidecar = merging("sidecar", { spec: { containers: [{ name: "proxy", image: "proxy:1" }] } });

  test("gives an added container the LimitRange's defaults", async () => {
    const { create } = await clusterOf([sidecar, limitRange({ defaultRequest: { cpu: "50m" } })]);
    expect(create(pod("x")).object.spec.containers[0]).toMatchObject({
      name: "proxy",
      resources: { requests: { cpu: "50m" } },
    });
  });

  test.each([
    ["not when nothing changed after it", [appending("a")], ["a"]],
    [
      "when a later webhook changed the object",
      [appending("a", {}), merging("b", { spec: { hostname: "h" } }, { failurePolicy: "Ignore" })],
      ["a", "a"],
    ],
    [
      "Fail before Ignore, and each twice at most",
      [appending("a", { failurePolicy: "Ignore" }), appending("b")],
      ["b", "a", "b", "a"],
    ],
  ])("calls Kyverno again: %s", async (_, policies, args) => {
    const { create } = await clusterOf(policies);
    expect(create(pod("x")).object.spec.containers[0].args).toEqual(args);
  });

  test("follows a webhook that another component brings", async () => {
    const mutate = ({ object }) => ({ ...object, spec: { ...object.spec, priority: 9 } });
    const { create } = await clusterOf([], { steps: [{ name: "mine", kinds: ["Pod"], reads: [], mutate }] });
    expect(create(pod("x")).rule).toBe("Priority");
  });
});

describe("Kyverno's webhook", () => {
  const strict = requiring("strict", { metadata: { labels: { team: "?*" } } }, { kinds: ["*"] });

  test("words its denial as Kyverno does", async () => {
    const { create } = await clusterOf([strict]);
    expect(create(pod("x", { labels: { a: "b" } })).message).toBe(
      `admission webhook "validate.kyverno.svc-fail" denied the request: \n\nresource Pod/default/x was blocked due to the following policies \n\nstrict:\n  rule: 'validation error: no. rule rule failed at path /metadata/labels/team/'\n`,
    );
  });

  test.each([
    [pod("x", { namespace: "kube-system" }), true],
    [pod("x", { namespace: "kube-public" }), true],
    [pod("x", { namespace: "kyverno" }), true],
    [workload("ReplicaSet", "x"), true],
    [workload("Deployment", "x"), false],
  ])("filters by default: case %#", async (object, admitted) => {
    expect((await clusterOf([strict])).create(object).admitted).toBe(admitted);
  });

  test("cannot store an object that its patch has made unreadable", async () => {
    const { create } = await clusterOf([merging("typo", { spec: { priority: "high" } })]);
    expect(create(pod("x"))).toMatchObject({
      rule: "ClusterPolicy/typo (rule)",
      message: expect.stringContaining("spec.priority"),
    });
  });

  test("cannot change the spec of a live pod", async () => {
    const { world } = await clusterOf([
      pod("x", { nodeName: "n" }),
      merging("pin", { spec: { nodeSelector: { a: "b" } } }),
    ]);
    const live = world.store.get("Pod/default/x");
    const answer = updateObject(world, { ...live, metadata: { ...live.metadata, labels: { a: "b" } } });
    expect(answer.message).toContain("pod updates may not change fields other than");
  });

  test("reports a broken policy before anything runs", async () => {
    const broken = policy("broken", { mutate: { patchesJson6902: 5 } });
    await expect(clusterOf([], { later: [broken] })).rejects.toMatchObject({
      problems: [{ object: "ClusterPolicy/broken", path: ["spec", "rules", 0, "mutate", "patchesJson6902"] }],
    });
  });
});

describe("replicas", () => {
  const pin = merging("pin", { spec: { nodeSelector: { pool: "a" } } });
  const onNode = (blank, name) => {
    const nodeSelectorTerms = [{ matchFields: [{ key: "metadata.name", operator: "In", values: [name] }] }];
    const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
    return { ...blank, spec: { ...blank.spec, affinity: { nodeAffinity } } };
  };
  const counting = () => {
    const step = { name: "count", kinds: ["Pod"], reads: [], calls: 0, validate: () => void step.calls++ };
    return step;
  };

  test("share one decision, one spec and one note until something that it rests on changes", async () => {
    const step = counting();
    const { world, create } = await clusterOf([pin], { steps: [step] });
    const blank = replica();
    const [first, second] = [create(blank).object, create(blank).object];
    expect(second.spec).toBe(first.spec);
    expect(second.metadata.name).not.toBe(first.metadata.name);
    expect(step.calls).toBe(1);
    expect(messagesOf(world, "Mutated")).toEqual(["In its pods, ClusterPolicy/pin (rule) set spec.nodeSelector"]);

    create(limitRange({ default: { cpu: "1" } }));
    expect(create(blank).object.spec.containers[0].resources.limits).toEqual({ cpu: "1" });
    world.erase("ClusterPolicy/pin");
    expect(create(blank).object.spec.nodeSelector).toBeUndefined();
  });

  test("with names of their own are each decided, and still share their spec", async () => {
    const { create } = await clusterOf([pin, requiring("names", { metadata: { name: "!db-2" } })]);
    const blank = replica({ kind: "StatefulSet" });
    const answers = [0, 1, 2].map((at) => create({ ...blank, metadata: { ...blank.metadata, name: `db-${at}` } }));
    expect(answers.map(({ admitted }) => admitted)).toEqual([true, true, false]);
    expect(answers[1].object.spec).toBe(answers[0].object.spec);
  });

  test("of a DaemonSet share a decision and keep their own node", async () => {
    const step = counting();
    const { create } = await clusterOf([pin], { steps: [step] });
    const blank = replica({ kind: "DaemonSet" });
    create(onNode(blank, "node-1"));
    const second = onNode(blank, "node-2");
    expect(create(second).object.spec).toMatchObject({ affinity: second.spec.affinity, nodeSelector: { pool: "a" } });
    expect(step.calls).toBe(1);
  });

  test("of a DaemonSet are each decided when a policy copies their node", async () => {
    const copy = merging("copy", { metadata: { annotations: { was: "x{{ request.object.spec.affinity }}" } } });
    const { create } = await clusterOf([copy]);
    const blank = replica({ kind: "DaemonSet" });
    create(onNode(blank, "node-1"));
    expect(create(onNode(blank, "node-2")).object.metadata.annotations.was).toContain("node-2");
  });

  test("that a default makes invalid wait for the LimitRange", async () => {
    const { create } = await clusterOf([limitRange({ default: { cpu: "10m" } })]);
    expect(create(replica())).toMatchObject({ rule: "validation", waitsOn: expect.arrayContaining(["LimitRange"]) });
  });
});

test("the rule behind a pod's field is found on the pod, or on its workload's template", async () => {
  const { world, create } = await clusterOf([
    merging("pin", { spec: { "+(nodeSelector)": { pool: "a" } } }),
    limitRange({ default: { cpu: "1" } }),
  ]);
  const set = create(workload("StatefulSet", "db")).object;
  const metadata = { name: "db-0", namespace: "default", ownerReferences: [ownedBy(set)] };
  const member = create({ apiVersion: "v1", kind: "Pod", metadata, spec: set.spec.template.spec }).object;
  const behind = (...path) => ruleBehind(world, member, ["spec", ...path])?.rule;
  expect(behind("nodeSelector", "pool")).toBe("ClusterPolicy/pin (autogen-rule)");
  expect(behind("containers", 0, "resources", "limits")).toBe("LimitRanger");
  expect(behind("containers", 0, "image")).toBeUndefined();
});

describe("what is not simulated", () => {
  const hooks = (kind, more) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: `${kind}WebhookConfiguration`,
    metadata: { name: "mesh" },
    webhooks: [
      { name: "inject.mesh.io", rules: [{ apiGroups: [""], operations: ["CREATE"], resources: ["pods"] }], ...more },
    ],
  });
  const verifying = (kinds) => policy("signed", { verifyImages: [{ imageReferences: ["*"] }] }, { kinds });
  const other = (cpu) => ({ ...limitRange({ default: { cpu } }), metadata: { name: cpu, namespace: "default" } });

  test.each([
    [[hooks("Mutating")], ["unmodelled webhook/mesh"]],
    [[hooks("Validating")], ["unmodelled webhook/mesh"]],
    [[hooks("Mutating", { objectSelector: { matchLabels: { mesh: "on" } } })], []],
    [[hooks("Mutating", { name: "mutate.kyverno.svc-fail" })], ["unmodelled webhook/mesh"]],
    [[hooks("Mutating", { name: "mutate.kyverno.svc-fail" }), verifying(["Ingress"])], []],
    [[verifying(["Pod"])], ["unmodelled policy/signed/rule"]],
    [[verifying(["Ingress"])], []],
    [[other("1"), other("2")], ["unmodelled limit-ranges/default"]],
  ])("is said when it matches: case %#", async (objects, expected) => {
    const { world, create } = await clusterOf(objects);
    create(workload("Deployment", "web"));
    expect(create(replica()).admitted).toBe(true);
    expect(new Set(noticesOf(world).map(({ kind, id }) => `${kind} ${id}`))).toEqual(new Set(expected));
  });
});
