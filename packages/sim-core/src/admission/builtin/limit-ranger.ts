import type { FieldOfObject } from "../../api/admission.ts";
import { type Amounts, podLimits, podRequests } from "../../api/pod/resources.ts";
import { exactMillis } from "../../api/quantity.ts";
import { refOf } from "../../api/ref.ts";
import type { LimitRange, LimitRangeItem } from "../../api/shapes/cluster.ts";
import type { KubeObject, Quantity, ResourceList } from "../../api/shapes/meta.ts";
import type { Container, Pod, ResourceRequirements } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { isPod } from "../../api/workload.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { compareText, own } from "../../support/json.ts";
import { aggregated, forbidden, formatAmount } from "../refusal.ts";
import type { AdmissionStep } from "../step.ts";

const NAME = "LimitRanger";

/** The API server takes them in no fixed order; `caveats.ts` says when that matters. */
export const limitRangesIn = (store: StoreReader, namespace: string | undefined): LimitRange[] =>
  store.listIn<LimitRange>("LimitRange", namespace).sort((a, b) => compareText(a.metadata.name, b.metadata.name));

export function containerDefaultsOf({ spec }: LimitRange): Required<ResourceRequirements> {
  const item = spec.limits?.findLast(({ type }) => type === "Container");
  return { requests: item?.defaultRequest ?? {}, limits: item?.default ?? {} };
}

function withDefaultResources(pod: Pod, range: LimitRange): Pod {
  const defaults = containerDefaultsOf(range);
  const filled: string[] = [];
  const fill = (noun: string) => (container: Container) => {
    let { resources } = container;
    for (const side of ["request", "limit"] as const) {
      const given = resources?.[`${side}s`];
      const missing = Object.keys(defaults[`${side}s`]).filter((resource) => own(given, resource) === undefined);
      if (missing.length === 0) continue;
      resources = { ...resources, [`${side}s`]: { ...defaults[`${side}s`], ...given } };
      filled.push(`${missing.sort().join(", ")} ${side} for ${noun} ${container.name}`);
    }
    return resources === container.resources ? container : { ...container, resources };
  };
  const containers = pod.spec.containers.map(fill("container"));
  const initContainers = pod.spec.initContainers?.map(fill("init container"));
  if (filled.length === 0) return pod;
  const note = { "kubernetes.io/limit-ranger": `${NAME} plugin set: ${filled.join("; ")}` };
  return {
    ...pod,
    metadata: { ...pod.metadata, annotations: { ...pod.metadata.annotations, ...note } },
    spec: { ...pod.spec, containers, ...(initContainers && { initContainers }) },
  };
}

const spelled = (amounts: Amounts): ResourceList =>
  Object.fromEntries(Object.entries(amounts).map(([resource, amount]) => [resource, formatAmount(resource, amount)]));

/** The parts of the object that a limit of this type is about. */
function subjectsOf(object: KubeObject, type: LimitRangeItem["type"]): ResourceRequirements[] {
  if (!isPod(object)) {
    return type === "PersistentVolumeClaim"
      ? [{ requests: (object as PersistentVolumeClaim).spec.resources?.requests }]
      : [];
  }
  const { overhead: _, ...spec } = object.spec;
  if (type === "Pod") return [{ requests: spelled(podRequests(spec)), limits: spelled(podLimits(spec)) }];
  return type === "Container" ? [...spec.containers, ...(spec.initContainers ?? [])].map((c) => c.resources ?? {}) : [];
}

type Given = { request?: Quantity; limit?: Quantity };
type Check = (type: string, resource: string, bound: Quantity, given: Given) => string | undefined;

/** `first` must be given, and neither it nor the other side may be beyond the bound. */
function boundFault(head: string, given: Given, first: keyof Given, isBeyond: (amount: bigint) => boolean) {
  if (given[first] === undefined) return `${head}.  No ${first} is specified`;
  const sides = [first, first === "limit" ? "request" : "limit"] as const;
  const side = sides.find((side) => given[side] !== undefined && isBeyond(exactMillis(given[side])));
  return side && `${head}, but ${side} is ${given[side]}`;
}

const CHECKS: Record<"min" | "max" | "maxLimitRequestRatio", Check> = {
  min: (type, resource, bound, given) =>
    boundFault(`minimum ${resource} usage per ${type} is ${bound}`, given, "request", (n) => n < exactMillis(bound)),
  max(type, resource, bound, given) {
    const first = type === "PersistentVolumeClaim" ? "request" : "limit";
    return boundFault(`maximum ${resource} usage per ${type} is ${bound}`, given, first, (n) => n > exactMillis(bound));
  },
  maxLimitRequestRatio(type, resource, bound, given) {
    const head = `${resource} max limit to request ratio per ${type} is ${bound}, but`;
    const [request, limit] = [exactMillis(given.request ?? 0), exactMillis(given.limit ?? 0)];
    if (request === 0n) return `${head} no request is specified or request is 0`;
    if (limit === 0n) return `${head} no limit is specified or limit is 0`;
    const isWithin = limit * 1000n <= request * exactMillis(bound);
    return isWithin ? undefined : `${head} provided ratio is ${(Number(limit) / Number(request)).toFixed(6)}`;
  },
};

function* faultsUnder(range: LimitRange, object: KubeObject): Generator<{ text: string; field: FieldOfObject }> {
  for (const [index, item] of (range.spec.limits ?? []).entries()) {
    for (const { requests, limits } of subjectsOf(object, item.type)) {
      for (const [key, check] of Object.entries(CHECKS)) {
        for (const [resource, bound] of Object.entries(item[key as keyof typeof CHECKS] ?? {})) {
          const text = check(item.type, resource, bound, {
            request: own(requests, resource),
            limit: own(limits, resource),
          });
          if (text) yield { text, field: { object: refOf(range), path: ["spec", "limits", index, key, resource] } };
        }
      }
    }
  }
}

export const limitRanger: AdmissionStep = {
  name: NAME,
  kinds: ["Pod", "PersistentVolumeClaim"],
  reads: ["LimitRange"],
  mutate({ object, oldObject }, { store }) {
    if (oldObject || !isPod(object)) return object;
    return limitRangesIn(store, object.metadata.namespace).reduce(withDefaultResources, object);
  },
  validate({ object, oldObject }, { store }) {
    if (oldObject && isPod(object)) return undefined;
    for (const range of limitRangesIn(store, object.metadata.namespace)) {
      const faults = [...faultsUnder(range, object)];
      if (faults.length === 0) continue;
      const why = {
        rule: "LimitRange",
        kind: "LimitRange" as const,
        waitsOn: [refOf(range)],
        fields: faults.map(({ field }) => field),
      };
      return forbidden(object, aggregated(faults.map(({ text }) => text)), why);
    }
    return undefined;
  },
};
