// The shortcuts in scoring must give what the general code does.
import fc from "fast-check";
import { expect, test } from "vitest";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { node, pod } from "../../testing/builders.ts";
import { messagesOf, runWorld, testWorld } from "../../testing/world.ts";
import { schedulerComponents } from "../scheduler.ts";
import { schedule, spreadBy } from "../testing/scheduling.ts";

const KEYS = [HOSTNAME_LABEL, ZONE_LABEL, "rack"];

const amounts = (cpus, memories) => ({ cpu: fc.constantFrom(...cpus), memory: fc.constantFrom(...memories) });

test("the default resource scores equal those of a profile that spells the defaults out", () => {
  const resources = [{ name: "cpu" }, { name: "memory" }];
  const pluginConfig = [
    { name: "NodeResourcesFit", args: { scoringStrategy: { type: "LeastAllocated", resources } } },
    { name: "NodeResourcesBalancedAllocation", args: { resources } },
  ];
  const nodes = fc.array(fc.record(amounts(["0", "150m", "1", "7"], ["0", "300Mi", "3Gi"])), { minLength: 3 });
  const pods = fc.array(fc.record(amounts([undefined, "30m", "400m"], [undefined, "70Mi", "1Gi"])), { minLength: 3 });
  let scored = 0;
  fc.assert(
    fc.property(nodes, pods, (nodeSizes, podSizes) => {
      const objects = [
        ...nodeSizes.map((size, at) => node(`n${at}`, size)),
        ...podSizes.map((size, at) => pod(`p${at}`, size)),
      ];
      const scoresWith = (settings) => schedule(objects, { settings }).attempts.map(({ scores }) => scores);
      const scores = scoresWith({});
      expect(scores).toEqual(scoresWith({ profiles: [{ pluginConfig }] }));
      scored += scores.filter(({ size }) => size > 0).length;
    }),
    { seed: 134 },
  );
  expect(scored).toBeGreaterThan(100);
});

/** Upstream's formula, node by node. */
function plainSpreadScores(nodes, constraints) {
  const counted = nodes.filter(({ labels }) => constraints.every(({ key }) => labels[key] !== undefined));
  const costs = counted.map(({ labels }) => {
    const parts = constraints.map(({ key, maxSkew }) => {
      const pods = counted
        .filter((other) => other.labels[key] === labels[key])
        .reduce((sum, { pods }) => sum + pods, 0);
      return pods * Math.log(new Set(counted.map((other) => other.labels[key])).size + 2) + (maxSkew - 1);
    });
    return Math.round(parts.reduce((sum, part) => sum + part));
  });
  const [least, most] = [Math.min(...costs), Math.max(...costs)];
  const scoreOf = (cost) => (most === 0 ? 100 : Math.trunc((100 * (most + least - cost)) / most));
  return nodes.map((one) => (counted.includes(one) ? scoreOf(costs[counted.indexOf(one)]) : 0));
}

test("spread scores follow the formula for any number of constraints, with or without unlabelled nodes", () => {
  const place = fc.record({ zone: fc.constantFrom("a", "b", "c"), rack: fc.nat(5), pods: fc.nat(3) });
  const constraints = fc.uniqueArray(
    fc.record({ key: fc.constantFrom(...KEYS), maxSkew: fc.integer({ min: 1, max: 3 }) }),
    {
      minLength: 1,
      selector: ({ key }) => key,
    },
  );
  fc.assert(
    fc.property(fc.array(place, { minLength: 2 }), fc.boolean(), constraints, (places, hasGaps, rules) => {
      const nodes = places.map(({ zone, rack, pods }, at) => {
        const labels = {
          [HOSTNAME_LABEL]: `n${at}`,
          [ZONE_LABEL]: zone,
          ...((rack > 0 || !hasGaps) && { rack: `r${rack}` }),
        };
        return { name: `n${at}`, labels, pods };
      });
      const podsOnNode = nodes.flatMap(({ name, pods }) =>
        Array.from({ length: pods }, (_, at) => pod(`${name}-${at}`, { nodeName: name, labels: { app: "web" } })),
      );
      const topologySpreadConstraints = rules.flatMap(
        ({ key, maxSkew }) =>
          spreadBy(key, "web", { maxSkew, whenUnsatisfiable: "ScheduleAnyway" }).topologySpreadConstraints,
      );
      const newcomer = pod("new", { labels: { app: "web" }, topologySpreadConstraints });
      const { first } = schedule([...nodes.map(({ name, labels }) => node(name, { labels })), ...podsOnNode, newcomer]);
      const weight = 2;
      expect(nodes.map(({ name }) => first.scores.get(name).PodTopologySpread / weight)).toEqual(
        plainSpreadScores(nodes, rules),
      );
    }),
    { seed: 134, numRuns: 200 },
  );
});

test("remembered scores stay right when there are too many sizes of pod to remember them all", () => {
  const nodes = Array.from({ length: 2000 }, (_, at) =>
    node(`n${at}`, { cpu: `${1 + (at % 7)}`, memory: `${1 + (at % 5)}Gi` }),
  );
  const pods = Array.from({ length: 240 }, (_, at) =>
    pod(`p${at}`, at % 3 === 0 ? { cpu: `${880 + (at % 120)}m` } : { memory: `${880 + (at % 120)}Mi` }),
  );
  const settings = { percentageOfNodesToScore: 100 };
  const cached = runWorld(testWorld(schedulerComponents(settings), [...nodes, ...pods]));
  const { world: watched } = schedule([...nodes, ...pods], { settings });
  expect(messagesOf(cached, "Scheduled")).toHaveLength(pods.length);
  expect(messagesOf(cached, "Scheduled")).toEqual(messagesOf(watched, "Scheduled"));
});

test("the largest maxSkew does not overflow the spread score", () => {
  const rule = spreadBy(HOSTNAME_LABEL, "web", { maxSkew: 2 ** 31 - 1, whenUnsatisfiable: "ScheduleAnyway" });
  const labels = { app: "web" };
  const { first } = schedule([
    node("a"),
    node("b"),
    pod("old", { labels, nodeName: "a" }),
    pod("new", { labels, ...rule }),
  ]);
  expect(["a", "b"].map((name) => first.scores.get(name).PodTopologySpread)).toEqual([2 * 99, 2 * 100]);
});
