// Autopilot's nodes on demand: a node group for each machine size in each zone.
import type { AutopilotSettings } from "../../autoscaling/autopilot/settings.ts";
import type { NodeGroup } from "../../provisioning/cloud/node-group.ts";
import { nodeOfMachine } from "./nodes.ts";

const COMMON = { resources: { "ephemeral-storage": "200Gi" }, labels: { "kubernetes.io/arch": "amd64" } };

export function autopilotGroups({ machines, zones, bootTime, maxNodes }: AutopilotSettings): NodeGroup[] {
  return machines.flatMap((machine, position) =>
    [...new Set(zones)].map((zone) => {
      const name = `pool${position + 1}-${zone}`;
      const node = nodeOfMachine(name, { ...machine, ...COMMON, zone });
      return { name, min: 0, max: maxNodes, size: 0, bootTime, costPerHour: 0, node, template: node };
    }),
  );
}
