// The traces of a node autoscaler whose configuration is not in the input. A managed node group's label is none.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import type { Notice } from "../../engine/notices.ts";
import { isAutoscalerDeployment } from "../../provisioning/cluster-autoscaler/deployment.ts";
import { isAutoscalerStatus } from "../cluster-autoscaler/status.ts";

interface Autoscaler {
  id: string;
  name: string;
}

const CLUSTER_AUTOSCALER: Autoscaler = { id: "autoscaler/node-groups", name: "the Cluster Autoscaler" };

function provisionerOf({ metadata: { name, labels = {}, ownerReferences } }: Node): Autoscaler | undefined {
  const pool = labels["karpenter.sh/nodepool"] ?? labels["karpenter.sh/provisioner-name"];
  const computeType = labels["eks.amazonaws.com/compute-type"];
  const id = `karpenter/${pool ?? "node-claims"}`;
  if (computeType === "auto") return { id, name: "EKS Auto Mode" };
  if (computeType === "fargate") return { id: "autoscaler/fargate", name: "Fargate" };
  if (pool || labels["karpenter.sh/capacity-type"] || ownerReferences?.some(({ kind }) => kind === "NodeClaim"))
    return { id, name: "Karpenter" };
  if (name.startsWith("gk3-")) return { id: "autoscaler/autopilot", name: "GKE Autopilot" };
  if (labels["cloud.google.com/gke-nodepool"]?.startsWith("nap-"))
    return { id: "autoscaler/auto-provisioning", name: "GKE's node auto-provisioning" };
  return undefined;
}

function showsClusterAutoscaler(object: KubeObject): boolean {
  const { name, annotations } = object.metadata;
  if (object.kind === "ConfigMap") return isAutoscalerStatus(object) || name === "cluster-autoscaler-priority-expander";
  if (object.kind === "Deployment") return name.endsWith("cluster-autoscaler") || isAutoscalerDeployment(object);
  return (
    object.kind === "Node" &&
    (Object.keys(annotations ?? {}).some((key) => key.startsWith("cluster-autoscaler.kubernetes.io/")) ||
      ((object as Node).spec?.taints ?? []).some(({ key }) => key.endsWith("ClusterAutoscaler")))
  );
}

function autoscalerBehind(object: KubeObject, hasProvisioner: boolean): Autoscaler | undefined {
  const isUngrouped = object.kind === "Node" && !object.metadata.annotations?.[NODE_GROUP_ANNOTATION];
  const provisioner = isUngrouped ? provisionerOf(object as Node) : undefined;
  return provisioner ?? (!hasProvisioner && showsClusterAutoscaler(object) ? CLUSTER_AUTOSCALER : undefined);
}

export const noticesOnNodeAutoscalers = (objects: readonly KubeObject[], hasProvisioner: boolean): Notice[] =>
  objects.flatMap((object): Notice[] => {
    const autoscaler = autoscalerBehind(object, hasProvisioner);
    if (!autoscaler) return [];
    const ref = refOf(object);
    const mend = autoscaler.id.startsWith("karpenter/")
      ? "Add its karpenter.sh/v1 NodePools to the input."
      : "Describe its nodes under nodeGroups.";
    const message = `${ref} shows that ${autoscaler.name} adds and removes nodes here, which is not simulated. ${mend}`;
    const impact = { effect: "nodes", preexisting: true } as const;
    return [{ kind: "unmodelled", id: autoscaler.id, object: ref, message, impact }];
  });
