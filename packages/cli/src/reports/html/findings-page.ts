// What the pages of `drill` and `diff` share.
import { counted, type Playback, type Wait } from "@simsched/core/internal";
import type { FindingCard, FindingsPart, NamedPlayback } from "./page-data.ts";
import { MOST_WAITING_WORKLOADS, waitingIn } from "./waiting.ts";

const MOST_CARDS = 200;
const MOST_OPEN = 3;
const MOST_PLAYED = 5;
const LIMITS = { pods: 2000, nodes: 300, workloads: 300 };
/** No further finding is played once this many pods are drawn, so a large cluster has one or two. */
const ENOUGH_PODS = 4000;

export type Limits = typeof LIMITS;

type Play = (limits: Limits) => Promise<Playback | undefined>;

export interface Entry extends Omit<FindingCard, "playback" | "fixedPlayback" | "isOpen"> {
  /** What the playback shows. */
  about?: Pick<NamedPlayback, "caption" | "workload">;
  play?: Play;
  playFixed?: Play;
}

export interface Section {
  heading: string;
  entries: Entry[];
  /** Its first few are shown unfolded. */
  isUrgent?: boolean;
}

interface Contents extends Pick<FindingsPart, "triedByKind" | "notes"> {
  sections: Section[];
  earlier: readonly Wait[];
}

export async function findingsPart({ sections, earlier, triedByKind, notes }: Contents): Promise<FindingsPart> {
  const playbacks: NamedPlayback[] = [];
  let [cardCount, played, drawnPods] = [0, 0, 0];

  async function record(play: Play | undefined, name: string, about: Entry["about"]) {
    const playback = await play?.(LIMITS);
    if (!playback) return undefined;
    playbacks.push({ ...playback, name, ...about });
    drawnPods += playback.pods.length;
    return name;
  }

  async function cardOf({ play, playFixed, about, ...card }: Entry, isOpen: boolean): Promise<FindingCard> {
    if (!play || played >= MOST_PLAYED || drawnPods >= ENOUGH_PODS) return { ...card, isOpen };
    const number = ++played;
    const playback = await record(play, `${number}. ${card.title}`, about);
    const fixedPlayback = playback && (await record(playFixed, `${number}. With the fix`, about));
    const excuse = playback ? [] : [["no playback", "The runs that were tried for this page did not show it again."]];
    return { ...card, facts: [...card.facts, ...excuse], playback, fixedPlayback, isOpen };
  }

  const drawn: FindingsPart["sections"] = [];
  for (const { heading, entries, isUrgent = false } of sections) {
    const cards: FindingCard[] = [];
    for (const entry of entries) {
      if (++cardCount <= MOST_CARDS) cards.push(await cardOf(entry, isUrgent && cards.length < MOST_OPEN));
    }
    drawn.push({ heading, cards });
  }

  const stuck = waitingIn(earlier);
  const playable = sections.flatMap(({ entries }) => entries).filter(({ play }) => play).length;
  const omissions = [
    cardCount > MOST_CARDS && `Left out: the last ${cardCount - MOST_CARDS} findings. \`--output json\` has all.`,
    stuck.length > MOST_WAITING_WORKLOADS &&
      `Left out: ${counted(stuck.length - MOST_WAITING_WORKLOADS, "more workload")} stuck already.`,
    playable > played && `Only the first ${played} of ${playable} findings are played.`,
  ].filter((note) => note !== false);
  return {
    earlier: stuck.slice(0, MOST_WAITING_WORKLOADS),
    sections: drawn,
    playbacks,
    triedByKind,
    notes: [...omissions, ...notes],
  };
}
