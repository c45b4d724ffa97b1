import { describe, expect, it } from "vitest";
import { deleteObject } from "../../engine/api.ts";
import { node, pod } from "../../testing/builders.ts";
import { observedStartups } from "./observed-startups.ts";
import { cluster, ownedBy } from "./testing/cluster.ts";

const bound = (spec, settings, others = []) =>
  cluster([node("n"), ...others, ownedBy("StatefulSet", "db", pod("p", spec))], { settings }).bind("p", "n");
const main = (...containers) => ({ containers: containers.map((one, at) => ({ name: `c${at}`, ...one })) });
const sidecar = (fields) => ({ name: "sidecar", restartPolicy: "Always", ...fields });
const init = (seconds) => ({ name: "init", command: ["sleep", `${seconds}`] });
const readiness = (initialDelaySeconds, more) => ({ readinessProbe: { initialDelaySeconds, ...more } });
const startup = (initialDelaySeconds) => ({ startupProbe: { initialDelaySeconds } });
const postStart = (seconds) => ({ lifecycle: { postStart: { sleep: { seconds } } } });
const preStop = (seconds) => ({ lifecycle: { preStop: { exec: { command: ["sleep", `${seconds}`] } } } });

function expectReadyAt(run, seconds) {
  expect(run.at(seconds - 0.001).state("p")).not.toBe("Ready");
  expect(run.at(seconds).state("p")).toBe("Ready");
}

describe("the manifest holds a pod back", () => {
  it.each([
    ["a short delay", main(readiness(2)), 5, 5],
    ["a readiness delay", main(readiness(120)), 5, 120],
    ["a startup delay", main(startup(60)), 5, 60],
    ["both delays, which overlap", main({ ...startup(60), ...readiness(40) }), 5, 60],
    ["a success threshold", main(readiness(10, { successThreshold: 3, periodSeconds: 15 })), 5, 40],
    ["successes after the startup probe", main({ ...startup(60), ...readiness(0, { successThreshold: 2 }) }), 5, 70],
    ["the slowest container", main(readiness(10), readiness(50)), 5, 50],
    ["init containers in turn", { initContainers: [init(10), init(20)], ...main(readiness(15)) }, 30, 45],
    ["a sidecar's startup probe", { initContainers: [sidecar(startup(20)), init(5)], ...main(readiness(15)) }, 25, 40],
    [
      "a sidecar's readiness probe",
      { initContainers: [init(10), sidecar(readiness(50))], ...main(readiness(15)) },
      10,
      60,
    ],
    ["nothing for a sidecar's own command", { initContainers: [sidecar(init(3600))] }, 5, 5],
    ["a sidecar's postStart hook", { initContainers: [sidecar(postStart(20))] }, 20, 20],
    ["postStart hooks in turn", main(postStart(10), { ...postStart(10), ...readiness(30) }), 20, 40],
  ])("by %s", (_, spec, runningSeconds, readySeconds) => {
    const run = bound(spec);
    expect(run.at(runningSeconds - 0.001).state("p")).toBe("Pending");
    expect(run.at(runningSeconds).pod("p").status.phase).toBe("Running");
    expectReadyAt(bound(spec), readySeconds);
    expect(run.rest().timesOf("Unhealthy")).toEqual([]);
  });

  it.each([
    [{ podStartup: "1s" }, {}, 60],
    [{}, { "simsched/startup": "1s" }, 60],
    [{ podStartup: "90s" }, {}, 90],
  ])("whatever %o and %o say", (settings, annotations, seconds) => {
    expectReadyAt(bound({ ...main(readiness(60)), annotations }, settings), seconds);
  });

  it("for ten years at most, which a date can hold", () => {
    expectReadyAt(bound({ initContainers: [init("2147483647d")] }), 10 * 365 * 86_400);
  });

  it("for ever, and says why", () => {
    const run = bound({ initContainers: [init("infinity")] }).rest();
    expect(run.state("p")).toBe("Pending");
    expect(run.blockers()).toMatchObject([{ problem: "notReady", rules: ["PodInitializing"] }]);
  });
});

