import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readScenarios } from "@simsched/core/node/read";
import { expect, it } from "vitest";
import { folderWith, ROOT, simsched, simschedJson } from "./testing/cli.ts";

const NAMES = readdirSync(join(ROOT, "scenarios")).flatMap((file) => file.match(/.*(?=\.yaml$)/) ?? []);

it("lists every bundled scenario, with a description", async () => {
  const { examples } = await simschedJson(["examples"], { cwd: folderWith() });
  expect(examples.map(({ name }) => name).sort()).toEqual(NAMES.sort());
  expect(examples.filter(({ description }) => !description)).toEqual([]);
});

it.each(NAMES)("%s includes nothing from outside the folder, so that it can be copied", async (name) => {
  const [{ files }] = await readScenarios([join(ROOT, `scenarios/${name}.yaml`)]);
  expect(files.filter((file) => !file.startsWith(join(ROOT, "scenarios/")))).toEqual([]);
});

it("copies one with what its variants and timeline include", async () => {
  const cwd = folderWith();
  const { scenario } = await simschedJson(["examples", "coroot", "mine"], { cwd });
  expect(scenario).toBe("mine/coroot.yaml");
  expect(readdirSync(join(cwd, "mine/policies"))).toEqual(["coroot"]);
  expect(await simsched(["run", scenario], { cwd })).toMatchObject({ code: 0 });
});

it("writes nothing when any of the files exists", async () => {
  const include = "policies/coroot/fixes/priority-class.yaml";
  const cwd = folderWith({ [include]: "mine" });
  const { code, stderr } = await simsched(["examples", "coroot"], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${include} exists already`)]);
  expect([readdirSync(cwd), readFileSync(join(cwd, include), "utf8")]).toEqual([["policies"], "mine"]);
});

it.each([
  [["corot"], "Did you mean coroot?"],
  [["coroot", "a-file"], "cannot write a-file"],
])("refuses %j", async (args, message) => {
  const { code, stderr } = await simsched(["examples", ...args], { cwd: folderWith({ "a-file": "" }) });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
