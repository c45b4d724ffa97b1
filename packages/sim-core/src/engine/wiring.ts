import type { AdmissionRequest, Answer } from "./admission-request.ts";
import { type Budget, UNLIMITED } from "./budget.ts";
import { Calendar } from "./calendar.ts";
import type { Change, ComponentIn } from "./hooks.ts";

type Admit<World> = (request: AdmissionRequest, world: World) => Answer;
type Watcher<World> = (change: Change<never>, world: World) => void;

/** The components that are watching, given which kinds a world has met so far. */
export class Audience<World> {
  readonly #components: readonly ComponentIn<World>[];
  readonly #asleep: ReadonlySet<string | undefined>;
  readonly #watchers = new Map<string, Watcher<World>[]>();
  readonly #wider = new Map<string, Audience<World>>();

  constructor(components: readonly ComponentIn<World>[], asleep: ReadonlySet<string | undefined>) {
    this.#components = components;
    this.#asleep = asleep;
  }

  meeting(kind: string): Audience<World> {
    if (!this.#asleep.has(kind)) return this;
    if (!this.#wider.has(kind)) {
      const asleep = [...this.#asleep].filter((other) => other !== kind);
      this.#wider.set(kind, new Audience(this.#components, new Set(asleep)));
    }
    return this.#wider.get(kind)!;
  }

  watchersOf(kind: string): readonly Watcher<World>[] {
    return this.#watchers.get(kind) ?? this.#gather(kind);
  }

  #gather(kind: string): Watcher<World>[] {
    const watchers = this.#components
      .filter(({ sleepsUntil }) => !this.#asleep.has(sleepsUntil))
      .flatMap(({ watches = {} }) =>
        [kind, "*"].filter((key) => Object.hasOwn(watches, key)).map((key) => watches[key]!),
      );
    this.#watchers.set(kind, watchers);
    return watchers;
  }
}

/** What never changes during a run, and so is shared by all forks. */
export class Wiring<World> {
  readonly components: readonly ComponentIn<World>[];
  readonly admit: Admit<World>;
  readonly calendar: Calendar;
  readonly budget: Budget;
  readonly listeners: readonly ComponentIn<World>[];
  readonly instantEnders: readonly ComponentIn<World>[];
  readonly blockable: readonly ComponentIn<World>[];
  readonly finalizersHolding: NonNullable<ComponentIn<World>["finalizersHolding"]>;
  readonly everyone: Audience<World>;
  readonly firstAudience: Audience<World>;
  readonly #byName: Map<string, ComponentIn<World>>;

  constructor(components: readonly ComponentIn<World>[], admit: Admit<World>, epochMs: number, budget = UNLIMITED) {
    this.components = components;
    this.admit = admit;
    this.calendar = new Calendar(epochMs);
    this.budget = budget;
    this.listeners = components.filter(({ hears }) => hears);
    this.instantEnders = components.filter(({ endInstant }) => endInstant);
    this.blockable = components.filter(({ blockers }) => blockers);
    this.finalizersHolding =
      components.find(({ finalizersHolding }) => finalizersHolding)?.finalizersHolding ??
      (({ metadata }) => metadata.finalizers ?? []);
    this.everyone = new Audience(components, new Set());
    this.firstAudience = new Audience(components, new Set(components.flatMap(({ sleepsUntil }) => sleepsUntil ?? [])));
    this.#byName = new Map(components.map((component) => [component.name, component]));
    if (this.#byName.size < components.length) throw new Error("two components have the same name");
  }

  component(name: string): ComponentIn<World> {
    const component = this.#byName.get(name);
    if (!component) throw new Error(`no component is named ${name}`);
    return component;
  }
}
