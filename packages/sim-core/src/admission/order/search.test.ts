import fc from "fast-check";
import { expect, test } from "vitest";
import { noticesOf } from "../../engine/notices.ts";
import { canonicalJson } from "../../support/json.ts";
import { clusterOf, merging, policy, replica, requiring } from "../testing/cluster.ts";
import { coverageNotice } from "./notices.ts";
import { searchOrders } from "./search.ts";

/** Sets one key, provided that another has a given value. */
function apply({ when, is, key, value }, before) {
  const acts = before[when] === is && before[key] !== value;
  return { before, after: acts ? { ...before, [key]: value } : before, findings: [], denied: false };
}

const permutations = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, at) => permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

test("finds exactly the outcomes that all permutations have", () => {
  const key = fc.constantFrom("a", "b", "c");
  const rule = fc.record({ when: key, is: fc.constantFrom(undefined, 1, 2), key, value: fc.constantFrom(1, 2) });
  fc.assert(
    fc.property(fc.array(rule, { maxLength: 5 }), (rules) => {
      const policies = rules.map((each, at) => ({ ...each, ref: `p${at}` }));
      const ends = permutations(policies).map((order) => order.reduce((object, next) => apply(next, object).after, {}));
      const found = searchOrders(policies, {}, apply).outcomes.map((turns) => canonicalJson(turns.at(-1)?.after ?? {}));
      expect(found.sort()).toEqual([...new Set(ends.map(canonicalJson))].sort());
    }),
    { seed: 1, numRuns: 300 },
  );
});

/** The pod under each option that the chooser is offered. */
async function outcomesOf(policies) {
  const picks = { option: 0, count: 1 };
  const chooser = {
    noiseSeed: 1,
    choose({ count }) {
      picks.count = count;
      return picks.option;
    },
  };
  const { world, create } = await clusterOf(policies, { chooser });
  const [blank, answers] = [replica(), []];
  for (; picks.option < picks.count; picks.option++) answers.push(create(blank));
  return { answers, notices: noticesOf(world) };
}

const labelling = (count) =>
  Array.from({ length: count }, (_, at) => merging(`label-${at}`, { metadata: { labels: { [`l${at}`]: "x" } } }));
const choosing = (pool) => merging(pool, { spec: { "+(nodeSelector)": { pool } } });
const appending = (name, path, value) =>
  policy(name, { mutate: { patchesJson6902: JSON.stringify([{ op: "add", path: `${path}/-`, value }]) } });

test("policies that commute are no choice", async () => {
  const tolerating = ["a", "b"].map((key) => appending(key, "/spec/tolerations", { key, operator: "Exists" }));
  expect(await outcomesOf([...labelling(3), ...tolerating])).toEqual({ answers: [expect.anything()], notices: [] });
});

test("a race names its field and only the policies in it", async () => {
  const { answers, notices } = await outcomesOf([choosing("a"), choosing("b"), ...labelling(2)]);
  expect(answers.map(({ object }) => object.spec.nodeSelector.pool)).toEqual(["a", "b"]);
  expect(notices).toMatchObject([
    { kind: "race", id: "policy-order/a+b", message: expect.stringContaining("spec.nodeSelector.pool") },
  ]);
});

test("a policy that enables another is in the race, even among thirty", async () => {
  const dependent = merging("spread", { metadata: { labels: { "<(l17)": "x" } }, spec: { nodeSelector: { a: "b" } } });
  const { answers, notices } = await outcomesOf([...labelling(30), dependent]);
  expect(answers.map(({ object }) => object.spec.nodeSelector)).toEqual([{ a: "b" }, undefined]);
  expect(notices.map(({ id }) => id)).toEqual(["policy-order/screened", "policy-order/label-17+spread"]);
});

test("a policy that acts only after one and before another is found among many", async () => {
  const between = merging("z", { metadata: { labels: { "<(l3)": "x" } }, spec: { "+(nodeSelector)": { pool: "z" } } });
  const { answers, notices } = await outcomesOf([choosing("m"), ...labelling(8), between]);
  expect(answers.map(({ object }) => object.spec.nodeSelector.pool).sort()).toEqual(["m", "z"]);
  expect(notices.at(-1).id).toBe("policy-order/label-3+m+z");
});

test("a refusal that depends on the order is worth retrying", async () => {
  const { answers } = await outcomesOf([
    choosing("a"),
    choosing("b"),
    requiring("only-a", { spec: { nodeSelector: { pool: "a" } } }),
  ]);
  expect(answers).toMatchObject([{ admitted: true }, { admitted: false, transient: true }]);
});

test("a search that runs out of budget says so", () => {
  const append = ({ ref }, before) => ({ before, after: { text: before.text + ref }, findings: [], denied: false });
  const { coverage } = searchOrders(
    [..."abcdefgh"].map((ref) => ({ ref })),
    { text: "" },
    append,
  );
  expect(coverageNotice(coverage, "Pod/default/web")).toMatchObject({ kind: "unmodelled", id: "policy-order/partial" });
});
