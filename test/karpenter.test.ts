// Every command on a cluster that Karpenter runs.
import {
  app,
  budget,
  CAPACITY,
  oneOf,
  pool,
  TYPE,
  TYPES,
} from "@simsched/core/provisioning/karpenter/testing/scenarios";
import { expect, test } from "vitest";
import { folderWith, simsched, simschedJson } from "./testing/cli.ts";

const inScenario = (fields) => ({
  cwd: folderWith({
    "s.json": { apiVersion: "simsched/v1", kind: "Scenario", name: "shop", instanceTypes: TYPES, ...fields },
  }),
});
const web = (more) => app("web", "1500m", more);
const limited = { objects: [pool({ limits: { cpu: 2 } })], workloads: [web({ replicas: 2 })] };

test("explain says why no node comes, why a type was bought, and why a node stays", async () => {
  const folder = inScenario(limited);
  const { autoscaler } = await simschedJson(["explain", "s.json", "deployment/web"], folder);
  expect(autoscaler.reasons).toEqual([
    { group: "default", rule: "Limits", text: "its limit of 2 cpu leaves 0, too little for another node" },
  ]);
  const { stdout } = await simsched(["explain", "s.json", "node/default-1"], folder);
  expect(stdout.replace(/\s+/g, " ")).toMatch(
    /consolidateAfter: Never.*Why this type Karpenter launched it for waiting pods: small on-demand/,
  );
});

test("drill tries interruptions, stock-outs and a pool's drift", async () => {
  const oneType = pool({ requirements: [oneOf(CAPACITY, "spot"), oneOf(TYPE, "small")] });
  const objects = [oneType, budget("db", { minAvailable: 1 })];
  const { triedByKind, findings, code } = await simschedJson(
    ["drill", "s.json"],
    inScenario({ objects, workloads: [web(), app("db", "1500m")] }),
  );
  expect(triedByKind).toMatchObject({
    "interrupt node": 2,
    "stock-out of spot": 1,
    "stock-out of a type": 1,
    drift: 1,
  });
  const found = findings.map(
    ({ signature: { workload, problem, on } }) => `${on}: ${workload.split("/").at(-1)} ${problem}`,
  );
  expect(found).toEqual(
    expect.arrayContaining(["stock-out of spot: web stranded", "drift: db drainBlocked", "interrupt node: db outage"]),
  );
  expect(found).not.toContain("interrupt node: web stranded");
  expect(code).toBe(1);
});

test("capacity stops at a pool's limits, and prices what it buys", async () => {
  const folder = inScenario({ objects: [pool({ limits: { cpu: 6 } })], workloads: [web()] });
  expect(await simschedJson(["capacity", "s.json", "--replicas-of", "web"], folder)).toMatchObject({
    answer: 3,
    costPerHour: 0.3,
    autoscaled: { default: 3 },
  });
  expect(await simsched(["capacity", "s.json", "--nodes-of", "default"], folder)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Karpenter decides"),
  });
});

const narrow = { objects: [pool({ requirements: [oneOf(TYPE, "small")] })], workloads: [app("web", 4)] };
const spotOnly = {
  objects: [pool({ requirements: [oneOf(CAPACITY, "spot")] })],
  workloads: [web()],
  timeline: [{ at: "0s", stockOut: { capacityType: "spot" } }],
};
const consolidated = {
  objects: [pool({ disruption: { consolidateAfter: "1m" } })],
  workloads: [app("api", "500m"), app("workers", 6)],
  timeline: [{ at: "10m", scale: { target: "deployment/workers", replicas: 0 } }],
  expect: [{ name: "up", available: { target: "deployment/api", atLeast: 1 } }],
};

test.each([
  ["Raise the limits of NodePool/default to 4 cpu", limited],
  [`Remove the requirement ${TYPE} In [small]`, narrow],
  ["fall back to on-demand", spotOnly],
  ["with karpenter.sh/do-not-disrupt", consolidated],
])("suggest has the fix: %s", async (title, fields) => {
  const { fixes } = await simschedJson(["suggest", "s.json"], inScenario(fields));
  expect(fixes.filter(({ prevents }) => prevents).map((fix) => fix.title)).toContainEqual(
    expect.stringContaining(title),
  );
});

test("prove tries each zone that Karpenter may draw", async () => {
  const expectations = [
    { name: "in-a", placed: { target: "deployment/web", nodeSelector: { "topology.kubernetes.io/zone": "a" } } },
  ];
  const verdictWith = async (requirements) => {
    const { runs } = await simschedJson(
      ["prove", "s.json"],
      inScenario({ objects: [pool({ requirements })], workloads: [web()], expect: expectations }),
    );
    return runs[0].expectations[0].verdict;
  };
  expect([await verdictWith([]), await verdictWith([oneOf("topology.kubernetes.io/zone", "a")])]).toEqual([
    "violated",
    "proved",
  ]);
});
