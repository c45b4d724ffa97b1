// What the annotations of Helm and Argo CD say about when an object is applied.
import type { KubeObject } from "./shapes/meta.ts";

export interface ReleaseHook {
  tool: "Helm" | "Argo CD";
  /** Whether it runs before the rest of an install or upgrade, and after it. A test or a rollback's hook does neither. */
  isPre: boolean;
  isPost: boolean;
  /** The lowest runs first. */
  weight: number;
}

const integerIn = (text = "") => (/^[-+]?\d+$/.test(text) ? Number(text) : 0);

export function hookOf({ metadata: { annotations } }: KubeObject): ReleaseHook | undefined {
  const [argo, helm] = [annotations?.["argocd.argoproj.io/hook"], annotations?.["helm.sh/hook"]];
  if (argo === undefined && helm === undefined) return undefined;
  const [isPre, isPost] = [/pre-(?:install|upgrade)/i.test(helm ?? ""), /post-(?:install|upgrade)/i.test(helm ?? "")];
  // Argo CD reads Helm's hooks too, so a chart with both may be meant for either, and Helm has the deadline.
  if (isPre || isPost || argo === undefined)
    return { tool: "Helm", isPre, isPost, weight: integerIn(annotations?.["helm.sh/hook-weight"]) };
  const weight = integerIn(annotations?.["argocd.argoproj.io/sync-wave"]);
  return { tool: "Argo CD", isPre: /\bPreSync\b/.test(argo), isPost: /\b(?:Post)?Sync\b/.test(argo), weight };
}

export function isStagedHook(object: KubeObject): boolean {
  const hook = hookOf(object);
  return hook !== undefined && (hook.isPre || hook.isPost);
}

/** A hook that is waited for, and created anew each time. */
export const runsAsHook = (object: KubeObject): boolean =>
  (object.kind === "Job" || object.kind === "Pod") && isStagedHook(object);
