// What waits for what at the end of a run.
import {
  formatLocation,
  formatPath,
  groupBy,
  type RunResult,
  type Wait,
  type WaitField,
} from "@simsched/core/internal";
import { columns, paragraph } from "./layout.ts";
import { bold, dim, red, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";

const UNDONE = { change: "not updated", delete: "not deleted", scale: "not scaled" };

/** Of an object that has no pods to count. */
export function whatWasNotDone(waits: readonly Wait[]): string {
  const isRefused = (verb: string) => waits.some(({ request }) => request === verb);
  return Object.entries(UNDONE).find(([verb]) => isRefused(verb))?.[1] ?? "not created";
}

function standing(workload: string, waits: readonly Wait[], { workloads }: RunResult): string {
  const summary = workloads[workload];
  if (!summary) return whatWasNotDone(waits);
  const { desired, ready, updated, replaced } = summary;
  if (!waits.some(({ problem }) => problem === "rolloutStalled")) return `${ready} of ${desired} Ready`;
  return `${Math.min(updated, replaced)} of ${desired} replaced, ${ready} of ${desired} still serving`;
}

const MOST_FIELDS = 3;
const POD_SPEC = /^spec\.(?:jobTemplate\.spec\.)?template\.spec\./;

function fieldLines({ path, setBy, location }: WaitField, indent: number): string[] {
  const field = formatPath(path).replace(POD_SPEC, "").replace("DuringSchedulingIgnoredDuringExecution", "");
  const author = setBy ? `, set by ${setBy.rule}` : "";
  return paragraph(`${" ".repeat(indent)}at `, `${formatLocation(location!)} ${field}${author}`).map(dim);
}

export function waitLines({ summary, details, fields }: Wait, indent: number): string[] {
  const located = fields.filter(({ location }) => location).slice(0, MOST_FIELDS);
  return [
    ...paragraph(" ".repeat(indent), summary),
    ...columns(details, indent + 2),
    ...located.flatMap((field) => fieldLines(field, indent + 2)),
  ];
}

export function waitsSection(run: RunResult, mostWorkloads: number): string[] {
  const groups = [...groupBy(run.waits, ({ workload }) => workload)];
  const label = run.ending === "stuck" ? red("STUCK") : yellow("WAITING");
  const lines = groups.slice(0, mostWorkloads).flatMap(([workload, waits]) => {
    const note = waits.every(({ inInput }) => inInput) ? dim(" (already so in the input)") : "";
    const head = paragraph(`  ${label}  `, `${bold(workload)}: ${standing(workload, waits, run)}${note}`);
    return [...head, ...waits.flatMap((wait) => waitLines(wait, 4))];
  });
  const hidden = groups.length - mostWorkloads;
  return hidden > 0 ? [...lines, dim(`  and ${hidden} more workloads; --verbose lists all`)] : lines;
}

export function loopSection({ loop }: RunResult): string[] {
  if (!loop) return [];
  const pace = loop.period > 0 ? `every ${formatSeconds(loop.period)}, for ever` : "as fast as it can, without end";
  return [
    ...paragraph(`  ${red("LOOPING")}  `, `${bold(loop.workloads.join(", "))}: driven by ${loop.writer}, ${pace}`),
    ...loop.evidence.flatMap((line) => paragraph("    ", line)),
  ];
}
