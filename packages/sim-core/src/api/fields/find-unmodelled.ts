// The unmodelled fields that an object sets.

import { isMap, own } from "../../support/json.ts";
import { memoByValue } from "../../support/memo.ts";
import type { Features } from "../features.ts";
import { kindNamed } from "../kinds.ts";
import { fieldsOf, schemaOf } from "../schema.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { isInVersion } from "./by-version.ts";
import { classOf } from "./classes.ts";
import { UNMODELLED_FIELDS, type UnmodelledField } from "./unmodelled.ts";

export interface FoundField extends UnmodelledField {
  field: string;
  value: unknown;
}

interface Route {
  field: string;
  entry?: UnmodelledField;
  type: string;
}

/** The fields of a struct that are unmodelled or lead to one. Every new pod is searched, so the rest are not visited. */
const routesOf: (struct: string) => Route[] = memoByValue((struct) =>
  [...(fieldsOf(struct) ?? [])].flatMap(([field, schema]): Route[] => {
    const { type } = schema.items ?? schema;
    const entry = own(UNMODELLED_FIELDS, `${struct}.${field}`);
    // A template's fields count when a pod is made from it.
    const leadsOn = classOf(struct, field) === "simulated" && type !== "PodTemplateSpec" && routesOf(type).length > 0;
    return entry || leadsOn ? [{ field, entry, type }] : [];
  }),
);

const typeOfKind = memoByValue((kind) => schemaOf(kindNamed(kind)!).type);

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value !== false && value !== "");

/** For an object of a built-in kind. */
export function unmodelledFieldsIn(object: KubeObject, features: Features): FoundField[] {
  const found: FoundField[] = [];
  function visit(part: unknown, struct: string): void {
    if (Array.isArray(part)) for (const item of part) visit(item, struct);
    if (!isMap(part)) return;
    for (const { field, entry, type } of routesOf(struct)) {
      const value = part[field];
      if (value === undefined) continue;
      if (!entry) visit(value, type);
      else if (
        isSet(value) &&
        isInVersion(struct, field, features) &&
        (entry.matters?.(value, object, features) ?? true)
      )
        found.push({ ...entry, field, value });
    }
  }
  visit(object, typeOfKind(object.kind));
  return found;
}
