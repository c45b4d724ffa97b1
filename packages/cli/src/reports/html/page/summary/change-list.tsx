import { formatLocation, type VariantChange } from "@simsched/core/internal";

const VERBS = { added: "adds", changed: "changes", removed: "removes" };

export const ChangeList = ({ changes }: { changes: readonly VariantChange[] }) => (
  <ul class="changes">
    {changes.map(({ change, subject, fields, location }, at) => (
      <li key={at}>
        <span class="muted">{VERBS[change]}</span> {subject}
        {fields.map((field) => (
          <code key={field}>{field}</code>
        ))}
        {location && <code class="muted">{formatLocation(location)}</code>}
      </li>
    ))}
  </ul>
);
