// One kind of chart, for each side.
import type { ComponentType } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Legend } from "./controls.tsx";
import { Pages } from "./use-paging.tsx";
import type { View } from "./view.ts";

interface Props {
  title: string;
  legend?: Record<string, string>;
  Chart: ComponentType<{ view: View }>;
  views: View[];
}

/** The sides have the same rows, but not as many pods in each. */
function alignRows(sides: Element): void {
  const columns = [...sides.children].map((side) => [...side.querySelectorAll<HTMLElement>(":scope > h4, .row")]);
  for (const row of columns.flat()) row.style.minHeight = "";
  if (columns.length < 2) return;
  const heightAt = (at: number) => Math.max(...columns.map((rows) => rows[at]?.getBoundingClientRect().height ?? 0));
  const heights = columns[0]!.map((_, at) => heightAt(at));
  for (const rows of columns) for (const [at, row] of rows.entries()) row.style.minHeight = `${heights[at]}px`;
}

export function Panel({ title, legend, Chart, views }: Props) {
  const [asked, setAsked] = useState<Record<string, number>>({});
  const sides = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const align = () => alignRows(sides.current!);
    align();
    addEventListener("resize", align);
    return () => removeEventListener("resize", align);
  });
  return (
    <section class="panel" aria-label={title.replace(/ at \S+$/, "")}>
      <div class="panel-head">
        <h3>{title}</h3>
        {legend && <Legend items={legend} />}
      </div>
      <div class="sides" ref={sides}>
        <Pages.Provider value={{ asked, ask: (list, count) => setAsked({ ...asked, [list]: count }) }}>
          {views.map((view) => (
            <div key={view.playback.name} class="card side">
              {views.length > 1 && <h4>{view.playback.name}</h4>}
              <Chart view={view} />
            </div>
          ))}
        </Pages.Provider>
      </div>
    </section>
  );
}
