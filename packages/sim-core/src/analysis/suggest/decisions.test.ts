import { expect, test } from "vitest";
import { DEFAULT_PLUGINS } from "../../scheduler/plugins/default-plugins.ts";
import { sourceOf } from "../../testing/play.ts";
import { DECISION_ON_CAUSE } from "./decisions.ts";
import { suggest } from "./suggest.ts";

// The compiler holds the kinds of cause and the decisions together. A plugin's name is the one kind that it cannot see.
test("each scheduler plugin that can rule a node out has a decision", () => {
  const filters = DEFAULT_PLUGINS.filter(({ plugin }) => plugin.preFilter).map(({ plugin }) => plugin.name);
  expect(filters.length).toBeGreaterThan(10);
  expect(filters.filter((name) => !Object.hasOwn(DECISION_ON_CAUSE, name))).toEqual([]);
});

const nodes = [{ name: "worker", count: 2, cpu: 4, memory: "8Gi" }];
const web = (more) => ({ name: "web", runningOn: ["worker-1"], ...more });
const drain = { at: "2m", drain: "node/worker-1" };

test.each([
  [
    "MissingObject",
    "failed",
    {
      objects: [{ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "shop" } }],
      workloads: [web({ pod: { serviceAccountName: "shop" } })],
      timeline: [{ at: "1m", delete: "serviceaccount/shop" }, drain],
    },
  ],
  ["BarePodLost", "failed", { workloads: [web({ kind: "Pod" })], timeline: [drain] }],
  [
    "NodeNotReady",
    "failed",
    { workloads: [web({ kind: "StatefulSet" })], timeline: [{ at: "1m", fail: "node/worker-1" }] },
  ],
  ["NeverReady", "failed", { workloads: [{ name: "web", annotations: { "simsched/startup": "never" } }] }],
  [
    "Finalizers",
    "inconclusive",
    { workloads: [web({ spec: { template: { metadata: { finalizers: ["example.com/x"] } } } })], timeline: [drain] },
  ],
])("%s is left to a person", async (cause, status, scenario) => {
  const answer = await suggest(sourceOf({ nodes, ...scenario }), { seeds: 2 });
  expect(answer).toMatchObject({
    status,
    decisions: [{ cause, objects: [expect.stringMatching(/web$/)], text: DECISION_ON_CAUSE[cause] }],
  });
});

test("where an operator has no field for the change, the decision names its resource", async () => {
  const spec = {
    nodeAgent: { resources: { requests: { memory: "64Gi" } } },
    agentsOnly: { corootURL: "http://coroot" },
  };
  const coroot = { apiVersion: "coroot.com/v1", kind: "Coroot", metadata: { name: "coroot" }, spec };
  const { decisions } = await suggest(sourceOf({ nodes, objects: [coroot] }), { seeds: 2 });
  expect(decisions.at(-1)).toMatchObject({ cause: "OperatorOwned", objects: ["Coroot/default/coroot"] });
});
