import { expect, test } from "vitest";
import { pod } from "../testing/builders.ts";
import { testWorld } from "../testing/world.ts";
import { Footprint } from "./state/footprint.ts";

const job = { apiVersion: "batch/v1", kind: "Job", metadata: { name: "backup", namespace: "default" } };

function podOfJob(name) {
  const made = pod(name);
  return {
    ...made,
    metadata: { ...made.metadata, ownerReferences: [{ kind: "Job", name: "gone", controller: true }] },
  };
}

function sleeper(objects = []) {
  const seen = [];
  const watches = { Pod: ({ object }) => seen.push(object.metadata.name) };
  return { seen, world: testWorld([{ name: "sleeper", activatedBy: "Job", watches }], objects) };
}

test("a sleeping component sees changes from when its kind first comes, in that fork only", () => {
  const { seen, world } = sleeper([pod("before")]);
  const fork = world.fork(world.chooser);
  fork.write(job);
  fork.erase("Job/default/backup");
  fork.write(pod("after"));
  world.write(pod("elsewhere"));
  expect(seen).toEqual(["after"]);
});

test("it sees all that is loaded along with its kind", () => {
  expect(sleeper([pod("first"), job]).seen).toEqual(["first"]);
});

test("it wakes for a pod that comes under a controller of its kind, even one that is not there", () => {
  const { seen, world } = sleeper([pod("adopted")]);
  world.write(podOfJob("adopted"));
  expect(seen).toEqual(["adopted"]);
});

test("in a search, nothing sleeps", () => {
  const { seen, world } = sleeper();
  world.footprint = new Footprint();
  world.write(pod("traced"));
  expect(seen).toEqual(["traced"]);
});
