import type { Features } from "../api/features.ts";
import { DEFAULT_FEATURES } from "../api/features.ts";
import type { AdmissionRequest, Answer, PolicyRequest } from "./admission-request.ts";
import { type Budget, UNLIMITED } from "./budget.ts";
import { Calendar } from "./calendar.ts";
import type { Change, ComponentIn } from "./component-shape.ts";

type Admit<World> = (request: AdmissionRequest, world: World) => Answer;
type Review<World> = (request: PolicyRequest, world: World) => Answer;
type Watcher<World> = (change: Change<never>, world: World) => void;

/** The components that are watching, given which kinds a world has met so far. */
export class WatcherSet<World> {
  readonly #components: readonly ComponentIn<World>[];
  readonly #inactive: ReadonlySet<string | undefined>;
  readonly #watchers = new Map<string, Watcher<World>[]>();
  readonly #wider = new Map<string, WatcherSet<World>>();

  constructor(components: readonly ComponentIn<World>[], inactive: ReadonlySet<string | undefined>) {
    this.#components = components;
    this.#inactive = inactive;
  }

  withKind(kind: string): WatcherSet<World> {
    if (!this.#inactive.has(kind)) return this;
    if (!this.#wider.has(kind)) {
      const inactive = [...this.#inactive].filter((other) => other !== kind);
      this.#wider.set(kind, new WatcherSet(this.#components, new Set(inactive)));
    }
    return this.#wider.get(kind)!;
  }

  watchersOf(kind: string): readonly Watcher<World>[] {
    return this.#watchers.get(kind) ?? this.#gather(kind);
  }

  #gather(kind: string): Watcher<World>[] {
    const watchers = this.#components
      .filter(({ activatedBy }) => !this.#inactive.has(activatedBy))
      .flatMap(({ watches = {} }) =>
        [kind, "*"].filter((key) => Object.hasOwn(watches, key)).map((key) => watches[key]!),
      );
    this.#watchers.set(kind, watchers);
    return watchers;
  }
}

interface WiringOptions<World> {
  budget?: Budget;
  features?: Features;
  review?: Review<World>;
}

/** What never changes during a run, and so is shared by all forks. */
export class Wiring<World> {
  readonly components: readonly ComponentIn<World>[];
  readonly admit: Admit<World>;
  /** Policies and webhooks alone, for deletions and the like. Absent when the input has none. */
  readonly review: Review<World> | undefined;
  readonly calendar: Calendar;
  readonly budget: Budget;
  readonly features: Features;
  readonly listeners: readonly ComponentIn<World>[];
  readonly instantEnders: readonly ComponentIn<World>[];
  readonly withBlockers: readonly ComponentIn<World>[];
  readonly finalizersHolding: NonNullable<ComponentIn<World>["finalizersHolding"]>;
  readonly allWatchers: WatcherSet<World>;
  readonly initialWatchers: WatcherSet<World>;
  readonly #byName: Map<string, ComponentIn<World>>;

  constructor(
    components: readonly ComponentIn<World>[],
    admit: Admit<World>,
    epochMs: number,
    { budget = UNLIMITED, features = DEFAULT_FEATURES, review }: WiringOptions<World> = {},
  ) {
    this.components = components;
    this.admit = admit;
    this.review = review;
    this.calendar = new Calendar(epochMs);
    this.budget = budget;
    this.features = features;
    this.listeners = components.filter(({ onEvent }) => onEvent);
    this.instantEnders = components.filter(({ endInstant }) => endInstant);
    this.withBlockers = components.filter(({ blockers }) => blockers);
    this.finalizersHolding =
      components.find(({ finalizersHolding }) => finalizersHolding)?.finalizersHolding ??
      (({ metadata }) => metadata.finalizers ?? []);
    this.allWatchers = new WatcherSet(components, new Set());
    this.initialWatchers = new WatcherSet(
      components,
      new Set(components.flatMap(({ activatedBy }) => activatedBy ?? [])),
    );
    this.#byName = new Map(components.map((component) => [component.name, component]));
    if (this.#byName.size < components.length) throw new Error("two components have the same name");
  }

  component(name: string): ComponentIn<World> {
    const component = this.#byName.get(name);
    if (!component) throw new Error(`no component is named ${name}`);
    return component;
  }
}
