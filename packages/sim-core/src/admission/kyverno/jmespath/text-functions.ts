// Kyverno's functions of text.

import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { compareText } from "../../../support/json.ts";
import { regexFindAll, regexMatches, regexReplaceAll, regexSteps } from "../../../support/regex.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import type { StepBudget } from "../budget.ts";
import { isInRange } from "../conditions/version-range.ts";
import { parseImage } from "../context/image-reference.ts";
import { RuleError } from "../faults.ts";
import { matchesWildcard } from "../patterns/wildcard.ts";
import { randomText } from "./random-text.ts";
import { type JmesFunction, takes } from "./signature.ts";

const PRIVATE_ADDRESS = /^(?:10\.|127\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|\[::1\]|\[f[cd][\da-f]{2}:)/;

const split = (text: string, separator: string) => (separator === "" ? [...text] : text.split(separator));

/** A negative count means all. */
function replace(text: string, old: string, replacement: string, count: number, budget: StepBudget): string {
  const parts = old === "" ? ["", ...text, ""] : text.split(old);
  const replaced = count < 0 ? parts.length - 1 : Math.min(Math.trunc(count), parts.length - 1);
  budget.spendOnText(replaced * replacement.length);
  return [parts.slice(0, replaced + 1).join(replacement), ...parts.slice(replaced + 1)].join(old);
}

function trim(text: string, cutset: string): string {
  const [characters, cut] = [[...text], new Set(cutset)];
  const isKept = (character: string) => !cut.has(character);
  return characters.slice(Math.max(0, characters.findIndex(isKept)), characters.findLastIndex(isKept) + 1).join("");
}

export function canonicalPath(path: string): string {
  const isRooted = path.startsWith("/");
  const kept: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (part === ".." ? !isRooted : part !== "" && part !== ".") kept.push(part);
  }
  return (isRooted ? "/" : "") + kept.join("/") || (path && ".");
}

function decodeBase64(text: string): string {
  const compact = text.replace(/[\r\n]/g, "");
  if (compact.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(compact)) throw new RuleError("illegal base64 data");
  return new TextDecoder().decode(Uint8Array.from(atob(compact), (byte) => byte.charCodeAt(0)));
}

function isExternalUrl(url: string): boolean {
  if (!URL.canParse(url)) throw new RuleError("invalid URL");
  const { hostname } = new URL(url);
  if (hostname === "localhost") return false;
  if (!/^(?:[\d.]+$|\[)/.test(hostname)) throw new Unmodelled("is_external_url() needs DNS");
  return !PRIVATE_ADDRESS.test(hostname);
}

const regexReplacement = (literal: boolean) =>
  takes(["string", "scalar", "scalar"], ([pattern, subject, replacement], { budget }) => {
    const text = String(subject);
    budget.spendOnText(regexSteps(pattern, text) * (1 + regexFindAll(pattern, text).length / 2));
    return regexReplaceAll(pattern, text, String(replacement), literal);
  });

const digest = (hash: (bytes: Uint8Array) => Uint8Array) =>
  takes(["string"], ([text]) => bytesToHex(hash(utf8ToBytes(text))));

export const TEXT_FUNCTIONS: Record<string, JmesFunction> = {
  compare: takes(["string", "string"], ([a, b]) => compareText(a, b)),
  equal_fold: takes(["string", "string"], ([a, b]) => a.toLowerCase() === b.toLowerCase()),
  replace: takes(["string", "string", "string", "number"], (args, { budget }) => replace(...args, budget)),
  replace_all: takes(["string", "string", "string"], (args, { budget }) => replace(...args, -1, budget)),
  to_upper: takes(["string"], ([text]) => text.toUpperCase()),
  to_lower: takes(["string"], ([text]) => text.toLowerCase()),
  trim: takes(["string", "string"], (args) => trim(...args)),
  trim_prefix: takes(["string", "string"], ([text, prefix]) => text.slice(text.startsWith(prefix) ? prefix.length : 0)),
  truncate: takes(["string", "number"], ([text, length]) => [...text].slice(0, Math.max(0, length)).join("")),
  split: takes(["string", "string"], (args) => split(...args)),
  regex_match: takes(["string", "scalar"], ([pattern, text], { budget }) => {
    budget.spendOnText(regexSteps(pattern, String(text)));
    return regexMatches(pattern, String(text));
  }),
  regex_replace_all: regexReplacement(false),
  regex_replace_all_literal: regexReplacement(true),
  pattern_match: takes(["string", "scalar"], ([pattern, text], { budget }) => {
    budget.spendOnText(pattern.length * String(text).length);
    return matchesWildcard(pattern, String(text));
  }),
  to_boolean: takes(["string"], ([text]) => {
    if (!/^(?:true|false)$/i.test(text)) throw new RuleError("lowercase argument must be 'true' or 'false'");
    return text.toLowerCase() === "true";
  }),
  base64_decode: takes(["string"], ([text]) => decodeBase64(text)),
  base64_encode: takes(["string"], ([text]) =>
    btoa(Array.from(utf8ToBytes(text), (byte) => String.fromCharCode(byte)).join("")),
  ),
  path_canonicalize: takes(["string"], ([path]) => canonicalPath(path)),
  semver_compare: takes(["string", "string"], (args) => isInRange(...args)),
  image_normalize: takes(["string"], ([image]) => parseImage(image).reference),
  is_external_url: takes(["string"], ([url]) => isExternalUrl(url)),
  random: takes(["string"], ([pattern], environment) => randomText(pattern, environment)),
  sha256: digest(sha256),
  sha1: digest(sha1),
  md5: digest(md5),
};
