import type { Ref } from "../../api/ref.ts";
import type { NodeClaimSpec, NodeClass } from "../../api/shapes/karpenter.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { entryOf } from "../../support/collections.ts";
import { canonicalJson } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { NodeGroup } from "../cloud/node-group.ts";
import { catalogueOf, type TypeSources } from "./instance-types/catalogue.ts";
import type { InstanceType } from "./instance-types/instance-type.ts";
import type { KarpenterFlags } from "./settings.ts";

/** What a scenario says of Karpenter, beside the objects that a run can change. It is plain data. */
export interface KarpenterInput {
  flags: KarpenterFlags;
  types: TypeSources;
  /** Every pool that the scenario has at any time. */
  poolNames: readonly string[];
  groups: readonly NodeGroup[];
  /** The pools and node classes that the input's nodes come from, before any patch, update or variant. */
  asFound: readonly KubeObject[];
  /** By pool: what the input's nodes were made from, before any patch. */
  launchedFrom: Readonly<Record<string, { spec: NodeClaimSpec; templateHash?: number; nodeClassHash?: number }>>;
  /** The pools whose node class must exist: a dump shows all classes, or the input had theirs. Others' need not. */
  poolsWithNodeClass: readonly string[];
  /** Karpenter's own Deployment, where the input has it. Nothing happens while that has no Ready pod. */
  controller?: Ref;
}

export interface KarpenterConfig extends KarpenterInput {
  /** Nothing is set to happen after this, or an expiry in a month would keep every run going. */
  endsAtMs: number;
  catalogueOf(nodeClassRef: Ref, nodeClass: NodeClass | undefined): readonly InstanceType[];
}

const textOf = memoByIdentity(({ spec, status }: NodeClass) => canonicalJson([spec, status?.subnets]));

export function configOf(input: KarpenterInput, endsAtMs: number): KarpenterConfig {
  const catalogues = new Map<string, InstanceType[]>();
  return {
    ...input,
    endsAtMs,
    catalogueOf: (ref, nodeClass) =>
      entryOf(catalogues, `${ref} ${nodeClass && textOf(nodeClass)}`, () =>
        catalogueOf(input.types, ref, nodeClass, input.flags["vm-memory-overhead-percent"]),
      ),
  };
}
