import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { InputError } from "../support/input-error.ts";
import { play } from "../testing/play.ts";
import { scenarioFromText } from "./load.ts";
import { blankStarter } from "./starter.ts";
import { problemsOf, scenarioOf, withHeader } from "./testing/scenarios.ts";

const mistakes = (body, options) =>
  problemsOf(() => scenarioOf(body, options)).map((line) => line.replace("scenario.yaml:", ""));
const NODE = "nodes: [{ name: worker, count: 2, cpu: 1, memory: 1Gi }]\n";
const POD = "{ apiVersion: v1, kind: Pod, metadata: { name: p }, spec: { containers: [{ name: c, image: i }] } }";

describe("a mistake", () => {
  it.each([
    ["untill: 5m", "1:1: untill: unknown key | Did you mean until?"],
    ["until: 5", "1:8: until: 5 is not a duration | Write a number and a unit"],
    ["nodes: [{ name: a, cpus: 1, memory: 1Gi }]", "1:20: nodes[0].cpus: unknown key | Did you mean cpu?"],
    ["nodes: [{ name: a, cpu: 1, memory: 1GB }]", '1:36: nodes[0].memory: "1GB" is not a quantity'],
    ["nodes: [{ name: a, cpu: 1 }]", "1:9: nodes[0].memory: this is missing"],
    ["nodes: [{ name: a, count: 9999999, cpu: 1, memory: 1Gi }]", "1:27: nodes[0].count: 9999999 is too large"],
    [
      "nodeGroups: [{ name: g, min: 2, max: 1, node: { cpu: 1, memory: 1Gi } }]",
      "1:38: nodeGroups[0].max: 1 is below min",
    ],
    ["nodeGroups: [{ name: g, max: 1, nodeSelector: a=b }]", "1:47: nodeGroups[0].nodeSelector: this matches no node"],
    ["workloads: [{ name: a }, { name: a }]", "1:34: workloads[1].name: Deployment/default/a is a duplicate"],
    ["workloads: [{ name: a, kind: Statefulset }]", "is not allowed here | Did you mean StatefulSet?"],
    ["workloads: [{ name: a, spread: { maxSkew: 0 } }]", "1:43: workloads[0].spread.maxSkew: 0 is too small"],
    [
      "workloads: [{ name: a, spread: { minDomains: 2, whenUnsatisfiable: ScheduleAnyway } }]",
      "only with DoNotSchedule",
    ],
    [
      "workloads: [{ name: a, pod: { nodeSelecter: {} } }]",
      "1:31: Deployment/default/a: spec.template.spec.nodeSelecter: unknown field",
    ],
    ["workloads: [{ name: a, spec: { tolerations: [] } }]", "It belongs under spec.template.spec;"],
    [
      "workloads: [{ name: a, spec: { replicas: 900000 } }]",
      "1:42: Deployment/default/a: spec.replicas: this takes the scenario past",
    ],
    [
      `${NODE}workloads: [{ name: a, runningOn: [worker-3] }]`,
      "2:36: workloads[0].runningOn[0]: there is no node named worker-3",
    ],
    [`objects:\n- ${POD}\n- ${POD}`, "3:3: Pod/default/p: this is a duplicate: it is also given at"],
    [
      "objects: [{ apiVersion: extensions/v1beta1, kind: Deployment }]",
      "does not serve Deployment in extensions/v1beta1",
    ],
    ["objects: [{ apiVersion: apps/v1, kind: Deploymnet }]", "Did you mean Deployment?"],
    ["settings: { podStartUp: 1s }", "1:13: settings.podStartUp: unknown key | Did you mean podStartup?"],
    ["timeline: [{ at: 1m, restrat: deploy/a }]", "1:22: timeline[0].restrat: unknown key | Did you mean restart?"],
    ["timeline: [{ at: 1m, delete: pod/a, restart: deploy/a }]", "1:12: timeline[0]: this entry has 2 actions"],
    [
      `${NODE}timeline: [{ at: 1m, drain: node/wroker-1 }]`,
      "2:29: timeline[0].drain: there is no Node/wroker-1 | Did you mean Node/worker-1?",
    ],
    [
      "expect: [{ name: a, rolledOut: { target: deploy/a, within: 1m } }]",
      "1:42: expect[0].rolledOut.target: there is no Deployment/default/a",
    ],
    ["violates: [a]", "1:12: violates[0]: there is no expectation named a"],
    ["remove: [deploy/a]", "1:10: remove[0]: there is no Deployment/default/a"],
    ["variants: [{ name: a, extends: a }]", "1:32: variants[0].extends: this makes a cycle: a extends a"],
    ["variants: [{ name: base }]", "1:20: variants[0].name: base is reserved for the scenario without any variant"],
    ["include: [nowhere/]", "1:11: include[0]: there is no file or folder nowhere"],
    ["include: [scenario.yaml]", "1:11: include[0]: this makes an include cycle"],
    ["seed: 1\nseed: 2", "2:1: duplicate key seed"],
  ])("in %j is told once, at its place", (body, expected) => {
    expect(mistakes(body)).toEqual([expect.stringContaining(expected)]);
  });

  it("hides no other, in any variant, and brings no false ones", () => {
    const lines = mistakes(`nodes: [{ name: worker, cpu: x, memory: 1Gi }]
workloads:
  - { name: web, runningOn: [worker] }
  - { name: api, spec: { strategy: { type: Slowly } } }
timeline: [{ at: 1m, restart: deploy/db }, { at: 2m, drain: node/worker }]
variants:
  - { name: v, settings: { podShutdown: soon } }`);
    expect(lines.map((line) => Number.parseInt(line, 10))).toEqual([1, 4, 5, 7]);
  });

  it("is placed in JSON too", () => {
    const text =
      '{"apiVersion": "simsched/v1", "kind": "Scenario", "name": "a\\"]}",\n "nodes": [{"name": "n", "cpu": 1,\n  "memory": "x"}]}';
    expect(problemsOf(() => scenarioFromText(text))).toEqual([
      expect.stringContaining("scenario.yaml:3:13: nodes[0].memory"),
    ]);
  });

  it("in too deep a chain of includes ends the chain", () => {
    const files = Object.fromEntries(
      Array.from({ length: 30 }, (_, at) => [`${at}.yaml`, withHeader(`include: [${at + 1}.yaml]`)]),
    );
    expect(mistakes("include: [0.yaml]", { files })).toEqual([expect.stringContaining("nested more than 16 deep")]);
  });
});

