// Turns what a simulation planned into machines: the provider buys the cheapest that is allowed and in stock.

import { KARPENTER_FINALIZER, NODE_POOL_LABEL, SPOT } from "../../../api/karpenter-names.ts";
import type { Amounts } from "../../../api/pod/resources.ts";
import { quantityOf } from "../../../api/quantity.ts";
import { nodeRef } from "../../../api/ref.ts";
import type { NodeClass } from "../../../api/shapes/karpenter.ts";
import type { Labels, ResourceList } from "../../../api/shapes/meta.ts";
import type { Node } from "../../../api/shapes/node.ts";
import { HOSTNAME_LABEL, NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION } from "../../../api/well-known.ts";
import { giveNotice } from "../../../engine/notices.ts";
import type { World } from "../../../engine/world.ts";
import { entryOf } from "../../../support/collections.ts";
import { counted } from "../../../support/phrases.ts";
import { freeNodeNames } from "../../cloud/node-names.ts";
import { type InstanceType, type Offering, offeringsOf, unansweredBy } from "../instance-types/instance-type.ts";
import { markUnavailable, soldOutIn } from "../instance-types/stock.ts";
import { nodeClaims, placeInNameOrder } from "../node-claims.ts";
import {
  expireAfterMsOf,
  gracePeriodMsOf,
  nodeClassHashOf,
  nodeClassRefOf,
  poolRef,
  templateHashOf,
} from "../node-pool.ts";
import { describeAmounts } from "../scheduling/amounts.ts";
import type { ClusterState } from "../scheduling/cluster-state.ts";
import { limitsLeft } from "../scheduling/limits.ts";
import type { NewClaim } from "../scheduling/new-claim.ts";
import {
  allowsAbsence,
  formatRequirement,
  isWellKnownLabel,
  type Requirement,
  Requirements,
} from "../scheduling/requirements.ts";
import type { Template } from "../scheduling/templates.ts";
import { awaitRegistration } from "./registration.ts";

/** A NodeClaim before its launch, as plain data. */
export interface Purchase {
  pool: string;
  requirements: readonly Requirement[];
  types: readonly string[];
  podCount: number;
  demand: Amounts;
}

interface Offer {
  type: InstanceType;
  offering: Offering;
}

export const purchaseOf = ({
  template,
  requirements,
  types,
  pods,
  demand,
}: Pick<NewClaim, "template" | "requirements" | "types" | "pods" | "demand">): Purchase => ({
  pool: template.name,
  requirements: [...requirements].filter(({ key }) => key !== HOSTNAME_LABEL),
  types: types.map(({ name }) => name),
  podCount: pods.length,
  demand,
});

/** A pool that is already past a limit launches nothing, not even a replacement. */
export const isOverLimit = ({ nodes }: ClusterState, { pool }: Template): boolean =>
  Object.values(limitsLeft(pool, nodes)).some((left) => left < 0);

/** Cheapest first. One request is for one capacity type: spot, where that is allowed and no dearer. */
function offersFor({ offered }: Template, names: readonly string[], requirements: Requirements): Offer[] {
  const wanted = new Set(names);
  const offers = offered
    .filter(({ name }) => wanted.has(name))
    .flatMap((type) => offeringsOf(type, requirements).map((offering) => ({ type, offering })))
    .sort((a, b) => a.offering.price - b.offering.price);
  return offers.filter(({ offering }) => offering.capacityType === offers[0]!.offering.capacityType);
}

function buy(world: World, name: string, offers: readonly Offer[]): Offer | undefined {
  const isSoldOut = soldOutIn(world);
  const isInStock = ({ type, offering }: Offer) => !isSoldOut({ ...offering, instanceType: type.name });
  const first = offers.find(isInStock);
  for (const offer of offers)
    if (!isInStock(offer) && offer.offering.price <= (first?.offering.price ?? Infinity))
      markUnavailable(world, offer.type.name, offer.offering);
  const equals = offers.filter(
    (offer) => offer.type === first?.type && offer.offering.price === first.offering.price && isInStock(offer),
  );
  return first && world.choose("tie", `zone of ${name}`, equals, ({ offering }) => offering.zone);
}

/** For a label that the machine itself does not settle. */
function drawnLabels(world: World, name: string, requirements: readonly Requirement[]): Labels {
  const draw = ({ key, complement, values, least, most }: Requirement) =>
    complement ? String(least ?? most ?? 0) : world.choose("tie", `${key} of ${name}`, values, String);
  return Object.fromEntries(requirements.filter((one) => !allowsAbsence(one)).map((one) => [one.key, draw(one)]));
}

export const resourceListOf = (amounts: Amounts): ResourceList =>
  Object.fromEntries(Object.entries(amounts).map(([resource, amount]) => [resource, quantityOf(resource, amount)]));

