// Ranges of versions, in the syntax of the Go library that Kyverno uses, which is not npm's.
import { compareVersions, parseVersion } from "../../../support/semver.ts";
import { RuleError } from "../faults.ts";

const BOUND = /^(>=|<=|>|<|==?|!=?|)(.+)$/;
const WILDCARD = /^(\d+)(?:\.(\d+))?(?:\.x){1,2}$/;

/** Negative, zero or positive; undefined unless both are versions. */
export function compareAsVersions(a: string, b: string): number | undefined {
  const [left, right] = [parseVersion(a), parseVersion(b)];
  return left && right && compareVersions(left, right);
}

/** Against `1.2.x`, every version from 1.2.0 up to but without 1.3.0 is equal. */
function compareWithBound(version: string, bound: string): number | undefined {
  const [, major, minor] = WILDCARD.exec(bound) ?? [];
  if (major === undefined) return compareAsVersions(version, bound);
  const next = minor === undefined ? `${Number(major) + 1}.0.0` : `${major}.${Number(minor) + 1}.0`;
  if ((compareAsVersions(version, `${major}.${minor ?? 0}.0`) ?? -1) < 0) return -1;
  return (compareAsVersions(version, next) ?? 0) < 0 ? 0 : 1;
}

/** Such as `>=1.2.0 <2.0.0 || 3.x`. Text that is no version counts as 0.0.0. */
export function isInRange(version: string, range: string): boolean {
  const meets = (term: string) => {
    const [, operator = "", bound = ""] = BOUND.exec(term) ?? [];
    const order = compareWithBound(parseVersion(version) ? version : "0.0.0", bound);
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
