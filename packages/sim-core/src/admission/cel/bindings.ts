import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { byName } from "./params.ts";
import { bindingSpec, readSpec, validatingBindingSpec } from "./specs.ts";

/** Throws `InputError` for a broken one. */
export const readBinding = memoByIdentity((binding: KubeObject) => {
  const schema = binding.kind.startsWith("Validating") ? validatingBindingSpec : bindingSpec;
  return { name: binding.metadata.name, ...readSpec(schema, binding.spec, refOf(binding)) };
});

export type Binding = ReturnType<typeof readBinding>;

export const bindingsOf = ({ kind, metadata }: KubeObject, store: StoreReader): Binding[] =>
  store
    .list<KubeObject>(`${kind}Binding`)
    .sort(byName)
    .map(readBinding)
    .filter(({ policyName }) => policyName === metadata.name);
