import { describe, expect, test } from "vitest";
import { messagesOf } from "../../testing/world.ts";
import { patchSpec, playWeb, podNames, secondsOf, workers } from "../testing/workloads.ts";
import { addIndex, freeIndexes } from "./indexes.ts";
import { scheduleOf } from "./schedule.ts";

const WEB = "Job/default/web";
const runFor = (time, more) => ({ "simsched/run-for": time, ...more });
const playJob = (spec, steps, annotations = runFor("10s"), scenario = {}) =>
  playWeb({ kind: "Job", annotations, spec }, steps, scenario);
const starts = (world) => secondsOf(world, "SuccessfulCreate");

describe("a Job", () => {
  test.each([
    [{ completions: 5, parallelism: 2 }, [0, 0, 15, 15, 30], 45],
    [{ completions: null, parallelism: 2 }, [0, 0], 15],
  ])("with %j starts pods at %j and completes at %i", async (spec, times, doneAt) => {
    const { world } = await playJob(spec);
    expect([starts(world), secondsOf(world, "Completed")]).toEqual([times, [doneAt]]);
  });

  test("runs each index once", async () => {
    const { world } = await playJob({ completions: 3, parallelism: 2, completionMode: "Indexed" });
    expect(podNames(world).map((name) => name.slice(0, 5))).toEqual(["web-0", "web-1", "web-2"]);
    expect(world.store.get(WEB).status.completedIndexes).toBe("0-2");
  });

  test("backs off after each failure, up to its limit", async () => {
    const { world } = await playJob({ backoffLimit: 2 }, [], runFor("10s", { "simsched/exit-code": "1" }));
    expect([starts(world), secondsOf(world, "BackoffLimitExceeded")]).toEqual([[0, 25, 60], [75]]);
  });

  test.each([
    [0, "10s", 17],
    [1, "10s", 17],
    [3, "10s", 67],
    [7, "10s", 687],
    [3, "11m", 1987],
  ])("with OnFailure, a limit of %i and runs of %s keeps its pod and fails at %i", async (backoffLimit, time, at) => {
    const annotations = runFor(time, { "simsched/exit-code": "1" });
    const job = { kind: "Job", annotations, pod: { restartPolicy: "OnFailure" }, spec: { backoffLimit } };
    const { world } = await playWeb(job);
    expect([starts(world), secondsOf(world, "BackoffLimitExceeded"), podNames(world)]).toEqual([[0], [at], []]);
  });

  test("adds up the restarts of its pods", async () => {
    const annotations = runFor("10s", { "simsched/exit-code": "1" });
    const spec = { backoffLimit: 4, parallelism: 2, completions: 2 };
    const { world } = await playWeb({ kind: "Job", annotations, pod: { restartPolicy: "OnFailure" }, spec });
    expect(secondsOf(world, "BackoffLimitExceeded")).toEqual([37]);
  });

  test("fails at its deadline, once its pods have stopped", async () => {
    const { world } = await playJob({ activeDeadlineSeconds: 30 }, [], runFor("1h"));
    expect([secondsOf(world, "DeadlineExceeded"), podNames(world)]).toEqual([[32], []]);
  });

  test("does not count the pods that a suspension stops", async () => {
    const steps = [patchSpec(WEB, { suspend: true }), patchSpec(WEB, { suspend: false })];
    const { world } = await playJob({ backoffLimit: 0 }, steps, runFor("100s"));
    expect([starts(world), secondsOf(world, "Completed")]).toEqual([[0, 120], [225]]);
  });

  const onDisruption = (action) => ({
    rules: [{ action, onPodConditions: [{ type: "DisruptionTarget", status: "True" }] }],
  });
  test.each([
    [{ backoffLimit: 0 }, "BackoffLimitExceeded"],
    [{ backoffLimit: 1 }, "Completed"],
    [{ backoffLimit: 0, podFailurePolicy: onDisruption("Ignore") }, "Completed"],
    [{ backoffLimit: 5, podFailurePolicy: onDisruption("FailJob") }, "PodFailurePolicy"],
  ])("with %j ends after an eviction as %s", async (spec, reason) => {
    const steps = [{ drain: "node/worker-1" }, { uncordon: "node/worker-1" }];
    const { world } = await playJob(spec, steps, runFor("100s"), { nodes: workers(1) });
    expect(secondsOf(world, reason)).toHaveLength(1);
  });

  test("goes with its pods when its time to live is over", async () => {
    const { world } = await playJob({ ttlSecondsAfterFinished: 60 }, [], undefined, { until: "2m" });
    expect([world.store.get(WEB), podNames(world)]).toEqual([undefined, []]);
  });

  test("keeps its indexes as ranges", () => {
    expect([addIndex("0-1,3,7", 2), freeIndexes("0-1,3", new Set([4]), 3)]).toEqual(["0-3,7", [2, 5, 6]]);
  });
});