describe("a mangled scenario gives a result or an InputError", () => {
  const sample = { ...parse(blankStarter), until: "20m", objects: [parse(POD)] };
  sample.nodeGroups = [{ name: "g", max: 1, node: { cpu: 1, memory: "1Gi", taints: ["a:NoSchedule"] } }];
  sample.workloads.push({
    name: "db",
    kind: "StatefulSet",
    spread: [{ maxSkew: 1 }],
    pod: { tolerations: [{ key: "a" }] },
  });
  sample.timeline.push(
    { at: "2m", apply: [parse(POD)] },
    { at: "3m", patch: { target: "pod/p", merge: { metadata: { labels: {} } } } },
  );

  const pathsIn = (value, path = []) =>
    Object.entries(typeof value === "object" ? value : {}).flatMap(([key, part]) => [
      [...path, key],
      ...pathsIn(part, [...path, key]),
    ]);
  const oddity = fc.constantFrom(
    undefined,
    null,
    true,
    -1,
    0,
    1.5,
    1e30,
    "",
    "x",
    "a/b",
    "__proto__",
    [],
    [null],
    [[]],
    {},
    { a: {} },
  );
  const survives = async (text) => {
    try {
      await play(text, { variant: scenarioFromText(text).variants.slice(0, 2).at(-1) });
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  };

  it("but the sample itself a result", async () => expect((await play(sample)).result.expectations).toHaveLength(3));

  it(
    "with any value replaced",
    () =>
      fc.assert(
        fc.asyncProperty(fc.constantFrom(...pathsIn(sample)), oddity, (path, value) => {
          const copy = structuredClone(sample);
          path.slice(0, -1).reduce((part, key) => part[key], copy)[path.at(-1)] = value;
          return survives(JSON.stringify(copy));
        }),
        { seed: 1, numRuns: 200 },
      ),
    60_000,
  );

  it(
    "with any stretch of text replaced",
    () =>
      fc.assert(
        fc.asyncProperty(
          fc.nat(blankStarter.length),
          fc.nat(30),
          fc.string({ unit: fc.constantFrom(..."\n\t\0 :-[]{}&*!|>'\"#?a1"), maxLength: 4 }),
          (at, length, text) => survives(blankStarter.slice(0, at) + text + blankStarter.slice(at + length)),
        ),
        { seed: 1, numRuns: 100 },
      ),
    60_000,
  );
});
