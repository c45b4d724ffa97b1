// Small autoscaled clusters, and what the autoscaler did in them. Times are seconds.
import { messageOf } from "../../../engine/event-log.ts";
import { play } from "../../../testing/play.ts";

export const MARK = "cluster-autoscaler.kubernetes.io/";

export const group = (name = "pool", { node, ...rest } = {}) => ({
  name,
  max: 10,
  node: { cpu: 4, memory: "16Gi", ...node },
  ...rest,
});

/** A Node as people write it by hand, with no conditions. */
export const nodeManifest = (name, capacity, allocatable = capacity) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name, labels: { "kubernetes.io/hostname": name, in: name } },
  status: {
    capacity: { cpu: capacity, memory: "16Gi", pods: "110" },
    allocatable: { cpu: allocatable, memory: "16Gi", pods: "110" },
  },
});

export const app = (name, cpu, more = {}) => ({ name, cpu, memory: "100Mi", ...more });

export const priorityClass = (name, value) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
});

export const budget = (name, spec, namespace = "default") => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name, namespace },
  spec: { selector: { matchLabels: { app: name } }, ...spec },
});

export const apart = (name) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: { app: name } } },
      ],
    },
  },
});

export const scale = (at, name, replicas) => ({ at, scale: { target: `deployment/${name}`, replicas } });

export async function autoscale({ flags, seed, settings, ...scenario }) {
  const played = await play(
    { nodeGroups: [group()], settings: { ...settings, autoscaler: flags }, ...scenario },
    { seed },
  );
  const events = (reason) => played.world.log.all().filter((event) => event.reason === reason);
  const timed = (some) => some.map(({ object, atMs }) => `${object.split("/").at(-1)}@${atMs / 1000}`);
  return {
    ...played,
    events,
    times: (reason) => [...new Set(events(reason).map(({ atMs }) => atMs / 1000))],
    messages: (reason) => [...new Set(events(reason).map(messageOf))],
    /** Each as `name@seconds`. */
    added: timed(events("NodeAdded")),
    removed: timed(events("ScaleDown").filter((event) => messageOf(event).startsWith("nodes removed"))),
  };
}

/** The distinct answers over some seeds, sorted. */
export async function outcomesOf(scenario, read) {
  const outcomes = new Set();
  for (let seed = 1; seed <= 10; seed++) outcomes.add(String(read(await autoscale({ ...scenario, seed }))));
  return [...outcomes].sort();
}
