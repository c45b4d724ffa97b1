// Which plugins run for a schedulerName, in what order and with what weight.

import type { Features } from "../api/features.ts";
import { DEFAULT_FEATURES } from "../api/features.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { memoByIdentity } from "../support/memo.ts";
import { DEFAULT_SCHEDULER, type ExtensionPoint, type ProfileSettings, type SchedulerSettings } from "./config.ts";
import type { Plugin, Profile, WeightedPlugin } from "./framework/plugin.ts";
import { defaultPluginsOf } from "./plugins/default-plugins.ts";

/** By schedulerName. */
export type Profiles = ReadonlyMap<string, Profile>;

export const profileFor = ({ spec }: Pod, profiles: Profiles): Profile | undefined =>
  profiles.get(spec.schedulerName ?? DEFAULT_SCHEDULER);

export const isGated = (pod: Pod, { preEnqueue }: Profile): boolean =>
  preEnqueue.some((plugin) => !plugin.preEnqueue!(pod));

interface Entry {
  name: string;
  weight?: number;
}

function entriesAt(point: ExtensionPoint, inherited: readonly Entry[], { plugins }: ProfileSettings): Entry[] {
  const { enabled = [], disabled = [] } = plugins?.[point] ?? {};
  const named = (entries: readonly Entry[], name: string) => entries.find((entry) => entry.name === name);
  const kept = named(disabled, "*") ? [] : inherited.filter(({ name }) => !named(disabled, name));
  const added = enabled.filter(({ name }) => !named(kept, name));
  if (point === "multiPoint") return [...kept.map((entry) => named(enabled, entry.name) ?? entry), ...added];
  const restated = enabled.filter(({ name }) => named(kept, name));
  return [...restated, ...kept.filter(({ name }) => !named(enabled, name)), ...added];
}

/** Without these, the real scheduler fails or behaves in ways that are not simulated. */
const POINTS_LEFT_ALONE = ["queueSort", "preFilter", "preScore", "reserve", "preBind", "bind"] as const;

function unmodelledIn(settings: ProfileSettings, known: ReadonlyMap<string, Plugin>, running: Set<string>): string[] {
  const enabled = Object.values(settings.plugins ?? {}).flatMap((set) => set.enabled ?? []);
  const unknown = enabled.filter(({ name }) => !known.has(name)).map(({ name }) => name);
  const halved = POINTS_LEFT_ALONE.flatMap((point) => {
    const { enabled = [], disabled = [] } = settings.plugins?.[point] ?? {};
    const isCut = ({ name }: Entry) =>
      name === "*"
        ? enabled.length === 0 && running.has(point)
        : running.has(`${point} ${name}`) && !enabled.some((entry) => entry.name === name);
    return disabled.filter(isCut).map(({ name }) => `${point}.disabled.${name}`);
  });
  return [...new Set([...unknown, ...halved])];
}

function buildProfile(
  settings: ProfileSettings,
  all: SchedulerSettings,
  extra: readonly WeightedPlugin[],
  features: Features,
): Profile {
  const available = [...defaultPluginsOf(features), ...extra];
  const known = new Map(available.map(({ plugin }) => [plugin.name, plugin]));
  const defaults = available.map(({ plugin, weight }) => ({ name: plugin.name, weight }));
  const everywhere = entriesAt("multiPoint", defaults, settings);
  const at = (point: ExtensionPoint) =>
    (point === "multiPoint" ? everywhere : entriesAt(point, everywhere, settings)).flatMap(({ name, weight }) => {
      const plugin = known.get(name);
      return plugin ? [{ plugin, weight: weight || 1 }] : [];
    });
  const pluginsAt = (point: ExtensionPoint, method: keyof Plugin) =>
    at(point).flatMap(({ plugin }) => (plugin[method] ? [plugin] : []));
  const filters = pluginsAt("filter", "preFilter");
  const scorers = at("score").filter(({ plugin }) => plugin.score);
  const running = new Set([
    ...filters.flatMap(({ name }) => ["preFilter", `preFilter ${name}`]),
    ...scorers.flatMap(({ plugin }) => ["preScore", `preScore ${plugin.name}`]),
    ...["queueSort PrioritySort", "bind DefaultBinder", "reserve VolumeBinding", "preBind VolumeBinding"],
  ]);
  return {
    name: settings.schedulerName ?? DEFAULT_SCHEDULER,
    features,
    filters,
    scorers,
    args: Object.fromEntries(settings.pluginConfig?.map(({ name, args }) => [name, args]) ?? []),
    preEnqueue: pluginsAt("preEnqueue", "preEnqueue"),
    postFilters: pluginsAt("postFilter", "postFilter"),
    // To disable a plugin at this point alone is reported, and ignored.
    reserve: pluginsAt("multiPoint", "reserve"),
    percentageOfNodesToScore: settings.percentageOfNodesToScore ?? all.percentageOfNodesToScore ?? 0,
    unmodelled: unmodelledIn(settings, known, running),
  };
}

/** The extra plugins run last in every profile that does not disable them. */
export function buildProfiles(
  settings: SchedulerSettings,
  extra: readonly WeightedPlugin[],
  features: Features,
): Profiles {
  const profiles = (settings.profiles?.length ? settings.profiles : [{}]).map((one) =>
    buildProfile(one, settings, extra, features),
  );
  return new Map(profiles.map((profile) => [profile.name, profile]));
}

const builtProfiles = memoByIdentity((features: Features) =>
  memoByIdentity((settings: SchedulerSettings) => buildProfiles(settings, [], features)),
);

export const profilesOf = (settings: SchedulerSettings, features = DEFAULT_FEATURES): Profiles =>
  builtProfiles(features)(settings);
