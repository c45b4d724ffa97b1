// A world with nothing but the scheduler in it.
import { runWorld, testWorld } from "../../testing/world.ts";
import { schedulerComponents } from "../scheduler.ts";

/** Runs until nothing is left to do. `attempts` keeps filling as the world is run on. */
export function schedule(objects, { settings = {}, plugins, ...options } = {}) {
  const attempts = [];
  const observer = { wants: () => true, sees: (attempt) => attempts.push(attempt) };
  const world = runWorld(testWorld(schedulerComponents(settings, { observer, plugins }), objects, options));
  return { world, attempts, first: attempts[0] };
}

export const podIn = (world, name) => world.store.get(`Pod/default/${name}`);

export const nodeOf = (world, name) => podIn(world, name).spec.nodeName;

export const detailsOf = ({ rejected }) =>
  Object.fromEntries([...rejected].map(([name, obstacles]) => [name, obstacles.map(({ detail }) => detail)]));

export const object = (kind, name, fields = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, ...metadata },
  ...fields,
});

export const spreadBy = (topologyKey, app, more = {}) => ({
  topologySpreadConstraints: [
    { topologyKey, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: { matchLabels: { app } }, ...more },
  ],
});

export const required = (kind, topologyKey, app) => ({
  affinity: {
    [kind]: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: { matchLabels: { app } } }],
    },
  },
});
