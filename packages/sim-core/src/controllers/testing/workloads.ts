// Shorthand for scenarios about one workload, named web.
import { play } from "../../testing/play.ts";

export const workers = (count, more = {}) => [{ name: "worker", count, cpu: 8, memory: "16Gi", ...more }];

export const NEVER_READY = { "simsched/startup": "never" };

/** Steps that give no time of their own are a minute apart. */
export function playWeb(workload, steps = [], { seed, ...scenario } = {}) {
  const timeline = steps.map((step, index) => ({ at: `${index + 1}m`, ...step }));
  return play(
    { nodes: workers(3), workloads: [{ name: "web", cpu: "100m", ...workload }], timeline, ...scenario },
    { seed },
  );
}

export const patchSpec = (target, spec) => ({ patch: { target, merge: { spec } } });
export const badRelease = (target) => patchSpec(target, { template: { metadata: { annotations: NEVER_READY } } });
export const rollBack = (target) => patchSpec(target, { template: { metadata: { annotations: null } } });

export const podsIn = (world) => world.store.list("Pod");
export const podNames = (world) =>
  podsIn(world)
    .map(({ metadata }) => metadata.name)
    .sort();

export const secondsOf = (world, reason) =>
  world.log
    .all()
    .filter((event) => event.reason === reason)
    .map(({ atMs }) => atMs / 1000);

export const blockedAs = (simulation, problem) =>
  simulation
    .ending()
    .blockers.filter((blocker) => blocker.problem === problem)
    .map(({ summary }) => summary);
