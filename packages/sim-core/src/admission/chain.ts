import type { Admit } from "../engine/api.ts";
import type { Component } from "../engine/component.ts";
import { withDefaults } from "../objects/defaults/defaults.ts";
import { withLabelKeysMerged } from "../objects/defaults/label-keys.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";
import { isPod } from "../objects/workload.ts";
import { defaultTolerations } from "./builtin/default-tolerations.ts";
import { priority } from "./builtin/priority.ts";
import { isRefusal } from "./refusal.ts";
import type { AdmissionSettings } from "./settings.ts";
import type { AdmissionStep } from "./step.ts";

export interface AdmissionOptions {
  settings?: AdmissionSettings;
  objects: readonly KubeObject[];
  steps?: readonly AdmissionStep[];
}

export async function loadAdmission({
  steps = [],
}: AdmissionOptions): Promise<{ admit: Admit; components: Component[] }> {
  const admit: Admit = (request, world) => {
    let object = withDefaults(request.object);
    for (const step of [priority, defaultTolerations, ...steps]) {
      if (!step.kinds.includes(object.kind)) continue;
      const result = step.mutate?.({ ...request, object }, world) ?? object;
      if (isRefusal(result)) return result;
      object = result;
    }
    if (isPod(object) && !request.oldObject) object = { ...withLabelKeysMerged(object), status: { phase: "Pending" } };
    return { admitted: true, object };
  };
  return { admit, components: [] };
}
