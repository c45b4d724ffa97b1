import { describe, expect, test } from "vitest";
import { describeAmount, formatQuantity, milliValue, parseQuantity, quantityOf, wholeValue } from "./quantity.ts";

describe("a quantity", () => {
  test.each([
    ["1288490188800m", 1_288_490_189],
    ["1.2Gi", 1_288_490_189],
    ["129e6", 129_000_000],
    ["3800808Ki", 3_892_027_392],
    [".5", 1],
    [1, 1],
    ["1E", 1e18],
  ])("%s is %d whole units, rounded up", (text, units) => expect(wholeValue(text)).toBe(units));

  test.each([
    ["0.1", 100],
    [0.25, 250],
    ["1500u", 2],
    ["1e-3", 1],
  ])("%s is %d thousandths", (text, millis) => expect(milliValue(text)).toBe(millis));

  test.each(["1GB", "1K", "", ".", "Gi", "1 Gi", "1e", "--1", "1ki"])("%j is refused", (text) => {
    expect(parseQuantity(text)).toBeUndefined();
  });

  test.each([
    ["1.5Gi", "1536Mi"],
    ["0.5", "500m"],
    ["1.2Gi", "1288490188800m"],
    ["1000m", "1"],
    ["12000", "12k"],
    ["129e6", "129e6"],
    ["0.5Ki", "512"],
  ])("%s is written back as %s", (text, canonical) => expect(formatQuantity(parseQuantity(text))).toBe(canonical));

  test("is written in the unit of its resource", () => {
    expect([quantityOf("cpu", 1666), quantityOf("memory", 2 ** 29), quantityOf("pods", 110)]).toEqual([
      "1666m",
      "512Mi",
      "110",
    ]);
    expect([describeAmount("cpu", 2500), describeAmount("memory", 1_395_864_372)]).toEqual(["2.5", "1.3Gi"]);
  });
});
