import { counted, formatSelector, listed, noticesOnGaps, type SnapshotFacts, sumOf } from "@simsched/core/internal";
import { shellWord } from "../command-line.ts";
import { joined } from "../reports/text/layout.ts";

export interface SnapshotSummary extends SnapshotFacts {
  file: string;
  context: string | null;
  /** Objects by kind. */
  counts: Record<string, number>;
}

const ANONYMIZED = [
  "Names are replaced. Still there: system names, kinds, numbers, words of one or two letters, sizes, times and schedules.",
  "Policy expressions cannot be renamed, so policies and ConfigMaps are left out. Read the file before you share it.",
];

export function renderSummary({ file, context, counts, anonymized, gaps, nodeGroups }: SnapshotSummary): string[] {
  const kinds = Object.entries(counts).sort(([, a], [, b]) => b - a);
  const total = counted(
    sumOf(kinds, ([, count]) => count),
    "object",
  );
  const groups = nodeGroups.map(
    ({ name, size, nodeSelector }) =>
      `  ${name}: ${counted(size, "node")} with ${formatSelector({ matchLabels: nodeSelector })}`,
  );
  const paragraphs = [
    [
      `Wrote ${file}: ${total}${context === null ? "" : ` from ${context}`}.`,
      `  ${listed(
        kinds.map(([kind, count]) => `${count} ${kind}`),
        7,
      )}`,
    ],
    anonymized ? ANONYMIZED : [],
    noticesOnGaps(gaps).map(({ message }) => message),
    groups.length > 0
      ? [
          "Node groups found from the nodes' labels. If one autoscales and the autoscaler does not report it, uncomment it in the file that simsched init writes:",
          ...groups,
        ]
      : [],
    [`Next: simsched run ${shellWord(file)}, or simsched init ${shellWord(file)}`],
  ];
  return joined(paragraphs);
}
