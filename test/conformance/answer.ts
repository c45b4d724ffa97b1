// What admission says to a request, in a form that is equal on both sides when they agree.
import { admitManifests } from "@simsched/core/analysis/admit";
import { mergePatch } from "@simsched/core/api/patches/merge-patch";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { changesBetween } from "@simsched/core/support/changes";
import { formatPath } from "@simsched/core/support/input-error";
import type { AdmissionCase } from "./admission-cases.ts";

export type Answer = { refusal: string } | { labels?: unknown; annotations?: unknown; spec: unknown };

/** The real server runs without its ServiceAccount plugin, which needs a controller of its own. */
const WITHOUT_ACCOUNT = { serviceAccount: null, serviceAccountName: null };

export function admitted({ metadata: { labels, annotations }, spec }: KubeObject): Answer {
  return JSON.parse(JSON.stringify({ labels, annotations, spec: mergePatch(spec, WITHOUT_ACCOUNT) }));
}

/** A line for each field in which the simulator's answer differs. */
export async function compareAnswer({ cluster, object, kubernetes }: AdmissionCase, real: Answer): Promise<string[]> {
  const result = (await admitManifests([object], cluster, { kubernetes })).results[0]!;
  const simulated = result.message === null ? admitted(result.object) : { refusal: result.message };
  const shown = (value: unknown) => JSON.stringify(value) ?? "absent";
  return changesBetween(real, simulated).map(
    ({ path, before, after }) => `${formatPath(path)}\n  real:      ${shown(before)}\n  simulated: ${shown(after)}`,
  );
}
