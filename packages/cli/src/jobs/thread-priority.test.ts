import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

/** In a process of its own, since a priority cannot be raised again. */
function prioritiesAfter(before) {
  const script = `import { readdirSync } from "node:fs";
    import { getPriority, setPriority } from "node:os";
    import { putMainThreadFirst } from ${JSON.stringify(new URL("thread-priority.ts", import.meta.url).href)};
    ${before};
    const was = getPriority();
    putMainThreadFirst();
    putMainThreadFirst();
    const others = readdirSync("/proc/self/task").map(Number).filter((thread) => thread !== process.pid);
    console.log(JSON.stringify({ was, main: getPriority(), others: [...new Set(others.map(getPriority))] }));`;
  return JSON.parse(execFileSync(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", script]));
}

test.runIf(process.platform === "linux").each([
  ["as it was started", ""],
  ["near the lowest priority", "setPriority(Math.max(17, getPriority()))"],
])("in a process %s, the other threads give way, and no more when asked again", (_, before) => {
  const { was, main, others } = prioritiesAfter(before);
  expect(main).toBe(was);
  expect(others).toEqual([Math.min(was + 5, 19)]);
});
