import * as z from "zod";
import { isActive } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { type FieldPath, formatPath } from "../../support/input-error.ts";
import { deepEqual, isMap, own, valueAt } from "../../support/json.ts";
import { counted } from "../../support/phrases.ts";
import { defineCheck, held, violated } from "../check.ts";
import { FirstViolations } from "../first-violations.ts";
import { covers, describeTarget, targetField } from "../target.ts";
import { blockersOfTarget } from "../target-pods.ts";

const STEP = /\.?([\w$/-]+)|\[(\d+)\]|\["([^"]*)"\]/gy;

/** `spec.containers[0].name`, `metadata.labels["app.kubernetes.io/name"]`. */
const fieldPathField = z.string().transform((text, context): FieldPath => {
  const steps = [...text.matchAll(STEP)];
  if (text !== "" && steps.map(([step]) => step).join("") === text) {
    return steps.map(([, key, index, quoted]) => key ?? quoted ?? Number(index));
  }
  const message = `${JSON.stringify(text)} is not a field\nWrite spec.priority, spec.containers[0].name or metadata.labels["a.b/c"].`;
  context.addIssue({ code: "custom", message });
  return z.NEVER;
});

/** A map contains its subsets; a list contains what one of its entries contains, and lists of such things. */
function includes(whole: unknown, part: unknown): boolean {
  if (Array.isArray(whole)) {
    return (Array.isArray(part) ? part : [part]).every((item) => whole.some((entry) => includes(entry, item)));
  }
  if (isMap(whole) && isMap(part)) return Object.keys(part).every((key) => includes(own(whole, key), part[key]));
  return whole === part;
}

/** Every pod that the target has in the window has the field. Values are never printed: they may be secrets. */
export const admitted = defineCheck({
  schema: z.strictObject({
    target: targetField,
    field: fieldPathField,
    equals: z.unknown().optional(),
    contains: z.unknown().optional(),
  }),
  monitor({ target, field, equals, contains }, window) {
    const faults = new FirstViolations(window);
    const anyChecked = window.table<true>("any-checked");
    const checked = window.table<number>("checked", { fingerprint: false });

    function faultOf(pod: Pod): string | undefined {
      const value = valueAt(pod, field);
      if (value === undefined) return `has no ${formatPath(field)}`;
      if (equals !== undefined && !deepEqual(value, equals)) return `has another ${formatPath(field)}`;
      if (contains !== undefined && !includes(value, contains)) return `lacks that entry in ${formatPath(field)}`;
      return undefined;
    }

    function check(pod: Pod, world: World): void {
      if (!covers(target, pod, world)) return;
      const fault = faultOf(pod);
      if (fault) faults.add(world, workloadOf(world.store, pod), `${refOf(pod)} ${fault}`);
      world.withoutFootprint(() => anyChecked.set(world, "", true));
      checked.set(world, "", (checked.get(world, "") ?? 0) + 1);
    }

    return {
      watches: {
        Pod({ before, object }: Change<Pod>, world) {
          if (!before && window.isOpen(world)) check(object, world);
        },
      },
      open(world) {
        for (const pod of world.store.list<Pod>("Pod").filter(isActive)) check(pod, world);
      },
      needsPods: true,
      judge(world, { stuck }) {
        if (!anyChecked.get(world, "")) return violated(`no pod of ${describeTarget(target)} was admitted`);
        const fault = faults.judge(world);
        if (fault) return fault;
        const refusal = blockersOfTarget(target, stuck, world).find(
          ({ problem, keepsPods }) => problem === "refused" && !keepsPods,
        );
        if (refusal && window.isOpen(world)) return violated(refusal.summary);
        return held(`${counted(checked.get(world, "")!, "pod")} with ${formatPath(field)}`);
      },
    };
  },
});
