import * as z from "zod";
import { countOrPercentField, selectorField } from "../../api/field-schemas.ts";
import { scaledValue } from "../../api/int-or-percent.ts";
import { nodeRef } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import { formatSelector } from "../../api/selector-text.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { foldedNames } from "../../support/phrases.ts";
import { judgePodsAtClose } from "../at-close.ts";
import { defineCheck, held, violated } from "../check.ts";
import { targetField } from "../target.ts";
import { isOnLiveNode } from "../target-pods.ts";

const nodesOf = (pods: readonly Pod[]) => foldedNames(new Set(pods.map(({ spec }) => spec.nodeName!)));

export const placed = defineCheck({
  schema: z.strictObject({
    target: targetField,
    nodeSelector: selectorField.default({}),
    atLeast: countOrPercentField.default("100%"),
  }),
  monitor: ({ target, nodeSelector, atLeast }) =>
    judgePodsAtClose(target, ({ subject, pods, wanted, runsToCompletion }, world) => {
      const { store } = world;
      // A CronJob may be caught just as it starts a pod.
      const running = pods.filter(
        (pod) => isOnLiveNode(world, pod) && (runsToCompletion || pod.status.phase === "Running"),
      );
      const isThere = ({ spec }: Pod) => {
        const node = store.get(nodeRef(spec.nodeName!));
        return node !== undefined && matchesSelector(nodeSelector, node.metadata.labels);
      };
      const elsewhere = running.filter((pod) => !isThere(pod));
      const there = running.length - elsewhere.length;
      const total = Math.max(wanted, pods.length);
      const needed = scaledValue(atLeast, total, "up");
      const labels = formatSelector(nodeSelector);
      const verb = pods[0]?.status.phase === "Succeeded" ? "ran" : "run";
      const fact = `${subject}: ${there} of ${total} ${verb}${labels && ` on nodes with ${labels}`}`;
      if (there >= needed) return held(fact);
      const reasons = [
        elsewhere.length > 0 && `${elsewhere.length} on ${nodesOf(elsewhere)}`,
        total > running.length && `${total - running.length} not running`,
        needed !== total && `${needed} needed`,
      ];
      return violated([fact, ...reasons.filter(Boolean)].join("; "));
    }),
});
