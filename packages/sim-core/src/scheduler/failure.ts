// An attempt that found no node, and Kubernetes' text for it.
import type { World } from "../engine/world.ts";
import type { Fitting } from "./fitting.ts";
import type { Rejection } from "./plugin.ts";
import { type Preemption, planPreemption } from "./preemption.ts";
import { diagnose, type Tally } from "./search.ts";
import { Verdicts } from "./verdicts.ts";

export interface Failure {
  message: string;
  /** The plugins that rejected a node. */
  rejectedBy: string[];
  /** Those that only spoke up once the pods of lower priority were taken away. */
  alsoRejectedBy: string[];
  /** Whether some node might take it if pods left. */
  isCrowdedOut: boolean;
  preemption: Preemption | undefined;
}

function describeTally(tally: Tally, nodeCount: number, veto?: Rejection): string {
  const counts = new Map<string, number>();
  for (const [{ reasons }, count] of tally) {
    for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + count);
  }
  const parts = veto?.reasons ?? [...counts].map(([reason, count]) => `${count} ${reason}`).sort();
  return `0/${nodeCount} nodes are available: ${parts.join(", ")}.`;
}

/** The reasons in such a text, the commonest first and without their counts. Undefined for any other text. */
export function reasonsIn(message: string): string[] | undefined {
  return /^0\/\d+ nodes are available: (.*?)\.(?: (?:no new claims|preemption:).*)?$/s
    .exec(message)?.[1]
    ?.split(/, (?=\d+ )/)
    .sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10))
    .map((reason) => reason.replace(/^\d+ /, ""));
}

/** What the plugins that run after a failure have to add. */
function describeAftermath({ profile, veto }: Fitting, preemption: Preemption | undefined, nodeCount: number): string {
  if (preemption?.outcome === "found") return "";
  const parts = profile.freesClaims ? [veto ? "not found" : "no new claims to deallocate"] : [];
  if (preemption) {
    const why = preemption.outcome === "ineligible" ? preemption.why : describeTally(preemption.tally, nodeCount);
    parts.push(`preemption: ${why}`);
  }
  return parts.length > 0 ? ` ${parts.join(", ")}` : "";
}

const pluginsIn = (tally: Tally) => [...new Set([...tally.keys()].map(({ plugin }) => plugin))].sort();

export function failureOf(world: World, fitting: Fitting): Failure {
  const nodeCount = fitting.subject.cluster.order.length;
  if (nodeCount === 0) {
    return {
      message: "no nodes available to schedule pods",
      rejectedBy: [],
      alsoRejectedBy: [],
      isCrowdedOut: false,
      preemption: undefined,
    };
  }
  const verdicts = new Verdicts(fitting);
  const { tally, hopeful } = diagnose(verdicts);
  // After a veto, DynamicResources finds none of its state and fails, so preemption is never reached.
  const { preempts, freesClaims } = fitting.profile;
  const preemption = preempts && !(fitting.veto && freesClaims) ? planPreemption(world, verdicts, hopeful) : undefined;
  const rejectedBy = pluginsIn(tally);
  const later = preemption?.outcome === "futile" ? pluginsIn(preemption.tally) : [];
  return {
    message: describeTally(tally, nodeCount, fitting.veto) + describeAftermath(fitting, preemption, nodeCount),
    rejectedBy,
    isCrowdedOut: hopeful.length > 0,
    alsoRejectedBy: later.filter((plugin) => plugin !== "DefaultPreemption" && !rejectedBy.includes(plugin)),
    preemption,
  };
}
