// Semantic versions, for both policy engines. Kubernetes and Kyverno read them with the same Go library.
import { compareText } from "./json.ts";

export interface Version {
  numbers: bigint[];
  prerelease: string[];
}

const SYNTAX = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;
export const LONGEST_VERSION = 256;

export function parseVersion(text: string): Version | undefined {
  const match = text.length > LONGEST_VERSION ? null : SYNTAX.exec(text);
  const prerelease = match?.[4]?.split(".") ?? [];
  if (!match || prerelease.some((part) => /^(0\d+)?$/.test(part))) return undefined;
  return { numbers: match.slice(1, 4).map(BigInt), prerelease };
}

function compareIdentifiers(a: string, b: string | undefined): number {
  if (b === undefined) return 1;
  const [aIsNumber, bIsNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (aIsNumber && bIsNumber) return Number(BigInt(a) - BigInt(b));
  return Number(bIsNumber) - Number(aIsNumber) || compareText(a, b);
}

/** -1, 0 or 1. */
export function compareVersions(a: Version, b: Version): number {
  const differences = [
    ...a.numbers.map((number, at) => Number(number - b.numbers[at]!)),
    Number(a.prerelease.length === 0) - Number(b.prerelease.length === 0),
    ...a.prerelease.map((part, at) => compareIdentifiers(part, b.prerelease[at])),
    a.prerelease.length - b.prerelease.length,
  ];
  return Math.sign(differences.find((difference) => difference !== 0) ?? 0);
}
