// Which request a node cannot meet, and why.

import { untoleratedTaints } from "../../../api/devices/slices.ts";
import { formatTaint } from "../../../api/taints.ts";
import { sumOf } from "../../../support/collections.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { counted, listed } from "../../../support/phrases.ts";
import { allocate, MOST_DEVICES_OF_A_CLAIM } from "./allocator.ts";
import type { Candidates } from "./candidates.ts";
import type { ClaimUse, PodDemand } from "./pod-devices.ts";

export const subjectOf = ({ use }: PodDemand): string => (use ? `claim ${use.entry.name}` : "extended resources");

export const exceedsLimit = ({ requests }: PodDemand): boolean =>
  sumOf(requests, (alternatives) => Math.min(...alternatives.map(({ count }) => count))) > MOST_DEVICES_OF_A_CLAIM;

function supplyFor({ request, ofClass, selected, tolerated, free, error }: Candidates): string {
  if (error) return error;
  const tainted = selected.filter((device) => !tolerated.includes(device));
  const taint = tainted[0] && formatTaint(untoleratedTaints(tainted[0], request.tolerations)[0]!);
  const losses: [number, string][] = [
    [ofClass.length - selected.length, "ruled out by its selectors"],
    [tainted.length, `tainted ${taint}`],
    [tolerated.length - free.length, "in use"],
  ];
  const parts = losses.filter(([count]) => count > 0).map((loss) => loss.join(" "));
  return `the node has ${ofClass.length || "none"}${parts.length > 0 ? `, with ${listed(parts)}` : ""}`;
}

function shortageOf(candidates: Candidates): string {
  const { request, takesAll, count } = candidates;
  const amount = takesAll ? "all matching devices" : counted(count, "device");
  return `request ${request.name} needs ${amount} of class ${request.deviceClassName}: ${supplyFor(candidates)}`;
}

/** Undefined if the claim could be met, were it the pod's only one. */
function whyUnmet(demand: PodDemand): string | undefined {
  if (allocate([demand]).grants) return undefined;
  const { requests, constraints } = demand;
  const short = requests.find((alternatives) => alternatives.every(({ free, count }) => free.length < count));
  if (short) return short.map(shortageOf).join("; or else ");
  if (exceedsLimit(demand)) return `one claim can have at most ${MOST_DEVICES_OF_A_CLAIM} devices`;
  const names = listed(requests.map(([first]) => first!.request.name.split("/")[0]!));
  if (!allocate([{ requests, constraints: [] }]).grants) return `requests ${names} compete for the same free devices`;
  const alone = constraints.find((constraint) => !allocate([{ requests, constraints: [constraint] }]).grants);
  const attributes = listed((alone ? [alone] : constraints).flatMap(({ matchAttribute }) => matchAttribute ?? []));
  return `too few of the free devices for ${alone?.requests?.length ? listed(alone.requests) : names} have the same ${attributes}`;
}

export function whyNotAllocated(demands: readonly PodDemand[]): { detail: string; field: FieldPath }[] {
  const unmet = demands.flatMap((demand) => {
    const why = whyUnmet(demand);
    return why ? [{ detail: `${subjectOf(demand)}: ${why}`, field: demand.use?.field ?? ["spec", "containers"] }] : [];
  });
  const detail = `${listed(demands.map(subjectOf))} compete for the same free devices`;
  return unmet.length > 0 ? unmet : [{ detail, field: ["spec", "resourceClaims"] }];
}

export function whyUnavailable({ entry, claim }: ClaimUse): string {
  const { allocation, reservedFor = [] } = claim.status!;
  const nodeName = allocation!.nodeSelector!.nodeSelectorTerms[0]?.matchFields?.[0]?.values?.[0];
  const users = reservedFor.length > 0 ? `, in use by ${counted(reservedFor.length, "pod")}` : "";
  return `claim ${entry.name} has its devices ${nodeName ? `on ${nodeName}` : "out of this node's reach"}${users}`;
}
