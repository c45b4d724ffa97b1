import { describe, expect, test } from "vitest";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { MissingKey, OverBudget, RuleError } from "../faults.ts";
import { scopeWith } from "../testing/policies.ts";

const data = { map: { b: 2, a: 1 }, list: [{ n: 2, tag: "x" }, { n: 1 }, { n: 3, tag: "y" }], nothing: null };
const query = (expression) => scopeWith(data).query(expression);

test.each([
  ["map.c || 'none'", "none"],
  ["map.c == `null`", true],
  ["!(map.c)", true],
  ["map.c[]", null],
  ["[map.c, map.a]", [null, 1]],
  ["nothing.deeper", null],
  ["`0` || 'zero is true'", 0],
  ["list[].tag", ["x", "y"]],
  ["list[?n > `1`].n | [-1]", 3],
  ["list[::-2].n", [3, 2]],
  ["list[1:].n", [1, 3]],
  ["map.*", [1, 2]],
  ["map.{sum: add(a, b)}", { sum: 3 }],
  ["length(map.c || `[]`)", 0],
  ["length(nothing)[]", null],
  [String.raw`'a\\b \d \' `.concat("`'"), "a\\\\b \\d ' `"],
  ["sort_by(list, &n)[].n", [1, 2, 3]],
  ["max_by(list, &n).tag", "y"],
  ["[min(list[].n), max(keys(map)), avg(values(map))]", [1, "b", 1.5]],
  ["join('-', map(&to_string(n), list))", "2-1-3"],
  ["merge(map, {a: `5`})", { a: 5, b: 2 }],
  ["[to_number('1.5'), to_number('x'), not_null(nothing, 'a'), type(list)]", [1.5, null, "a", "array"]],
  ["add('1Gi', '512Mi')", "1536Mi"],
  ["sum(['100m', '1', '0.4'])", "1500m"],
  ["subtract('1h', '90s')", "58m30s"],
  ["multiply('100m', `1.5`)", "150m"],
  ["multiply(`2`, '1Gi')", "2Gi"],
  ["divide('1Gi', '256Mi')", 4],
  ["[divide('500m', `3`), divide('1', `2`), divide('1Gi', `2`)]", ["166m", "0", "512Mi"]],
  ["[modulo(`7`, `4`), round(`-2.5`, `0`), round(`1.256`, `2`)]", [3, -3, 1.26]],
  ["[replace('a.a.a', '.', '-', `1`), replace_all('a.a.a', '.', '$&')]", ["a-a.a", "a$&a$&a"]],
  ["[trim('--a-b-', '-'), trim('--', '-'), trim_prefix('v1', 'v'), truncate('abc', `2`)]", ["a-b", "", "1", "ab"]],
  ["regex_replace_all('^(\\w+)/.*', 'team/app', '$1')", "team"],
  ["[regex_match('(?i)^A', 'abc'), pattern_match('a?c*', 'abcd'), equal_fold('A', 'a')]", [true, true, true]],
  ["[label_match({a: `1`}, map), label_match(map, {a: `1`})]", [true, false]],
  ["base64_decode(base64_encode('né'))", "né"],
  ["parse_yaml('{a: yes, b: 2001-01-01}')", { a: true, b: "2001-01-01" }],
  ["lookup(parse_json('[4, 5]'), `1`)", 5],
  ["items(map, 'k', 'v')[0]", { k: "a", v: 1 }],
  ["object_from_lists(['a', 'b'], [`1`])", { a: 1, b: null }],
  ["path_canonicalize('/var/../etc//x/')", "/etc/x"],
  ["image_normalize('nginx')", "docker.io/nginx:latest"],
  ["[semver_compare('1.2.3', '>=1.2.0 <1.3.0'), semver_compare('2.0.0-rc.1', '>= 2.0.0 || 3.x')]", [true, false]],
  ["[is_external_url('http://10.0.0.1/'), is_external_url('http://192.0.2.1/')]", [false, true]],
  ["md5('')", "d41d8cd98f00b204e9800998ecf8427e"],
  ["regex_match('^id-[a-f0-9]{8}$', random('id-[a-f0-9]{8}'))", true],
  ["time_since('', '2025-06-01T12:30:00+02:00', '')", "1h30m0s"],
  ["time_add('2025-01-01T23:00:00-05:00', '2h')", "2025-01-02T01:00:00-05:00"],
  ["time_parse('Mon Jan _2 2006 3:04PM', 'Sun Jun  1 2025 1:05PM')", "2025-06-01T13:05:00Z"],
  ["time_truncate('2025-06-01T12:44:10.5Z', '30m')", "2025-06-01T12:30:00Z"],
  ["time_to_cron(time_now_utc())", "0 12 1 6 0"],
])("%s", (expression, expected) => {
  expect(query(expression)).toEqual(expected);
});

test.each([
  ["map.c.d", MissingKey],
  ["unbound", MissingKey],
  ["length(map.c)", RuleError],
  ["add('1Gi', `1`)", RuleError],
  ["divide(`1`, `0`)", RuleError],
  ["regex_match('(?=x)', 'x')", RuleError],
  ["time_utc('2025-02-30T00:00:00Z')", RuleError],
  ["map.a-b", RuleError],
  ["'open", RuleError],
  ["to_string(&a)", RuleError],
  ["x509_decode('')", Unmodelled],
  ["is_external_url('https://example.com')", Unmodelled],
  ["random('a|b')", Unmodelled],
])("%s ends early", (expression, fault) => {
  expect(() => query(expression)).toThrow(fault);
});

describe("a hostile expression", () => {
  test.each([
    ["doubles a list", `map${" | [@, @][]".repeat(60)}`],
    ["doubles shared parts and prints them", `to_string(map${" | [@, @]".repeat(60)})`],
    ["compares what it doubled", `(map${" | [@, @]".repeat(60)}) == (map${" | [@, @]".repeat(60)})`],
    ["doubles a text", `'ab'${" | join('', [@, @])".repeat(60)}`],
    ["squares a text", `'aaaa'${" | replace_all(@, 'a', @)".repeat(9)}`],
    ["hides its work where errors are ignored", `('ab'${" | join('', [@, @])".repeat(60)})[]`],
  ])("that %s runs out of budget", (_, expression) => {
    expect(() => query(expression)).toThrow(OverBudget);
  });

  test("that nests without end is refused", () => {
    expect(() => query(`${"[".repeat(20_000)}a${"]".repeat(20_000)}`)).toThrow("nested");
  });

  test("reaches no prototype", () => {
    expect(query("[map.constructor, map.__proto__, lookup(map, 'toString'), list.length]")).toEqual([
      null,
      null,
      null,
      null,
    ]);
    expect(() => query("constructor('x')")).toThrow(Unmodelled);
    const built = query(
      "[map.{__proto__: @}, object_from_lists(['__proto__'], [map]), items([map], 'k', '__proto__')[0]]",
    );
    for (const map of built) expect([map.a, Object.hasOwn(map, "__proto__")]).toEqual([undefined, true]);
  });
});
