// Karpenter reasons about nodes that do not exist yet, so a label has a set of possible values rather than one.

import { CAPACITY_TYPE_LABEL, NODE_POOL_LABEL } from "../../../api/karpenter-names.ts";
import type { PoolRequirement } from "../../../api/shapes/karpenter.ts";
import type { Labels } from "../../../api/shapes/meta.ts";
import {
  ARCH_LABEL,
  HOSTNAME_LABEL,
  INSTANCE_TYPE_LABEL,
  OS_LABEL,
  REGION_LABEL,
  ZONE_LABEL,
} from "../../../api/well-known.ts";
import { memoByIdentity } from "../../../support/memo.ts";

/** The values that one label may have. */
export interface Requirement {
  key: string;
  /** `values` are then the ones that it may not have. */
  complement: boolean;
  values: readonly string[];
  /** Inclusive bounds of a complement. */
  least?: number;
  most?: number;
  minValues?: number;
}

const ALIASES = new Map([
  ["failure-domain.beta.kubernetes.io/zone", ZONE_LABEL],
  ["failure-domain.beta.kubernetes.io/region", REGION_LABEL],
  ["topology.ebs.csi.aws.com/zone", ZONE_LABEL],
  ["beta.kubernetes.io/arch", ARCH_LABEL],
  ["beta.kubernetes.io/os", OS_LABEL],
  ["beta.kubernetes.io/instance-type", INSTANCE_TYPE_LABEL],
]);

const STANDARD_LABELS = new Set([
  NODE_POOL_LABEL,
  CAPACITY_TYPE_LABEL,
  ZONE_LABEL,
  REGION_LABEL,
  INSTANCE_TYPE_LABEL,
  ARCH_LABEL,
  OS_LABEL,
  "node.kubernetes.io/windows-build",
]);
const PROVIDER_LABEL =
  /^(?:karpenter\.k8s\.aws|eks\.amazonaws\.com)\/(?:instance-|capacity-reservation-|compute-type)|^karpenter\.azure\.com\/sku-|^topology\.k8s\.aws\//;

/** The provider sets it, so a pod may ask for it though its pool says nothing of it. */
export const isWellKnownLabel = (key: string): boolean => STANDARD_LABELS.has(key) || PROVIDER_LABEL.test(key);

export const oneOf = (key: string, values: readonly string[]): Requirement => ({
  key: ALIASES.get(key) ?? key,
  complement: false,
  values,
});

function requirementOf({ key, operator, values = [], minValues }: PoolRequirement): Requirement {
  const any = { ...oneOf(key, []), complement: true, minValues };
  const bound = Number(values[0]);
  switch (operator) {
    case "In":
      return { ...any, complement: false, values };
    case "NotIn":
      return { ...any, values };
    case "Exists":
      return any;
    case "DoesNotExist":
      return { ...any, complement: false };
    case "Gt":
    case "Gte":
      return { ...any, least: operator === "Gt" ? bound + 1 : bound };
    default:
      return { ...any, most: operator === "Lt" ? bound - 1 : bound };
  }
}

export function allows({ complement, values, least, most }: Requirement, value: string): boolean {
  if (values.includes(value) === complement) return false;
  if (least === undefined && most === undefined) return true;
  return /^[+-]?\d+$/.test(value) && Number(value) >= (least ?? -Infinity) && Number(value) <= (most ?? Infinity);
}

/** `NotIn` and `DoesNotExist`. */
export const allowsAbsence = ({ complement, values }: Requirement): boolean => complement === values.length > 0;

export const onlyValueOf = ({ complement, values }: Requirement): string | undefined =>
  !complement && values.length === 1 ? values[0] : undefined;

const isEmpty = ({ complement, values }: Requirement) => !complement && values.length === 0;

const tighter = (pick: (...bounds: number[]) => number, a?: number, b?: number) =>
  a === undefined || b === undefined ? (a ?? b) : pick(a, b);

