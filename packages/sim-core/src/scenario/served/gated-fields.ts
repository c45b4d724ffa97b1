// What a pod may say only where a feature gate is on, and the run's version has that gate off.

import { type Features, featuresOf } from "../../api/features.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PodSpec } from "../../api/shapes/pod.ts";
import { podSpecOf } from "../../api/workload.ts";
import type { Notice } from "../../engine/notices.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";
import { valuesOfField } from "../../support/walk.ts";
import { versionOfNodes } from "../version.ts";
import type { Submission } from "./submission.ts";

interface Gated {
  what: string;
  gate: keyof Features;
  isIn(spec: PodSpec): boolean;
  /** What the API server does, if the pod cannot work then. Otherwise it drops the field, and the pod runs. */
  harm?: "refuses" | "drops";
}

const field = (what: string, gate: Gated["gate"], harm?: Gated["harm"]): Gated => ({
  what,
  gate,
  harm,
  isIn: (spec) => valuesOfField(spec, what).length > 0,
});

const GATED: Gated[] = [
  {
    what: "an image volume",
    gate: "imageVolumes",
    harm: "drops",
    isIn: ({ volumes }) => valuesOfField(volumes, "image").some(isMap),
  },
  {
    what: "a sleep of 0 seconds",
    gate: "zeroSleep",
    harm: "refuses",
    isIn: (spec) => valuesOfField(spec, "sleep").some((sleep) => isMap(sleep) && !sleep.seconds),
  },
  {
    what: "an environment variable's name that starts with a digit or has a symbol other than _, - and .",
    gate: "relaxedEnvNames",
    harm: "refuses",
    isIn: (spec) => valuesOfField(spec, "env").some((entry) => /^\d|[^\w.-]/.test(String(valueAt(entry, ["name"])))),
  },
  {
    what: "a DNS search domain that has an underscore or is a dot",
    gate: "relaxedDnsSearches",
    harm: "refuses",
    isIn: (spec) => valuesOfField(spec, "searches").some((domain) => /_|^\.$/.test(String(domain))),
  },
  {
    what: "restartPolicy on a container that is not an init container",
    gate: "fieldsOf134",
    harm: "refuses",
    isIn: ({ containers }) =>
      Array.isArray(containers) && containers.some((container) => valueAt(container, ["restartPolicy"])),
  },
  field("fileKeyRef", "envFiles", "refuses"),
  {
    what: "pod-level resources",
    gate: "podLevelResources",
    isIn: (spec) => Object.keys(spec.resources ?? {}).length > 0,
  },
  { what: "hostUsers", gate: "userNamespaces", isIn: (spec) => valueAt(spec, ["hostUsers"]) === false },
  field("resourceClaims", "dynamicResourceAllocation"),
  field("resizePolicy", "inPlacePodResize"),
  field("supplementalGroupsPolicy", "supplementalGroupsPolicy"),
  field("seLinuxChangePolicy", "seLinuxChangePolicy"),
  field("restartPolicyRules", "containerRestartRules"),
  field("hostnameOverride", "hostnameOverride"),
  field("stopSignal", "stopSignals"),
  field("podCertificate", "podCertificates"),
  field("clusterTrustBundle", "trustBundleProjection"),
];

function has(object: KubeObject, { isIn }: Gated): boolean {
  const spec = podSpecOf(object);
  return spec !== undefined && isIn(spec);
}

export function noticesOnGatedFields({ manifests, stored, features }: Submission): Notice[] {
  // What a cluster has stored shows that it has the gate on, unless the run is of an older version than the dump.
  const isOlder = features.minor < featuresOf(versionOfNodes(stored) ?? features.version).minor;
  const witnesses = isOlder ? [] : stored.filter(({ metadata }) => metadata.uid !== undefined);
  const off = GATED.filter(
    (gated) =>
      !features[gated.gate] &&
      manifests.some((manifest) => has(manifest, gated)) &&
      !(gated.harm && witnesses.some((object) => has(object, gated))),
  );
  return manifests.flatMap((manifest): Notice[] => {
    const found = off.filter((gated) => has(manifest, gated));
    if (found.length === 0) return [];
    const object = refOf(manifest);
    const id = `gated-fields/${manifest.metadata.name}`;
    const refused = found.filter(({ harm }) => harm === "refuses");
    const what = listed((refused.length > 0 ? refused : found).map((gated) => gated.what));
    const deed = refused.length > 0 ? `refuses ${object} for ${what}` : `does not keep ${what} of ${object}`;
    const message = `Kubernetes ${features.version} ${deed} unless a feature gate is on.`;
    if (!found.some(({ harm }) => harm)) return [{ kind: "warning", id, object, message }];
    return [{ kind: "unmodelled", id, object, message, impact: { effect: "delay", workload: object } }];
  });
}
