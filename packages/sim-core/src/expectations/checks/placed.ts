import * as z from "zod";
import { hasKubelet } from "../../controllers/nodes/liveness.ts";
import { countOrPercentField, selectorField } from "../../objects/field-schemas.ts";
import { scaledValue } from "../../objects/int-or-percent.ts";
import { foldedNames } from "../../objects/phrases.ts";
import { nodeRef, refOf } from "../../objects/ref.ts";
import { matchesSelector } from "../../objects/selector.ts";
import { formatSelector } from "../../objects/selector-text.ts";
import type { Pod } from "../../objects/shapes/pod.ts";
import { judgeMembersAtClose } from "../at-close.ts";
import { defineCheck, held, violated } from "../check.ts";
import { runsToCompletion } from "../members.ts";
import { targetField } from "../target.ts";

const nodesOf = (pods: readonly Pod[]) => foldedNames(new Set(pods.map(({ spec }) => spec.nodeName!)));

export const placed = defineCheck({
  schema: z.strictObject({
    target: targetField,
    nodeSelector: selectorField.default({}),
    atLeast: countOrPercentField.default("100%"),
  }),
  monitor: ({ target, nodeSelector, atLeast }, window) =>
    judgeMembersAtClose(target, window, ({ subject, pods, wanted }, world) => {
      const { store } = world;
      // The API goes on calling a pod Running when its node is down.
      const running = pods.filter(
        (pod) => pod.status.phase === "Running" && hasKubelet(world, refOf(pod), pod.spec.nodeName!),
      );
      const isThere = ({ spec }: Pod) => {
        const node = store.get(nodeRef(spec.nodeName!));
        return node !== undefined && matchesSelector(nodeSelector, node.metadata.labels);
      };
      const hasRunElsewhere = (pod: Pod) => pod.status.phase === "Succeeded" && !isThere(pod);
      const strays =
        pods.length + wanted === 0 && runsToCompletion(subject) ? store.podsOf(subject).filter(hasRunElsewhere) : [];
      if (strays.length > 0) return violated(`${subject} has finished, and ran on ${nodesOf(strays)}`);
      const elsewhere = running.filter((pod) => !isThere(pod));
      const there = running.length - elsewhere.length;
      const total = Math.max(wanted, pods.length);
      const needed = scaledValue(atLeast, total, "up");
      const labels = formatSelector(nodeSelector);
      const fact = `${subject}: ${there} of ${total} run${labels && ` on nodes with ${labels}`}`;
      if (there >= needed) return held(fact);
      const reasons = [
        elsewhere.length > 0 && `${elsewhere.length} on ${nodesOf(elsewhere)}`,
        total > running.length && `${total - running.length} not running`,
        needed !== total && `${needed} needed`,
      ];
      return violated([fact, ...reasons.filter(Boolean)].join("; "));
    }),
});
