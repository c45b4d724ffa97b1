// How long a container's command and hooks are sure to take, going by the sleeps that are written in them.

import { sumOf } from "../../support/collections.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../support/duration.ts";
import { topLevelCommands } from "../../support/shell-script.ts";
import type { Container, Lifecycle } from "../shapes/pod.ts";

type Env = Container["env"];

const UNIT_MS: Record<string, number> = { s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: 24 * HOUR_MS };
const INTERVAL = /^(\d+(?:\.\d*)?|\.\d+)([smhd])?$/;
const VARIABLE = /^\$[{(]?(\w+)(?::?[-=]([\w.]+))?[})]?$/;
/** Words that may stand before the program without changing how long it takes. */
const PREFIX = /^(?:exec|command|time|env|busybox|tini|dumb-init|--|\w+=.*)$/s;
const SHELL = /^(?:a|ba|da|k|z)?sh$/;

const programOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

function expanded(word: string, env: Env): string {
  const [, name, fallback = ""] = VARIABLE.exec(word) ?? [];
  if (name === undefined) return word;
  const variable = env?.findLast((candidate) => candidate.name === name);
  return variable ? (variable.value ?? "") : fallback;
}

/** Of one argument of `sleep`. Anything else, such as a redirection, adds nothing. */
function intervalMs(word: string): number {
  if (/^inf(?:inity)?$/i.test(word)) return Number.POSITIVE_INFINITY;
  const [, amount = 0, unit = "s"] = INTERVAL.exec(word) ?? [];
  return Math.round(Number(amount) * UNIT_MS[unit]!);
}

/** Every command is taken to succeed, so the one after `||` does not run. */
function scriptSleepMs(script: string, env: Env): number {
  let [elapsedMs, listMs, backgroundEndsMs] = [0, 0, 0];
  let isSkipped = false;
  for (const { words, end } of topLevelCommands(script)) {
    if (words[0] === "exit" && !isSkipped) return elapsedMs + listMs;
    if (words[0] === "wait") elapsedMs = Math.max(elapsedMs, backgroundEndsMs);
    else if (!isSkipped) listMs += sleepMs(words, env);
    isSkipped = end === "||";
    if (end === "&") backgroundEndsMs = Math.max(backgroundEndsMs, elapsedMs + listMs);
    else if (end === ";") elapsedMs += listMs;
    else continue;
    listMs = 0;
  }
  return elapsedMs;
}

function sleepMs(words: readonly string[], env: Env): number {
  const start = words.findIndex((word) => !PREFIX.test(word) && !PREFIX.test(programOf(word)));
  if (start < 0) return 0;
  const [program, args] = [programOf(words[start]!), words.slice(start + 1)];
  if (program === "sleep") return sumOf(args, (word) => intervalMs(expanded(word, env)));
  const option = SHELL.test(program) ? args.findIndex((word) => /^-[a-z]+$/.test(word) && word.includes("c")) : -1;
  const script = option < 0 ? undefined : args.slice(option + 1).find((word) => !word.startsWith("-"));
  return script === undefined ? 0 : scriptSleepMs(script, env);
}

export const commandSleepMs = ({ command = [], args = [], env }: Container): number =>
  sleepMs([...command, ...args].map(String), env);

export function hookSleepMs({ lifecycle, env }: Container, hook: keyof Lifecycle): number {
  const { sleep, exec } = lifecycle?.[hook] ?? {};
  if (sleep) return Math.max(0, sleep.seconds ?? 0) * SECOND_MS;
  return exec?.command ? sleepMs(exec.command.map(String), env) : 0;
}
