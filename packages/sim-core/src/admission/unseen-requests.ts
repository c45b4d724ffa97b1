// Deletions, evictions, bindings, cordons and scaling through the subresource meet no admission in the simulation.
// Where a policy or a webhook could have stopped one, the run says so.

import { SIMULATED_KINDS } from "../api/kinds.ts";
import { disruptionOf, isTerminating } from "../api/pod/state.ts";
import { controllerOf, namespaceOfRef } from "../api/ref.ts";
import { isScalable } from "../api/scale.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { isPod } from "../api/workload.ts";
import type { Change, Component } from "../engine/component.ts";
import { giveNotice } from "../engine/notices.ts";
import type { World } from "../engine/world.ts";
import type { ExternalRequest } from "./external/admitter.ts";
import type { External } from "./external/external.ts";
import { contextOf, deletionOf, operationOn, type UnseenRequest } from "./policies/policy.ts";
import type { Router } from "./policies/routes.ts";
import { impactOnRequest, noticeOnRule } from "./policies/unmodelled.ts";

function requestBehind({ before, after, object }: Change<KubeObject>): UnseenRequest | undefined {
  if (!before || isTerminating(before)) return undefined;
  if (!after || isTerminating(after)) {
    return isPod(object) && disruptionOf(object) === "EvictionByEvictionAPI" ? "eviction" : "deletion";
  }
  if (isPod(after)) return after.spec.nodeName === (before as Pod).spec.nodeName ? undefined : "binding";
  // A Deployment resizes its ReplicaSets with an update.
  if (!isScalable(after) || !isScalable(before) || controllerOf(after)?.kind === "Deployment") return undefined;
  return after.spec.replicas === before.spec.replicas ? undefined : "scale";
}

const watching = (watch: (change: Change<KubeObject>, world: World) => void) =>
  Object.fromEntries([...SIMULATED_KINDS].map((kind) => [kind, watch]));

const isCordoned = (node: KubeObject) => (node as Node).spec?.unschedulable ?? false;

function webhookRequestsBehind(change: Change<KubeObject>): ExternalRequest[] {
  const { before, after, object } = change;
  if (object.kind === "Node" && before && after && isCordoned(before) !== isCordoned(after))
    return [{ operation: "UPDATE", object, oldObject: before }];
  const request = requestBehind(change);
  if (!request) return [];
  if (request === "deletion") return [deletionOf(object)];
  const onSubresource = { operation: operationOn(request), object, subresource: request } as const;
  // The kubelet deletes an evicted pod once it has stopped.
  return request === "eviction" ? [onSubresource, deletionOf(object)] : [onSubresource];
}

export const unseenByWebhooks = ({ review }: External): Component => ({
  name: "unseen-by-webhooks",
  watches: watching((change, world) => {
    for (const request of webhookRequestsBehind(change)) review({ ...request, isUnseen: true }, change.object, world);
  }),
});

export function unseenByPolicies(router: Router): Component {
  function watch(change: Change<KubeObject>, world: World): void {
    const request = requestBehind(change);
    if (!request) return;
    const { ref, object } = change;
    const { namespace } = object.metadata;
    for (const policy of router.guardsIn(world.store)) {
      if ((namespaceOfRef(policy.ref) ?? namespace) !== namespace) continue;
      const rules = policy.rulesAgainst!(request, object, contextOf(world));
      if (rules.length === 0 || (policy.host !== "api-server" && !router.reachesKyverno(object))) continue;
      const what = `the ${request === "scale" ? "scaling" : request} of ${ref}`;
      for (const rule of rules) {
        giveNotice(
          world,
          noticeOnRule(
            policy.ref,
            rule,
            `could stop or act on ${what}, which is simulated without admission`,
            impactOnRequest("change", object),
          ),
        );
      }
    }
  }
  return { name: "unseen-requests", watches: watching(watch) };
}
