import { describe, expect, it } from "vitest";
import { scenarioFromText } from "./load.ts";
import { objectIn, refsOf, resolved, scenarioOf, withHeader } from "./testing/scenarios.ts";

const FILE = `nodes: [{ name: n, count: 3, cpu: 4, memory: 8Gi }]
workloads: [{ name: web, replicas: 2 }, { name: api }]
settings: { podStartup: 1s, autoscaler: { scan-interval: 1s } }
timeline: [{ at: 2m, restart: deploy/web, name: deploy }]
expect: [{ name: a, cost: { atMost: 1 } }, { name: b, cost: { atMost: 2 } }]
violates: [a]
variants:
  - name: edits
    patch:
      - { target: deploy/web, merge: { spec: { replicas: 5 } } }
      - { target: node/n-1, json: [{ op: add, path: /spec/unschedulable, value: true }] }
    remove: [deploy/api]
    settings: { autoscaler: { max-nodes-total: 9 } }
  - name: child
    extends: edits
    timeline: [{ at: 1m, cordon: node/n-2 }, { at: 3m, restart: deploy/web, name: deploy }]
    expect: [{ name: a, cost: { atMost: 7 } }]
  - { name: restated, extends: edits, workloads: [{ name: web, replicas: 3 }, { name: api }] }
  - { name: afresh, replace: [timeline, expect], expect: [{ name: c, cost: { atMost: 3 } }], violates: [c] }`;

const variant = (name, extra) => scenarioOf(FILE, { variant: name, extra });
const replicasIn = (scenario) => objectIn(scenario, "Deployment/default/web").spec.replicas;

describe("variants", () => {
  it("come after base, and leave it alone", () => {
    const source = scenarioFromText(withHeader(FILE));
    expect(source.variants).toEqual(["base", "edits", "child", "restated", "afresh"]);
    expect(["edits", "base"].map((name) => replicasIn(source.resolve(name).scenario))).toEqual([5, 2]);
  });

  it("inherit edits and settings, but not violates", () => {
    const child = variant("child");
    expect(refsOf(child.created)).toEqual(["Deployment/default/web"]);
    expect(child.settings).toMatchObject({
      podStartup: { leastMs: 1000, mostMs: 1000 },
      autoscaler: { "scan-interval": 1000, "max-nodes-total": 9 },
    });
    expect([variant("base").violates, child.violates]).toEqual([["a"], []]);
  });

  it("replace by name, and open the window at the earlier of the two first entries", () => {
    const { timeline, expect: expectations, windowOpensAtMs } = variant("child");
    expect(timeline.map(({ atMs, action }) => [atMs, action])).toEqual([
      [60_000, "cordon"],
      [180_000, "restart"],
    ]);
    expect(expectations.map(({ name, args }) => [name, args.atMost])).toEqual([
      ["a", 7],
      ["b", 2],
    ]);
    expect(windowOpensAtMs).toBe(60_000);
  });

  it("override an inherited edit by giving the object again", () => {
    expect(replicasIn(variant("restated"))).toBe(3);
    expect(refsOf(variant("restated").created)).toContain("Deployment/default/api");
  });

  it("drop lists with replace", () => {
    expect(variant("afresh")).toMatchObject({ timeline: [], expect: [{ name: "c" }], violates: ["c"] });
  });

  it("place a patched field at the patch", () => {
    const { locate } = resolved(FILE, { variant: "edits" });
    expect(locate("Deployment/default/web", ["spec", "replicas"]).line).toBe(10);
    expect(locate("Deployment/default/web", ["spec", "template"]).line).toBe(2);
  });

  it.each([2, 4])("take an extra one on top, which resizes to %i nodes and keeps their patches", (count) => {
    const [{ written }] = resolved(FILE, { variant: "edits" }).shorthands.nodes;
    const scenario = variant("edits", { nodes: [{ ...written, count }] });
    expect(refsOf(scenario.existing, "Node")).toHaveLength(count);
    expect(objectIn(scenario, "Node/n-1").spec.unschedulable).toBe(true);
  });

  it("can be included from another scenario", () => {
    const files = { "old/incident.yaml": withHeader(FILE) };
    const scenario = scenarioOf("include: [old/incident.yaml#edits]\nreplace: [timeline]\nviolates: [b]", { files });
    expect(replicasIn(scenario)).toBe(5);
    expect(scenario).toMatchObject({ timeline: [], violates: ["b"], expect: [{ name: "a" }, { name: "b" }] });
  });

  it("are plain, frozen data", () => {
    const scenario = variant("child");
    expect(structuredClone(scenario)).toEqual(scenario);
    expect(Object.isFrozen(scenario.created[0].spec.template.spec)).toBe(true);
  });
});