describe("a CronJob", () => {
  const playCron = (spec, time, until = "10m30s") =>
    playWeb({ kind: "CronJob", annotations: runFor(time), spec: { schedule: "*/2 * * * *", ...spec } }, [], {
      until,
      startsAt: "2025-06-01T00:00:00Z",
    });
  const runsOf = (world) =>
    world.log
      .all()
      .filter(({ reason, object }) => reason === "SuccessfulCreate" && object.startsWith("CronJob/"))
      .map(({ atMs }) => Math.floor(atMs / 1000));

  test.each([
    [{}, [120, 240, 360, 480, 600]],
    [{ concurrencyPolicy: "Replace" }, [120, 240, 360, 480, 600]],
    [{ concurrencyPolicy: "Forbid" }, [120, 275, 430, 585]],
    [{ concurrencyPolicy: "Forbid", startingDeadlineSeconds: 10 }, [120, 360, 600]],
    [{ suspend: true }, []],
  ])("with %j and runs longer than its period starts at %j", async (spec, times) => {
    expect(runsOf((await playCron(spec, "150s")).world)).toEqual(times);
  });

  test("names Jobs by their minute, and keeps only the last few", async () => {
    const { world } = await playCron({ successfulJobsHistoryLimit: 2 }, "10s");
    expect(world.store.list("Job").map(({ metadata }) => metadata.name)).toEqual(["web-29145608", "web-29145610"]);
    expect(messagesOf(world, "SuccessfulDelete")[0]).toBe("Deleted job web-29145602");
  });

  test.each([
    [{ schedule: "30 2 * * *" }, "2025-06-01T02:30"],
    [{ schedule: "30 2 * * *", timeZone: "America/New_York" }, "2025-06-01T06:30"],
    [{ schedule: "CRON_TZ=Asia/Kolkata 0 6 ? * *" }, "2025-06-01T00:30"],
    [{ schedule: "0 0 15 * tue" }, "2025-06-03T00:00"],
    [{ schedule: "5/20 * * * *" }, "2025-06-01T00:05"],
    [{ schedule: "@weekly" }, "2025-06-08T00:00"],
    [{ schedule: "@hourly" }, "2025-06-01T01:00"],
    [{ schedule: "@midnight" }, "2025-06-02T00:00"],
    [{ schedule: "@every 90m" }, "2025-06-01T01:30"],
  ])("%j is next due at %s", (spec, time) => {
    expect(scheduleOf(spec).after(Date.UTC(2025, 5, 1))).toBe(Date.parse(`${time}Z`));
  });

  test("finds its last run however long ago it was made", () => {
    expect(scheduleOf({ schedule: "* 3 * * *" }).latest(0, Date.UTC(2025, 5, 1))).toBe(Date.UTC(2025, 4, 31, 3, 59));
    expect(scheduleOf({ schedule: "0 0 30 2 *" }).latest(0, Date.UTC(2025, 5, 1))).toBeUndefined();
  });

  test.each([
    { schedule: "61 * * * *" },
    { schedule: "0 0 * * * *" },
    { schedule: "* * * * *", timeZone: "Mars/Olympus" },
  ])("%j cannot be read", (spec) => {
    expect(scheduleOf(spec)).toBeTypeOf("string");
  });
});
