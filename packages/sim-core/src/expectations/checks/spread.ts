import * as z from "zod";
import { countField } from "../../objects/field-schemas.ts";
import { compareText, own } from "../../objects/json.ts";
import { counted, listed } from "../../objects/phrases.ts";
import { nodeRef } from "../../objects/ref.ts";
import { allowsNode } from "../../objects/selector.ts";
import type { Node } from "../../objects/shapes/node.ts";
import { blockingTaint } from "../../objects/taints.ts";
import { judgeMembersAtClose } from "../at-close.ts";
import { defineCheck, held, violated } from "../check.ts";
import { targetField } from "../target.ts";

const MOST_DOMAINS_LISTED = 6;

/** A domain counts if it holds one of the pods, or has a node that their affinity and tolerations allow. */
export const spread = defineCheck({
  schema: z
    .strictObject({
      target: targetField,
      topologyKey: z.string().min(1),
      maxSkew: countField.optional(),
      minDomains: countField.optional(),
    })
    .refine(
      ({ maxSkew, minDomains }) => maxSkew !== undefined || minDomains !== undefined,
      "this spread has no bound\nGive maxSkew, minDomains or both.",
    ),
  monitor: ({ target, topologyKey, maxSkew = Number.POSITIVE_INFINITY, minDomains = 0 }, window) =>
    judgeMembersAtClose(target, window, ({ subject, pods, wanted }, { store }) => {
      const bound = pods.filter(({ spec }) => spec.nodeName !== undefined);
      if (bound.length === 0 && wanted > 0) return violated(`${subject} has no pod on a node`);
      const domainOf = (node: Node | undefined) => own(node?.metadata.labels, topologyKey);
      const specs = [...new Map(pods.map(({ spec }) => [spec.containers, spec])).values()];
      const counts = new Map<string, number>();
      for (const node of store.list<Node>("Node")) {
        const domain = domainOf(node);
        const isEligible = specs.some((spec) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations));
        if (domain !== undefined && isEligible) counts.set(domain, 0);
      }
      for (const { spec } of bound) {
        const domain = domainOf(store.get<Node>(nodeRef(spec.nodeName!)));
        if (domain === undefined)
          return violated(`${subject} has a pod on ${spec.nodeName}, which lacks ${topologyKey}`);
        counts.set(domain, (counts.get(domain) ?? 0) + 1);
      }
      const fullestFirst = [...counts].sort(([a, inA], [b, inB]) => inB - inA || compareText(a, b));
      const skew = (fullestFirst[0]?.[1] ?? 0) - (fullestFirst.at(-1)?.[1] ?? 0);
      const used = fullestFirst.filter(([, count]) => count > 0).length;
      const places = fullestFirst.map(([domain, count]) => `${count} in ${domain}`);
      const unplaced = wanted > bound.length ? ` (and ${wanted - bound.length} on no node)` : "";
      const layout = `${subject} has ${listed(places, MOST_DOMAINS_LISTED) || "no pod"}${unplaced}`;
      if (skew > maxSkew) return violated(`${layout}: skew ${skew}, at most ${maxSkew} allowed`);
      if (used < minDomains) return violated(`${layout}: ${counted(used, "domain")}, ${minDomains} needed`);
      return held(layout);
    }),
});
