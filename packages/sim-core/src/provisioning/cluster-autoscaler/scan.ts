// One turn of the loop: what it sees, and when it must look again.

import { makeRef, type Ref } from "../../api/ref.ts";
import type { Timestamp } from "../../api/shapes/meta.ts";
import { inAnyOrder } from "../../engine/choices/any-order.ts";
import type { ChoiceKind } from "../../engine/choices/chooser.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import type { NodeGroup } from "../cloud/node-group.ts";
import type { AutoscalerConfig } from "./config.ts";
import { type NextScan, scanAfter } from "./scan-timer.ts";
import type { AutoscalerFlags } from "./settings.ts";
import { ScanSnapshot } from "./snapshot.ts";

/** The ConfigMap that events about the whole cluster go to. */
export const statusRefOf = (flags: AutoscalerFlags): Ref =>
  makeRef("ConfigMap", flags.namespace, flags["status-config-map-name"]);

export class Scan implements NextScan {
  readonly world: World;
  readonly groups: readonly NodeGroup[];
  readonly flags: AutoscalerFlags;
  readonly snapshot: ScanSnapshot;
  nextScanAtMs = Number.POSITIVE_INFINITY;
  idleScanAtMs = Number.POSITIVE_INFINITY;
  isIdle = false;
  readonly acts: boolean;

  /** A scan that only explains leaves the chooser alone, and takes the first of all options. */
  constructor(world: World, { groups, flags, scheduler }: AutoscalerConfig, purpose: "act" | "explain") {
    this.world = world;
    this.groups = groups;
    this.flags = flags;
    this.snapshot = new ScanSnapshot(world, flags, scheduler);
    this.acts = purpose === "act";
  }

  /** Compare with the clock through this alone: a "no" books the scan at which it becomes a "yes". */
  isAfter(atMs: number): boolean {
    if (this.world.nowMs > atMs) return true;
    this.nextScanAtMs = Math.min(this.nextScanAtMs, scanAfter(atMs, this.flags));
    return false;
  }

  hasReached(atMs: number): boolean {
    return this.isAfter(atMs - 1);
  }

  scanAgain(): void {
    this.isAfter(this.world.nowMs);
  }

  /** What has no timestamp has always been there. */
  instantOf(timestamp: Timestamp | undefined): number {
    return timestamp ? this.world.wiring.calendar.instantOf(timestamp) : Number.NEGATIVE_INFINITY;
  }

  choose<Option>(kind: ChoiceKind, subject: string, options: readonly Option[], label: (option: Option) => string) {
    return this.acts ? this.world.choose(kind, subject, options, label) : options[0]!;
  }

  /** For where upstream follows map order. Items of equal signature keep their order, and none is chosen until needed. */
  inAnyOrder<Item>(
    subject: string,
    items: readonly Item[],
    signatureOf: (item: Item) => string,
    label: (item: Item) => string,
  ): Generator<Item> {
    const groupsAlike = [...groupBy(items, signatureOf).values()].map((alike) => alike.reverse());
    return inAnyOrder(this, "tie", subject, groupsAlike, label);
  }
}