describe("a deleted pod is gone", () => {
  const shutdown = { "simsched/shutdown": "20s" };
  it.each([
    ["after its hook and its shutdown time", main(preStop(25)), 27],
    ["after the sleep action too", main({ lifecycle: { preStop: { sleep: { seconds: 25 } } } }), 27],
    ["after the longest hook", { initContainers: [sidecar(preStop(20))], ...main(preStop(10), preStop(15)) }, 22],
    ["at the end of the grace period", { ...main(preStop(25)), annotations: shutdown }, 30],
    ["2s later if the hook uses that up", { ...main(preStop(300)), annotations: shutdown }, 32],
    ["later with a longer grace period", { ...main(preStop(300)), terminationGracePeriodSeconds: 600 }, 302],
    ["with no hook if it never started", { initContainers: [init(60)], ...main(preStop(25)) }, 2],
  ])("%s", (_, spec, seconds) => {
    const run = bound(spec).at(10);
    run.do((world) => deleteObject(world, "Pod/default/p"));
    expect(run.at(9.999 + seconds).state("p")).toBe("Terminating");
    expect(run.at(10 + seconds).state("p")).toBe("gone");
  });
});

describe("a dump's times", () => {
  const at = (seconds) => new Date(Date.UTC(2025, 0, 1, 0, 0, seconds)).toISOString();
  const took = (seconds, status = {}, [kind, owner] = ["StatefulSet", "db"]) => ({
    ...ownedBy(kind, owner, pod(`${owner}-${seconds}`, { nodeName: "n" })),
    status: {
      phase: "Running",
      startTime: at(0),
      conditions: [{ type: "Ready", status: "True", lastTransitionTime: at(seconds) }],
      ...status,
    },
  });
  const restarted = [{ name: "main", restartCount: 1 }];
  const unready = { conditions: [{ type: "Ready", status: "False", lastTransitionTime: at(500) }] };

  it.each([
    ["give the median", [took(200), took(40), took(30)], 40],
    ["give the mean of the middle two", [took(30), took(41)], 35.5],
    ["may be less than the default", [took(2)], 2],
    [
      "leave out restarts",
      [took(40), took(300, { containerStatuses: restarted }), took(400, { initContainerStatuses: restarted })],
      40,
    ],
    ["leave out what is past the deadline", [took(40), took(601), took(86_400)], 40],
    ["leave out pods that are not Ready", [took(40), took(500, unready)], 40],
    ["leave out pods without real times", [took(0), took(-9), took(70, { startTime: undefined })], 5],
    ["say nothing of another workload", [took(40, {}, ["StatefulSet", "other"])], 5],
  ])("%s", (_, pods, seconds) => {
    expectReadyAt(bound({}, {}, pods), seconds);
  });

  it.each([
    ["podStartup", {}, { podStartup: "5s" }, 5],
    ["the annotation", { annotations: { "simsched/startup": "9s" } }, { podStartup: "5s" }, 9],
    ["a longer initial delay", main(readiness(60)), {}, 60],
  ])("give way to %s", (_, spec, settings, seconds) => {
    expectReadyAt(bound(spec, settings, [took(40)]), seconds);
  });

  it.each([
    [100, 40_000],
    [1200, 500_000],
    [2 ** 31 - 1, 270_000],
  ])("are taken over a Deployment's revisions, within its deadline of %i s", (progressDeadlineSeconds, medianMs) => {
    const workload = (kind, name, spec = {}) => ({ kind, metadata: { name, namespace: "default" }, spec });
    const objects = [
      workload("Deployment", "web", { progressDeadlineSeconds }),
      ...["old", "new"].map((name) => ownedBy("Deployment", "web", workload("ReplicaSet", name))),
      took(40, {}, ["ReplicaSet", "old"]),
      ...[500, 900].map((seconds) => took(seconds, {}, ["ReplicaSet", "new"])),
    ];
    expect([...observedStartups(objects)]).toEqual([["Deployment/default/web", medianMs]]);
  });
});
