import { sep } from "node:path";
import type { Notice } from "@simsched/core/internal";
import {
  checkOut,
  counted,
  fixBudgetOf,
  InputError,
  playDiffFinding,
  type ReadOptions,
  readChange,
  stagedDiff,
  updatedBaseline,
} from "@simsched/core/internal";
import { Command } from "commander";
import { type BaselineOptions, baselineFiles, readBaseline, writeBaseline } from "../baseline-file.ts";
import { exitCodeOf } from "../exit-code.ts";
import { refuseOverwrites } from "../overwrites.ts";
import { destinationsOf, outputsOf, type PublishOptions, publish, publishOptions } from "../publish.ts";
import type { PlayFinding } from "../reports/diff/page.ts";
import { diffRenderers } from "../reports/diff/renderers.ts";
import {
  asGroupOption,
  asOption,
  assumeOption,
  chartsOption,
  duration,
  kubernetesOption,
  namespaceOption,
  networkOption,
  seedOption,
  variantOption,
  variantsOf,
  withExamples,
} from "./options.ts";

interface DiffFlags extends PublishOptions, ReadOptions, BaselineOptions {
  base?: string;
  cluster?: string[];
  variant?: string;
  seed?: number;
  tolerateOutage?: number;
  budget?: number;
  full?: boolean;
  verbose?: boolean;
}

/** What BASE being a git revision adds. */
interface Revision {
  renamed<Data>(data: Data): Data;
  notices: Notice[];
}

const NO_REVISION: Revision = { renamed: (data) => data, notices: [] };

async function compare(base: string | undefined, head: string, flags: DiffFlags, { renamed, notices } = NO_REVISION) {
  const destinations = destinationsOf(flags);
  const { input, files, folders } = await readChange({ base, head, cluster: flags.cluster ?? [] }, flags);
  const { inputs, outputs } = baselineFiles(flags);
  refuseOverwrites([...outputsOf(destinations), ...outputs], [...files, ...inputs], folders);
  const baseline = readBaseline(flags);
  const options = {
    variant: variantsOf(input.cluster, flags.variant)[0],
    seed: flags.seed,
    toleratedOutageMs: flags.tolerateOutage,
    full: flags.full,
    baseline,
    acceptsAll: flags.updateBaseline,
    fixBudget: fixBudgetOf(flags.budget),
  };
  const staged = await stagedDiff(input, options);
  const result = renamed({ ...staged.result, notices: [...notices, ...staged.result.notices] });
  if (flags.updateBaseline)
    await writeBaseline(flags.baseline!, updatedBaseline({ findings: result.accepted }, baseline));
  process.exitCode = exitCodeOf([result]);
  const play: PlayFinding = async (finding, limits) => {
    const playback = await playDiffFinding(staged.staging, result.seed, finding, limits);
    return playback && renamed(playback);
  };
  await publish(destinations, diffRenderers(result, flags.verbose, play));
}

const behind = (revision: string, commits: number): Notice => ({
  kind: "warning",
  id: "diff/behind-base",
  message: `This branch lacks ${counted(commits, "commit")} of ${revision}, so their changes count as undone. Merge or rebase, and check again.`,
});

/** Files of the revision are named as git names them, `main:apps/web.yaml`, in the result and in errors. */
async function compareWithRevision(revision: string, path: string, flags: DiffFlags): Promise<void> {
  const checkout = checkOut(revision, path);
  const inText = (text: string) => text.replaceAll(checkout.root + sep, () => `${revision}:`);
  const renamed = <Data>(data: Data): Data =>
    JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? inText(value) : value));
  try {
    await compare(checkout.path, path, flags, {
      renamed,
      notices: checkout.commitsAhead > 0 ? [behind(revision, checkout.commitsAhead)] : [],
    });
  } catch (error) {
    throw error instanceof InputError ? new InputError(renamed(error.problems)) : error;
  } finally {
    checkout.remove();
  }
}

function act([first, second, ...others]: [string, ...string[]], flags: DiffFlags): Promise<void> {
  if (flags.base !== undefined && second === undefined) return compareWithRevision(flags.base, first, flags);
  if (flags.base === undefined && second !== undefined && others.length === 0) return compare(first, second, flags);
  throw new InputError({
    message: "diff takes BASE and HEAD, or --base REV and one path",
    mend: "Write simsched diff old/ new/, or simsched diff --base main clusters/prod. Each cluster file needs its own --cluster.",
  });
}

export function diffCommand(): Command {
  const command = new Command("diff")
    .summary("check whether a change to your manifests breaks the cluster")
    .description(
      "Deploys the change on a simulated cluster as a GitOps controller would, then tries the restarts, drains and failures that it can affect. Reports only the problems that the change adds or resolves.",
    )
    .usage("[options] BASE HEAD\n       simsched diff [options] --base REV PATH")
    .argument(
      "<paths...>",
      "your manifests before (BASE) and after (HEAD) the change: a file, folder, kustomization or chart",
    )
    .option("--base <revision>", "compare PATH in the work tree with PATH at this git revision")
    .option(
      "--cluster <file>",
      "the cluster to deploy to: a snapshot, dump or scenario; repeatable",
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .option("--tolerate-outage <time>", "do not report an outage that ends within this time", duration)
    .option("--full", "try every disruption in full, not only what the change can affect")
    .option("--baseline <file>", "a file of accepted findings, which do not fail the check")
    .option("--update-baseline", "add the findings to the baseline file")
    .option("--budget <time>", "real time to spend on finding fixes (default: 10s, or none above 1,000 pods)", duration)
    .option("-v, --verbose", "show every change and finding in full")
    .action(act);
  const shared = [
    variantOption(),
    asOption(),
    asGroupOption(),
    assumeOption(),
    kubernetesOption(),
    namespaceOption(),
    chartsOption(),
    networkOption(),
    seedOption(),
    ...publishOptions(),
  ];
  for (const option of shared) command.addOption(option);
  return withExamples(command, {
    "Will this branch break the cluster?": "simsched diff --base main clusters/prod --cluster snapshot.json",
    "Compare two renderings": "simsched diff old.yaml new.yaml --cluster dump.yaml",
    "Write a comment for the pull request": "simsched diff old/ new/ --cluster dump.yaml --out comment.md",
  });
}
