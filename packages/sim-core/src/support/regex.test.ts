import { expect, test } from "vitest";
import { RegexError, regexFindAll, regexMatches, regexReplaceAll } from "./regex.ts";

test.each([
  ["(?i)^WEB", "web-1", true],
  ["^(a+)+$", `${"a".repeat(5000)}!`, false],
  [`^(${"[0-9a-f]{1,4}:|".repeat(50)}x){1,7}$`, "fe80:x", true],
])("matching %#", (pattern, text, found) => {
  expect(regexMatches(pattern, text)).toBe(found);
});

test("finding and replacing follow Go", () => {
  expect(regexFindAll("a*", "baab")).toEqual(["", "aa", ""]);
  expect(regexFindAll("\\d", "123", 2)).toEqual(["1", "2"]);
  expect(regexReplaceAll("(?P<key>\\w)=(\\w)", "a=b", "$2$$$key$9")).toBe("b$a");
  expect(regexReplaceAll("a", "a", "$0", true)).toBe("$0");
});

test.each([
  ["(?=a)", "a", "error parsing regexp"],
  [`(${"a".repeat(100)}){1000}`, "a", "too large"],
  ["a{1000}b", "a".repeat(100_000), "budget"],
])("refusing %#", (pattern, text, reason) => {
  expect(() => regexMatches(pattern, text)).toThrow(RegexError);
  expect(() => regexMatches(pattern, text)).toThrow(reason);
});
