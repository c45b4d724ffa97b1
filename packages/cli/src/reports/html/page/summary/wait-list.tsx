import { formatLocation, formatPath } from "@simsched/core/objects/input-error";
import type { Wait } from "@simsched/core/simulation/waits";
import { Pairs } from "./parts.tsx";

function sourcesOf({ fields }: Wait): string[][] {
  return fields.flatMap(({ path, setBy, location }) =>
    location ? [[formatLocation(location), formatPath(path) + (setBy ? `, set by ${setBy.rule}` : "")]] : [],
  );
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
