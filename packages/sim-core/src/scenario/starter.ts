// The scenarios that `simsched init` writes.
import { controllerOf, refOf } from "../api/ref.ts";
import { scalesAndRollsOut } from "../api/scale.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Deployment } from "../api/shapes/workloads.ts";
import { blockingTaint } from "../api/taints.ts";
import type { NodeGroup } from "../provisioning/cloud/node-group.ts";
import type { InferredGroup } from "./manifests/snapshot.ts";
import type { Scenario } from "./scenario.ts";

const HEADER = `# Play it with \`simsched run\`, and check it with \`simsched validate\`. \`simsched schema\` gives editors completion.
apiVersion: simsched/v1
kind: Scenario`;

export const blankStarter = `${HEADER}
name: starter
description: A restart stalls, because the nodes have no room for one more pod.

# Manifests, policies and kubectl dumps: files, folders or globs, relative to this file.
# include: [manifests/]

nodes: # worker-1 and worker-2; sizes are allocatable
  - { name: worker, count: 2, cpu: 2, memory: 4Gi }

workloads: # a Deployment, unless it has a kind
  - name: web
    replicas: 2
    cpu: 500m
    memory: 3Gi
    runningOn: [worker-1, worker-2] # leave this out to have it created at time 0

# settings:
#   podStartup: 30s # from bound to Ready; the default is what a dump shows, else 5s

timeline: # also: apply, delete, scale, patch, drain, upgrade, fail
  - { at: 1m, restart: deployment/web }

expect:
  - name: rollout-finishes
    rolledOut: { target: deployment/web, within: 5m }
  - name: stays-up
    available: { target: deployment/web, atLeast: 1 }

# Without a variant, this file reproduces the incident: the run is ok only if these are violated.
violates: [rollout-finishes]

variants: # candidate fixes: the scenario above plus these changes
  - name: stop-one-first
    patch:
      - target: deployment/web
        merge: { spec: { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } } }
  - name: one-more-node
    nodes:
      - { name: worker, count: 3, cpu: 2, memory: 4Gi }
`;

const quoted = (text: string) => (/^[a-z][\w./-]*[./][\w./-]*$/i.test(text) ? text : JSON.stringify(text));

/** The healthiest and largest of the user's own workloads makes the most telling first experiment. */
function workloadToRestart(objects: readonly KubeObject[]): Deployment | undefined {
  const merit = ({ metadata, spec, status }: Deployment) =>
    (metadata.namespace?.startsWith("kube-") ? 0 : 2e6) +
    (status?.readyReplicas === spec.replicas ? 1e6 : 0) +
    (spec.replicas ?? 1);
  return objects
    .filter((object): object is Deployment => scalesAndRollsOut(object) && !controllerOf(object))
    .filter(({ spec }) => spec.replicas !== 0 && !spec.paused)
    .sort((a, b) => merit(b) - merit(a))[0];
}

function experimentOn(workload: Deployment | undefined, node: string): string {
  const drain = `  # - { at: 20m, drain: ${quoted(`node/${node}`)} }`;
  if (!workload)
    return `timeline:\n${drain}\n\nexpect:\n  # - { name: all-placed, scheduled: { target: all, within: 5m } }`;
  const target = quoted(refOf(workload));
  return `timeline: # also: apply, delete, scale, patch, upgrade, fail
  - { at: 1m, restart: ${target} }
${drain}

expect:
  - name: rollout-finishes
    rolledOut: { target: ${target}, within: 15m }
  # - name: stays-up
  #   available: { target: ${target}, atLeast: 75% }`;
}

function groupsFound(groups: readonly NodeGroup[]): string {
  const entries = groups.map(
    ({ name, cloudNames, min, max }) =>
      `#   - { name: ${JSON.stringify(name)}, cloudName: ${JSON.stringify(cloudNames?.[0])}, min: ${min}, max: ${max} }`,
  );
  return `# The autoscaler's own objects give these groups. Uncomment one to change it, or to add its bootTime or costPerHour.
# nodeGroups:
${entries.join("\n")}`;
}

function groupsToConfirm(groups: readonly InferredGroup[]): string {
  if (groups.length === 0) {
    return `# If the cluster autoscales, say which nodes make up each group.
# nodeGroups:
#   - { name: pool, min: 1, max: 10, nodeSelector: { pool: general } }`;
  }
  const entries = groups.map(
    ({ name, size, nodeSelector }) =>
      `#   - { name: ${JSON.stringify(name)}, min: ${size}, max: ${size}, nodeSelector: ${JSON.stringify(nodeSelector)} }`,
  );
  return `# The groups that the nodes' labels show, at their present sizes. Uncomment those that autoscale, and set min and max.
# nodeGroups:
${entries.join("\n")}`;
}

/** `includes` are the paths of the manifests behind `cluster`, relative to the new file. */
export function starterFor(
  { name, existing, created, nodeGroups }: Scenario,
  includes: readonly string[],
  groups: readonly InferredGroup[] = [],
): string {
  const objects = [...existing, ...created];
  const nodes = objects.filter((object): object is Node => object.kind === "Node");
  const worker = nodes.find((node) => !node.spec || !blockingTaint(node, [])) ?? nodes[0];
  const guessedNodes = `nodes: # the manifests have none, so these are a guess; sizes are allocatable
  - { name: worker, count: 3, cpu: 4, memory: 16Gi }

`;
  return `${HEADER}
name: ${JSON.stringify(name)}

include: # relative to this file; what is running in a dump stays where it is
${includes.map((path) => `  - ${quoted(path)}`).join("\n")}

${worker ? "" : guessedNodes}${nodeGroups.length > 0 ? groupsFound(nodeGroups) : groupsToConfirm(groups)}

# New pods take as long to be Ready as their workload's pods did in a dump, else 5s, and no less than their probes allow.
# settings:
#   podStartup: 30s # one time for all workloads, in place of the dump's

${experimentOn(workloadToRestart(objects), worker?.metadata.name ?? "worker-1")}

# If this file is an incident, name the expectations that must be violated.
# violates: [rollout-finishes]

variants: # candidate fixes: the scenario above plus these changes
  # - name: one-more-node
  #   nodes: [{ name: extra, cpu: 4, memory: 16Gi }]
`;
}
