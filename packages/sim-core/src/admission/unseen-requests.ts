// Deletions, evictions, bindings and scaling through the subresource meet no policy in the simulation. Where a policy
// could have stopped one, the run says so.
import type { Change, Component } from "../engine/component.ts";
import { giveNotice } from "../engine/notices.ts";
import type { World } from "../engine/world.ts";
import { SIMULATED_KINDS } from "../objects/kinds.ts";
import { disruptionOf, isTerminating } from "../objects/pod-state.ts";
import { namespaceOfRef } from "../objects/ref.ts";
import { isScalable } from "../objects/scale.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import { isPod } from "../objects/workload.ts";
import { contextOf, type UnseenRequest } from "./policy.ts";
import type { Router } from "./routes.ts";
import { impactOnRequest, noticeOnRule } from "./unmodelled.ts";

function requestBehind({ before, after, object }: Change<KubeObject>): UnseenRequest | undefined {
  if (!before || isTerminating(before)) return undefined;
  if (!after || isTerminating(after)) {
    return isPod(object) && disruptionOf(object) === "EvictionByEvictionAPI" ? "eviction" : "deletion";
  }
  if (isPod(after)) return after.spec.nodeName === (before as Pod).spec.nodeName ? undefined : "binding";
  return isScalable(after) && isScalable(before) && after.spec.replicas !== before.spec.replicas ? "scale" : undefined;
}

export function unseenRequests(router: Router): Component {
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
  return { name: "unseen-requests", watches: Object.fromEntries([...SIMULATED_KINDS].map((kind) => [kind, watch])) };
}
