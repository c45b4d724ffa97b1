import { describe, expect, test } from "vitest";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { prepare } from "../../simulation/prepare.ts";
import { countedUntilOneTime } from "../../simulation/result/totals.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { sourceOf } from "../../testing/play.ts";
import { decide } from "./decision.ts";
import { outlinesOf } from "./outline.ts";

const target = "deployment/web";
const rollsOut = { name: "rolls-out", rolledOut: { target, within: "5m" } };
const incident = {
  until: "20m",
  nodes: [{ name: "worker", count: 2, cpu: 4, memory: "4Gi" }],
  workloads: [{ name: "web", replicas: 2, memory: "3Gi" }],
  timeline: [{ at: "1m", restart: target }],
  expect: [rollsOut],
  violates: ["rolls-out"],
};
const patched = (spec) => ({ patch: [{ target, merge: { spec } }] });
const recreate = { name: "recreate", ...patched({ strategy: { type: "Recreate" } }) };
const noSurge = { name: "no-surge", ...patched({ strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }) };
const moreNodes = (count) => ({ name: `${count}-nodes`, nodes: [{ ...incident.nodes[0], count }] });
const slow = { name: "slow", settings: { podStartup: "10m" } };

async function resultsOf(source) {
  const runs = source.variants.map(async (name) =>
    new Simulation(await prepare(source.resolve(name).scenario), seededChooser(1)).run().result(),
  );
  return countedUntilOneTime(await Promise.all(runs));
}

async function decisionOn(variants, more = {}) {
  const source = sourceOf({ ...incident, ...more, variants });
  return decide(outlinesOf(source), await resultsOf(source));
}

describe("the choice", () => {
  test("is the fix that is nowhere worse than the others", async () => {
    const { headline, choice, advice } = await decisionOn([moreNodes(4), moreNodes(3), slow]);
    expect([headline, choice]).toEqual(["The incident reproduces. 2 of 3 fixes hold: 4-nodes and 3-nodes.", "3-nodes"]);
    expect(advice).toContain("3-nodes beats 4-nodes on node-hours (1.00 against 1.33).");
  });

  test("is left open where each fix is better at something", async () => {
    const { choice, advice } = await decisionOn([recreate, moreNodes(3)]);
    expect(choice).toBeUndefined();
    expect(advice.join(" ")).toMatch(
      /do not decide.*recreate beats 3-nodes on node-hours.*3-nodes beats recreate on down/,
    );
  });

  test("is not made by better figures for a fix that is known to miss a case", async () => {
    const retest = { ...slow, extends: "3-nodes", sameFixAs: "3-nodes", violates: ["rolls-out"] };
    const { choice, advice } = await decisionOn([moreNodes(4), moreNodes(3), retest]);
    expect([choice, advice.at(-1)]).toEqual([undefined, "3-nodes is not enough in slow."]);
  });

  test("is not made by figures over different spans", async () => {
    const source = sourceOf({ ...incident, variants: [moreNodes(3), moreNodes(4)] });
    const [base, cheaper, dearer] = await resultsOf(source);
    const { choice, advice } = decide(outlinesOf(source), [
      base,
      { ...cheaper, span: { from: 60, until: 90 } },
      dearer,
    ]);
    expect([choice, advice.at(-1)]).toEqual([undefined, expect.stringContaining("ran for another time")]);
  });

  test.each([
    ["violates", { ...noSurge, ...slow }, "violates rolls-out"],
    ["is inconclusive", { ...noSurge, until: "61s" }, "leaves rolls-out inconclusive"],
    ["may fail by chance", { ...noSurge, sometimesViolates: ["rolls-out"] }, "can be violated"],
    ["drops an expectation", { name: "fix", ...patched({ replicas: 1 }), replace: ["expect"] }, "not checked against"],
    ["eases it", { ...noSurge, expect: [{ name: "rolls-out", available: { target, atLeast: 1 } }] }, "own definition"],
    [
      "skips the incident",
      { ...noSurge, replace: ["timeline"], timeline: [{ at: "2m", restart: target }] },
      "timeline",
    ],
  ])("is never a variant that %s", async (_, variant, reason) => {
    const { choice, headline, candidates } = await decisionOn([variant]);
    expect([choice, candidates[0].reasons[0].summary]).toEqual([undefined, expect.stringContaining(reason)]);
    expect(headline).toMatch(/No fix (is known to hold|holds)/);
  });

  test("is never a fix that fails, undeclared, under other conditions", async () => {
    const { choice, candidates } = await decisionOn([noSurge, { ...slow, extends: "no-surge", sameFixAs: "no-surge" }]);
    expect([choice, candidates[0].standing]).toEqual([undefined, "unknown"]);
  });

  test("is never a fix that one seed of several violates", async () => {
    const source = sourceOf({ ...incident, variants: [noSurge] });
    const [base, fixed] = await resultsOf(source);
    const { choice, candidates } = decide(outlinesOf(source), [base, fixed, { ...base, variant: "no-surge" }]);
    expect([choice, candidates[0].reasons[0].summary]).toEqual([undefined, "violates rolls-out on 1 of 2 seeds"]);
  });

  test("is not made when the incident does not happen", async () => {
    const { choice, headline } = await decisionOn([noSurge], { nodes: moreNodes(3).nodes });
    expect([choice, headline]).toEqual([undefined, expect.stringMatching(/^The incident is not confirmed/)]);
  });

  test("must have met the conditions under which the incident happens", async () => {
    const smaller = { ...moreNodes(2), sameFixAs: "base", violates: ["rolls-out"] };
    const variants = [smaller, recreate, { ...noSurge, extends: "2-nodes" }];
    const { choice, candidates } = await decisionOn(variants, { nodes: moreNodes(3).nodes, violates: [] });
    expect([choice, candidates[1].reasons]).toEqual([
      "no-surge",
      [{ summary: "is not tried under the conditions of 2-nodes" }],
    ]);
  });
});

