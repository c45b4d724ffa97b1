// Where the model of Autopilot ends.

import type { Pod, PodSpec } from "../../api/shapes/pod.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";

/** Any other label asks for a compute class, an accelerator, Spot or a node pool of the pod's own. */
const ORDINARY_LABEL = /^(?:topology\.)?kubernetes\.io\//;

function specialLabelOf({ nodeSelector = {}, affinity }: PodSpec): string | undefined {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const required = terms
    .flatMap(({ matchExpressions = [] }) => matchExpressions)
    .filter(({ operator }) => operator === "In");
  return [...Object.keys(nodeSelector), ...required.map(({ key }) => key)].find((key) => !ORDINARY_LABEL.test(key));
}

export const autopilotNotices: Component = {
  name: "autopilot",
  start(world) {
    const message =
      "Autopilot is closed source. Its minimums, node sizes and most prices are unconfirmed; settings.autopilot sets them.";
    giveNotice(world, { kind: "assumption", id: "autopilot/figures", message });
  },
  watches: {
    Pod({ before, after }: Change<Pod>, world) {
      const label = !before && after && after.spec.nodeName === undefined && specialLabelOf(after.spec);
      if (!label) return;
      const object = workloadOf(world.store, after);
      const message = `${object} selects nodes by ${label}. Only Autopilot's general-purpose nodes and rules are simulated.`;
      giveNotice(world, {
        kind: "unmodelled",
        id: `autopilot/${label}`,
        message,
        object,
        impact: { effect: "change", workload: object },
      });
    },
  },
};
