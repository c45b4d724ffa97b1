import { expectationNames, type Row } from "../../../result-table.ts";
import { Link } from "../links.tsx";
import { Declared, Verdict } from "./parts.tsx";

export function VerdictTable({ rows, span }: { rows: readonly Row[]; span?: string }) {
  const names = expectationNames(rows);
  const figures = Object.keys(rows[0]!.figures);
  const figureClass = (at: number) => (at === 0 ? "figure first" : "figure");
  return (
    <>
      <h2>Verdicts and figures</h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="card scrolls" aria-label="Verdicts" tabIndex={0}>
        <table class="verdicts">
          <thead>
            <tr>
              <th scope="col">variant</th>
              <th scope="col">result</th>
              {names.map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
              {figures.map((figure, at) => (
                <th key={figure} scope="col" class={figureClass(at)}>
                  {figure}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.variant}>
                <th scope="row">
                  <Link to={row.variant} />
                </th>
                <td>
                  <Declared status={row.status} />
                </td>
                {names.map((name) => {
                  const cell = row.cells.find((own) => own.name === name);
                  return (
                    <td key={name} title={cell?.detail}>
                      {cell ? <Verdict cell={cell} /> : <span class="muted">–</span>}
                    </td>
                  );
                })}
                {figures.map((figure, at) => (
                  <td key={figure} class={figureClass(at)}>
                    {row.figures[figure]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {span && (
        <p class="hint">{span} Downtime is time with no Ready pod, and shortfall is time that replicas were missing.</p>
      )}
      {rows.some(({ cells }) => cells.some(({ isMet, status }) => !isMet && status === "ok")) && (
        <p class="hint">
          A scenario may declare that a variant violates an expectation, as an incident does. Only a result that differs
          from what is declared fails.
        </p>
      )}
    </>
  );
}
