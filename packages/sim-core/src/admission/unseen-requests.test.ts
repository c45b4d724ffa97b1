import { expect, test } from "vitest";
import { scaledTo } from "../api/scale.ts";
import { deleteObject } from "../engine/api.ts";
import { noticesOf } from "../engine/notices.ts";
import { pod, workload } from "../testing/builders.ts";
import { checks, kyverno, native } from "./cel/testing/policies.ts";
import { clusterOf, policy } from "./testing/cluster.ts";

const KEPT = "Pod/default/kept";
const EVICTED = { type: "DisruptionTarget", status: "True", reason: "EvictionByEvictionAPI" };

const editing = (ref, edit) => (world) => world.write(edit(world.store.get(ref)));
const ACTS = {
  deletion: (world) => deleteObject(world, KEPT),
  "another deletion": (world) => deleteObject(world, "Pod/default/other"),
  eviction(world) {
    editing(KEPT, (kept) => ({ ...kept, status: { ...kept.status, conditions: [EVICTED] } }))(world);
    deleteObject(world, KEPT);
  },
  binding: editing("Pod/default/other", (other) => ({ ...other, spec: { ...other.spec, nodeName: "a" } })),
  scaling: editing("Deployment/default/web", (web) => scaledTo(web, 3)),
};

const denying = (resources, conditions) => [
  policy("rule", { match: { resources }, validate: { failureAction: "Enforce", deny: { conditions } } }),
];
const on = (resource, operation, group = "") => ({
  matchConstraints: {
    resourceRules: [{ apiGroups: [group], apiVersions: ["v1"], operations: [operation], resources: [resource] }],
  },
});
const isKept = [{ key: "{{ request.oldObject.metadata.name }}", operator: "Equals", value: "kept" }];
const protecting = { ...on("pods", "*"), ...checks("object != null || oldObject.metadata.name != 'kept'") };
const noEvictions = { ...on("pods/eviction", "CREATE"), ...checks("false") };
const elsewhere = { matchResources: { namespaceSelector: { matchLabels: { team: "a" } } } };

test.each([
  ["a ClusterPolicy on DELETE", denying({ kinds: ["Pod"], operations: ["DELETE"] }, isKept), ["deletion"]],
  ["a ClusterPolicy on scale", denying({ kinds: ["Deployment/scale"] }), ["scaling"]],
  ["a ClusterPolicy on eviction", denying({ kinds: ["Pod/eviction"] }), ["eviction"]],
  ["a ClusterPolicy on binding", denying({ kinds: ["Pod/binding"] }), ["binding"]],
  ["a native policy on DELETE", native(protecting), ["deletion"]],
  ["a native policy on eviction", native(noEvictions), ["eviction"]],
  ["a native policy on pods/*", native({ ...on("pods/*", "CREATE"), ...checks("false") }), ["eviction", "binding"]],
  ["a native policy on */*", native({ ...on("*/*", "UPDATE", "*"), ...checks("false") }), ["scaling"]],
  ["a native policy on *", native({ ...on("*", "CREATE"), ...checks("false") }), []],
  ["a ClusterPolicy on Pod/*", denying({ kinds: ["Pod/*"], operations: ["CREATE"] }), ["eviction", "binding"]],
  ["one that only audits", native(noEvictions, { validationActions: ["Audit"] }), []],
  ["one that is bound elsewhere", native(noEvictions, elsewhere), []],
  ["a native policy on CREATE and UPDATE", native(checks("false")), []],
  ["a ValidatingPolicy on DELETE", [kyverno("ValidatingPolicy", protecting)], ["deletion"]],
  [
    "a ValidatingPolicy on scale",
    [kyverno("ValidatingPolicy", { ...on("deployments/scale", "UPDATE", "apps"), ...checks("false") })],
    ["scaling"],
  ],
])("%s is unmodelled only where it could stop something", async (_, policies, stopped) => {
  const disclosed = [];
  for (const [name, act] of Object.entries(ACTS)) {
    const { world } = await clusterOf([
      ...policies,
      workload("Deployment", "web"),
      pod("kept", { nodeName: "a" }),
      pod("other"),
    ]);
    act(world);
    if (noticesOf(world).some(({ kind }) => kind === "unmodelled")) disclosed.push(name);
  }
  expect(disclosed).toEqual(stopped);
});
