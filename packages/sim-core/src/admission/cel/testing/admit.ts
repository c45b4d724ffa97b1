// Runs the CEL policies of a small cluster on one request, with no chain around them.

import { withDefaults } from "../../../api/defaults/defaults.ts";
import { refOf } from "../../../api/ref.ts";
import { Store } from "../../../engine/state/store.ts";
import { celEngine } from "../engine.ts";

export function contextOf(objects = []) {
  const store = new Store();
  for (const object of objects) store.replace(object.kind, refOf(object), object);
  return { store, unixMs: Date.UTC(2025, 5, 1) };
}

export function admit(cluster, given, request = {}) {
  const context = contextOf(cluster);
  const policies = cluster.flatMap((object) => celEngine.compile(object) ?? []);
  const outcomes = [];
  let object = withDefaults(given);
  for (const phase of ["mutate", "validate"]) {
    for (const policy of policies) {
      outcomes.push(...policy[phase]({ operation: "CREATE", object, ...request }, context));
      object = outcomes.findLast(({ patched }) => patched)?.patched ?? object;
    }
  }
  const denial = outcomes.find(({ denies }) => denies)?.message;
  return { object, denial, outcomes, policies, results: outcomes.map(({ result }) => result) };
}
