// `runningOn` places pods unchecked, so it can describe a node that no scheduler would have filled so far.

import { type Amounts, amountsOf } from "../../api/pod/resources.ts";
import { isFinished } from "../../api/pod/state.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import { describeAmount } from "../../api/quantity.ts";
import { nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { PodSpec } from "../../api/shapes/pod.ts";
import { isPod, podSpecOf } from "../../api/workload.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { own } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { counted } from "../../support/phrases.ts";
import type { LintWarning } from "./lint-input.ts";

const RESOURCES = ["cpu", "memory", "pods"];

const offerOf = memoByIdentity(({ status }: Node) => amountsOf(status?.allocatable ?? status?.capacity));

/** Names the workload whose pod is the first not to fit a node. */
export function overfullNodes({ existing, running }: Scenario): LintWarning[] {
  if (running.length === 0) return [];
  const objects = new Map(existing.map((object) => [refOf(object), object]));
  const taken = new Map<string, Amounts>();
  function take(nodeName: string, spec: PodSpec): void {
    const amounts = entryOf(taken, nodeName, () => ({}));
    const requests: Amounts = { ...requestsOf(spec), pods: 1 };
    for (const resource of RESOURCES) amounts[resource] = (amounts[resource] ?? 0) + (requests[resource] ?? 0);
  }
  function excessOn(nodeName: string): string | undefined {
    const offer = offerOf(objects.get(nodeRef(nodeName)) as Node);
    const amounts = taken.get(nodeName)!;
    const resource = RESOURCES.find((name) => amounts[name]! > (own(offer, name) ?? Number.POSITIVE_INFINITY));
    if (resource === undefined) return undefined;
    const shown = (amount: number) => describeAmount(resource, amount);
    return `${nodeName} (${resource}: ${shown(amounts[resource]!)} requested, ${shown(offer[resource]!)} allocatable)`;
  }

  for (const pod of existing.filter(isPod)) {
    if (pod.spec.nodeName !== undefined && !(pod.status && isFinished(pod))) take(pod.spec.nodeName, pod.spec);
  }
  const culprits = new Map<string, Ref>();
  for (const { workload, nodeNames } of running) {
    for (const nodeName of nodeNames.filter((name) => objects.has(nodeRef(name)))) {
      take(nodeName, podSpecOf(objects.get(workload)!)!);
      if (!culprits.has(nodeName) && excessOn(nodeName)) culprits.set(nodeName, workload);
    }
  }
  return [...groupBy(culprits.keys(), (nodeName) => culprits.get(nodeName)!)].map(([object, [first, ...others]]) => ({
    rule: "overfull",
    object,
    path: [],
    message: `its runningOn overfills ${excessOn(first!)}${others.length > 0 ? ` and ${counted(others.length, "more node")}` : ""}`,
    mend: "No scheduler would have placed them so: compare the requests with the size of the nodes.",
  }));
}
