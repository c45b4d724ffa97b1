import { type AttemptSummary, listed, sumOf } from "@simsched/core/internal";
import { Pairs } from "../summary/parts.tsx";
import { momentLabel } from "./axis.ts";

function Scores({ scores }: Pick<AttemptSummary, "scores">) {
  const [, best] = scores[0]!;
  const plugins = Object.keys(best).filter((plugin) => scores.some(([, other]) => other[plugin] !== best[plugin]));
  return (
    <table class="scores">
      <thead>
        <tr>
          <th scope="col">scores that differ</th>
          {scores.map(([node]) => (
            <th key={node} scope="col">
              {node}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...plugins, undefined].map((plugin) => (
          <tr key={plugin}>
            <th scope="row">{plugin ?? "total of all plugins"}</th>
            {scores.map(([node, byPlugin]) => (
              <td key={node}>{plugin ? byPlugin[plugin] : sumOf(Object.values(byPlugin), Number)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Attempt({ attempt, isOpen }: { attempt: AttemptSummary; isOpen: boolean }) {
  const { atMs, node, summary, rejections, scores, preemption } = attempt;
  return (
    <details class="attempt" open={isOpen}>
      <summary>
        {node ? `Why ${node}` : "Why Pending"} <span class="muted">at {momentLabel(atMs)}</span>
      </summary>
      <p>{summary}</p>
      {preemption && (
        <p>
          It preempts {listed(preemption.victims)} on {preemption.node}.
        </p>
      )}
      {scores.length > 0 && <Scores scores={scores} />}
      {node && rejections.length > 0 && <p class="muted">Nodes that it could not use:</p>}
      <Pairs rows={rejections} />
    </details>
  );
}
