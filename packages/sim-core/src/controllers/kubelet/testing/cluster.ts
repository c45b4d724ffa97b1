// A world with the cluster's own components and no scheduler or workload controllers.
import * as z from "zod";
import { isReady } from "../../../api/conditions.ts";
import { createObject } from "../../../engine/api.ts";
import { pod } from "../../../testing/builders.ts";
import { runWorld, testWorld } from "../../../testing/world.ts";
import { clusterComponents } from "../../cluster.ts";
import { nodeActions } from "../../nodes/actions.ts";
import { clusterSettingsShape } from "../../settings.ts";

/** Does something in a step of its own, as a timeline does, so that bookkeeping follows it. */
export function cluster(objects, { settings = {}, ...options } = {}) {
  let next = () => {};
  const hand = { name: "hand", step: (_key, world) => next(world) };
  const world = testWorld(
    [hand, ...clusterComponents(z.object(clusterSettingsShape).parse(settings), objects)],
    objects,
    options,
  );
  const self = {
    world,
    do(action) {
      runWorld(world, world.nowMs);
      next = action;
      world.wake("hand", "");
      runWorld(world, world.nowMs);
      return self;
    },
    act: (name, args) => self.do(() => nodeActions[name].perform(nodeActions[name].schema.parse(args), world)),
    create: (...created) => self.do(() => created.map((object) => createObject(world, object))),
    bind: (name, nodeName) => self.edit(`Pod/default/${name}`, { nodeName }),
    edit: (ref, spec) => self.do(() => world.write({ ...self.get(ref), spec: { ...self.get(ref).spec, ...spec } })),
    at(seconds) {
      runWorld(world, seconds * 1000);
      return self;
    },
    rest() {
      runWorld(world);
      return self;
    },
    get: (ref) => world.store.get(ref),
    pod: (name) => world.store.get(`Pod/default/${name}`),
    state(name) {
      const found = self.pod(name);
      if (!found) return "gone";
      if (found.metadata.deletionTimestamp) return "Terminating";
      return isReady(found) ? "Ready" : found.status.phase;
    },
    taints: (name) =>
      (self.get(`Node/${name}`).spec.taints ?? []).map(({ key, effect }) => `${key.split("/").at(-1)}:${effect}`),
    timesOf: (reason) => world.log.all().flatMap((event) => (event.reason === reason ? [event.atMs / 1000] : [])),
    blockers: () => world.wiring.components.flatMap((component) => component.blockers?.(world) ?? []),
  };
  return self;
}

/** A pod that names its node and has not started. */
export const pending = (name, options) => ({ ...pod(name, options), status: { phase: "Pending" } });

export const notReady = (running) => ({
  ...running,
  status: { phase: "Running", conditions: [{ type: "Ready", status: "False", reason: "ContainersNotReady" }] },
});

export const ownedBy = (kind, name, object) => ({
  ...object,
  metadata: { ...object.metadata, ownerReferences: [{ apiVersion: "v1", kind, name, controller: true }] },
});

export const budget = (name, spec, labels = { app: "web" }) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name, namespace: "default" },
  spec: { selector: { matchLabels: labels }, ...spec },
});

/** What `outcomeOf(seed)` gives over a range of seeds, sorted and without repeats. */
export const outcomes = (outcomeOf) => [...new Set(Array.from({ length: 20 }, (_, seed) => outcomeOf(seed)))].sort();
