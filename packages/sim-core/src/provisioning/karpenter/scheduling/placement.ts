// Whether one pod can go on one node, existing or new, and what that leaves of the node.

import { portsConflict } from "../../../api/pod/host-ports.ts";
import type { Amounts } from "../../../api/pod/resources.ts";
import type { Taint } from "../../../api/shapes/node.ts";
import type { ContainerPort, Pod, PodSpec } from "../../../api/shapes/pod.ts";
import { isTolerated } from "../../../api/taints.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import type { World } from "../../../engine/world.ts";
import { isMisfit, type Misfit } from "./misfit.ts";
import { oneOf, type Requirements } from "./requirements.ts";
import { allowsHost, type Constraint, domainOptions } from "./topology.ts";

/** A pod, with the preferences that it has not given up yet. */
export interface Needs {
  pod: Pod;
  spec: PodSpec;
  demand: Amounts;
  ports: readonly ContainerPort[];
  requirements: Requirements;
  /** Any one will do. */
  volumes: readonly Requirements[];
  constraints: readonly Constraint[];
}

export interface Host {
  hostname: string;
  taints: readonly Taint[];
  ports: readonly ContainerPort[];
  requirements: Requirements;
  /** Which labels it may get without having them. */
  isOpen?(key: string): boolean;
}

export interface Ties extends Pick<World, "choose"> {
  /** Stands for the many later attempts, one of which would come upon the domain that works. */
  triesAll?: boolean;
}

/** For an explanation, which must leave the chooser alone. */
export const FIRST_OPTIONS: Ties = { choose: (_kind, _subject, options) => options[0]!, triesAll: true };

function withDomains<Result extends object>(
  [constraint, ...others]: readonly Constraint[],
  host: Host,
  before: Requirements,
  narrowed: Requirements,
  ties: Ties,
  finish: (requirements: Requirements) => Result | Misfit,
): Result | Misfit {
  if (!constraint) return finish(narrowed);
  const { key } = constraint.rule;
  const options = before.get(key) || host.isOpen?.(key) ? domainOptions(constraint, before, ties) : [];
  const tried = ties.triesAll || options.length === 0 ? options : [ties.choose("tie", key, options, String)];
  let outcome: Result | Misfit = { rule: "Topology", constraint };
  for (const domains of tried) {
    const wanted = [oneOf(key, domains)];
    if (!narrowed.unmet(wanted, host.isOpen))
      outcome = withDomains(others, host, before, narrowed.and(wanted), ties, finish);
    if (!isMisfit(outcome)) break;
  }
  return outcome;
}

/** Checks all but room. `finish` gets the node's requirements as the pod narrows them, and has the last word. */
export function place<Result extends object>(
  needs: Needs,
  host: Host,
  ties: Ties,
  finish: (requirements: Requirements) => Result | Misfit,
): Result | Misfit {
  const taint = host.taints.find((one) => !isTolerated(one, needs.spec.tolerations));
  if (taint) return { rule: "Taints", taint };
  if (needs.ports.some((port) => host.ports.some((taken) => portsConflict(port, taken)))) return { rule: "HostPorts" };
  const wanted = host.requirements.unmet(needs.requirements, host.isOpen);
  if (wanted) return { rule: "Requirements", wanted, has: host.requirements.get(wanted.key) };
  const constraint = needs.constraints.find(
    (one) => one.rule.key === HOSTNAME_LABEL && !allowsHost(one, host.hostname),
  );
  if (constraint) return { rule: "Topology", constraint };

  const withPod = host.requirements.and(needs.requirements);
  const wider = needs.constraints.filter(({ rule }) => rule.key !== HOSTNAME_LABEL);
  let outcome!: Result | Misfit;
  for (const volumes of needs.volumes) {
    const unmet = withPod.unmet(volumes, host.isOpen);
    const withVolumes = withPod.and(volumes);
    outcome = unmet
      ? { rule: "VolumeRequirements", wanted: unmet, has: withPod.get(unmet.key) }
      : withDomains(wider, host, withVolumes, withVolumes, ties, finish);
    if (!isMisfit(outcome)) break;
  }
  return outcome;
}
