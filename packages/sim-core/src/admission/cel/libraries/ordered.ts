// Quantities and semantic versions.

import { NANOS_PER_UNIT, parseQuantity } from "../../../api/quantity.ts";
import { compareVersions, LONGEST_VERSION, parseVersion } from "../../../support/semver.ts";
import { fail } from "../language/errors.ts";
import { define } from "../language/library.ts";
import { Opaque, order, type Payloads } from "../language/values.ts";

const BAD_QUANTITY = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";

function comparisons<Type extends "quantity" | "semver">(
  type: Type,
  compare: (a: Payloads[Type], b: Payloads[Type]) => number,
) {
  const signOf = (a: unknown, b: unknown) => compare(a as Payloads[Type], b as Payloads[Type]);
  const types: ["quantity" | "semver", "quantity" | "semver"] = [type, type];
  return [
    define(".compareTo", types, (a, b) => BigInt(signOf(a, b))),
    define(".isLessThan", types, (a, b) => signOf(a, b) < 0),
    define(".isGreaterThan", types, (a, b) => signOf(a, b) > 0),
  ];
}

type Quantity = Payloads["quantity"];

/** Whether Go keeps it as a 64-bit count of whole units, and not as a decimal. */
function isWrittenAsInteger(text: string): boolean {
  const [, whole = "", fraction = "", suffix = ""] = /^[+-]?0*(\d*)\.?(\d*)(.*)$/.exec(text) ?? [];
  const digits = Math.max(1, whole.length) + fraction.length;
  if (suffix.endsWith("i")) return fraction === "" && digits + 3 * "KMGTPE".indexOf(suffix[0]!) < 12;
  return digits <= 18 && parseQuantity(`1${suffix}`)!.nanos >= NANOS_PER_UNIT * 10n ** BigInt(fraction.length);
}

function quantity(text: string): Opaque {
  const exact = parseQuantity(text) ?? fail(BAD_QUANTITY);
  return new Opaque("quantity", { ...exact, isInteger: isWrittenAsInteger(text) });
}

const isInteger = ({ nanos, isInteger }: Quantity) =>
  isInteger && BigInt.asIntN(64, nanos / NANOS_PER_UNIT) === nanos / NANOS_PER_UNIT;

const plus = (a: Quantity, nanos: bigint, isInteger = true) =>
  new Opaque("quantity", { ...a, nanos: a.nanos + nanos, isInteger: a.isInteger && isInteger });

export const quantityLibrary = [
  define("quantity", ["string"], quantity),
  define("isQuantity", ["string"], (text) => parseQuantity(text) !== undefined),
  define("sign", ["quantity"], ({ nanos }) => BigInt(order(nanos, 0n))),
  define(".sign", ["quantity"], ({ nanos }) => BigInt(order(nanos, 0n))),
  define(".isInteger", ["quantity"], isInteger),
  define(".asInteger", ["quantity"], (value) =>
    isInteger(value) ? value.nanos / NANOS_PER_UNIT : fail("cannot convert value to integer"),
  ),
  define(".asApproximateFloat", ["quantity"], ({ nanos }) => Number(nanos) / 1e9),
  define(".add", ["quantity", "quantity"], (a, b) => plus(a, b.nanos, b.isInteger)),
  define(".add", ["quantity", "int"], (a, b) => plus(a, b * NANOS_PER_UNIT)),
  define(".sub", ["quantity", "quantity"], (a, b) => plus(a, -b.nanos, b.isInteger)),
  define(".sub", ["quantity", "int"], (a, b) => plus(a, -b * NANOS_PER_UNIT)),
  ...comparisons("quantity", (a, b) => order(a.nanos, b.nanos)),
];

/** `v1.02` becomes `1.2.0`. */
const normalized = (text: string) =>
  text.replace(/^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/, (_, major, minor = 0, patch = 0) =>
    [major, minor, patch].map(BigInt).join("."),
  );

const readVersion = (text: string, normalize: boolean) =>
  parseVersion(normalize && text.length <= LONGEST_VERSION ? normalized(text) : text);

const semver = (text: string, normalize: boolean) =>
  new Opaque("semver", readVersion(text, normalize) ?? fail("No Major.Minor.Patch elements found"));

export const semverLibrary = [
  define("semver", ["string"], (text) => semver(text, false)),
  define("semver", ["string", "bool"], semver),
  define("isSemver", ["string"], (text) => parseVersion(text) !== undefined),
  define("isSemver", ["string", "bool"], (text, normalize) => readVersion(text, normalize) !== undefined),
  ...["major", "minor", "patch"].map((name, at) => define(`.${name}`, ["semver"], ({ numbers }) => numbers[at]!)),
  ...comparisons("semver", compareVersions),
];