/** The node as it will be when it has started. */
export function nodeOfOffer(
  name: string,
  { pool }: Pick<Template, "pool">,
  { type, offering }: Offer,
  labels: Labels,
): Node {
  const { metadata, spec } = pool.spec.template;
  const price = String(offering.billedPrice ?? offering.price);
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name,
      labels: { ...labels, ...type.labels, ...offering.labels, [HOSTNAME_LABEL]: name },
      annotations: {
        ...metadata?.annotations,
        [NODE_GROUP_ANNOTATION]: pool.metadata.name,
        [NODE_COST_ANNOTATION]: price,
      },
      finalizers: [KARPENTER_FINALIZER],
    },
    spec: { taints: spec.taints },
    status: { capacity: resourceListOf(type.capacity), allocatable: resourceListOf(type.allocatable) },
  };
}

const describeOffer = ({ type, offering: { capacityType, zone, price, isEstimate } }: Offer) =>
  `${type.name} ${capacityType} in ${zone} at ${isEstimate ? "an estimated " : ""}${Number(price.toPrecision(4))} an hour`;

function whyBought(offer: Offer, offers: readonly Offer[], { podCount, demand, types }: Purchase): string {
  const passedOver = offers.findIndex(({ type }) => type === offer.type) > 0 ? " still in stock" : "";
  const next = offers.slice(offers.indexOf(offer)).find(({ type }) => type !== offer.type);
  const rank =
    types.length > 1 ? `the cheapest${passedOver} of the ${types.length} allowed types` : "the only allowed type";
  const load =
    podCount > 0
      ? ` with room for ${counted(podCount, "pod")}${demand.pods! > podCount ? " and the DaemonSets" : ""} (${describeAmounts(demand)})`
      : "";
  return `${describeOffer(offer)}, ${rank}${load}${next ? `; next was ${describeOffer(next)}` : ""}`;
}

function stateGuesses(world: World, { name }: Template, { type, offering }: Offer, requirements: Requirements): void {
  for (const requirement of unansweredBy(type, requirements)) {
    const message = `A node of NodePool ${name} needs ${formatRequirement(requirement)}, and it is not known which types have that; ${type.name} is assumed to have it. Include the JSON of aws ec2 describe-instance-types, or give the label under instanceTypes.`;
    giveNotice(world, {
      kind: "unmodelled",
      id: `karpenter/instance-types/${name}`,
      message,
      impact: { effect: "nodes" },
    });
  }
  if (!offering.isEstimate) return;
  const message = `Prices are estimates: on-demand as in us-east-1, and ${SPOT} at 40% of that. They decide which types Karpenter buys, and what the run costs.`;
  giveNotice(world, { kind: "assumption", id: "karpenter/estimated-prices", message });
}

function launchOne(
  { world }: ClusterState,
  template: Template,
  purchase: Purchase,
  name: string,
  purpose: string,
): Node | undefined {
  const { pool } = template;
  const requirements = Requirements.NONE.and(purchase.requirements);
  const offers = offersFor(template, purchase.types, requirements);
  const offer = buy(world, name, offers);
  if (!offer) {
    const message = `creating instance, insufficient capacity for ${offers[0]?.offering.capacityType ?? "any"} machines of ${counted(purchase.types.length, "type")}`;
    world.report({ type: "Warning", reason: "InsufficientCapacityError", object: poolRef(template.name), message });
    return undefined;
  }
  stateGuesses(world, template, offer, requirements);
  const open = purchase.requirements.filter(({ key }) => !isWellKnownLabel(key) || key === NODE_POOL_LABEL);
  const node = nodeOfOffer(
    name,
    template,
    offer,
    drawnLabels(world, name, [...open, ...unansweredBy(offer.type, requirements)]),
  );
  const message = `${purpose}: ${whyBought(offer, offers, purchase)}`;
  const cause = world.report({ type: "Note", reason: "Launched", object: nodeRef(name), message });
  const { spec } = pool.spec.template;
  const nodeClass = world.store.get<NodeClass>(nodeClassRefOf(pool));
  placeInNameOrder(world, name);
  nodeClaims.set(world, name, {
    pool: template.name,
    booting: node,
    startupTaints: spec.startupTaints ?? [],
    createdAtMs: world.nowMs,
    expireAfterMs: expireAfterMsOf(spec),
    gracePeriodMs: gracePeriodMsOf(spec),
    templateHash: templateHashOf(pool),
    nodeClassHash: nodeClass && nodeClassHashOf(nodeClass),
    cause,
  });
  return node;
}

/** Gives the name of each purchase's node; undefined where none could be had. `purpose` follows "bought". */
export function launch(state: ClusterState, purchases: readonly Purchase[], purpose: string): (string | undefined)[] {
  const { world, config } = state;
  const names = new Map<string, Generator<string, never>>();
  const usable = new Map(
    state.templates().flatMap((template) => (isOverLimit(state, template) ? [] : [[template.name, template]])),
  );
  const nodes = purchases.map((purchase) => {
    const template = usable.get(purchase.pool);
    const free = entryOf(names, purchase.pool, () =>
      freeNodeNames(world, purchase.pool, (name) => nodeClaims.get(world, name) !== undefined),
    );
    return template && launchOne(state, template, purchase, free.next().value, purpose);
  });
  awaitRegistration(
    world,
    config.flags,
    nodes.filter((node) => node !== undefined),
  );
  return nodes.map((node) => node?.metadata.name);
}
