// Deletions, evictions and scaling through the subresource meet no policy in the simulation. Where a rule could
// have stopped one, the run says so.

import type { Change, Component } from "../../../engine/component.ts";
import { giveNotice } from "../../../engine/notices.ts";
import type { World } from "../../../engine/world.ts";
import { memoByIdentity } from "../../../objects/memo.ts";
import { refOf } from "../../../objects/ref.ts";
import type { KubeObject } from "../../../objects/shapes/meta.ts";
import { isPod } from "../../../objects/workload.ts";
import { contextOf } from "../../policy.ts";
import { isEnforced, runValidations } from "../admit.ts";
import { SIMULATED_KINDS } from "../api-call.ts";
import { filtersOf, isOfKind, kindSelectorsOf, parseKindSelector } from "../match.ts";
import type { Rule } from "../rules.ts";
import { fieldOf } from "../values.ts";
import { rulesIn } from "./catalog.ts";
import { noticeIdOf } from "./job.ts";

const namesDeletion = ({ spec }: Rule) =>
  filtersOf(spec.match).some(({ resources }) => resources?.operations?.includes("DELETE"));
const namesSubresource = (selector: string) => /^[a-z]/.test(parseKindSelector(selector).subresource);

/** A `deny` is held against an object that goes even where its rule does not name DELETE. */
const concernedAmong = memoByIdentity((rules: Rule[]) => ({
  deletion: rules.filter((rule) => rule.spec.validate && (namesDeletion(rule) || rule.spec.validate.deny)),
  subresource: rules.filter(({ spec }) => kindSelectorsOf(spec.match).some(namesSubresource)),
}));

function disclose(world: World, rule: Rule, request: string): void {
  const policy = refOf(rule.policy);
  const message = `The rule ${rule.spec.name} of ${policy} could stop ${request}, which is simulated without admission.`;
  giveNotice(world, { kind: "unmodelled", id: noticeIdOf(rule), object: policy, message });
}

const isEvicted = (object: KubeObject) =>
  isPod(object) && object.status.conditions?.some(({ reason }) => reason === "EvictionByEvictionAPI");

function onChange(
  { ref, before, after, object }: Change<KubeObject>,
  world: World,
  sees: (object: KubeObject) => boolean,
) {
  if (!before) return;
  const isDeleted = !before.metadata.deletionTimestamp && (!after || after.metadata.deletionTimestamp !== undefined);
  const isScaled = after && !isPod(after) && fieldOf(before.spec, "replicas") !== fieldOf(after.spec, "replicas");
  if ((!isDeleted && !isScaled) || !sees(object)) return;
  const { namespace } = object.metadata;
  const { deletion, subresource } = concernedAmong(rulesIn(world).admitting);
  const blocks = (rule: Rule) =>
    (rule.namespace ?? namespace) === namespace && (rule.spec.mutate || isEnforced(rule, namespace, world.store));
  if (isDeleted && !isEvicted(object)) {
    const request = { operation: "DELETE", object, oldObject: object } as const;
    for (const rule of deletion.filter(blocks)) {
      const [outcome] = runValidations([rule], request, contextOf(world));
      const isUnknown = outcome && namesDeletion(rule) && (rule.cel || outcome.result === "unmodelled");
      if (outcome?.denies || isUnknown) disclose(world, rule, `the deletion of ${ref}`);
    }
    return;
  }
  const [name, request] = isDeleted ? ["eviction", "the eviction"] : ["scale", "the scaling"];
  for (const rule of subresource.filter(blocks)) {
    if (kindSelectorsOf(rule.spec.match).some((kind) => isOfKind(kind, object, name)))
      disclose(world, rule, `${request} of ${ref}`);
  }
}

export function unseenRequests(sees: (object: KubeObject) => boolean): Component {
  const watch = (change: Change<KubeObject>, world: World) => onChange(change, world, sees);
  return {
    name: "kyverno-unseen-requests",
    watches: Object.fromEntries([...SIMULATED_KINDS].map((kind) => [kind, watch])),
  };
}
