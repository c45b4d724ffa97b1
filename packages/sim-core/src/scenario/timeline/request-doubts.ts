import { bareKind } from "../../api/kinds.ts";
import type { Ref } from "../../api/ref.ts";
import { isOperated } from "../../controllers/operators/operator.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { hasKarpenter } from "../../provisioning/karpenter/karpenter.ts";
import { isKarpenterObject } from "../karpenter/input.ts";
import { noticesOnChange } from "../manifests/changes.ts";
import { noticesOnDrift } from "../manifests/gitops.ts";
import { reloadOnChange } from "./restart.ts";

/** Makes a user's request, and gives notice of what unsimulated controllers could make of the change to `ref`. */
export function withDoubts<Result>(world: World, ref: Ref, request: () => Result): Result {
  const { store } = world;
  const stored = () => world.withoutFootprint(() => store.get(ref));
  const others = () => world.withoutFootprint(() => store.kinds().flatMap((kind) => store.list(kind)));
  const before = stored();
  const wasOperated = isOperated(world, ref);
  const result = request();
  const isKarpenters = hasKarpenter(world) && [before, stored()].some((object) => object && isKarpenterObject(object));
  const isModelled = wasOperated || isOperated(world, ref) || isKarpenters;
  for (const notice of isModelled ? [] : noticesOnChange(before, stored(), others)) giveNotice(world, notice);
  reloadOnChange(world, before, stored());
  return result;
}

/** For a request that is made by hand, unlike an apply. */
export function doubtDrift(world: World, ref: Ref): void {
  const { store } = world;
  const object = store.get(ref);
  const applications = store.kinds().flatMap((kind) => (bareKind(kind) === "Application" ? store.list(kind) : []));
  for (const notice of object ? noticesOnDrift(object, applications) : []) giveNotice(world, notice);
}
