import { expect, test } from "vitest";
import * as z from "zod";
import { scenarioJsonSchema } from "../../scenario/format/json-schema.ts";
import { change, playWith, resource } from "./testing/cluster.ts";

const labels = { app: "${name}" };
const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "${name}-cache" },
  spec: {
    replicas: "${spec.size}",
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { containers: [{ name: "cache", image: "cache", resources: "${spec.?resources}" }] },
    },
  },
};
const model = (spec = {}) => ({
  apiVersion: "simsched/v1",
  kind: "OperatorModel",
  metadata: { name: "cache" },
  spec: {
    resource: { group: "example.com", kind: "Cache" },
    reads: ["spec.size", "spec.resources"],
    defaults: { size: 2 },
    objects: [{ object: deployment }],
    ...spec,
  },
});
const cache = (spec = {}) => resource("example.com/v1", "Cache", "hot", spec);

test("a user's model makes, changes and deletes a resource's workloads", async () => {
  const podsAfter = async (...timeline) => {
    const { result, pods } = await playWith([model(), cache()], { timeline });
    return [result.status, pods.length];
  };
  expect(await podsAfter()).toEqual(["ok", 2]);
  expect(await podsAfter(change(cache(), { size: 5 }))).toEqual(["ok", 5]);
  expect(await podsAfter({ at: "1m", delete: "Cache/hot" })).toEqual(["ok", 0]);
});

test("a user's model takes the place of a shipped one", async () => {
  const own = model({ resource: { group: "monitoring.coreos.com", kind: "Prometheus" } });
  const { result } = await playWith([own, resource("monitoring.coreos.com/v1", "Prometheus", "hot", {})]);
  expect(Object.keys(result.workloads)).toEqual(["Deployment/default/hot-cache"]);
});

test("what admission refuses the operator is stuck until it is allowed", async () => {
  const quota = resource("v1", "ResourceQuota", "none", { hard: { "count/deployments.apps": 0 } });
  const objects = [model(), quota, cache()];
  expect((await playWith(objects)).result.waits).toMatchObject([{ workload: "Cache/default/hot", problem: "refused" }]);
  expect((await playWith(objects, { timeline: [{ at: "1m", delete: "resourcequota/none" }] })).pods).toHaveLength(2);
});

test.each([
  [{ object: [] }, /spec\.object.*unknown key.*Did you mean objects/s],
  [{ reads: ["size"] }, /not the path of a field/],
  [
    { reads: ["spec.resources"] },
    /:1:\d+.*objects\[0\]\.object\.spec\.replicas.*spec\.size is not listed under reads/s,
  ],
  [{ variables: { a: "${b}", b: 1 } }, /undeclared reference to 'b'/],
  [{ variables: { a: "x-${name" } }, /never closed/],
  [{ variables: { spec: 1 } }, /variables\.spec: this name is taken/],
  [{ related: { peers: { group: "example.com", kind: "Peer" } } }, /Peer\.example\.com has no model/],
  [{ defaults: {} }, /Cache\/default\/hot.*no such key: size.*objects\[0\]\.object\.spec\.replicas/s],
  [{ defaults: { size: "many" } }, /in Deployment hot-cache, spec\.replicas: "many" is not a whole number/],
  [{ objects: [{ when: "${spec.size}", object: deployment }] }, /must give true or false/],
])("a model with %j is refused", async (spec, message) => {
  await expect(playWith([model(spec), cache()])).rejects.toThrow(message);
});

test("a dumped resource that its model cannot read costs no pass", async () => {
  const dumped = { ...cache(), status: { ready: true } };
  expect((await playWith([model({ defaults: {} }), dumped], { workloads: [{ name: "web" }] })).result.status).toBe(
    "ok",
  );
});

test("the JSON Schema describes a model", () => {
  const schema = z.fromJSONSchema(scenarioJsonSchema().definitions.OperatorModel);
  expect([model(), model({ object: [] })].map((one) => schema.safeParse(one).success)).toEqual([true, false]);
});
