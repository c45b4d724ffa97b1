import { expect, test } from "vitest";
import { play, sourceOf } from "../../testing/play.ts";
import { suggest } from "./suggest.ts";

const HOST = "kubernetes.io/hostname";
const workers = (count) => ({ name: "worker", count, cpu: 4, memory: "4Gi" });
const control = {
  name: "control",
  cpu: 4,
  memory: "4Gi",
  taints: ["node-role.kubernetes.io/control-plane:NoSchedule"],
};
const web = (replicas, more) => ({ name: "web", replicas, cpu: "100m", memory: "1Gi", ...more });
const restarting = {
  timeline: [{ at: "1m", restart: "deployment/web" }],
  expect: [{ name: "in-time", rolledOut: { target: "deployment/web", within: "5m" } }],
};
const apart = {
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: HOST, labelSelector: { matchLabels: { app: "web" } } },
      ],
    },
  },
};
const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: "it" }, spec });

const INCIDENTS = {
  surge: { nodes: [workers(2), control], workloads: [web(2, { spread: [{ topologyKey: HOST }] })], ...restarting },
  "anti-affinity": { nodes: [workers(2)], workloads: [web(2, { pod: apart })], ...restarting },
  quota: {
    nodes: [workers(1)],
    objects: [object("v1", "ResourceQuota", { hard: { pods: 1 } })],
    workloads: [web(1)],
    ...restarting,
  },
  budget: {
    nodes: [workers(2)],
    objects: [
      object("policy/v1", "PodDisruptionBudget", { minAvailable: 1, selector: { matchLabels: { app: "web" } } }),
    ],
    workloads: [web(1, { runningOn: ["worker-1"] })],
    timeline: [{ at: "1m", drain: "node/worker-1" }],
  },
  "group limit": {
    nodeGroups: [{ name: "pool", min: 1, max: 1, node: { cpu: 4, memory: "4Gi" } }],
    workloads: [web(2, { memory: "3Gi" })],
  },
};

const suggestFor = (scenario) => suggest(sourceOf(scenario), { seeds: 3 });

test.each([
  ["surge", "Leave nodes with untolerated taints out of the spread"],
  ["anti-affinity", "Let web stop an old pod before starting a new one"],
  ["quota", "Raise quota it by what one more pod needs"],
  ["budget", "Let budget it allow one pod to be down"],
  ["group limit", "Raise the maximum of node group pool from 1 to 2"],
])("the %s incident is both prevented and ended by: %s", async (name, title) => {
  const { fixes } = await suggestFor(INCIDENTS[name]);
  expect(fixes.find((fix) => fix.title === title)).toMatchObject({ prevents: true, proved: true, recovers: true });

  for (const { variant } of fixes.filter(({ prevents }) => prevents)) {
    const pasted = { ...INCIDENTS[name], variants: [{ name: "fix", ...variant }] };
    expect((await play(pasted, { variant: "fix", seed: 99 })).result.ok).toBe(true);
  }
});

test("a change to anti-affinity ends no incident, since the old pods keep theirs", async () => {
  const { fixes } = await suggestFor(INCIDENTS["anti-affinity"]);
  expect(fixes[0]).toMatchObject({
    title: "Keep pods apart only within one revision",
    prevents: true,
    recovers: false,
  });
});

test("a change that costs a node or an outage ranks below one that costs neither", async () => {
  const titles = (await suggestFor(INCIDENTS.surge)).fixes.map(({ title }) => title);
  const [free, outage, node] = ["Leave nodes", "Roll web out with Recreate", "Add a node"].map((start) =>
    titles.findIndex((title) => title.startsWith(start)),
  );
  expect([free, outage > free, node > outage]).toEqual([0, true, true]);
});

test("a change that breaks another expectation is listed as failed, with the reason", async () => {
  const serving = { name: "serving", available: { target: "deployment/web", atLeast: 1 } };
  const scenario = { ...INCIDENTS.quota, expect: [...restarting.expect, serving] };
  const { fixes } = await suggestFor(scenario);
  expect(fixes.find(({ title }) => title.includes("Recreate"))).toMatchObject({
    prevents: false,
    caveat: expect.stringMatching(/^serving: /),
  });
  const { failed } = await suggestFor({ nodes: [workers(1)], workloads: [web(1, { memory: "9Gi" })] });
  expect(failed.map(({ title }) => title)).toContain("Add a node like worker-1");
});

test("a priority ranks below a node, and does not end an incident until the Pending pod is deleted", async () => {
  const { fixes } = await suggestFor({
    nodes: [
      { ...workers(1), labels: { disk: "yes" } },
      { name: "spare", cpu: 4, memory: "4Gi" },
    ],
    workloads: [
      web(1, { memory: "3Gi", runningOn: ["worker-1"] }),
      { name: "db", kind: "StatefulSet", memory: "2Gi", pod: { nodeSelector: { disk: "yes" } } },
    ],
  });
  expect(fixes.map(({ title }) => title)).toEqual([
    "Add a node like worker-1",
    "Give db a priority above the other pods",
  ]);
  expect(fixes[1]).toMatchObject({
    harm: [{ workload: "Deployment/default/web", other: true, evictions: 1 }],
    tradeOff: expect.stringContaining("Deployment/default/web has 1 more eviction"),
    recovers: true,
    followUp: [{ delete: "Pod/default/db-0" }],
  });
});

test("a scenario that holds has nothing to fix", async () => {
  expect(await suggestFor({ nodes: [workers(1)], workloads: [web(1)], ...restarting })).toMatchObject({
    incident: null,
    fixes: [],
  });
});

test("a change keeps the keys and preferences that are there", async () => {
  const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: "web" } }, matchLabelKeys: ["tier"] };
  const preference = {
    weight: 7,
    podAffinityTerm: { topologyKey: HOST, labelSelector: { matchLabels: { app: "db" } } },
  };
  const podAntiAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: [term],
    preferredDuringSchedulingIgnoredDuringExecution: [preference],
  };
  const workloads = [web(2, { pod: { affinity: { podAntiAffinity } } })];
  const { fixes } = await suggest(sourceOf({ nodes: [workers(2)], workloads, ...restarting }), { seeds: 1 });
  const written = (title) => fixes.find((fix) => fix.title.includes(title)).variant.patch[0].json.at(-1).value;
  expect(written("within one revision")).toEqual(["tier", "pod-template-hash"]);
  expect(written("a preference")).toEqual([preference, { weight: 100, podAffinityTerm: term }]);
});

test("with no expectations, what is not modelled is still a doubt", async () => {
  const workloads = [web(1, { pod: { resourceClaims: [{ name: "gpu", resourceClaimName: "gpu" }] } })];
  const { incident, doubt } = await suggest(sourceOf({ nodes: [workers(1)], workloads }), { seeds: 1 });
  expect([incident, doubt]).toEqual([null, expect.stringContaining("not modelled")]);
});
