// Policies, and what their first cycle evicts.

import { app } from "../../../provisioning/cluster-autoscaler/testing/scenarios.ts";
import { play } from "../../../testing/play.ts";

const BALANCES = /Duplicates|Spread|Utilization/;

/** `plugins` maps each enabled plugin to its arguments. */
export function policy(plugins, { evictor, ...top } = {}) {
  const names = Object.keys(plugins);
  const pluginConfig = Object.entries({ DefaultEvictor: evictor, ...plugins }).map(([name, args]) => ({ name, args }));
  const enabled = (isBalance) => ({ enabled: names.filter((name) => BALANCES.test(name) === isBalance) });
  return {
    apiVersion: "descheduler/v1alpha2",
    kind: "DeschedulerPolicy",
    profiles: [{ name: "default", pluginConfig, plugins: { deschedule: enabled(false), balance: enabled(true) } }],
    ...top,
  };
}

export const node = (name, more) => ({ name, cpu: 10, memory: "10Gi", ...more });

/** One pod on the node of each letter. */
export const on = (letters, name = "web", more = {}) => app(name, "1", { runningOn: [...letters], ...more });

/** `workload@node` for each eviction, sorted. */
export function evictedIn(world) {
  const describe = ({ object, message }) => `${/\/([a-z]+)[^/]*$/.exec(object)[1]}@${/from (\S+)/.exec(message)[1]}`;
  const evictions = world.log.all().filter(({ message }) => /^pod eviction from/.test(message));
  return evictions.map(describe).sort().join(" ");
}

export async function firstCycle(given, nodes, workloads, { objects = [], seed, ...more } = {}) {
  const scenario = { nodes, workloads, objects: [given, ...objects], until: "2m1s", ...more };
  return evictedIn((await play(scenario, { seed })).world);
}
