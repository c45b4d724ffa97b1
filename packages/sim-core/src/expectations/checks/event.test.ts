import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { EVENT_REASONS } from "../../api/events.ts";
import { play, sourceOf } from "../../testing/play.ts";

const nodes = [{ name: "worker", count: 2, cpu: 4, memory: "4Gi" }];
const web = (more) => ({ name: "web", replicas: 1, memory: "1Gi", ...more });
const noPods = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "none" }, spec: { hard: { pods: 0 } } };
const scenarioOf = (event, more, from) => ({
  nodes,
  workloads: [web()],
  ...more,
  expect: [{ name: "it", from, event }],
});

async function judge(event, more, from) {
  const [{ verdict, detail }] = (await play(scenarioOf(event, more, from))).result.expectations;
  return `${verdict}: ${detail}`;
}

describe("a filter that nothing can meet is a mistake", () => {
  test.each([
    [{ reason: "FailedSchedule" }, "Did you mean FailedScheduling?"],
    [{ reason: "failedcreate" }, "Did you mean FailedCreate?"],
    [{ reason: "Preemption" }, "Did you mean Preempted?"],
    [{ reason: "OutOfMemory" }, "Did you mean OutOfmemory?"],
    [{ reason: "Zzz" }, "Use one of: Scheduled"],
    [{ reason: "constructor" }, "logs no event with the reason"],
    [{ reason: "Killing" }, "Killing occurs in real clusters, but simsched never logs"],
    [{ reason: "Evicted" }, "Use the `evictions` check"],
    [{ reason: "OOMKilling" }, "no run can rule this out"],
    [{ matches: "OOMKilled" }, "no run can rule this out"],
    [{ type: "Warning", reason: "Preempted" }, "a Preempted event never has the type Warning"],
    [{ reason: "SuccessfulRescale", target: "deployment/web" }, "is logged on a HorizontalPodAutoscaler"],
    [{ reason: "FailedScheduling", target: "node/worker-1" }, "is logged on a Pod"],
    [{ reason: "ProvisioningFailed", target: "all" }, "is logged on a PersistentVolumeClaim"],
    [{ atLeast: 0, atMost: undefined }, "write atMost: 0"],
    [{ atLeast: 1 }, "more than atMost"],
    [{ matches: "^(?!0/)" }, "cannot look ahead"],
    [{ matches: "node(s" }, "Put \\ before"],
  ])("%j", (event, message) => {
    expect(() => sourceOf(scenarioOf({ atMost: 0, ...event }))).toThrow(message);
  });

  test.each(["OutOfnvidia.com/gpu", "ProgressDeadlineExceeded", "NodeNotReady"])("but not %s", async (reason) => {
    expect(await judge({ reason, target: "all", atMost: 0 })).toMatch(/^held/);
  });
});

test("every reason that may be named is one that the code gives", () => {
  const root = join(import.meta.dirname, "../..");
  const code = ["admission", "autoscaling", "provisioning", "controllers", "scenario", "scheduler"]
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(root, folder, file)))
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .map((file) => readFileSync(file, "utf8"));
  const words = new Set(code.join().match(/\w+/g));
  const reasons = Object.values(EVENT_REASONS).flatMap(Object.keys);
  expect(reasons.filter((reason) => !words.has(reason.replace(/^OutOf.*/, "OutOf")))).toEqual([]);
});

describe("what began before the window counts while it lasts", () => {
  const tooBig = { workloads: [web({ memory: "9Gi" })] };

  test.each(["all", "deployment/web", undefined])("a Pending pod, under %s", async (target) => {
    expect(await judge({ reason: "FailedScheduling", target, atMost: 0 }, tooBig, "1m")).toMatch(/^violated: .* at 6m/);
  });

  test("unless its message does not match", async () => {
    expect(await judge({ matches: "Insufficient cpu", atMost: 0 }, tooBig, "1m")).toMatch(/^held/);
  });

  test("a controller whose pods are refused", async () => {
    const event = { reason: "FailedCreate", atMost: 0 };
    expect(await judge(event, { objects: [noPods] }, "1m")).toMatch(/^violated: .*exceeded quota/);
    const timeline = [{ at: "30s", delete: "resourcequota/none" }];
    expect(await judge(event, { objects: [noPods], timeline }, "20m")).toMatch(/^held/);
  });
});

test("`all` covers what admission kept out, and wants events even of an empty cluster", async () => {
  const refused = { workloads: [web({ kind: "Pod", replicas: undefined })], objects: [noPods] };
  expect(await judge({ type: "Warning", target: "all", atMost: 0 }, refused)).toMatch(/^violated: .*Refused/);
  expect(await judge({ reason: "Scheduled", target: "all" }, { workloads: [] })).toMatch(/^violated/);
});

test("a reason given as `matches` is matched", async () => {
  expect(await judge({ matches: "ScalingReplicaSet", atMost: 0 })).toMatch(/^violated/);
});

test("a pattern that would backtrack for ever is judged", async () => {
  const workloads = [web({ name: "a".repeat(50) })];
  expect(await judge({ matches: "(a+)+!$", atMost: 0 }, { workloads })).toMatch(/^held/);
});
