// Karpenter's flags: the scenario's settings, over those of its Deployment, over the defaults.

import { refOf } from "../../api/ref.ts";
import type { NodePool } from "../../api/shapes/karpenter.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Notice } from "../../engine/notices.ts";
import { flagsOfDeployment } from "../../provisioning/karpenter/controller.ts";
import { poolNameOf } from "../../provisioning/karpenter/node-pool.ts";
import {
  DEFAULT_FLAGS,
  isKnownGate,
  type KarpenterFlags,
  type KarpenterSettings,
  karpenterSettingsSchema,
  variableOf,
} from "../../provisioning/karpenter/settings.ts";

/** Each startup taint of a well-known agent, with the name of the DaemonSet that removes it. */
const AGENTS: Record<string, RegExp> = {
  "node.cilium.io/agent-not-ready": /cilium/,
  "ebs.csi.aws.com/agent-not-ready": /ebs-csi/,
  "efs.csi.aws.com/agent-not-ready": /efs-csi/,
  "fsx.csi.aws.com/agent-not-ready": /fsx-csi/,
  "s3.csi.aws.com/agent-not-ready": /s3-csi/,
  "cni.istio.io/not-ready": /istio-cni/,
};

/** A gate that is off, or that a newer Karpenter adds and leaves off, changes nothing. */
const withoutIdleGates = (text: string) =>
  text
    .split(",")
    .filter((gate) => isKnownGate(gate.trim().split("=")[0]!) || !gate.trim().endsWith("=false"))
    .join(",");

function deployedFlags(deployment: KubeObject, stated: KarpenterSettings, notices: Notice[]): KarpenterSettings {
  const object = refOf(deployment);
  const flags = Object.entries(flagsOfDeployment(deployment)).map(([flag, text]) => {
    const value = flag === "feature-gates" && text ? withoutIdleGates(text) : text;
    const { data } = karpenterSettingsSchema.safeParse({ [flag]: value });
    if ((data && value !== undefined) || flag === "interruption-queue" || flag in stated)
      return value === undefined ? {} : data;
    const message = `${object} sets ${variableOf(flag)} to something that cannot be read here; the run ignores it. Give ${flag} under settings.karpenter.`;
    notices.push({
      kind: "unmodelled",
      id: `karpenter/${flag}`,
      object,
      message,
      impact: { effect: "nodes", preexisting: true },
    });
    return {};
  });
  return Object.assign({}, ...flags);
}

/** Those that a node of the pool has lost, and those of agents that the input has or says nothing against. */
export function removedStartupTaints(
  given: readonly KubeObject[],
  nodes: readonly Node[],
  foundPools: readonly NodePool[],
): string[] {
  const daemonSets = given.filter(({ kind }) => kind === "DaemonSet").map(({ metadata }) => metadata.name);
  const showsAll = daemonSets.length > 0 && nodes.length > 0;
  const ofAgents = Object.keys(AGENTS).filter((key) => !showsAll || daemonSets.some((name) => AGENTS[key]!.test(name)));
  const lost = foundPools.flatMap(({ metadata, spec }) =>
    (spec.template.spec.startupTaints ?? []).filter(({ key }) =>
      nodes.some(
        (node) => poolNameOf(node) === metadata.name && !node.spec?.taints?.some((taint) => taint.key === key),
      ),
    ),
  );
  return [...ofAgents, ...lost.map(({ key }) => key)];
}

export function karpenterFlags(
  stated: KarpenterSettings,
  deployment: KubeObject | undefined,
  removedTaints: readonly string[],
  notices: Notice[],
): KarpenterFlags {
  const deployed = deployment ? deployedFlags(deployment, stated, notices) : {};
  return {
    ...DEFAULT_FLAGS,
    ...deployed,
    ...stated,
    "feature-gates": { ...deployed["feature-gates"], ...stated["feature-gates"] },
    removedStartupTaints: [...removedTaints, ...(stated.removedStartupTaints ?? [])],
  };
}
