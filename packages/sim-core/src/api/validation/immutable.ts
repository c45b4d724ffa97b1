// What an update may not change, in kinds other than pods and workloads.
import { deepEqual, valueAt } from "../../support/json.ts";
import type { KubeObject } from "../shapes/meta.ts";
import type { PersistentVolumeClaim } from "../shapes/storage.ts";
import { bytesAskedBy } from "../storage/volume-matching.ts";
import { type Errors, invalid, notAllowed } from "./field-errors.ts";
import { isSameClaimSpec } from "./resource-claims.ts";

export const IMMUTABLE = "field is immutable";

type UpdateRule = (object: KubeObject, old: KubeObject) => Errors;

const at = (object: unknown, field: string) => valueAt(object, field.split("."));

/** An empty map or list is the same as none. */
function differs(object: unknown, old: unknown, field: string): boolean {
  const [now, before] = [at(object, field), at(old, field)];
  return !deepEqual(now ?? {}, before ?? {}) && !deepEqual(now ?? [], before ?? []);
}

/** `fields` are dotted paths. */
export const changedAmong = (fields: readonly string[], object: unknown, old: unknown, detail = IMMUTABLE): Errors =>
  fields
    .filter((field) => differs(object, old, field))
    .map((field) => invalid(field.split("."), at(object, field), detail));

const fixed =
  (fields: readonly string[], detail?: string): UpdateRule =>
  (object, old) =>
    changedAmong(fields, object, old, detail);

/** Fixed once it has a value. */
const setIn = (old: KubeObject, ...fields: string[]) => fields.filter((field) => at(old, field) !== undefined);

function* claimErrors(object: KubeObject, old: KubeObject): Errors {
  const grownBy = bytesAskedBy(object as PersistentVolumeClaim) - bytesAskedBy(old as PersistentVolumeClaim);
  const isBound = at(old, "status.phase") === "Bound";
  const fields = ["spec.accessModes", "spec.volumeMode", "spec.selector"];
  fields.push(...setIn(old, "spec.storageClassName", "spec.volumeName", "spec.dataSource"));
  if (fields.some((field) => differs(object, old, field)) || (grownBy !== 0 && !isBound)) {
    const but = "resources.requests and volumeAttributesClassName for bound claims";
    yield notAllowed(["spec"], `spec is immutable after creation except ${but}`);
  }
  // A request that the volume has not yet grown to can be taken back.
  const capacity = { spec: { resources: { requests: at(old, "status.capacity") } } } as PersistentVolumeClaim;
  const isAboveCapacity = bytesAskedBy(object as PersistentVolumeClaim) > bytesAskedBy(capacity);
  if (grownBy < 0 && !(capacity.spec.resources?.requests && isAboveCapacity))
    yield notAllowed(["spec", "resources.requests.storage"], "field can not be less than status.capacity");
}

function* storageClassErrors(object: KubeObject, old: KubeObject): Errors {
  for (const field of ["parameters", "provisioner", "reclaimPolicy"]) {
    if (differs(object, old, field)) yield notAllowed([field], `updates to ${field} are forbidden.`);
  }
  yield* changedAmong(["volumeBindingMode"], object, old);
}

function* sealedErrors(object: KubeObject, old: KubeObject, fields: readonly string[]): Errors {
  if (at(old, "immutable") !== true) return;
  for (const field of ["immutable", ...fields]) {
    if (differs(object, old, field)) yield notAllowed([field], `${IMMUTABLE} when \`immutable\` is set`);
  }
}

function* secretErrors(object: KubeObject, old: KubeObject): Errors {
  const type = at(object, "type");
  if (type && type !== (at(old, "type") ?? "Opaque")) yield invalid(["type"], type, IMMUTABLE);
  yield* sealedErrors(object, old, []);
}

/** The server prints the whole spec, whose config could hold secrets. */
const claimSpecAt =
  (field: string): UpdateRule =>
  (object, old) =>
    isSameClaimSpec(at(object, field), at(old, field))
      ? []
      : [invalid(["spec"], { requests: at(object, `${field}.devices.requests`) }, IMMUTABLE)];

const roleRefErrors: UpdateRule = (object, old) =>
  differs(object, old, "roleRef.kind") || differs(object, old, "roleRef.name")
    ? [invalid(["roleRef"], at(object, "roleRef"), "cannot change roleRef")]
    : [];

export const UPDATE_RULES: Record<string, UpdateRule> = {
  PersistentVolumeClaim: claimErrors,
  PersistentVolume: (object, old) =>
    changedAmong(setIn(old, "spec.volumeMode", "spec.nodeAffinity", "spec.csi.driver", "spec.local.path"), object, old),
  StorageClass: storageClassErrors,
  CSIDriver: fixed(["spec.attachRequired"]),
  RuntimeClass: fixed(["handler"]),
  ResourceQuota: fixed(["spec.scopes"]),
  ConfigMap: (object, old) => sealedErrors(object, old, ["data", "binaryData"]),
  Secret: secretErrors,
  ResourceClaim: claimSpecAt("spec"),
  ResourceClaimTemplate: claimSpecAt("spec.spec"),
  RoleBinding: roleRefErrors,
  ClusterRoleBinding: roleRefErrors,
};
