import type { Written } from "../../../scenario/text/origin.ts";
import type { Repository } from "../repository.ts";
import type { Known } from "./known.ts";

/** How a GitOps controller turns one kind of object into others. */
export interface Follower {
  group: string;
  kind: string;
  /** Whether the objects that it reads are known yet. */
  isReady(release: Written, known: Known): boolean;
  /** The folders of the repository that it reads, whether or not it can be rendered. */
  folders(release: Written, known: Known, repository: Repository): string[];
  /** Throws `CannotRender`. `from` changes when the objects would come from another repository or revision. */
  render(release: Written, known: Known, repository: Repository): { from: string; objects: Written[] };
  requester(release: Written): string;
}
