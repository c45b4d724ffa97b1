import { describe, expect, test } from "vitest";
import { node, pod } from "../testing/builders.ts";
import { runWorld, testWorld } from "../testing/world.ts";
import { createObject, deleteObject, updateObject } from "./api.ts";
import { replayChooser } from "./choices/chooser.ts";
import { CONTROLLER_BACKOFF, forgetRetry, retryLater } from "./retry.ts";
import { Fingerprinter } from "./state/fingerprint.ts";
import { Table } from "./state/table.ts";

const inOrder = () => replayChooser([], 1);
const generated = (name, nodeName) => {
  const { metadata, ...rest } = pod(name, { nodeName });
  return { ...rest, metadata: { ...metadata, generateName: "web-" } };
};

function recorder(more = {}) {
  const steps = [];
  return { steps, component: { name: "recorder", step: (key, world) => steps.push(`${key}@${world.nowMs}`), ...more } };
}

describe("tasks and timers", () => {
  test("a task that is woken twice runs once, and a timer replaces the one before it", () => {
    const { steps, component } = recorder();
    const world = testWorld([component], [], { chooser: inOrder() });
    world.wake("recorder", "a");
    world.wake("recorder", "a");
    world.wakeAt("recorder", "b", 500);
    world.wakeAt("recorder", "b", 900);
    world.wakeAt("recorder", "c", 700);
    runWorld(world);
    expect(steps).toEqual(["a@0", "c@700", "b@900"]);
  });

  test("the chooser decides which ready task goes first", () => {
    const { steps, component } = recorder();
    const world = testWorld([component], [], { chooser: replayChooser([2], 1) });
    for (const key of "abc") world.wake("recorder", key);
    runWorld(world);
    expect(steps).toEqual(["c@0", "a@0", "b@0"]);
  });

  test("a watcher may not write objects", () => {
    const meddler = { name: "meddler", watches: { Pod: (_, world) => world.write(node("n")) } };
    expect(() => testWorld([meddler], [pod("p")])).toThrow("a watcher wrote Node/n");
  });

  test("an effect keeps its cause across a timer", () => {
    const echo = {
      name: "echo",
      step: (_, world) => world.report({ type: "Note", reason: "Echo", object: "", message: "" }),
    };
    const world = testWorld([echo]);
    world.cause = world.report({ type: "Note", reason: "Shout", object: "", message: "" });
    world.wakeAt("echo", "", 1000);
    world.cause = undefined;
    expect(
      runWorld(world)
        .log.causesOf(1)
        .map(({ reason }) => reason),
    ).toEqual(["Echo", "Shout"]);
  });
});

describe("a fork", () => {
  test("shares nothing that either side changes", () => {
    const notes = new Table("notes");
    const { component } = recorder();
    const origin = testWorld([component], [pod("old", { nodeName: "n" })]);
    notes.set(origin, "key", "before");
    origin.wakeAt("recorder", "timer", 5);
    const fork = origin.fork(inOrder());

    origin.erase("Pod/default/old");
    origin.cancelTimer("recorder", "timer");
    notes.set(origin, "key", "after");
    fork.write(pod("new", { nodeName: "n" }));
    fork.report({ type: "Note", reason: "Forked", object: "", message: "" });

    const view = (world) => [
      world.store.podsOn("n").length,
      notes.get(world, "key"),
      world.timers.all().length,
      world.log.length,
    ];
    expect(view(origin)).toEqual([0, "after", 0, 0]);
    expect(view(fork)).toEqual([2, "before", 1, 1]);
  });
});

describe("a fingerprint", () => {
  const nodes = [node("a"), node("b")];
  const print = (pods, options) => new Fingerprinter(options).of(testWorld([], [...nodes, ...pods]));

  test("does not see which generated pod has which name", () => {
    expect(print([generated("web-x", "a"), generated("web-y", "b")])).toBe(
      print([generated("web-z", "b"), generated("web-y", "a")]),
    );
  });

  test("tells nodes apart unless they are declared interchangeable", () => {
    const [onA, onB] = ["a", "b"].map((name) => [generated("web-x", name), generated("web-y", name)]);
    const options = { interchangeableNodes: new Set(["a", "b"]) };
    expect(print(onA)).not.toBe(print(onB));
    expect(print(onA, options)).toBe(print(onB, options));
    expect(print(onA, options)).not.toBe(print([onA[0], onB[1]], options));
  });

  test("sees which pod a table row or timer is about", () => {
    const marked = new Table("marked");
    const printMarked = (name) => {
      const world = testWorld([], [...nodes, generated("web-x", "a"), generated("web-y", "b")]);
      marked.set(world, `Pod/default/${name}`, true);
      return new Fingerprinter().of(world);
    };
    expect(printMarked("web-x")).not.toBe(printMarked("web-y"));
  });

  test("leaves out uids, but not a label of that name", () => {
    const withUid = (uid) => ({ ...pod("p"), metadata: { ...pod("p").metadata, uid } });
    expect(print([withUid("1")])).toBe(print([withUid("2")]));
    expect(print([pod("p", { labels: { uid: "1" } })])).not.toBe(print([pod("p", { labels: { uid: "2" } })]));
  });
});

describe("the API", () => {
  test("refuses a second object of the same name, and freezes what it stores", () => {
    const world = testWorld([]);
    expect(Object.isFrozen(createObject(world, pod("p")).object.spec.containers[0])).toBe(true);
    expect(createObject(world, pod("p")).message).toBe('pods "p" already exists');
  });

  test("writes nothing for an update that changes nothing", () => {
    const world = testWorld([]);
    const { object } = createObject(world, pod("p"));
    expect(updateObject(world, pod("p")).object).toBe(object);
  });

  test("leaves a bound pod to its kubelet, and removes an unbound one", () => {
    const world = testWorld([], [pod("bound", { nodeName: "n" }), pod("unbound")]);
    for (const name of ["bound", "unbound"]) deleteObject(world, `Pod/default/${name}`);
    expect(world.store.list("Pod").map(({ metadata }) => metadata.deletionTimestamp)).toEqual(["2025-06-01T00:00:30Z"]);
  });
});

describe("a parked retry", () => {
  function attempts(chooser) {
    const times = [];
    const client = {
      name: "client",
      step(key, world) {
        times.push(world.nowMs);
        if (world.store.get("Node/n")) forgetRetry(world, "client", key);
        else retryLater(world, "client", key, CONTROLLER_BACKOFF, { waitsOn: ["Node"] });
      },
    };
    const world = testWorld([client], [], { chooser });
    world.wake("client", "");
    runWorld(world, 1000);
    world.act(() => world.write(node("n")));
    runWorld(world);
    return times;
  }

  test("sleeps until its blocker changes, then takes the turn that backoff gives it", () => {
    expect(attempts(inOrder())).toEqual([0, 1275]);
  });

  test("may happen to fire just as the blocker changes", () => {
    expect(attempts(replayChooser([1], 1))).toEqual([0, 1000]);
  });
});
