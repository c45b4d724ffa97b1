// Sends one result to the terminal and to any number of files, each in its format.
import { extname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { InputError } from "@simsched/core/internal";
import { Option } from "commander";
import type { Output } from "./overwrites.ts";
import { writeWhole } from "./write-whole.ts";

const FORMATS = ["text", "json", "junit", "markdown", "html", "github"] as const;
export type Format = (typeof FORMATS)[number];

export type Renderers = Record<Format, () => string | Promise<string>>;

export interface PublishOptions {
  output?: Format[];
  out?: string[];
}

export interface Destinations {
  stdout: Format;
  files: { path: string; format: Format }[];
}

const BY_EXTENSION: Record<string, Format> = {
  ".json": "json",
  ".xml": "junit",
  ".md": "markdown",
  ".html": "html",
  ".htm": "html",
};

export function publishOptions(): Option[] {
  const output = new Option("-o, --output <format>", "how to print the result").choices(FORMATS).default([], '"text"');
  const checked = output.parseArg!;
  return [
    output.argParser((value, earlier: Format[] = []) => [...earlier, checked(value, undefined) as unknown as Format]),
    new Option(
      "--out <file>",
      "write a report to this file, in the format of its extension or of --output; repeatable",
    ).argParser((path, earlier: string[] = []) => [...earlier, path]),
  ];
}

/** A file takes the format of its extension, else the next one asked for. The one left over, or text, is printed. */
export function destinationsOf({ output = [], out = [] }: PublishOptions): Destinations {
  const named = out.map((path) => BY_EXTENSION[extname(path).toLowerCase()]);
  const unclaimed = [...new Set(output)].filter((format) => !named.includes(format));
  const files = out.map((path, at) => ({ path, format: named[at] ?? unclaimed.shift() ?? "text" }));
  if (unclaimed.length <= 1) return { stdout: unclaimed[0] ?? "text", files };
  throw new InputError({
    message: `only one of ${unclaimed.join(" and ")} can go to standard output`,
    mend: "Send the others to files: --out report.html --out junit.xml.",
  });
}

export const outputsOf = ({ files }: Destinations): Output[] =>
  files.map(({ path, format }) => ({ flag: "--out", path, role: format === "json" ? "report" : undefined }));

export const isWanted = ({ stdout, files }: Destinations, format: Format): boolean =>
  stdout === format || files.some((file) => file.format === format);

export async function publish({ stdout, files }: Destinations, renderers: Renderers): Promise<void> {
  const render = (format: Format) => renderers[format]();
  // Printed first, so that a file which cannot be written does not lose the result.
  process.stdout.write(await render(stdout));
  if (process.env.GITHUB_ACTIONS === "true" && stdout !== "github") process.stderr.write(await render("github"));
  for (const { path, format } of files) {
    const content = await render(format);
    await writeWhole(path, format === "text" ? stripVTControlCharacters(content) : content);
  }
}
