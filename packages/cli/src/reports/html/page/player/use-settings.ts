// What the reader has chosen, kept in the address.
import { useContext, useEffect, useState } from "preact/hooks";
import { type Address, fragmentOf, ScenarioName, useAddress } from "../links.tsx";

/** Browsers limit how often the address may change, and a slider moves faster than that. */
const ADDRESS_DELAY_MS = 100;

/** `arrivals` counts the links that have led here. A link to a name that is not among `names` is for the summary. */
export function useSettings(names: readonly string[]) {
  const scenario = useContext(ScenarioName);
  const [state, setState] = useState({ settings: {} as Address, arrivals: 0, isEdited: false });
  useAddress(scenario, (settings) => {
    if (names.includes(settings.show!))
      setState(({ arrivals }) => ({ settings, arrivals: arrivals + 1, isEdited: false }));
  });
  useEffect(() => {
    if (!state.isEdited) return;
    const fragment = fragmentOf({ scenario, show: names[0], ...state.settings });
    const timer = setTimeout(() => history.replaceState(null, "", `#${fragment}`), ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [state]);
  const change = (changes: Address) =>
    setState((now) => ({ ...now, settings: { ...now.settings, ...changes }, isEdited: true }));
  return { settings: state.settings, arrivals: state.arrivals, change };
}
