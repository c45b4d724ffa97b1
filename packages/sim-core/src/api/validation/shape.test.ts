import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { clusterOf } from "../../admission/testing/cluster.ts";
import { describeProblem } from "../../support/input-error.ts";
import { pod, workload } from "../../testing/builders.ts";
import { shapeProblems } from "./shape.ts";

const problemsOf = (object) => shapeProblems(object).map(describeProblem).join("\n");

test.each([
  [pod("p", { memory: "1GB" }), 'Pod/default/p: spec.containers[0].resources.requests.memory: "1GB" is not a quantity'],
  [
    pod("p", { nodeSelector: { ssd: true } }),
    "spec.nodeSelector.ssd: expected text, found true or false\n  Put it in quotes.",
  ],
  [pod("p", { tolerations: { key: "a" } }), "spec.tolerations: expected a list, found a map"],
  [pod("p", { annotations: { "simsched/startup": "soon" } }), '"soon" is not a duration'],
  [pod("p", { annotations: { "simsched/exit-code": "256" } }), '"256" is not an exit code'],
  [workload("Deployment", "w", { replicas: "3" }), 'spec.replicas: "3" is not a whole number'],
  [workload("Deployment", "w", { template: null }), "spec.template: this field is required"],
])("names the field and the mend: case %#", (object, expected) => {
  expect(problemsOf(object)).toContain(expected);
});

test("nulls and unknown fields are no problem", () => {
  expect(problemsOf(pod("p", { affinity: null, future: 1, annotations: { "simsched/startup": "never" } }))).toBe("");
});

test("never shows an env value or an annotation", () => {
  const text = problemsOf(
    pod("p", { annotations: { pin: 4711 }, containers: [{ name: "c", env: [{ name: "PIN", value: 4711 }] }] }),
  );
  expect(text).toContain("env[0].value");
  expect(text).not.toContain("4711");
});

function* damaged(value) {
  yield* [null, 7, "x", [], {}];
  if (typeof value !== "object" || value === null) return;
  for (const [key, part] of Object.entries(value)) {
    for (const other of damaged(part))
      yield Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other };
  }
}

test("whatever passes can go through admission without a crash", async () => {
  const lines = readFileSync(new URL("../../admission/fixtures/api-server.jsonl", import.meta.url), "utf8");
  const restricted = {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name: "default", labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
  };
  const { world } = await clusterOf([restricted]);
  let tried = 0;
  const cases = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const varied =
    /^(pod with every|restricted privileged|affinity label|spread with|pod-level limits|\w+Set$|Deployment$|cron job$|limit range$)/;
  for (const { object } of cases.filter(({ id }) => varied.test(id))) {
    for (const spec of damaged(object.spec)) {
      if (shapeProblems({ ...object, spec }).length > 0) continue;
      tried++;
      expect(
        () => world.wiring.admit({ operation: "CREATE", object: { ...object, spec } }, world),
        JSON.stringify(spec),
      ).not.toThrow();
    }
  }
  expect(tried).toBeGreaterThan(300);
});
