// The Pod Security Standards of Kubernetes 1.34, enforced on pods by their namespace's label.
import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { forbidden } from "../refusal.ts";
import type { AdmissionStep } from "../step.ts";
import { violationsOf } from "./security-standards.ts";

const NAME = "PodSecurity";
const ENFORCE_LABEL = "pod-security.kubernetes.io/enforce";

/** An update is checked only if it changes these. */
const imagesOf = ({ spec }: Pod) =>
  [...(spec.initContainers ?? []), ...spec.containers].map(({ image }) => image).join();

export const podSecurity: AdmissionStep = {
  name: NAME,
  kinds: ["Pod"],
  reads: ["Namespace"],
  validate({ object, oldObject }, { store }) {
    const namespace = store.find("Namespace", undefined, object.metadata.namespace ?? "");
    const labels = namespace?.metadata.labels;
    const level = labels?.[ENFORCE_LABEL];
    if (oldObject && imagesOf(object as Pod) === imagesOf(oldObject as Pod)) return undefined;
    if (!namespace || (level !== "baseline" && level !== "restricted")) return undefined;
    const version = labels?.[`${ENFORCE_LABEL}-version`] ?? "latest";
    const violations = violationsOf(object as Pod, level, version);
    if (violations.length === 0) return undefined;
    const fields = [{ object: refOf(namespace), path: ["metadata", "labels", ENFORCE_LABEL] }];
    const why = { rule: NAME, waitsOn: [refOf(namespace)], fields };
    return forbidden(object, `violates ${NAME} "${level}:${version}": ${violations.join(", ")}`, why);
  },
};
