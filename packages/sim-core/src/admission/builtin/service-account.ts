import type { JsonMap } from "../../objects/json.ts";
import type { AdmissionStep } from "../step.ts";

/** Only the name, which policies look at. The account is taken to exist, and no token is mounted. */
export const serviceAccount: AdmissionStep = {
  name: "ServiceAccount",
  kinds: ["Pod"],
  reads: [],
  mutate({ object, oldObject }) {
    const spec = object.spec as JsonMap;
    const name = oldObject ? (oldObject.spec as JsonMap).serviceAccountName : "default";
    if (spec.serviceAccountName || !name) return object;
    return { ...object, spec: { ...spec, serviceAccountName: name, serviceAccount: name } };
  },
};
