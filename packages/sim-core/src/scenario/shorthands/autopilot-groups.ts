// Autopilot's nodes on demand: a node group for each machine size in each zone.
import type { AutopilotSettings } from "../../autoscaling/autopilot/settings.ts";
import type { NodeGroup } from "../../autoscaling/cluster/node-group.ts";
import { deepFreeze } from "../../objects/json.ts";
import type { Scenario } from "../scenario.ts";
import { nodeOfMachine } from "./nodes.ts";

const COMMON = { resources: { "ephemeral-storage": "200Gi" }, labels: { "kubernetes.io/arch": "amd64" } };

function groupsOf({ machines, zones, bootTime, maxNodes }: AutopilotSettings): NodeGroup[] {
  return machines.flatMap((machine, position) =>
    [...new Set(zones)].map((zone) => {
      const name = `pool${position + 1}-${zone}`;
      const node = nodeOfMachine(name, { ...machine, ...COMMON, zone });
      return { name, min: 0, max: maxNodes, size: 0, bootTimeMs: bootTime, costPerHour: 0, node, template: node };
    }),
  );
}

/** A scenario's own node groups take their place. */
export function withAutopilotNodes(scenario: Scenario): Scenario {
  const { autopilot } = scenario.settings;
  if (!autopilot || scenario.nodeGroups.length > 0) return scenario;
  const notices = scenario.notices.filter(({ id }) => id !== "input/no-nodes");
  return { ...scenario, nodeGroups: deepFreeze(groupsOf(autopilot)), notices };
}
