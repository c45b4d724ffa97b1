// Reads just enough of a shell script to tell which commands it is sure to run.

export interface ShellCommand {
  /** Without their quotes. None for a loop, a branch or a group. */
  words: string[];
  /** The operator that follows it. */
  end: ";" | "&" | "&&" | "||" | "|";
}

const WORD = /(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|[<>]&|[^\s;&|()])+/;
const TOKEN = new RegExp(String.raw`#[^\n]*|&&|\|\||&>|[;&|()\n]|${WORD.source}`, "g");
const CONTINUED_LINE = /(?:\\|(&&|\|) *)\n/g;
const OPERATOR = /^(?:&&|\|\||[;&|\n])$/;
/** After these, as after an operator, a command begins. */
const KEYWORD = /^(?:if|then|elif|else|while|until|do|[!{()])$/;
const CLOSERS = new Map([
  ["if", "fi"],
  ["while", "done"],
  ["until", "done"],
  ["for", "done"],
  ["case", "esac"],
  ["{", "}"],
  ["(", ")"],
]);

/** In order. What is inside a loop, a branch, a group or a function is left out, since it may never run. */
export function topLevelCommands(script: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  const awaited: string[] = [];
  let words: string[] = [];
  let isFirstWord = true;
  for (const [token] of `${script.replace(CONTINUED_LINE, "$1 ")}\n`.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    const isOperator = OPERATOR.test(token);
    const isSyntax: boolean = isFirstWord || token === "(" || token === ")";
    if (isSyntax && CLOSERS.has(token)) awaited.push(CLOSERS.get(token)!);
    else if (awaited.length > 0) {
      if (isSyntax && token === awaited.at(-1)) awaited.pop();
    } else if (!isOperator) words.push(token.replace(/["']/g, ""));
    else {
      commands.push({ words, end: token === "\n" ? ";" : (token as ShellCommand["end"]) });
      words = [];
    }
    isFirstWord = isOperator || (isSyntax && KEYWORD.test(token));
  }
  return commands;
}
