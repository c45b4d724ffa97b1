import * as z from "zod";
import { countField } from "../../api/field-schemas.ts";
import { nodeRef } from "../../api/ref.ts";
import { allowsNode } from "../../api/selector.ts";
import type { Node } from "../../api/shapes/node.ts";
import { blockingTaint } from "../../api/taints.ts";
import type { Change } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { compareText, own } from "../../support/json.ts";
import { counted, listed } from "../../support/phrases.ts";
import { judgePodsAtClose } from "../at-close.ts";
import { defineCheck, held, type Judgement, violated } from "../check.ts";
import { targetField } from "../target.ts";
import { isOnLiveNode, podsWithoutNode, type TargetPods } from "../target-pods.ts";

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
      "this check has no limits\nGive maxSkew, minDomains or both.",
    ),
  monitor({ target, topologyKey, maxSkew = Number.POSITIVE_INFINITY, minDomains }, window) {
    const hadSeveralDomains = window.table<true>("had-several-domains");
    const domainOf = (node: Node | undefined) => own(node?.metadata.labels, topologyKey);
    const hasOtherDomain = ({ store }: World, domain: string) =>
      store.list<Node>("Node").some((node) => (domainOf(node) ?? domain) !== domain);

    function nodeChanged({ before, after }: Change<Node>, world: World): void {
      const domain = domainOf(before);
      if (domain === undefined || domain === domainOf(after) || hadSeveralDomains.get(world, "")) return;
      if (hasOtherDomain(world, domain)) hadSeveralDomains.set(world, "", true);
    }

    function eligibleDomains({ pods }: TargetPods, { store }: World): string[] {
      const specs = [...new Map(pods.map(({ spec }) => [spec.containers, spec])).values()];
      return store
        .list<Node>("Node")
        .filter((node) => specs.some((spec) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations)))
        .flatMap((node) => domainOf(node) ?? []);
    }

    function judge(members: TargetPods, world: World): Judgement {
      const { subject, pods, runsToCompletion } = members;
      const bound = pods.filter((pod) => isOnLiveNode(world, pod));
      const unplaced = podsWithoutNode(members, world);
      if (bound.length === 0 && unplaced > 0) return violated(`${subject} has no pod on a node that is up`);
      if (runsToCompletion && target.by === "all" && unplaced === 0) return held(`each pod of ${subject} has a node`);
      const counts = new Map(eligibleDomains(members, world).map((domain) => [domain, 0]));
      for (const { spec } of bound) {
        const domain = domainOf(world.store.get<Node>(nodeRef(spec.nodeName!)));
        if (domain === undefined)
          return violated(`${subject} has a pod on ${spec.nodeName}, which lacks ${topologyKey}`);
        counts.set(domain, (counts.get(domain) ?? 0) + 1);
      }
      const fullestFirst = [...counts].sort(([a, inA], [b, inB]) => inB - inA || compareText(a, b));
      const skew = (fullestFirst[0]?.[1] ?? 0) - (fullestFirst.at(-1)?.[1] ?? 0);
      const used = fullestFirst.filter(([, count]) => count > 0).length;
      const places = fullestFirst.map(([domain, count]) => `${count} in ${domain}`);
      const layout = `${subject} has ${listed(places, MOST_DOMAINS_LISTED) || "no pod"}`;
      if (unplaced > 0) return violated(`${layout}, and ${unplaced} without a node that is up`);
      if (skew > maxSkew) return violated(`${layout}: skew ${skew}, at most ${maxSkew} allowed`);
      if (used < (minDomains ?? 0)) return violated(`${layout}: ${counted(used, "domain")}, ${minDomains} needed`);
      // With one domain the skew is 0, however the pods lie.
      const isLastDomain =
        counts.size === 1 && (hadSeveralDomains.get(world, "") || hasOtherDomain(world, fullestFirst[0]![0]));
      if (isLastDomain && bound.length > 1 && minDomains === undefined)
        return violated(`${layout}: only one domain is left for these pods; set minDomains: 1 to accept that`);
      return held(layout);
    }

    return { ...judgePodsAtClose(target, judge), watches: { Node: nodeChanged } };
  },
});
