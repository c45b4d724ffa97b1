// The address holds what the playback shows, so that a view can be linked to and outlives a reload.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";

export interface Address {
  /** Only on a page of several. */
  scenario?: string;
  /** A playback, or a variant that has none. */
  show?: string;
  beside?: string;
  /** In milliseconds. */
  at?: string;
  filter?: string;
  untouched?: string;
  zoom?: string;
  pod?: string;
}

/** Without the `#`. That of a plain link is also the id of what it leads to, so that it works without scripts. */
export const fragmentOf = (address: Address): string =>
  String(new URLSearchParams(Object.entries(address).filter(([, value]) => value !== undefined)));

export const currentAddress = (): Address => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Calls `follow` at once, and whenever a link is followed, if the address is of that scenario. */
export function useAddress(scenario: string | undefined, follow: (address: Address) => void): void {
  useEffect(() => {
    const read = () => {
      const address = currentAddress();
      if (address.show !== undefined && address.scenario === scenario) follow(address);
    };
    read();
    addEventListener("hashchange", read);
    return () => removeEventListener("hashchange", read);
  }, [scenario]);
}

/** The scenario that a part of the page is about, if there are several. */
export const ScenarioName = createContext<string | undefined>(undefined);

export const useAnchor = (show: string, beside?: string): string =>
  fragmentOf({ scenario: useContext(ScenarioName), show, beside });

export const Link = ({ to, beside, children }: { to: string; beside?: string; children?: ComponentChildren }) => (
  <a href={`#${useAnchor(to, beside)}`}>{children ?? to}</a>
);

export const Anchor = ({ of }: { of: string }) => <span id={useAnchor(of)} />;
