// Flags that several commands share.
import { InputError, parseDuration, type ScenarioSource } from "@simsched/core/internal";
import { type Command, InvalidArgumentError, Option } from "commander";

export type OutputFormat = "text" | "json";

export const outputOption = (): Option =>
  new Option("-o, --output <format>", "how to print the result").choices(["text", "json"]).default("text");

export const variantOption = (): Option =>
  new Option("--variant <name>", "the variant to use; `base` is the scenario without any variant");

export const seedOption = (): Option =>
  new Option("--seed <n>", "seed that breaks ties and orders events (default: the scenario's)").argParser(
    wholeNumber(0),
  );

export const applyOption = (): Option =>
  new Option("--apply <files...>", "apply these manifests once the cluster has settled, as `kubectl apply` would");

export const kubernetesOption = (): Option =>
  new Option(
    "--kubernetes <version>",
    "the version to simulate, such as 1.36 (default: the snapshot's or the nodes', else 1.34)",
  );

export const assumeOption = (): Option =>
  new Option("--assume <id>", "assume that something reported as not modelled does not matter; repeatable").argParser(
    (id, earlier: string[] = []) => [...earlier, id],
  );

export const asOption = (): Option => new Option("--as <user>", "the user that admission policies see");

export const asGroupOption = (): Option =>
  new Option("--as-group <group>", "a group of that user; repeatable").argParser((group, earlier: string[] = []) => [
    ...earlier,
    group,
  ]);

export const namespaceOption = (): Option =>
  new Option("-n, --namespace <name>", "namespace for manifests that have none");

export const chartsOption = (): Option =>
  new Option("--charts <folder>", "a folder of pulled charts that are not in the repository; repeatable").argParser(
    (folder, earlier: string[] = []) => [...earlier, folder],
  );

export const networkOption = (): Option =>
  new Option("--allow-network", "let kustomize and helm fetch remote bases and charts");

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= least && value <= most) return value;
    const range = most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `${least} or more`;
    throw new InvalidArgumentError(`Write a whole number, ${range}.`);
  };
}

/** Gives milliseconds. */
export function duration(text: string): number {
  const spanMs = parseDuration(text);
  if (spanMs === undefined) throw new InvalidArgumentError("Write a number and a unit: 200ms, 90s, 1h30m.");
  return spanMs;
}

/** Each example is what it does, and its command line. */
export function withExamples(command: Command, examples: Record<string, string>): Command {
  const lines = Object.entries(examples).map(([purpose, line]) => `  # ${purpose}\n  ${line}`);
  return command.addHelpText("after", `\nExamples:\n${lines.join("\n\n")}`);
}

/** All of the scenario's variants, or the one that `--variant` names. */
export function variantsOf({ name, variants }: ScenarioSource, only: string | undefined): readonly string[] {
  if (only === undefined) return variants;
  if (variants.includes(only)) return [only];
  throw new InputError({
    message: `${name} has no variant "${only}"`,
    mend: `Its variants are: ${variants.join(", ")}.`,
  });
}

const MOST_WORKERS = 256;

export const workersOption = () =>
  new Option("--workers <count>", "threads to use (default: chosen from the cores and the amount of work)").argParser(
    wholeNumber(1, MOST_WORKERS),
  );
