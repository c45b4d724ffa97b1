import type { ComponentType } from "preact";
import type { NamedPlayback } from "../page-data.ts";
import { Anchor } from "./links.tsx";

/** Absent in the file's own HTML, and in a scenario that is folded away. */
export interface WithPlayer {
  Player?: ComponentType<{ playbacks: NamedPlayback[] }>;
}

export const PlaybackSection = ({ playbacks, Player }: { playbacks: NamedPlayback[] } & WithPlayer) =>
  playbacks.length === 0 ? null : (
    <section aria-label="Playback">
      {Player && playbacks.map(({ name }) => <Anchor key={name} of={name} />)}
      <h2>Playback</h2>
      {Player ? <Player playbacks={playbacks} /> : <p class="muted">The playback needs JavaScript.</p>}
    </section>
  );
