// Finds the first set of devices that meets every request and constraint, going back on a choice when a later one fails.

import { attributeOf, type Device } from "../../../api/devices/slices.ts";
import type { DeviceConstraint } from "../../../api/shapes/devices.ts";
import { deepEqual } from "../../../support/json.ts";
import type { Candidates } from "./candidates.ts";

export const MOST_DEVICES_OF_A_CLAIM = 32;
const MOST_STEPS = 100_000;

/** One claim on one node. */
export interface Demand {
  /** For each request, its alternatives. */
  requests: Candidates[][];
  constraints: readonly DeviceConstraint[];
}

export interface Grant {
  device: Device;
  to: Candidates;
}

export interface Allocation {
  /** For each demand. Undefined when they cannot all be met. */
  grants: Grant[][] | undefined;
  /** A request for all devices met one that breaks a constraint, which upstream takes for an error. */
  brokeConstraint: boolean;
  gaveUp: boolean;
}

const covers = ({ requests = [] }: DeviceConstraint, { request: { name } }: Candidates) =>
  requests.length === 0 || requests.includes(name) || requests.includes(name.split("/")[0]!);

function keeps(constraint: DeviceConstraint, granted: readonly Grant[], { device, to }: Grant): boolean {
  const name = constraint.matchAttribute;
  if (!name || !covers(constraint, to)) return true;
  const value = attributeOf(device, name);
  const first = granted.find((other) => covers(constraint, other.to));
  return value !== undefined && (!first || deepEqual(value, attributeOf(first.device, name)));
}

export function allocate(demands: readonly Demand[]): Allocation {
  const grants = demands.map((): Grant[] => []);
  const taken = new Set<string>();
  let [steps, brokeConstraint] = [0, false];

  function meet(claimAt: number, requestAt: number): boolean {
    if (claimAt === demands.length) return true;
    const { requests, constraints } = demands[claimAt]!;
    if (requestAt === requests.length) return meet(claimAt + 1, 0);
    const granted = grants[claimAt]!;

    function take(to: Candidates, from: number, wanted: number): boolean {
      if (wanted === 0) return meet(claimAt, requestAt + 1);
      const devices = to.takesAll ? to.selected : to.free;
      for (let at = from; at + wanted <= devices.length && ++steps <= MOST_STEPS; at++) {
        const device = devices[at]!;
        if (taken.has(device.id) || (to.takesAll && !to.free.includes(device))) continue;
        const grant = { device, to };
        if (!constraints.every((constraint) => keeps(constraint, granted, grant))) {
          brokeConstraint ||= to.takesAll;
          continue;
        }
        granted.push(grant);
        taken.add(device.id);
        if (take(to, at + 1, wanted - 1)) return true;
        granted.pop();
        taken.delete(device.id);
      }
      return false;
    }

    return requests[requestAt]!.some(
      (to) => granted.length + to.count <= MOST_DEVICES_OF_A_CLAIM && take(to, 0, to.count),
    );
  }

  return { grants: meet(0, 0) ? grants : undefined, brokeConstraint, gaveUp: steps > MOST_STEPS };
}
