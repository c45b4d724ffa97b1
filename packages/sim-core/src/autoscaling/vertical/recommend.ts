// The recommender is not simulated: a timeline says what it would publish.
import * as z from "zod";
import { withStatus } from "../../api/edits.ts";
import { quantityField, refField } from "../../api/field-schemas.ts";
import { kindOfRef, refOf } from "../../api/ref.ts";
import type { VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { ResourceList } from "../../api/shapes/meta.ts";
import { podSpecOf } from "../../api/workload.ts";
import { defineAction } from "../../engine/action.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import { suggestionFor } from "../../support/nearest.ts";
import { listed } from "../../support/phrases.ts";
import { targetRefOf } from "../targets.ts";
import { VPA } from "./selection.ts";

const sizeShape = { cpu: quantityField.optional(), memory: quantityField.optional() };
const boundField = z.strictObject(sizeShape).optional().describe("Default: the recommendation itself.");

const schema = z
  .strictObject({
    target: refField.refine((ref) => kindOfRef(ref) === VPA, `this is not a ${VPA}\nName one, as in vpa/web.`),
    container: z.string().optional().describe("Default: the workload's first container."),
    ...sizeShape,
    lowerBound: boundField,
    upperBound: boundField,
  })
  .refine(({ cpu, memory }) => cpu ?? memory, "this recommends nothing\nAdd cpu, memory or both.");

const resourceListOf = ({ cpu, memory }: { cpu?: string; memory?: string } = {}): ResourceList => ({
  ...(cpu && { cpu }),
  ...(memory && { memory }),
});

/** Pods may have containers that a webhook added, which their template lacks. */
function containerOf({ store }: World, vpa: VerticalPodAutoscaler, given: string | undefined): string {
  const target = targetRefOf(vpa);
  const holders = [store.get(target), ...store.podsOf(target)];
  const names = holders.flatMap((holder) => (holder && podSpecOf(holder)?.containers.map(({ name }) => name)) ?? []);
  const name = given ?? names[0];
  if (name === undefined) throw new InputError({ message: `${target} has no containers`, mend: "Add container." });
  if (names.length === 0 || names.includes(name)) return name;
  throw new InputError({
    message: `${target} has no container ${name}`,
    mend: suggestionFor(name, [...new Set(names)]),
  });
}

export const recommendAction = defineAction({
  schema,
  describe(args) {
    const amounts = Object.entries(resourceListOf(args)).map(([resource, amount]) => `${resource} ${amount}`);
    return `${args.target} recommends ${listed(amounts)}`;
  },
  perform(args, world) {
    const vpa = world.store.get<VerticalPodAutoscaler>(args.target);
    if (!vpa) {
      const mend = suggestionFor(args.target, world.store.list(VPA).map(refOf));
      throw new InputError({ message: `${args.target} does not exist at that time`, mend });
    }
    const containerName = containerOf(world, vpa, args.container);
    const all = vpa.status?.recommendation?.containerRecommendations ?? [];
    const earlier = all.find((other) => other.containerName === containerName);
    const target = resourceListOf(args);
    const recommendation = {
      containerName,
      target: { ...earlier?.target, ...target },
      lowerBound: { ...earlier?.lowerBound, ...target, ...resourceListOf(args.lowerBound) },
      upperBound: { ...earlier?.upperBound, ...target, ...resourceListOf(args.upperBound) },
    };
    const containerRecommendations = [...all.filter((other) => other !== earlier), recommendation];
    world.write(withStatus(vpa, { recommendation: { containerRecommendations } }));
  },
});
