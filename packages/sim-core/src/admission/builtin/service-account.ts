import type { JsonMap } from "../../objects/json.ts";
import type { AdmissionStep } from "../step.ts";

/** Only the name, which policies look at. The account is taken to exist, and no token is mounted. */
export const serviceAccount: AdmissionStep = {
  name: "ServiceAccount",
  kinds: ["Pod"],
  reads: [],
  mutate({ object, oldObject }) {
    const spec = object.spec as JsonMap;
    if (oldObject || spec.serviceAccountName) return object;
    return { ...object, spec: { ...spec, serviceAccountName: "default", serviceAccount: "default" } };
  },
};
