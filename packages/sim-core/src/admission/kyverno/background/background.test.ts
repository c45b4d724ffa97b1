import { describe, expect, test } from "vitest";
import { createObject, deleteObject, updateObject } from "../../../engine/api.ts";
import { noticesOf } from "../../../engine/notices.ts";
import { workload } from "../../../testing/builders.ts";
import { messagesOf, runWorld, testWorld } from "../../../testing/world.ts";
import { clusterPolicy, matching } from "../testing/policies.ts";
import { backgroundComponents } from "./controller.ts";

const BUDGET = "PodDisruptionBudget/default/web";
const web = workload("Deployment", "web", { replicas: 2 });
const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
const configMap = (data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "source", namespace: "default" },
  data,
});

function cluster(objects, sees = () => true) {
  const world = runWorld(testWorld(backgroundComponents(sees), objects));
  const settling = (verb) => (subject) => {
    verb(world, subject);
    // Immediate tasks follow a step or a tick, and a test's write is neither.
    world.advanceTo(world.nowMs);
    runWorld(world);
  };
  const get = (ref) => world.store.get(ref);
  return { world, get, create: settling(createObject), update: settling(updateObject), remove: settling(deleteObject) };
}

const budgets = (more, spec) =>
  clusterPolicy({
    match: matching("Deployment"),
    preconditions: [{ key: "{{ request.object.spec.replicas }}", operator: "GreaterThan", value: 1 }],
    generate: {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      name: "{{ request.name }}",
      namespace: "{{ request.namespace }}",
      data: {
        spec: {
          minAvailable: "{{ subtract(request.object.spec.replicas, `1`) }}",
          selector: "{{ request.object.spec.selector }}",
          ...spec,
        },
      },
      ...more,
    },
  });
const scaled = (replicas) => ({ ...web, spec: { ...web.spec, replicas } });

describe("generate", () => {
  test("acts after the trigger is stored, and labels what it makes", () => {
    const { world, get } = cluster([budgets()]);
    createObject(world, web);
    expect(get(BUDGET)).toBeUndefined();
    runWorld(world);
    expect(get(BUDGET).spec).toEqual({ minAvailable: 1, selector: web.spec.selector });
    expect(get(BUDGET).metadata.labels["generate.kyverno.io/rule-name"]).toBe("rule-0");
  });

  test.each([true, false])("covers older triggers when generateExisting is %j", (generateExisting) => {
    const later = cluster([web]);
    later.create(budgets({ generateExisting }));
    const together = cluster([budgets({ generateExisting }), web]);
    expect([later, together].map(({ get }) => get(BUDGET) !== undefined)).toEqual([generateExisting, generateExisting]);
  });

  test("is woken neither by status nor by what the filters hide", () => {
    const { world } = cluster([budgets(), web], ({ metadata }) => metadata.namespace !== "kube-system");
    world.write({ ...web, status: { replicas: 1 } });
    createObject(world, workload("Deployment", "dns", { namespace: "kube-system", replicas: 2 }));
    expect(world.ready.length).toBe(0);
  });

  test.each([
    ["the trigger changes", ({ update }) => update(scaled(5)), 4, 1],
    ["the trigger stops qualifying", ({ update }) => update(scaled(1)), undefined, 1],
    ["the trigger goes", ({ remove }) => remove("Deployment/default/web"), undefined, 1],
    ["it is edited", ({ update, get }) => update({ ...get(BUDGET), spec: { minAvailable: 9 } }), 1, 9],
    ["it is deleted", ({ remove }) => remove(BUDGET), 1, undefined],
    ["the policy changes", ({ update }, synchronize) => update(budgets({ synchronize }, { minAvailable: 7 })), 7, 1],
    ["the policy goes", ({ remove }) => remove("ClusterPolicy/policy"), undefined, 1],
  ])("only synchronize follows when %s", (_, act, synchronized, left) => {
    const outcomes = [true, false].map((synchronize) => {
      const handle = cluster([budgets({ synchronize })]);
      handle.create(web);
      act(handle, synchronize);
      return handle.get(BUDGET)?.spec.minAvailable;
    });
    expect(outcomes).toEqual([synchronized, left]);
  });

  test.each([
    { apiVersion: "v1", kind: "ConfigMap", name: "source", clone: { namespace: "default", name: "source" } },
    { cloneList: { namespace: "default", kinds: ["v1/ConfigMap"] } },
  ])("a clone follows its source: %j", (blueprint) => {
    const generate = { ...blueprint, namespace: "{{ request.name }}", synchronize: true };
    const { get, create, update, remove } = cluster([
      clusterPolicy({ match: matching("Namespace"), generate }),
      configMap({ a: "1" }),
    ]);
    create(namespace("shop"));
    update(configMap({ a: "2" }));
    expect(get("ConfigMap/shop/source").data).toEqual({ a: "2" });
    remove("ConfigMap/default/source");
    expect(get("ConfigMap/shop/source")).toBeUndefined();
  });

  test("loops", () => {
    const foreach = [
      { list: "['a', 'b']", apiVersion: "v1", kind: "Secret", name: "{{ element }}", namespace: "shop", data: {} },
    ];
    const { world, create } = cluster([clusterPolicy({ match: matching("Namespace"), generate: { foreach } })]);
    create(namespace("shop"));
    expect(world.store.count("Secret")).toBe(2);
  });

  test("reports an error, and an object that is malformed", () => {
    for (const spec of [{ minAvailable: "{{ missing }}" }, { selector: "all" }]) {
      const { world, get } = cluster([budgets({ generateExisting: true }, spec), web]);
      expect([get(BUDGET), messagesOf(world, "PolicyError").length]).toEqual([undefined, 1]);
    }
  });

  test.each([
    ["LimitRange", ["policy/policy/rule-0"]],
    ["Secret", []],
  ])("discloses a %s that it cannot clone", (kind, ids) => {
    const generate = {
      apiVersion: "v1",
      kind,
      name: "a",
      namespace: "shop",
      clone: { namespace: "default", name: "a" },
    };
    const { world, create } = cluster([clusterPolicy({ match: matching("Namespace"), generate })]);
    create(namespace("shop"));
    expect(noticesOf(world).map(({ id }) => id)).toEqual(ids);
  });
});

