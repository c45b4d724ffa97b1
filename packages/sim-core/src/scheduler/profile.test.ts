import { expect, test } from "vitest";
import { ZONE_LABEL } from "../api/well-known.ts";
import { node, pod } from "../testing/builders.ts";
import { schedulerSettingsSchema } from "./config.ts";
import { sampleSize } from "./framework/search.ts";
import { profilesOf } from "./profile.ts";
import { detailsOf, schedule } from "./testing/scheduling.ts";

const profileWith = (profile) => profilesOf({ profiles: [profile] }).get("default-scheduler");
const configured = (name, args) => ({ profiles: [{ pluginConfig: [{ name, args }] }] });

test.each([
  [{ score: { disabled: [{ name: "*" }], enabled: [{ name: "ImageLocality", weight: 7 }] } }, "ImageLocality", 7],
  [{ multiPoint: { enabled: [{ name: "TaintToleration", weight: 9 }] } }, "TaintToleration", 9],
  [{ score: { enabled: [{ name: "NodeAffinity" }] } }, "NodeAffinity", 1],
  [{ multiPoint: { disabled: [{ name: "TaintToleration" }] } }, "TaintToleration", undefined],
])("%j gives %s the weight %s", (plugins, name, weight) => {
  expect(profileWith({ plugins }).scorers.find(({ plugin }) => plugin.name === name)?.weight).toBe(weight);
});

test("a filter that is disabled rejects nothing", () => {
  const settings = { profiles: [{ plugins: { filter: { disabled: [{ name: "NodeResourcesFit" }] } } }] };
  expect(schedule([node("n"), pod("p", { cpu: "99" })], { settings }).first.node).toBe("n");
});

test("the profile's own node affinity is enforced", () => {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: "pool", operator: "Exists" }] }];
  const settings = configured("NodeAffinity", {
    addedAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  });
  expect(schedule([node("n"), pod("p")], { settings }).first.message).toContain(
    "didn't match scheduler-enforced node affinity",
  );
});

test.each([
  [99, 0, 99],
  [150, 0, 100],
  [1000, 0, 420],
  [5000, 0, 500],
  [10_000, 0, 500],
  [5000, 100, 5000],
])("of %i nodes at %i percent, %i are scored", (nodes, percentageOfNodesToScore, sample) => {
  expect(sampleSize(profileWith({ percentageOfNodesToScore }), nodes)).toBe(sample);
});

test("a sample covers the zones evenly, and the next goes on where it stopped", () => {
  const nodes = Array.from({ length: 200 }, (_, at) =>
    node(`n${100 + at}`, { labels: { [ZONE_LABEL]: at < 100 ? "a" : "b" } }),
  );
  const [first, second] = schedule([...nodes, pod("p"), pod("q")]).attempts;
  expect(first.feasible.slice(0, 4)).toEqual(["n100", "n200", "n101", "n201"]);
  expect([first.feasible.length, new Set([...first.feasible, ...second.feasible]).size]).toEqual([100, 200]);
});

test("a program's own plugins filter and score", () => {
  const filter = (_pod, { metadata }) => (metadata.name === "a" ? "it is haunted" : undefined);
  const score = (_pod, { metadata }) => (metadata.name === "c" ? 100 : 0);
  const plugins = [{ name: "Omens", filter, score, weight: 2 }];
  const { first } = schedule([node("a"), node("b"), node("c"), pod("p")], { plugins });
  expect([first.node, first.scores.get("c").Omens, detailsOf(first)]).toEqual(["c", 200, { a: ["it is haunted"] }]);
});

test.each([
  [
    configured("NodeResourcesFit", { scoringStrategy: { type: "Packed" } }),
    "profiles.0.pluginConfig.0.args.scoringStrategy.type",
  ],
  [
    configured("NodeResourcesFit", { scoringStrategy: { type: "RequestedToCapacityRatio" } }),
    "profiles.0.pluginConfig.0.args.scoringStrategy",
  ],
  [{ profiles: [{}, { schedulerName: "default-scheduler" }] }, "profiles"],
  [{ percentageOfNodesToScore: 101 }, "percentageOfNodesToScore"],
])("%j is refused at %s", (settings, path) => {
  expect(schedulerSettingsSchema.safeParse(settings).error.issues.map((issue) => issue.path.join("."))).toEqual([path]);
});
