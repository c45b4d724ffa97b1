// Semantic versions, with the range syntax of the Go library that Kyverno uses, which is not npm's.
import { compareText } from "../../objects/json.ts";
import { RuleError } from "./faults.ts";

const VERSION = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;
const BOUND = /^(>=|<=|>|<|==?|!=?|)(.+)$/;
const WILDCARD = /^(\d+)(?:\.(\d+))?(?:\.x){1,2}$/;

function compareIdentifiers(a: string | undefined, b: string | undefined): number {
  if (a === undefined || b === undefined) return a === undefined ? -1 : 1;
  const [aIsNumber, bIsNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (aIsNumber && bIsNumber) return Number(a) - Number(b);
  return aIsNumber === bIsNumber ? compareText(a, b) : aIsNumber ? -1 : 1;
}

/** Negative, zero or positive; undefined unless both are versions. */
export function compareVersions(a: string, b: string): number | undefined {
  const [left, right] = [VERSION.exec(a), VERSION.exec(b)];
  if (!left || !right) return undefined;
  const order = [1, 2, 3].map((at) => Number(left[at]) - Number(right[at])).find(Boolean);
  if (order || left[4] === right[4]) return order ?? 0;
  if (left[4] === undefined || right[4] === undefined) return left[4] === undefined ? 1 : -1;
  const [ours, theirs] = [left[4].split("."), right[4].split(".")];
  const differsAt = [...ours, undefined].findIndex((identifier, at) => identifier !== theirs[at]);
  return compareIdentifiers(ours[differsAt], theirs[differsAt]);
}

/** Against `1.2.x`, every version from 1.2.0 up to but without 1.3.0 is equal. */
function compareWithBound(version: string, bound: string): number | undefined {
  const [, major, minor] = WILDCARD.exec(bound) ?? [];
  if (major === undefined) return compareVersions(version, bound);
  const next = minor === undefined ? `${Number(major) + 1}.0.0` : `${major}.${Number(minor) + 1}.0`;
  if ((compareVersions(version, `${major}.${minor ?? 0}.0`) ?? -1) < 0) return -1;
  return (compareVersions(version, next) ?? 0) < 0 ? 0 : 1;
}

/** Such as `>=1.2.0 <2.0.0 || 3.x`. Text that is no version counts as 0.0.0. */
export function isInRange(version: string, range: string): boolean {
  const meets = (term: string) => {
    const [, operator = "", bound = ""] = BOUND.exec(term) ?? [];
    const order = compareWithBound(VERSION.test(version) ? version : "0.0.0", bound);
    if (order === undefined) throw new RuleError("invalid version range");
    if (operator.startsWith("!")) return order !== 0;
    return (operator || "=").includes(order < 0 ? "<" : order > 0 ? ">" : "=");
  };
  const termsOf = (alternative: string) =>
    alternative
      .replace(/([<>=!]) +/g, "$1")
      .trim()
      .split(/ +/);
  return range.split("||").some((alternative) => termsOf(alternative).every(meets));
}
