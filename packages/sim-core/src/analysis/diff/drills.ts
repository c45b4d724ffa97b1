// Chooses the disruptions whose outcome a change can alter, and samples each on a side.

import type { Ref } from "../../api/ref.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import { countOf, entryOf } from "../../support/collections.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import { joinSamples, samplesOf } from "../drill/sampled-trials.ts";
import { isAmong } from "./comparison.ts";
import { bystandersOf, leavingInPlace } from "./large-zones.ts";
import type { Reach } from "./reach.ts";
import type { DiffFinding } from "./result.ts";
import type { Sample } from "./samples.ts";
import { outcomeOf, type Side, type TrialOutcome } from "./side.ts";
import { SpareRoom } from "./spare-room.ts";

export interface DrillSettings {
  /** An outage that ends within this time is no finding. */
  toleratedOutageMs?: number;
  /** Tries every disruption in full, whatever the change can affect. */
  full?: boolean;
}

/** Where a disruption leaves this many workloads without room, which ones they are is a matter of chance. */
const SHORTAGE = 10;

export const isTolerated = ({ downtime }: DiffFinding, { toleratedOutageMs = 0 }: DrillSettings): boolean =>
  downtime !== undefined && downtime <= secondsOf(toleratedOutageMs);

export class Drills {
  readonly #first: Sample;
  readonly #sampleCount: number;
  readonly #reach: Reach;
  readonly #settings: DrillSettings;
  readonly #rooms = new Map<Side, SpareRoom>();
  readonly #outcomes = new Map<Side, Map<string, TrialOutcome>>();
  /** By the move's name, so that they are the same on every side. */
  readonly #bystanders = new Map<string, Set<Ref>>();

  constructor(drilled: readonly Sample[], reach: Reach, settings: DrillSettings) {
    this.#first = drilled[0]!;
    this.#sampleCount = drilled.length;
    this.#reach = reach;
    this.#settings = settings;
  }

  get hasLeftPodsInPlace(): boolean {
    return [...this.#bystanders.values()].some(({ size }) => size > 0);
  }

  /** Those that take a pod of a workload that the change reaches. */
  nearMoves(side: Side): PlannedDisruption[] {
    const { restarted, disrupted } = this.#reach;
    const nodes = new Set([...disrupted].flatMap((workload) => side.nodesOf(workload)));
    const isReached = (workload: Ref) => restarted.has(workload) || disrupted.has(workload);
    return side.moves().filter((move) => move.rollouts.some(isReached) || move.nodes.some((node) => nodes.has(node)));
  }

  /** Those, and the ones that may run short of the room that the change takes. */
  moves(side: Side): PlannedDisruption[] {
    if (this.#settings.full) return side.moves();
    const near = new Set(this.nearMoves(side));
    return side
      .moves()
      .filter((move) => near.has(move) || (this.#reach.movesRoom && !this.#roomOf(side).suffices(move)));
  }

  play(side: Side, move: PlannedDisruption): TrialOutcome {
    const outcomes = entryOf(this.#outcomes, side, () => new Map());
    return entryOf(outcomes, move.name, () => {
      const bystanders = this.#bystandersOf(move);
      const counts = (workload: Ref) => !bystanders.has(workload);
      // The samples of a change share the turns of a move, so that each is played about once.
      const takes = (turn: number) => (turn - side.turn) % this.#sampleCount === 0;
      const samples: TrialOutcome[] = [];
      let meetsRange = false;
      for (const end of samplesOf(side.cluster, bystanders.size > 0 ? leavingInPlace(move, bystanders) : move, takes)) {
        const blockers = end.blockers.filter(({ workload }) => counts(workload));
        const touched = new Map([...end.touched].filter(([ref]) => counts(ref)));
        samples.push(outcomeOf(side.cluster, move, { ...end, blockers, touched }));
        meetsRange ||= end.meetsRange ?? false;
      }
      const findings = joinSamples(
        samples.map((sample) => sample.findings),
        meetsRange,
      );
      return {
        findings: findings.filter((finding) => !isTolerated(finding, this.#settings)),
        notices: samples.flatMap(({ notices }) => notices),
        isConclusive: samples.every(({ isConclusive }) => isConclusive),
        durationMs: Math.max(...samples.map(({ durationMs }) => durationMs)),
      };
    });
  }

  /** In the same disruption, or in one of its kind that takes the workload's pods there. */
  occursOn(side: Side, finding: DiffFinding, isIn = (others: DiffFinding[]) => isAmong(finding, others)): boolean {
    const nodes = side.nodesOf(finding.workload);
    const ofKind = side.moves().filter(({ kind }) => kind === finding.signature.on);
    const same = ofKind.filter(({ name }) => name === finding.trial);
    const atHome = ofKind.filter((move) => move.nodes.some((node) => nodes.includes(node)));
    return [...same, ...atHome].some((move) => isIn(this.play(side, move).findings));
  }

  /** A bystander lacks room in a disruption for which the other side is far from having enough. */
  isPartOfShortage({ workload, trial, causes }: DiffFinding, other: Side): boolean {
    const { changed } = this.#reach;
    if (changed.size === 0 || changed.has(workload) || !causes.some(({ problem }) => problem === "stranded"))
      return false;
    const move = other.moves().find(({ name }) => name === trial);
    const lacksRoom = ({ problem, rules }: DiffFinding) => problem === "stranded" && rules.includes("NodeResourcesFit");
    return move !== undefined && countOf(this.play(other, move).findings, lacksRoom) >= SHORTAGE;
  }

  #roomOf(side: Side): SpareRoom {
    return entryOf(this.#rooms, side, () => new SpareRoom(side.world.store));
  }

  #bystandersOf(move: PlannedDisruption): Set<Ref> {
    if (move.kind !== "fail zone" || this.#settings.full) return new Set();
    const room = () => this.#roomOf(this.#first.head);
    return entryOf(this.#bystanders, move.name, () => bystandersOf(move, this.#first, this.#reach, room));
  }
}
