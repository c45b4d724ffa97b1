// A chart with thousands of pods is one stop for Tab. Arrow keys move among its `[data-pod]` buttons and `[data-row]`s.
import { useLayoutEffect, useRef } from "preact/hooks";

const podsIn = (element: Element) => [...element.querySelectorAll<HTMLElement>("[data-pod]")];

function neighbourOf(chart: HTMLElement, current: HTMLElement, key: string): HTMLElement | undefined {
  const pods = podsIn(chart);
  const at = pods.indexOf(current);
  const isInOtherRow = (pod: HTMLElement) => pod.closest("[data-row]") !== current.closest("[data-row]");
  const moves: Record<string, () => HTMLElement | undefined> = {
    ArrowRight: () => pods[at + 1],
    ArrowLeft: () => pods[at - 1],
    ArrowDown: () => pods.slice(at).find(isInOtherRow),
    ArrowUp: () => pods.slice(0, at).findLast(isInOtherRow),
    Home: () => pods[0],
    End: () => pods.at(-1),
  };
  return at < 0 || !moves[key] ? undefined : (moves[key]() ?? current);
}

export function useRovingFocus() {
  const ref = useRef<HTMLDivElement>(null);
  const stop = useRef<HTMLElement | undefined>(undefined);

  function moveStop(to: HTMLElement | undefined): void {
    if (stop.current) stop.current.tabIndex = -1;
    stop.current = to;
    if (to) to.tabIndex = 0;
  }

  useLayoutEffect(() => {
    if (!stop.current?.isConnected) moveStop(podsIn(ref.current!)[0]);
  });

  function onKeyDown(event: KeyboardEvent): void {
    const next = neighbourOf(ref.current!, event.target as HTMLElement, event.key);
    if (!next) return;
    event.preventDefault();
    moveStop(next);
    next.focus();
  }

  return { ref, onKeyDown };
}
