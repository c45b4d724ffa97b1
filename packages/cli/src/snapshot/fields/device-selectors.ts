// Renames what a device selector names, so that it takes the same devices once they are renamed too.
import type { Naming } from "../pseudonyms.ts";

/** A call that simsched does not know, so a run that depends on the selector says so. */
const WITHHELD = "withheld()";

const TOKEN =
  /\/\/.*|\b(?:quantity\(\s*["'][\d.]+[A-Za-z]{0,2}["']|device\s*\.\s*\w+|cel\.bind)|"[^"\n]*"|'[^'\n]*'|\b[A-Za-z_]\w*(?:\s*\()?/g;
const KEYWORDS = /^(?:(?:true|false|null|in)\b|quantity\(|device\s*\.|cel\.bind$)/;
/** These compare whole values, which renaming keeps equal or unequal. */
const SAFE_CALL =
  /^(?:has|semver|compareTo|isGreaterThan|isLessThan|orValue|hasValue|exists|all|major|minor|patch)\s*\($/;
/** Escapes, raw and triple-quoted text, and text that is ordered or joined. */
const UNSAFE_TEXT = /\\|"""|'''|\w["']\s*[<>+]|[<>+]=?\s*["']|(?:^|[\s(,=])[rRbB]["']/;

/** A selector names the domain and the rest apart. */
export const qualifiedName = (text: string, naming: Naming): string => text.split("/").map(naming.name).join("/");

export function renamedSelector(expression: string, naming: Naming): string {
  let isSafe = !UNSAFE_TEXT.test(expression);
  const renamed = expression.replace(TOKEN, (token) => {
    if (token.startsWith("//")) return "";
    if (KEYWORDS.test(token) || token === "device") return token;
    if (/^["']/.test(token)) return token[0] + naming.name(token.slice(1, -1)) + token[0];
    if (!token.endsWith("(")) return naming.name(token);
    isSafe &&= SAFE_CALL.test(token);
    return token;
  });
  return isSafe ? renamed : WITHHELD;
}
