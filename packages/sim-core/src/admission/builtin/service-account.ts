import { makeRef } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isRemoved } from "../../engine/removals.ts";
import { forbidden } from "../refusal.ts";
import type { AdmissionStep } from "../step.ts";

const NAME = "ServiceAccount";

/** Sets the name, which policies look at. The account is taken to exist unless it was removed. No token is mounted. */
export const serviceAccount: AdmissionStep = {
  name: NAME,
  kinds: ["Pod"],
  reads: [NAME],
  mutate({ object, oldObject }, world) {
    const { metadata, spec } = object as Pod;
    const given = spec.serviceAccountName;
    if (!given) {
      const name = oldObject ? (oldObject as Pod).spec.serviceAccountName : "default";
      return name ? { ...object, spec: { ...spec, serviceAccountName: name, serviceAccount: name } } : object;
    }
    const account = makeRef(NAME, metadata.namespace, given);
    if (oldObject || !isRemoved(world, account)) return object;
    const reason = `error looking up service account ${metadata.namespace}/${given}: serviceaccount "${given}" not found`;
    return forbidden(object, reason, { rule: NAME, kind: "MissingObject", waitsOn: [account] });
  },
};
