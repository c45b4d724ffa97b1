// Quantities and semantic versions.
import { compareText } from "../../../objects/json.ts";
import { parseQuantity } from "../../../objects/quantity.ts";
import { fail } from "../language/errors.ts";
import { define } from "../language/library.ts";
import { Opaque, order, type Payloads } from "../language/values.ts";

const NANOS_PER_UNIT = 1_000_000_000n;
const BAD_QUANTITY = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
const SEMVER = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;
const LONGEST_VERSION = 256;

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

type Version = Payloads["semver"];

/** `v1.02` becomes `1.2.0`. */
const normalized = (text: string) =>
  text.replace(/^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/, (_, major, minor = 0, patch = 0) =>
    [major, minor, patch].map(BigInt).join("."),
  );

function parseVersion(text: string, normalize = false): Version | undefined {
  const match = text.length > LONGEST_VERSION ? null : SEMVER.exec(normalize ? normalized(text) : text);
  const prerelease = match?.[4]?.split(".") ?? [];
  if (!match || prerelease.some((part) => /^(0\d+)?$/.test(part))) return undefined;
  return { numbers: match.slice(1, 4).map(BigInt), prerelease };
}

function compareIdentifiers(a: string, b: string | undefined): number {
  if (b === undefined) return 1;
  const [aIsNumber, bIsNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  return aIsNumber && bIsNumber
    ? order(BigInt(a), BigInt(b))
    : Number(bIsNumber) - Number(aIsNumber) || compareText(a, b);
}

const compareVersions = (a: Version, b: Version): number =>
  [
    ...a.numbers.map((number, at) => order(number, b.numbers[at]!)),
    Number(a.prerelease.length === 0) - Number(b.prerelease.length === 0),
    ...a.prerelease.map((part, at) => compareIdentifiers(part, b.prerelease[at])),
    order(a.prerelease.length, b.prerelease.length),
  ].find((sign) => sign !== 0) ?? 0;

const semver = (text: string, normalize: boolean) =>
  new Opaque("semver", parseVersion(text, normalize) ?? fail("No Major.Minor.Patch elements found"));

export const semverLibrary = [
  define("semver", ["string"], (text) => semver(text, false)),
  define("semver", ["string", "bool"], semver),
  define("isSemver", ["string"], (text) => parseVersion(text) !== undefined),
  define("isSemver", ["string", "bool"], (text, normalize) => parseVersion(text, normalize) !== undefined),
  ...["major", "minor", "patch"].map((name, at) => define(`.${name}`, ["semver"], ({ numbers }) => numbers[at]!)),
  ...comparisons("semver", compareVersions),
];
