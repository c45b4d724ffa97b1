import { readFile } from "node:fs/promises";
import {
  countedUntilOneTime,
  type DrillResult,
  decode,
  groupBy,
  InputError,
  isMap,
  type JsonMap,
  joinDrills,
  own,
  type ProofResult,
  type RunResult,
} from "@simsched/core/internal";
import { Command } from "commander";
import { type ExitCode, exitCodeOf } from "../exit-code.ts";
import { checksumOf, interleaved, type ShardStamp, wholeSet } from "../jobs/shard.ts";
import { API_VERSION } from "../output.ts";
import { refuseOverwrites } from "../overwrites.ts";
import { destinationsOf, outputsOf, type PublishOptions, publish, publishOptions, type Renderers } from "../publish.ts";
import type { Outlines } from "../reports/decision.ts";
import { decisionOn } from "../reports/decision.ts";
import { drillRenderers } from "../reports/drill-renderers.ts";
import { type Extent, proofRenderers, runRenderers } from "../reports/renderers.ts";
import { scenarioReport } from "../reports/run-report.ts";
import { withExamples } from "./options.ts";

interface Part {
  kind: string;
  shard: ShardStamp;
  interrupted?: boolean;
}

type Merger = (parts: never[], extent: Extent) => { renderers: Renderers; exitCode: ExitCode };

const MERGERS: Record<string, Merger> = {
  Report(parts: { runs: RunResult[]; outlines?: Outlines }[], extent) {
    const runs = interleaved(parts.map((part) => part.runs));
    const reports = [...groupBy(runs, ({ scenario }) => scenario).values()].map(countedUntilOneTime).map((own) => ({
      ...scenarioReport(own),
      decision: extent.interrupted ? undefined : decisionOn(parts[0]!.outlines ?? [], own),
    }));
    return { renderers: runRenderers(reports, extent), exitCode: exitCodeOf(runs, extent.interrupted) };
  },
  Proof(parts: { runs: ProofResult[]; outlines?: Outlines }[], extent) {
    const proofs = interleaved(parts.map((part) => part.runs)).map((proof) => ({ ...proof, input: "SCENARIO" }));
    const renderers = proofRenderers(proofs, { ...extent, outlines: parts[0]!.outlines });
    return { renderers, exitCode: exitCodeOf(proofs, extent.interrupted) };
  },
  Drill(parts: DrillResult[], extent) {
    const whole = joinDrills(parts, extent.interrupted);
    return { renderers: drillRenderers(whole, extent), exitCode: exitCodeOf([whole], extent.interrupted) };
  },
};

async function readPart(path: string): Promise<Part> {
  const mend = "Give files that were written with --shard I/N --output json.";
  const refuse = (fault: string) => new InputError({ message: `${path} ${fault}`, mend });
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw refuse(`cannot be read (${code})`);
  });
  let json: unknown;
  try {
    json = JSON.parse(decode(bytes, path).trimStart());
  } catch {
    throw refuse("is not JSON, or is cut short");
  }
  const { apiVersion, kind, checksum, ...report }: JsonMap = isMap(json) ? json : {};
  if (apiVersion !== API_VERSION || !own(MERGERS, String(kind)) || !report.shard)
    throw refuse("is not the report of a shard");
  if (checksum !== checksumOf(kind, report)) throw refuse("has been changed since it was written");
  if (kind === "Drill" && !report.groups) throw refuse("was written by an older simsched");
  return { kind, ...report } as Part;
}

async function merge(paths: string[], options: PublishOptions): Promise<void> {
  const destinations = destinationsOf(options);
  refuseOverwrites(outputsOf(destinations), paths);
  const parts = wholeSet(await Promise.all(paths.map(readPart)));
  const extent = { interrupted: parts.some(({ interrupted }) => interrupted) };
  const { renderers, exitCode } = MERGERS[parts[0]!.kind]!(parts as never[], extent);
  process.exitCode = exitCode;
  await publish(destinations, renderers);
}

export function mergeCommand(): Command {
  const command = new Command("merge")
    .summary("join the JSON of shards into one report")
    .description("Joins the shards of a run, proof or drill. The report and the exit code are those of the whole.")
    .argument("<shards...>", "the JSON file of every shard")
    .action(merge);
  for (const option of publishOptions()) command.addOption(option);
  return withExamples(command, {
    "On each of four machines": "simsched run scenarios/ --seeds 1000 --shard 2/4 --out shard-2.json",
    "Then, on one": "simsched merge shard-*.json --out junit.xml",
  });
}
