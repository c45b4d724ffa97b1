// Seeded properties of the parsers that read what users type.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatDuration, parseDuration } from "../support/duration.ts";
import { KNOWN_KINDS } from "./kinds.ts";
import { formatQuantity, parseQuantity, wholeValue } from "./quantity.ts";
import { makeRef, parseRef } from "./ref.ts";
import { matchesSelector } from "./selector.ts";
import { formatSelector, parseSelector } from "./selector-text.ts";

const check = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 500 });
const textOver = (alphabet) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 12 });
const SCALES = {
  "": 1n,
  k: 10n ** 3n,
  M: 10n ** 6n,
  G: 10n ** 9n,
  Ki: 2n ** 10n,
  Mi: 2n ** 20n,
  Gi: 2n ** 30n,
  e3: 1000n,
};

describe("quantities", () => {
  it.each([
    ["1288490188800m", 1288490189],
    ["1.2Gi", 1288490189],
    [".5", 1],
    ["129e6", 129_000_000],
    ["3800808Ki", 3_892_027_392],
  ])("reads %s as %i", (text, units) => expect(wholeValue(text)).toBe(units));

  it.each(["1GB", "1K", "", "Gi", "1 Gi", "1e", "0x10"])("refuses %j", (text) =>
    expect(parseQuantity(text)).toBeUndefined(),
  );

  it("scale exactly by their suffix", () =>
    check(fc.bigInt(0n, 10n ** 9n), fc.constantFrom(...Object.keys(SCALES)), (thousandths, suffix) => {
      const text = `${thousandths / 1000n}.${String(thousandths % 1000n).padStart(3, "0")}${suffix}`;
      expect(parseQuantity(text).nanos).toBe(thousandths * SCALES[suffix] * 10n ** 6n);
    }));

  it("keep their value through the canonical form", () =>
    check(textOver("0123456789012345.-mMiGe"), (text) => {
      const exact = parseQuantity(text);
      if (exact && exact.nanos < 10n ** 27n && exact.nanos > -(10n ** 27n)) {
        expect(parseQuantity(formatQuantity(exact)).nanos).toBe(exact.nanos);
      }
    }));
});

describe("durations", () => {
  it("add up their parts", () =>
    check(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(999), (h, m, s, ms) => {
      expect(parseDuration(`${h}h${m}m${s}s${ms}ms`)).toBe(((h * 60 + m) * 60 + s) * 1000 + ms);
    }));

  it("read back what is printed", () => check(fc.nat(), (spanMs) => parseDuration(formatDuration(spanMs)) === spanMs));

  it("are whole and not negative, or refused", () =>
    check(textOver("0159.-+hmsund "), (text) => {
      const spanMs = parseDuration(text);
      return spanMs === undefined || (Number.isSafeInteger(spanMs) && spanMs >= 0 && /^[+-]?0$|[hms]$/.test(text));
    }));
});

describe("selectors", () => {
  const key = fc.constantFrom("app", "tier", "example.com/pool", "in");
  const value = fc.constantFrom("a", "b-1", "notin");
  const requirement = fc.oneof(
    fc.record({ key, operator: fc.constantFrom("Exists", "DoesNotExist") }),
    fc.record({
      key,
      operator: fc.constantFrom("In", "NotIn"),
      values: fc.array(value, { minLength: 1, maxLength: 3 }),
    }),
  );

  it("select the same labels after printing and parsing", () =>
    check(fc.dictionary(key, value), fc.array(requirement, { maxLength: 3 }), (labels, matchExpressions) => {
      const reread = parseSelector(formatSelector({ matchExpressions }));
      expect(reread.matchExpressions ?? []).toEqual(matchExpressions);
      expect(matchesSelector(reread, labels)).toBe(matchesSelector({ matchExpressions }, labels));
    }));

  it("print as text that parses, whatever they were read from", () =>
    check(textOver(["a", "b", "=", "!", ",", " in ", "(", ")", " ", ">"]), (text) => {
      const selector = parseSelector(text);
      return selector === undefined || parseSelector(formatSelector(selector)) !== undefined;
    }));
});

describe("references", () => {
  const name = fc.stringMatching(/^[a-z][a-z0-9.-]{0,8}$/);

  it("are canonical in any letter case, singular or plural", () =>
    check(
      fc.constantFrom(...KNOWN_KINDS),
      name,
      name,
      fc.nat(2),
      ({ kind, plural, namespaced }, namespace, name, form) => {
        const scope = namespaced ? namespace : undefined;
        const typed = [kind.toUpperCase(), kind.toLowerCase(), plural][form];
        expect(parseRef(makeRef(typed, scope, name))).toBe(makeRef(kind, scope, name));
      },
    ));

  it("parse to themselves once canonical", () =>
    check(textOver(["deploy", "no", "/", "/", "web", ".apps", "constructor"]), (text) => {
      const ref = parseRef(text);
      return ref === undefined || parseRef(ref) === ref;
    }));
});
