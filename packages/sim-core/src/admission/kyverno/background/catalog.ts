// The generate and mutate-existing rules of the policies in the cluster.

import type { Ref } from "../../../api/ref.ts";
import { refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { Change, Index } from "../../../engine/component.ts";
import type { World } from "../../../engine/world.ts";
import { compareText } from "../../../support/json.ts";
import { isBackgroundRule, isKyvernoPolicy, type KyvernoRule, POLICY_KINDS, rulesOf } from "../rules.ts";

interface Catalog {
  policies: Map<Ref, KubeObject>;
  /** Worked out on first use after a change. */
  rules?: KyvernoRule[];
}

function track({ ref, after }: Change<KubeObject>, catalog: Catalog): void {
  if (after && isKyvernoPolicy(after)) catalog.policies.set(ref, after);
  else catalog.policies.delete(ref);
  catalog.rules = undefined;
}

const catalogIndex: Index<Catalog> = {
  build({ store }) {
    const policies = POLICY_KINDS.flatMap((kind) => store.list(kind)).filter(isKyvernoPolicy);
    return { policies: new Map(policies.map((policy) => [refOf(policy), policy])) };
  },
  watches: Object.fromEntries(POLICY_KINDS.map((kind) => [kind, track])),
  fork: ({ policies, rules }) => ({ policies: new Map(policies), rules }),
};

export function backgroundRulesIn(world: World): KyvernoRule[] {
  const catalog = world.index(catalogIndex);
  catalog.rules ??= [...catalog.policies]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, policy]) => rulesOf(policy).rules)
    .filter(isBackgroundRule);
  return catalog.rules;
}
