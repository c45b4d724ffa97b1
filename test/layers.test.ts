// Each rule about what the source may use does fail, on a small tree that breaks it.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "./testing/cli.ts";

const [CORE, CLI] = ["packages/sim-core/src", "packages/cli/src"];
const importing = (path) => `import type { T } from "${path}";\nexport type U = T;\n`;
const LEAF = "export type T = 1;\n";

function check(files, program, ...args) {
  const cwd = folderWith({ ".gitignore": "node_modules", ...files });
  for (const file of [".dependency-cruiser.mjs", "biome.json", "scripts", "packages/sim-core/package.json"]) {
    cpSync(join(ROOT, file), join(cwd, file), { recursive: true });
  }
  mkdirSync(join(cwd, "node_modules/@simsched"), { recursive: true });
  symlinkSync(join(cwd, "packages/sim-core"), join(cwd, "node_modules/@simsched/core"));
  const { status, stdout, stderr } = spawnSync(join(ROOT, "node_modules/.bin", program), args, { cwd });
  expect(status).not.toBe(0);
  return `${stdout}${stderr}`;
}

test("each import that is not allowed is named, even if it is of a type only", () => {
  const files = {
    [`${CORE}/api/leaf.ts`]: LEAF,
    [`${CORE}/internal.ts`]: LEAF,
    [`${CORE}/testing/helper.ts`]: LEAF,
    [`${CORE}/provisioning/allowed.ts`]: importing("../api/leaf.ts"),
    [`${CLI}/allowed.ts`]: importing("@simsched/core/internal"),
    [`${CORE}/support/upward.ts`]: importing("../api/leaf.ts"),
    [`${CORE}/misc/stray.ts`]: LEAF,
    [`${CORE}/engine/a.ts`]: importing("./b.ts"),
    [`${CORE}/engine/b.ts`]: importing("./a.ts"),
    [`${CORE}/engine/tested.ts`]: importing("../testing/helper.ts"),
    [`${CORE}/engine/lost.ts`]: importing("./gone.ts"),
    [`${CORE}/node/front.ts`]: importing("../../../cli/src/allowed.ts"),
    [`${CLI}/deep.tsx`]: importing("@simsched/core/api/leaf"),
  };
  const errors = check(files, "depcruise", "packages").matchAll(/error (\S+) \S+\/src\/(\S+)/g);
  expect(Array.from(errors, ([, rule, file]) => `${rule} ${file}`).sort()).toEqual([
    "cli-uses-entry-points: deep.tsx",
    "core-layers: support/upward.ts",
    "core-without-cli: node/front.ts",
    "in-no-layer: misc/stray.ts",
    "no-circle: engine/a.ts",
    "no-test-in-source: engine/tested.ts",
    "unresolved: engine/lost.ts",
  ]);
});

test("the core may read no clock and draw no random number", () => {
  const text = ["new Date(0)", "Math.random()", "Date.now()", "new Date()"].map((use) => `console.log(${use});\n`);
  const output = check({ [`${CORE}/engine/a.ts`]: text.join("") }, "biome", "lint", "--colors=off", "packages");
  expect(Array.from(output.matchAll(/a\.ts:(\d+):\d+ plugin/g), ([, line]) => Number(line))).toEqual([2, 3, 4]);
});
