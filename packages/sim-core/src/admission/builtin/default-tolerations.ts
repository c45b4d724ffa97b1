import type { Toleration } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { NOT_READY_TAINT, UNREACHABLE_TAINT } from "../../api/well-known.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { AdmissionStep } from "../step.ts";

const DEFAULTS: Toleration[] = [NOT_READY_TAINT, UNREACHABLE_TAINT].map((key) => ({
  key,
  operator: "Exists",
  effect: "NoExecute",
  tolerationSeconds: 300,
}));

const completed = memoByIdentity((given: Toleration[]) => {
  const isCovered = (wanted: Toleration) =>
    given.some(({ key, effect }) => (!key || key === wanted.key) && (!effect || effect === wanted.effect));
  const missing = DEFAULTS.filter((wanted) => !isCovered(wanted));
  return missing.length > 0 ? [...given, ...missing] : given;
});

/** A pod that says nothing about a node that is lost stays on it for five minutes. */
export const defaultTolerations: AdmissionStep = {
  name: "DefaultTolerationSeconds",
  kinds: ["Pod"],
  reads: [],
  mutate({ object }) {
    const { spec } = object as Pod;
    const tolerations = spec.tolerations ? completed(spec.tolerations) : DEFAULTS;
    return tolerations === spec.tolerations ? object : { ...object, spec: { ...spec, tolerations } };
  },
};
