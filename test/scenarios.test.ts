// Every bundled scenario is also a test: it must do what it declares, in seeded runs and in an exhaustive search.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT, simschedJson } from "./testing/cli.ts";

const files = readdirSync(join(ROOT, "scenarios")).filter((name) => name.endsWith(".yaml"));
const notOk = ({ runs }) =>
  runs.filter(({ ok }) => !ok).map(({ variant, seed, expectations }) => ({ variant, seed, expectations }));

describe.each(files)("%s", (file) => {
  test("runs as it declares", async () => {
    const report = await simschedJson(["run", `scenarios/${file}`, "--seeds", "10", "--no-events"]);
    expect(notOk(report)).toEqual([]);
    expect(report.code).toBe(0);
  });

  test("is proved as it declares", async () => {
    const proof = await simschedJson(["prove", `scenarios/${file}`]);
    expect(notOk(proof)).toEqual([]);
    expect(proof.runs.filter(({ complete }) => !complete)).toEqual([]);
  });
});

test("the Coroot incident and its fixes happen for the reasons that the file gives", async () => {
  const { runs } = await simschedJson(["run", "scenarios/coroot.yaml"]);
  const run = Object.fromEntries(runs.map((entry) => [entry.variant, entry]));
  const said = (variant, reason) => run[variant].events.filter((event) => event.reason === reason);
  const clickhouse = (variant) => run[variant].workloads["StatefulSet/observability/clickhouse"];
  const velero = (variant) => run[variant].workloads["Deployment/default/velero"];

  expect([run.base.ending, clickhouse("base")]).toMatchObject(["stuck", { ready: 1, unscheduled: 1 }]);
  expect(said("base", "FailedScheduling")[0].message).toContain("3 Insufficient memory");
  expect(said("base", "NotTriggerScaleUp")[0].message).toContain("didn't match Pod's node affinity");
  expect(said("base", "Preempted")).toEqual([]);

  expect(said("priority-name-only", "FailedCreate")[0].message).toContain(
    "the integer value of priority (0) must not be provided",
  );

  expect(said("priority-class", "TriggeredScaleUp")).toEqual([]);
  expect(velero("priority-class").nodes).toEqual({ "autoscaled-1": 1 });
  expect(said("priority-class-scale-up", "TriggeredScaleUp")).toHaveLength(1);
  expect(velero("priority-class-scale-up").nodes).toEqual({ "autoscaled-1": 1 });
  expect(run["idle-node-goes-away"].nodes.filter(({ group }) => group)).toEqual([]);

  expect(said("fix-applied-while-stranded", "Preempted")[0].at).toBe(25 * 60);
  expect(clickhouse("fix-applied-while-stranded").ready).toBe(2);
  expect(said("keep-large-pods-off", "Preempted")).toEqual([]);
});
