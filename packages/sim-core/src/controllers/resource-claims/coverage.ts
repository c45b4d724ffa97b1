// What the input tells about devices. A dump may leave out any of their kinds, and what it lacks is not thereby absent.

import {
  CLAIM_TEMPLATE,
  claimRefOf,
  DEVICE_CLASS,
  RESOURCE_CLAIM,
  RESOURCE_SLICE,
  requestsIn,
} from "../../api/devices/claims.ts";
import { devicesOf } from "../../api/devices/slices.ts";
import { makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice } from "../../api/shapes/devices.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod, PodResourceClaim } from "../../api/shapes/pod.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { selects } from "../../scheduler/plugins/dynamic-resources/selectors.ts";
import { groupBy } from "../../support/collections.ts";
import { memoByValue, once } from "../../support/memo.ts";

export class Coverage {
  readonly #byKind: ReadonlyMap<string, KubeObject[]>;
  readonly #byRef: () => ReadonlyMap<Ref, KubeObject>;

  /** `given` is every object of the input, whenever it comes or goes. */
  constructor(given: readonly KubeObject[]) {
    this.#byKind = groupBy(given, ({ kind }) => kind);
    this.#byRef = once(() => new Map(given.map((object) => [refOf(object), object])));
  }

  has(ref: Ref): boolean {
    return this.#byRef().has(ref);
  }

  hasKind(kind: string): boolean {
    return this.#byKind.has(kind);
  }

  /** What the input lacks to simulate requests for that class. Beside other classes, a missing one does not exist. */
  readonly gapOfClass = memoByValue((name: string): string | undefined => {
    const slices = (this.#byKind.get(RESOURCE_SLICE) ?? []) as ResourceSlice[];
    const deviceClass = this.#byRef().get(makeRef(DEVICE_CLASS, undefined, name)) as DeviceClass | undefined;
    if (!deviceClass) return this.hasKind(DEVICE_CLASS) && slices.length > 0 ? undefined : `${DEVICE_CLASS} ${name}`;
    const selectors = deviceClass.spec?.selectors ?? [];
    const drivers = selectors.flatMap(({ cel }) =>
      [...(cel?.expression ?? "").matchAll(/device\.driver\s*==\s*["']([^"']*)/g)].map(([, driver]) => driver),
    );
    const isOfItsDriver = (slice: ResourceSlice) =>
      drivers.includes(slice.spec.driver) || devicesOf(slice).some((device) => selects(selectors, device) !== false);
    return slices.some(isOfItsDriver) ? undefined : `the ResourceSlices of class ${name}`;
  });

  /** The same for one of a pod's claims. */
  gapOf(pod: Pod, entry: PodResourceClaim, store: StoreReader): string | undefined {
    const ref =
      claimRefOf(pod, entry) ?? makeRef(CLAIM_TEMPLATE, pod.metadata.namespace, entry.resourceClaimTemplateName ?? "");
    const source = (store.get(ref) ?? this.#byRef().get(ref)) as ResourceClaim | ResourceClaimTemplate | undefined;
    if (!source) return ref;
    return requestsIn(source.kind === RESOURCE_CLAIM ? source.spec : source.spec.spec)
      .flat()
      .map(({ deviceClassName = "" }) => this.gapOfClass(deviceClassName))
      .find(Boolean);
  }
}
