// Which version of Kubernetes a cluster runs.
import * as z from "zod";
import { withGatesShownBy } from "../api/devices/gates.ts";
import type { Features } from "../api/features.ts";
import { DEFAULT_FEATURES, featuresOf, isVersion, newestVersion } from "../api/features.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Notice } from "../engine/notices.ts";
import { InputError } from "../support/input-error.ts";
import { valueAt } from "../support/json.ts";

const MEND = 'Write "1.36" or "1.36.2", in quotes.';

/** YAML reads an unquoted 1.36 as a number, and 1.30 as 1.3, which is then refused. */
export const versionField = z
  .union([z.string(), z.number()])
  .transform(String)
  .refine(isVersion, `this is not a version of Kubernetes\n${MEND}`);

export function checkedVersion(text: string | undefined): string | undefined {
  if (text === undefined || isVersion(text)) return text;
  throw new InputError({ message: `${JSON.stringify(text)} is not a version of Kubernetes`, mend: MEND });
}

const kubeletVersionOf = (object: KubeObject) =>
  object.kind === "Node" ? valueAt(object, ["status", "nodeInfo", "kubeletVersion"]) : undefined;

export const versionOfNodes = (objects: readonly KubeObject[]) => newestVersion(objects.map(kubeletVersionOf));

/** `stated` is by the user or a snapshot. Otherwise the newest kubelet tells. */
export function featuresAmong(objects: readonly KubeObject[], stated: string | undefined): Features {
  const version = stated ?? versionOfNodes(objects);
  return withGatesShownBy(objects, version ? featuresOf(version) : DEFAULT_FEATURES);
}

export function noticesOnVersion({ version, standsInFor }: Features): Notice[] {
  const message = `simsched does not know Kubernetes ${standsInFor}, and runs it as ${version}.`;
  return standsInFor ? [{ kind: "assumption", id: "input/version", message }] : [];
}