/** `a` itself where `b` takes nothing from it. */
function intersect(a: Requirement, b: Requirement): Requirement {
  const { key } = a;
  const minValues = tighter(Math.max, a.minValues, b.minValues);
  if (a.complement && b.complement) {
    const [least, most] = [tighter(Math.max, a.least, b.least), tighter(Math.min, a.most, b.most)];
    if ((least ?? -Infinity) > (most ?? Infinity)) return { key, complement: false, values: [], minValues };
    return { key, complement: true, values: [...new Set([...a.values, ...b.values])], least, most, minValues };
  }
  const [listing, other] = a.complement ? [b, a] : [a, b];
  const values = listing.values.filter((value) => allows(other, value));
  const isUnchanged = listing === a && values.length === a.values.length && minValues === a.minValues;
  return isUnchanged ? a : { key, complement: false, values, minValues };
}

const MOST_VALUES_SHOWN = 5;

/** As Karpenter's events spell it. */
export function formatRequirement({ key, complement, values, least, most, minValues }: Requirement): string {
  const shown = values.toSorted();
  const others = shown.splice(MOST_VALUES_SHOWN).length;
  const list = `${complement ? "NotIn" : "In"} [${shown.join(" ")}${others > 0 ? ` and ${others} others` : ""}]`;
  const rule = values.length > 0 ? list : complement ? "Exists" : "DoesNotExist";
  const bounds = [least !== undefined && `>=${least}`, most !== undefined && `<=${most}`];
  return [key, rule, ...bounds, minValues && `minValues ${minValues}`].filter(Boolean).join(" ");
}

/** At most one for each label. Immutable. */
export class Requirements implements Iterable<Requirement> {
  static readonly NONE = new Requirements(new Map());
  static readonly ofLabels = memoByIdentity(
    (labels: Labels): Requirements =>
      Requirements.NONE.and(Object.entries(labels).map(([key, value]) => oneOf(key, [value]))),
  );

  static of(written: readonly PoolRequirement[] = []): Requirements {
    return Requirements.NONE.and(written.map(requirementOf));
  }

  readonly #byKey: ReadonlyMap<string, Requirement>;

  private constructor(byKey: ReadonlyMap<string, Requirement>) {
    this.#byKey = byKey;
  }

  [Symbol.iterator](): Iterator<Requirement> {
    return this.#byKey.values();
  }

  get(key: string): Requirement | undefined {
    return this.#byKey.get(key);
  }

  allows(key: string, value: string): boolean {
    const own = this.#byKey.get(key);
    return !own || allows(own, value);
  }

  /** Itself where the others add nothing. */
  and(others: Iterable<Requirement>): Requirements {
    let byKey: Map<string, Requirement> | undefined;
    for (const other of others) {
      const own = (byKey ?? this.#byKey).get(other.key);
      const both = own ? intersect(own, other) : other;
      if (both === own) continue;
      byKey ??= new Map(this.#byKey);
      byKey.set(other.key, both);
    }
    return byKey ? new Requirements(byKey) : this;
  }

  /** With that one in place of its own for the label. */
  with(requirement: Requirement): Requirements {
    return new Requirements(new Map(this.#byKey).set(requirement.key, requirement));
  }

  /** The first of the wanted that no such node can meet. `isOpen` tells which labels it may get without having them. */
  unmet(wanted: Iterable<Requirement>, isOpen?: (key: string) => boolean): Requirement | undefined {
    for (const other of wanted) {
      const own = this.#byKey.get(other.key);
      const isMet = own
        ? !isEmpty(intersect(own, other)) || (allowsAbsence(own) && allowsAbsence(other))
        : allowsAbsence(other) || isOpen?.(other.key);
      if (!isMet) return other;
    }
    return undefined;
  }

  toString(): string {
    return [...this]
      .filter(({ key }) => key !== HOSTNAME_LABEL)
      .map(formatRequirement)
      .sort()
      .join(", ");
  }
}
