import { expect, it } from "vitest";
import { commandSleepMs, hookSleepMs } from "./sleeps.ts";

const env = [
  { name: "DELAY", value: "15" },
  { name: "HIDDEN", valueFrom: {} },
];
const secondsOf = (command) => hookSleepMs({ env, lifecycle: { preStop: { exec: { command } } } }, "preStop") / 1000;

it.each([
  [["sleep", "25"], 25],
  [["sleep", 25], 25],
  [["/usr/bin/sleep", "1m", "30s"], 90],
  [["/bin/busybox", "sleep", "0.5"], 0.5],
  [["/bin/sh", "-c", "sleep 25"], 25],
  [["/usr/bin/env", "bash", "-euo", "pipefail", "-c", "sleep 25"], 25],
  [["bash", "-lc", "--", "sleep 25"], 25],
  [["sleep", "infinity"], Number.POSITIVE_INFINITY],
  [["sleep 25"], 0],
  [["sh", "-c", "sleep", "25"], 0],
  [["sh", "stop.sh", "sleep 25"], 0],
  [["/app/drain", "sleep", "25"], 0],
  [[], 0],
])("the command %j sleeps for %d s", (command, seconds) => {
  expect(secondsOf(command)).toBe(seconds);
});

it.each([
  ["sleep 25s", 25],
  ["sleep 1m;", 60],
  ["exec /bin/sleep '25' >/dev/null 2>&1", 25],
  ["sleep 25 &>/dev/null", 25],
  ["sleep 20 && nginx -s quit", 20],
  ["nginx -s quit; sleep 20", 20],
  ["touch /tmp/stop && sleep 10 && kill 1 && sleep 5", 15],
  ["set -e\n# don't sleep 99\nsleep 10 # or 99\n\nsleep \\\n  5\n", 15],
  ["curl -s localhost/drain || true; sleep 20 || true", 20],
  ["drain || sleep 20", 0],
  ["drain || exit 1; sleep 20", 20],
  ["sleep 2 && check && exit 0; sleep infinity", 2],
  ["drain ||\n  sleep 20", 0],
  ["sleep 20 && warm &", 0],
  ["(sleep 20; warm) & sleep 1", 1],
  ["sleep 20 & sleep 5; wait $!", 20],
  ["sleep 5; while pgrep nginx; do sleep 1; done; sleep 2", 7],
  ["until ok; do if slow; then sleep 9; fi; echo done; sleep 9; done; sleep 2", 2],
  ["for i in $(seq 3); do sleep 9; done && sleep 2", 2],
  ["case $A in a) sleep 9;; *) sleep 9;; esac; sleep 2", 2],
  ["pause() { sleep 9; }\nsleep 2", 2],
  ['echo "wait; sleep 9" sleep 9; echo if; sleep 2', 2],
  ["sh -c 'sleep 3; sleep 4'", 7],
  ['sleep "$DELAY"; sleep $(DELAY)', 30],
  ["sleep $\u007BDELAY:-1}; sleep $\u007BUNSET:-2}", 17],
  ["sleep $HIDDEN; sleep $((RANDOM % 9)); sleep -5; sleep soon", 0],
])("the script %j sleeps for %d s", (script, seconds) => {
  expect(secondsOf(["sh", "-c", script])).toBe(seconds);
});

it("reads a container's command together with its arguments", () => {
  expect(commandSleepMs({ command: ["sh", "-c"], args: ["sleep 30"] })).toBe(30_000);
  expect(commandSleepMs({ args: ["sleep", "30"] })).toBe(30_000);
});
