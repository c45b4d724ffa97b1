// What a dump leaves out, and what that hides.

import { holdsNode } from "../../api/pod/state.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod, isWorkload, podSpecOf } from "../../api/workload.ts";
import type { Notice } from "../../engine/notices.ts";
import { counted, foldedNames, listed } from "../../support/phrases.ts";

const usesClaim = (object: KubeObject) => podSpecOf(object)?.volumes?.some((volume) => volume.persistentVolumeClaim);
const usesOwnClass = (object: KubeObject) => /^(?!system-)./.test(podSpecOf(object)?.priorityClassName ?? "");
const isClaim = ({ kind }: KubeObject) => kind === "PersistentVolumeClaim";
const runs =
  (name: RegExp) =>
  ({ kind, metadata }: KubeObject) =>
    kind === "Deployment" && name.test(metadata.name);
const always = () => true;

/** Per kind: what its absence hides, and which other object shows that it matters. */
const HIDDEN_WITHOUT: [kind: string, hides: string, neededBy: (object: KubeObject) => unknown][] = [
  ["Pod", "the nodes look empty", always],
  ["ReplicaSet", "rollouts under way", ({ kind }) => kind === "Deployment"],
  ["PodDisruptionBudget", "what blocks a drain", always],
  ["PersistentVolumeClaim", "new pods that use a claim cannot be placed", usesClaim],
  ["PersistentVolume", "which nodes can reach each volume", isClaim],
  ["StorageClass", "how new volumes are made", isClaim],
  ["PriorityClass", "new pods that name a class are refused", usesOwnClass],
  ["ResourceQuota", "what refuses new pods", always],
  ["LimitRange", "default requests", always],
  ["HorizontalPodAutoscaler", "what scales workloads", always],
  ["MutatingWebhookConfiguration", "what changes new pods", always],
  ["ValidatingWebhookConfiguration", "webhooks that refuse requests", always],
  ["ValidatingAdmissionPolicy", "policies that refuse requests", always],
  [
    "ValidatingAdmissionPolicyBinding",
    "such policies have no effect",
    ({ kind }) => kind === "ValidatingAdmissionPolicy",
  ],
  ["MutatingAdmissionPolicyBinding", "such policies have no effect", ({ kind }) => kind === "MutatingAdmissionPolicy"],
  ["ClusterPolicy", "what Kyverno changes and refuses", runs(/kyverno/)],
  ["ScaledObject", "what KEDA scales", runs(/keda-operator/)],
  ["VerticalPodAutoscaler", "what resizes pods", runs(/^vpa-|-vpa-|vertical-pod-autoscaler/)],
  ["RuntimeClass", "new pods that name a runtime are refused", (object) => podSpecOf(object)?.runtimeClassName],
  ["CSINode", "how many volumes a node takes", isClaim],
];

const warning = (name: string, message: string): Notice[] => [{ kind: "warning", id: `input/${name}`, message }];

function missingKinds(objects: readonly KubeObject[], kinds: ReadonlySet<string>): Notice[] {
  const missing = HIDDEN_WITHOUT.filter(([kind, , neededBy]) => !kinds.has(kind) && objects.some(neededBy));
  if (missing.length === 0) return [];
  const parts = listed(
    missing.map(([kind, hides]) => `${kind} (${hides})`),
    missing.length,
  );
  const message = `The dump has no ${parts}. If the cluster has any, add them to the dump; kubectl get all leaves them out.`;
  return [{ kind: "assumption", id: "input/missing-kinds", message }];
}

function partialView(pods: readonly Pod[], nodes: ReadonlySet<string>): Notice[] {
  const namespaces = new Set(pods.map(({ metadata }) => metadata.namespace));
  const absent = new Set(pods.map(({ spec }) => spec.nodeName!).filter((name) => !nodes.has(name)));
  const lonely = `Every running pod in the dump is in the namespace ${[...namespaces][0]}, so nodes may look emptier than they are. Dump with --all-namespaces.`;
  const strays = `Pods run on ${counted(absent.size, "node")} that the input lacks: ${foldedNames(absent)}.`;
  return [
    ...(namespaces.size === 1 ? warning("one-namespace", lonely) : []),
    ...(absent.size > 0 && nodes.size > 0 ? warning("missing-nodes", strays) : []),
  ];
}

export function coverageOf(objects: readonly KubeObject[], hasProvisioner: boolean): Notice[] {
  const kinds = new Set(objects.map(({ kind }) => kind));
  const wantsNodes =
    !kinds.has("Node") && !hasProvisioner && objects.some((object) => isPod(object) || isWorkload(object));
  const noNodes =
    "The input has no nodes, so no pod can be placed. Add kubectl get nodes -o yaml (get all omits them), or a nodes: list.";
  const dumped = objects.filter(({ metadata }) => metadata.uid !== undefined && "resourceVersion" in metadata);
  const nodes = new Set(objects.filter(({ kind }) => kind === "Node").map(({ metadata }) => metadata.name));
  return [
    ...(wantsNodes ? warning("no-nodes", noNodes) : []),
    ...(dumped.length > 0 ? missingKinds(objects, kinds) : []),
    ...partialView(
      dumped.filter(isPod).filter((pod) => pod.status && holdsNode(pod)),
      nodes,
    ),
  ];
}
