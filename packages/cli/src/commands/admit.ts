import { admitManifests, InputError, type Locate, locating, readManifests } from "@simsched/core/internal";
import { Command } from "commander";
import { exitCodeOf } from "../exit-code.ts";
import { printJson, printText } from "../output.ts";
import { maskedReport } from "../reports/masking.ts";
import { admissionText } from "../reports/text/admission.ts";
import {
  asGroupOption,
  asOption,
  assumeOption,
  chartsOption,
  kubernetesOption,
  namespaceOption,
  networkOption,
  type OutputFormat,
  outputOption,
  withExamples,
} from "./options.ts";

interface AdmitFlags {
  with?: string[];
  policiesOnly?: boolean;
  namespace?: string;
  assume?: string[];
  kubernetes?: string;
  as?: string;
  asGroup?: string[];
  verbose?: boolean;
  output: OutputFormat;
}

async function admit(paths: string[], flags: AdmitFlags): Promise<void> {
  const { policiesOnly, verbose = false } = flags;
  const manifests = await readManifests(paths, { ...flags, anyVersion: policiesOnly });
  const cluster = flags.with && (await readManifests(flags.with, { ...flags, anyVersion: policiesOnly }));
  if (manifests.objects.length === 0) {
    throw new InputError({
      message: `there is no object in ${paths.join(", ")}`,
      mend: "Name the manifests to admit.",
    });
  }
  const locate: Locate = (ref, path) => manifests.locate(ref, path) ?? cluster?.locate(ref, path);
  const notices = cluster?.notices.filter(({ kind }) => kind === "unmodelled");
  const report = await locating(locate, () =>
    admitManifests(manifests.objects, cluster?.objects ?? [], {
      policiesOnly,
      locate,
      assume: flags.assume,
      as: flags.as,
      asGroup: flags.asGroup,
      notices,
      kubernetes: flags.kubernetes ?? cluster?.serverVersion,
    }),
  );

  const shown = maskedReport(report, manifests.objects, cluster?.objects ?? []);
  if (flags.output === "json") printJson("Admission", shown);
  else printText(shown, (safe) => admissionText(safe, verbose));
  process.exitCode = exitCodeOf([report]);
}

export function admitCommand(): Command {
  const command = new Command("admit")
    .summary("show what admission does to manifests, and which rule does it")
    .description("Sends each object, and each workload's first pod, through admission. Nothing is scheduled.")
    .argument("<manifests...>", "files or folders of objects to create; - reads standard input")
    .option("--with <files...>", "what is already in the cluster: policies, classes, limits, quotas, namespaces")
    .option("--policies-only", "run only the policy engines, as `kyverno apply` does")
    .addOption(namespaceOption())
    .addOption(chartsOption())
    .addOption(networkOption())
    .addOption(asOption())
    .addOption(asGroupOption())
    .addOption(assumeOption())
    .addOption(kubernetesOption())
    .option("-v, --verbose", "also show routine changes, such as API defaults")
    .addOption(outputOption())
    .action(admit);
  return withExamples(command, {
    "What do my policies do to this Deployment and its pods?": "simsched admit web.yaml --with policies/",
    "Would a rendered chart be admitted?": "helm template ./chart | simsched admit - --with dump.yaml",
  });
}
