// The ConfigMap in which the Cluster Autoscaler reports on its groups.

import { parse } from "yaml";
import * as z from "zod";
import type { ConfigMap } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { MOST_NODES } from "../limits.ts";

export const STATUS_NAME = "cluster-autoscaler-status";

const count = z.int().min(0);
const groupSchema = z.object({
  name: z.string().min(1),
  health: z.object({
    minSize: count.max(MOST_NODES),
    maxSize: count,
    nodeCounts: z.object({ registered: z.object({ total: count }) }).optional(),
  }),
  scaleUp: z.object({ status: z.string().optional() }).optional(),
});
const statusSchema = z.object({ nodeGroups: z.array(groupSchema) });

export type ReportedGroup = z.output<typeof groupSchema>;

export const isAutoscalerStatus = (object: KubeObject): object is ConfigMap =>
  object.kind === "ConfigMap" &&
  (object.metadata.name === STATUS_NAME ||
    object.metadata.annotations?.["cluster-autoscaler.kubernetes.io/last-updated"] !== undefined);

/** Empty for a text that cannot be read, such as the prose of releases before 1.30. */
export function groupsInStatus({ data }: ConfigMap): ReportedGroup[] {
  try {
    return statusSchema.parse(parse(data?.status ?? "", { logLevel: "error" })).nodeGroups;
  } catch {
    return [];
  }
}
