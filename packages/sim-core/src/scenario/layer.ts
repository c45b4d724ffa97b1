// The base of a scenario, or one variant: read and checked by itself, but not yet laid over the others.

import { makeRef, type Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Expectation } from "../expectations/expectation.ts";
import { countOf } from "../support/collections.ts";
import { isMap, type JsonMap, valueAt } from "../support/json.ts";
import type { Findings } from "./findings.ts";
import { mapField } from "./format/fields.ts";
import { type Inherited, layerSchema } from "./format/schema.ts";
import type { Entry, Section } from "./format/section.ts";
import type { InstanceTypeEntry } from "./karpenter/instance-types.ts";
import type { TimelineEntry } from "./scenario.ts";
import type { NodeGroupEntry } from "./shorthands/node-groups.ts";
import type { NodesEntry } from "./shorthands/nodes.ts";
import type { WorkloadEntry } from "./shorthands/workloads.ts";
import type { Written } from "./text/origin.ts";
import type { LayerPatch } from "./timeline/patch.ts";

export type NamedTimelineEntry = TimelineEntry & { name?: string };

export interface Layer {
  section: Section;
  /** The layers of the scenario files that it includes, which go under it. */
  under: Layer[];
  /** Its patches reach what is applied. */
  isVariant: boolean;
  description?: string;
  seed?: number;
  untilMs?: number;
  epochMs?: number;
  include: KubeObject[];
  objects: KubeObject[];
  apply: KubeObject[];
  /** A repository's manifests, which update what the layers below have running. */
  synced?: readonly KubeObject[];
  nodes: Entry<NodesEntry>[];
  nodeGroups: Entry<NodeGroupEntry>[];
  instanceTypes: Entry<InstanceTypeEntry>[];
  workloads: Entry<WorkloadEntry>[];
  settings: Written<JsonMap>[];
  timeline: Entry<NamedTimelineEntry>[];
  expect: Entry<Expectation>[];
  violates: Written<string>[];
  sometimesViolates: Written<string>[];
  assume: Written<string>[];
  patch: Written<LayerPatch>[];
  remove: Written<Ref>[];
  replace: Inherited[];
}

/** Reads the manifests and the other scenarios that a layer names. */
export interface IncludeReader {
  readonly findings: Findings;
  inline(written: Written): KubeObject[];
  manifestsAt(path: Written<string>): KubeObject[];
  include(path: Written<string>): { objects: KubeObject[]; layers: Layer[] };
}

export const refOfWorkload = ({ kind, namespace, name }: WorkloadEntry): Ref => makeRef(kind, namespace, name);

function appliedObjects({ value, origin }: Written, reader: IncludeReader): KubeObject[] {
  if (Array.isArray(value))
    return value.flatMap((item, at) => appliedObjects({ value: item, origin: origin.at(at) }, reader));
  return isMap(value) ? reader.inline({ value, origin }) : reader.manifestsAt({ value: String(value), origin });
}

function readTimeline(section: Section, reader: IncludeReader): Layer["timeline"] {
  const entries = section.distinct(section.list("timeline", layerSchema.shape.timeline), ({ name }) => name);
  const applying = section.items("timeline").filter(({ value }) => valueAt(value, ["apply"]));
  if (applying.length > countOf(entries, ({ value }) => value.action === "apply")) section.spoiled.add("apply");
  return entries.map(({ value, origin, written }) => {
    const read = () => appliedObjects({ value: value.args, origin: origin.at("apply") }, reader);
    const args = value.action === "apply" ? section.guarding("apply", read) : value.args;
    return { value: { ...value, args, location: origin.location() }, origin, written };
  });
}

export function readLayer(section: Section, reader: IncludeReader, isVariant = true): Layer {
  const { shape } = layerSchema;
  const byName = ({ name }: { name: string }) => name;
  const included = section.guarding("include", () =>
    section.list("include", shape.include).map((path) => reader.include(path)),
  );
  const settings = section.field("settings", mapField.optional());
  const expect = section.distinct(section.list("expect", shape.expect), byName);
  return {
    section,
    isVariant,
    under: [...new Set(included.flatMap(({ layers }) => layers))],
    description: section.field("description", shape.description),
    seed: section.field("seed", shape.seed),
    untilMs: section.field("until", shape.until),
    epochMs: section.field("startsAt", shape.startsAt),
    include: included.flatMap(({ objects }) => objects),
    objects: section.guarding("objects", () => section.items("objects").flatMap((item) => reader.inline(item))),
    apply: section.guarding("apply", () =>
      section.list("apply", shape.apply).flatMap((path) => reader.manifestsAt(path)),
    ),
    nodes: section.distinct(section.list("nodes", shape.nodes), byName),
    nodeGroups: section.distinct(section.list("nodeGroups", shape.nodeGroups), byName),
    instanceTypes: section.distinct(section.list("instanceTypes", shape.instanceTypes), byName),
    workloads: section.distinct(section.list("workloads", shape.workloads), refOfWorkload),
    settings: settings ? [{ value: settings, origin: section.origin.at("settings") }] : [],
    timeline: readTimeline(section, reader),
    expect: expect.map((entry) => ({ ...entry, value: { ...entry.value, location: entry.origin.location() } })),
    violates: section.list("violates", shape.violates),
    sometimesViolates: section.list("sometimesViolates", shape.sometimesViolates),
    assume: section.list("assume", shape.assume),
    patch: section.list("patch", shape.patch),
    remove: section.list("remove", shape.remove),
    replace: section.list("replace", shape.replace).map(({ value }) => value),
  };
}