describe("a mutation of existing objects", () => {
  const policy = (more) =>
    clusterPolicy({
      match: matching("ConfigMap"),
      mutate: {
        targets: [
          {
            apiVersion: "apps/v1",
            kind: "Deployment",
            namespace: "{{ request.namespace }}",
            preconditions: [{ key: "{{ target.metadata.name }}", operator: "NotEquals", value: "db" }],
          },
        ],
        patchStrategicMerge: {
          spec: { template: { metadata: { annotations: { seen: "{{ request.object.data.a }}" } } } },
        },
        ...more,
      },
    });
  const targets = [web, workload("Deployment", "db"), workload("Deployment", "far", { namespace: "other" })];
  const seenIn = ({ store }) => store.list("Deployment").map(({ spec }) => spec.template.metadata.annotations?.seen);

  test("patches the targets when the trigger changes", () => {
    const { world, update } = cluster([policy(), configMap({ a: "1" }), ...targets]);
    expect(seenIn(world)).toEqual([undefined, undefined, undefined]);
    update(configMap({ a: "2" }));
    expect(seenIn(world)).toEqual(["2", undefined, undefined]);
  });

  test("patches them when the policy arrives, if asked to", () => {
    const { world, create } = cluster([configMap({ a: "1" }), ...targets]);
    create(policy({ mutateExistingOnPolicyUpdate: true }));
    expect(seenIn(world)).toEqual(["1", undefined, undefined]);
  });

  test("is not set off by its own write", () => {
    const mutate = {
      targets: [{ kind: "Deployment" }],
      patchStrategicMerge: { spec: { replicas: "{{ add(target.spec.replicas, `1`) }}" } },
    };
    const { get, create } = cluster([clusterPolicy({ match: matching("Deployment"), mutate })]);
    create(web);
    expect(get("Deployment/default/web").spec.replicas).toBe(3);
  });
});
