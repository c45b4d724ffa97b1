// The CEL environment of a device selector: `device.driver`, `device.attributes` and `device.capacity`.

import { compileProgram } from "../../../admission/cel/language/compile.ts";
import { CelError, CompileError, fail, OverBudget } from "../../../admission/cel/language/errors.ts";
import { type Activation, dispatch } from "../../../admission/cel/language/library.ts";
import { Meter } from "../../../admission/cel/language/meter.ts";
import { type CelMap, fromJson, typeOf, type Value } from "../../../admission/cel/language/values.ts";
import { KUBERNETES } from "../../../admission/cel/libraries/dialects.ts";
import { Unmodelled } from "../../../admission/policies/unmodelled.ts";
import type { Device } from "../../../api/devices/slices.ts";
import { memoByIdentity } from "../../../support/memo.ts";

export interface SelectorFault {
  message: string;
  /** simsched cannot evaluate it. Otherwise it fails in a real cluster too. */
  isUnknown?: boolean;
}

export type Selector = (device: Device) => boolean | SelectorFault;

const DEVICE_FIELDS = ["driver", "attributes", "capacity", "allowMultipleAllocations"];

/** A domain that the device lacks reads as empty. */
class Domains extends Map<Value, Value> {
  override get(domain: Value): CelMap {
    return (super.get(domain) as CelMap | undefined) ?? new Map();
  }
}

/** No function of this dialect looks at a policy's context. */
const activationWith = (device: Value) => ({ meter: new Meter(), global: () => device }) as unknown as Activation;

const parsedBy = (name: "semver" | "quantity", text: string) =>
  dispatch(KUBERNETES.library.get(name)!, [text], activationWith(null));

function byDomain<Item>(driver: string, items: Record<string, Item> | undefined, read: (item: Item) => Value) {
  const domains = new Domains();
  for (const [qualifiedName, item] of Object.entries(items ?? {})) {
    const [name, domain = driver] = qualifiedName.split("/").reverse();
    domains.set(domain, domains.get(domain).set(name!, read(item)));
  }
  return domains;
}

const variableFor = memoByIdentity(({ slice, attributes, capacity, allowMultipleAllocations }: Device): Value => {
  const { driver } = slice.spec;
  return new Map<Value, Value>([
    ["driver", driver],
    ["allowMultipleAllocations", allowMultipleAllocations ?? false],
    ["capacity", byDomain(driver, capacity, ({ value }) => parsedBy("quantity", String(value)))],
    [
      "attributes",
      byDomain(driver, attributes, ({ version, ...plain }) =>
        version ? parsedBy("semver", version) : fromJson(Object.values(plain)[0]),
      ),
    ],
  ]);
});

function checkRead([root, field]: string[]): void {
  if (root === "device" && field && !DEVICE_FIELDS.includes(field))
    throw new CompileError(`undefined field '${field}'`);
}

/** Gives the reason if it does not compile. */
export function compileSelector(expression: string): Selector | string {
  try {
    const globals = new Set(["device"]);
    const program = compileProgram(expression, { ...KUBERNETES, globals, onRead: checkRead, onCall() {} });
    return memoByIdentity((device: Device) => {
      try {
        const result = program(activationWith(variableFor(device)), []);
        return typeof result === "boolean" ? result : fail(`its result is a ${typeOf(result)}, not a bool`);
      } catch (error) {
        if (error instanceof Unmodelled) return { message: error.message, isUnknown: true };
        if (error instanceof CelError || error instanceof OverBudget) return { message: error.message };
        throw error;
      }
    });
  } catch (error) {
    if (error instanceof CompileError) return error.message;
    throw error;
  }
}
