import type { Pod } from "../../api/shapes/pod.ts";
import type { AdmissionStep } from "../step.ts";

/** The API server drops a field whose feature gate is off, without a word. */
export const disabledFields: AdmissionStep = {
  name: "DropDisabledFields",
  kinds: ["Pod"],
  reads: [],
  mutate({ object }, { features }) {
    const { resources, ...spec } = (object as Pod).spec;
    return resources && !features.podLevelResources ? { ...object, spec } : object;
  },
};
