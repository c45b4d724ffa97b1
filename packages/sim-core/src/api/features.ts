// A version of Kubernetes becomes named behaviours here. Nothing else compares versions.

import { countOf } from "../support/collections.ts";
import { memoByValue } from "../support/memo.ts";

export const OLDEST_MINOR = 31;
const [DEFAULT_MINOR, NEWEST_MINOR] = [34, 37];

/** From the version in which each is on by default. Further entries turn it off and on again. */
const SINCE = {
  // The scheduler.
  sidecarsAddUpInScores: ["1.32"],
  volumeAttachmentsCount: ["1.32"],
  queueingHints: ["1.32"],
  balanceSkipsBestEffort: ["1.33"],
  rewordedVolumeAffinity: ["1.33"],
  popFromBackoffQueue: ["1.33"],
  sidecarHostPorts: ["1.34"],
  smallNodesAreUnresolvable: ["1.34"],
  rewordedClaimConflict: ["1.34"],
  taintsUnnamedInMessages: ["1.34.2"],
  balanceScoresChange: ["1.36"],
  imageVolumesInLocality: ["1.36"],
  imageVolumesWeighAsContainers: ["1.37"],
  preemptionNamesItsNode: ["1.37"],
  // Resource claims.
  dynamicResourceAllocation: ["1.34"],
  prioritizedListsScored: ["1.35"],
  incompletePoolsSkipped: ["1.35"],
  alternativesSelectApart: ["1.36"],
  devicesInNameOrder: ["1.36"],
  deviceTaints: ["1.36"],
  extendedResourcesFromClasses: ["1.36"],
  // The API server.
  inPlacePodResize: ["1.33"],
  podLevelResources: ["1.34"],
  podTopologyLabels: ["1.35"],
  containerRestartRules: ["1.35"],
  relaxedEnvNames: ["1.32"],
  relaxedDnsSearches: ["1.33"],
  zeroSleep: ["1.33"],
  userNamespaces: ["1.33"],
  supplementalGroupsPolicy: ["1.33"],
  seLinuxChangePolicy: ["1.33"],
  imageVolumes: ["1.35"],
  envFiles: ["1.35"],
  hostnameOverride: ["1.35"],
  podCertificates: ["1.37"],
  trustBundleProjection: ["1.37"],
  stopSignals: [],
  // The fields that the API server knows, whether or not it acts on them.
  fieldsOf132: ["1.32"],
  fieldsOf133: ["1.33"],
  fieldsOf134: ["1.34"],
  fieldsOf135: ["1.35"],
  fieldsOnlyOf135: ["1.35", "1.36"],
  fieldsOf136: ["1.36"],
  fieldsOnlyOf136: ["1.36", "1.37"],
  fieldsOf137: ["1.37"],
  // Controllers.
  longerNodeMonitorGrace: ["1.32"],
  statefulSetMaxUnavailable: ["1.35", "1.35.4", "1.37"],
  statefulSetReplacesUnavailableFirst: ["1.37"],
  hpaConfigurableTolerance: ["1.35"],
  // The Cluster Autoscaler of the same minor version.
  autoscalerLeastWaste: ["1.33"],
  autoscalerSystemPodTimeout: ["1.33"],
  autoscalerCordonsBeforeDrain: ["1.34"],
  autoscalerFrequentLoops: ["1.35"],
} as const;

export type Features = { readonly [Name in keyof typeof SINCE]: boolean } & {
  /** As reports print it: `1.36`. */
  readonly version: string;
  /** For the tables that upstream itself keeps by minor version, such as the safe sysctls. */
  readonly minor: number;
  /** The version that was asked for, if it is beyond those known and so runs as the nearest. */
  readonly standsInFor?: string;
};

/** `1.36`, `1.36.2`, or as a node gives it: `v1.36.2-eks-1a2b3c`. */
const VERSION = /^v?1\.(\d{2,3})(?:\.(\d{1,3})(?:[-+].*)?|\+)?$/;
const LATEST_PATCH = 999;

export const isVersion = (text: unknown): text is string => typeof text === "string" && VERSION.test(text);

function rankOf(version: string, defaultPatch: number): number {
  const [, minor, patch = defaultPatch] = VERSION.exec(version)!;
  return Number(minor) * 1000 + Number(patch);
}

export const newestVersion = (texts: readonly unknown[]): string | undefined =>
  [...new Set(texts)].filter(isVersion).sort((a, b) => rankOf(b, 0) - rankOf(a, 0))[0];

/** A version without a patch number is its latest patch. */
export const featuresOf = memoByValue((version: string): Features => {
  const asked = rankOf(version, LATEST_PATCH);
  const rank = Math.min(Math.max(asked, OLDEST_MINOR * 1000), NEWEST_MINOR * 1000 + LATEST_PATCH);
  const minorOf = (some: number) => `1.${Math.floor(some / 1000)}`;
  const isOn = (turns: readonly string[]) => countOf(turns, (turn) => rankOf(turn, 0) <= rank) % 2 === 1;
  const behaviours = Object.fromEntries(Object.entries(SINCE).map(([name, turns]) => [name, isOn(turns)]));
  return {
    ...behaviours,
    version: minorOf(rank),
    minor: Math.floor(rank / 1000),
    standsInFor: asked === rank ? undefined : minorOf(asked),
  } as Features;
});

export const DEFAULT_FEATURES = featuresOf(`1.${DEFAULT_MINOR}`);
