import { formatLocation, formatPath, kindOfRef, templatePathOf, type Wait } from "@simsched/core/internal";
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
