import { truncateSync } from "node:fs";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { folderWith } from "../testing/folder.ts";
import { readManifests, readScenarios } from "./read.ts";

const service = (name) => `apiVersion: v1\nkind: Service\nmetadata: { name: ${name} } # café\n`;
const scenario = (name, body = "") => `apiVersion: simsched/v1\nkind: Scenario\nname: ${name}\n${body}`;
const createdIn = (source) => source.resolve("base").scenario.created.map(({ metadata }) => metadata.name);

it.each(["DEFAULT", "default.", " default "])("a dumped object cannot be in the namespace %j", async (namespace) => {
  const dumped = { apiVersion: "v1", kind: "Service", metadata: { name: "a", namespace, uid: "1" } };
  const at = folderWith({ "dump.json": JSON.stringify(dumped) });
  await expect(readManifests([at()])).rejects.toThrow("metadata.namespace: no namespace can be named");
});

describe("arguments", () => {
  it.each([`${"*a".repeat(14)}*b.yaml`, "+(a|aa)b.yaml"])("may not be a glob that backtracks: %s", async (glob) => {
    const at = folderWith({ [`${"a".repeat(60)}.yaml`]: service("a") });
    await expect(readManifests([at(glob)])).rejects.toThrow("a glob may have at most 6");
  });

  it("of plain manifests make one cluster", async () => {
    const at = folderWith({ "a.yaml": service("a"), "more/b.yml": service("b"), "more/notes.md": "# notes" });
    expect((await readScenarios([at("a.yaml"), at("more")])).map(createdIn)).toEqual([["a", "b"]]);
  });

  it("may have an extension in capitals", async () => {
    const at = folderWith({
      "a.YAML": service("a"),
      "base.YML": scenario("base", "variants: [{ name: more, include: [a.YAML] }]"),
      "top.yaml": scenario("top", "include: ['base.YML#more']"),
    });
    expect((await readScenarios([at("a.YAML")]))[0].name).toBe("a");
    expect((await readScenarios([at("top.yaml")])).map(createdIn)).toEqual([["a"]]);
  });

  it("that name a folder of scenarios give each, and not what they include", async () => {
    const at = folderWith({
      "one.yaml": scenario("one", "include: [policies/]"),
      "deep/two.yaml": scenario("two", "include: ['../*/b.y*ml']"),
      "policies/a.yaml": service("a"),
      "policies/b.yaml": service("b"),
    });
    const sources = await readScenarios([at()]);
    expect(sources.map((source) => [source.name, createdIn(source)])).toEqual([
      ["two", ["b"]],
      ["one", ["a", "b"]],
    ]);
    expect(sources[0].files.map((file) => relative(at(), file))).toEqual([
      join("deep", "two.yaml"),
      join("policies", "b.yaml"),
    ]);
  });

  it("are all reported when several are wrong", async () => {
    const at = folderWith({ "empty.yaml": "", "bad.yaml": scenario("bad", "seed: x") });
    const { problems } = await readScenarios([at("gone.yaml"), at("empty.yaml"), at("bad.yaml")]).catch(
      (error) => error,
    );
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringContaining("no such file"),
      expect.stringContaining("this is empty"),
      '"x" is not a number',
    ]);
  });
});

describe("a file", () => {
  const utf16 = (text) => Buffer.from(text, "utf16le");

  it.each([
    ["UTF-8 with a mark", `\uFEFF${service("a")}`],
    ["UTF-16 with a mark", utf16(`\uFEFF${service("a").replaceAll("\n", "\r\n")}`)],
    ["UTF-16 without", utf16(service("a"))],
    ["big-endian UTF-16", utf16(`\uFEFF${service("a")}`).swap16()],
    ["Latin-1", Buffer.from(service("a"), "latin1")],
  ])("in %s is read", async (_, content) => {
    const { objects, locate } = await readManifests([folderWith({ f: content })("f")], { namespace: "shop" });
    expect(objects).toEqual([{ apiVersion: "v1", kind: "Service", metadata: { name: "a", namespace: "shop" } }]);
    expect(locate("Service/shop/a", ["metadata", "name"])).toMatchObject({ line: 3, column: 19 });
  });

  it("that is compressed is refused", async () => {
    await expect(readScenarios([folderWith({ f: gzipSync(service("a")) })("f")])).rejects.toThrow("compressed");
  });

  it.each([
    ["UTF-8", "utf8"],
    ["Latin-1", "latin1"],
    ["UTF-16", "utf16le"],
  ])("in %s keeps its accents", async (_, encoding) => {
    const content = Buffer.from(service("a, annotations: { note: café }"), encoding);
    const { objects } = await readManifests([folderWith({ f: content })("f")]);
    expect(objects[0].metadata.annotations).toEqual({ note: "café" });
  });

  it.skipIf(process.platform === "win32")("that is a device is refused", async () => {
    await expect(readScenarios(["/dev/zero"])).rejects.toThrow("it is a device");
  });

  it("past the size limit is refused unread", async () => {
    const file = folderWith({ f: "" })("f");
    truncateSync(file, 501 << 20);
    await expect(readScenarios([file])).rejects.toThrow("larger than 500 MiB");
  });
});
