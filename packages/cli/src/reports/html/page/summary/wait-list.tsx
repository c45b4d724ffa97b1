import { formatLocation, formatPath, kindOfRef, templatePathOf, type Wait } from "@simsched/core/internal";
import type { Waiting } from "../../page-data.ts";
import { Pairs } from "./parts.tsx";

function sourcesOf({ fields }: Wait): string[][] {
  return fields.flatMap(({ object, path, setBy, location }) => {
    const prefix = templatePathOf(kindOfRef(object));
    const field = formatPath(prefix.every((key, at) => path[at] === key) ? path.slice(prefix.length) : path);
    return location ? [[formatLocation(location), setBy ? `${field}, set by ${setBy.rule}` : field]] : [];
  });
}

/** What waits for what, with the lines of the input that are behind it. */
export const WaitList = ({ waits }: { waits: readonly Wait[] }) => (
  <ol class="waits">
    {waits.map((wait, at) => (
      <li key={at}>
        <p>
          {wait.summary} {wait.inInput && <span class="muted">It is already so in the input.</span>}
        </p>
        <Pairs rows={wait.details} />
        <div class="sources">
          <Pairs rows={sourcesOf(wait)} />
        </div>
      </li>
    ))}
  </ol>
);

export const WaitingWorkload = ({ waiting: { workload, standing, waits } }: { waiting: Waiting }) => (
  <div class="waiting">
    <h3>
      <span class="tag unsure">waiting</span> <code>{workload}</code> <span class="muted">{standing}</span>
    </h3>
    <WaitList waits={waits} />
  </div>
);