describe("a variant that extends another", () => {
  const groupsOf = ({ candidates }) => candidates.map(({ name, retests }) => [name, ...retests.map((one) => one.name)]);

  test("is the same fix if it only changes the conditions", async () => {
    const variants = [noSurge, { ...moreNodes(3), extends: "no-surge" }, { ...slow, extends: "no-surge" }];
    expect(groupsOf(await decisionOn(variants))).toEqual([["no-surge", "3-nodes"], ["slow"]]);
  });

  test("is a fix of its own if it holds where that one fails", async () => {
    const variants = [{ name: "nothing" }, { ...moreNodes(3), extends: "nothing" }];
    expect(groupsOf(await decisionOn(variants))).toEqual([["3-nodes"], ["nothing"]]);
  });

  test("can name only a variant above it as its fix", () => {
    const variants = [{ ...slow, sameFixAs: "no-surge" }, noSurge];
    expect(() => sourceOf({ ...incident, variants })).toThrow("no variant named no-surge above this one");
  });
});

test("a variant's changes show placement, and no value that may be secret", () => {
  const container = { name: "web", image: "private-1", args: ["private-2"], env: [{ name: "A", value: "private-3" }] };
  const template = { metadata: { annotations: { note: "private-4" } }, spec: { containers: [container] } };
  const variants = [
    { name: "a", ...patched({ template }) },
    { ...recreate, timeline: [{ at: "2m", drain: "node/worker-1" }], remove: ["node/worker-2"] },
  ];
  const [, secret, plain] = outlinesOf(sourceOf({ ...incident, variants }));
  expect(secret.changes).toMatchObject([{ change: "changed", subject: "Deployment/default/web" }]);
  expect(JSON.stringify(secret)).not.toContain("private-");
  expect(plain.changes).toMatchObject([
    { change: "changed", subject: "Deployment/default/web", fields: ["spec.strategy.type: Recreate"] },
    { change: "removed", subject: "Node/worker-2" },
    { change: "added", subject: "timeline entry at 2m: drain Node/worker-1" },
  ]);
});
