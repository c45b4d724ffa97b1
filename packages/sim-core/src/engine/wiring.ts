import type { Admit } from "./api.ts";
import { type Budget, UNLIMITED } from "./budget.ts";
import { Calendar } from "./calendar.ts";
import type { Change, Component } from "./component.ts";
import type { World } from "./world.ts";

type Watcher = (change: Change<never>, world: World) => void;

/** The components that are watching, given which kinds a world has met so far. */
export class Audience {
  readonly #components: readonly Component[];
  readonly #asleep: ReadonlySet<string | undefined>;
  readonly #watchers = new Map<string, Watcher[]>();
  readonly #wider = new Map<string, Audience>();

  constructor(components: readonly Component[], asleep: ReadonlySet<string | undefined>) {
    this.#components = components;
    this.#asleep = asleep;
  }

  meeting(kind: string): Audience {
    if (!this.#asleep.has(kind)) return this;
    if (!this.#wider.has(kind)) {
      const asleep = [...this.#asleep].filter((other) => other !== kind);
      this.#wider.set(kind, new Audience(this.#components, new Set(asleep)));
    }
    return this.#wider.get(kind)!;
  }

  watchersOf(kind: string): readonly Watcher[] {
    return this.#watchers.get(kind) ?? this.#gather(kind);
  }

  #gather(kind: string): Watcher[] {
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
export class Wiring {
  readonly components: readonly Component[];
  readonly admit: Admit;
  readonly calendar: Calendar;
  readonly budget: Budget;
  readonly listeners: readonly Component[];
  readonly instantEnders: readonly Component[];
  readonly blockable: readonly Component[];
  readonly finalizersHolding: NonNullable<Component["finalizersHolding"]>;
  readonly everyone: Audience;
  readonly firstAudience: Audience;
  readonly #byName: Map<string, Component>;

  constructor(components: readonly Component[], admit: Admit, epochMs: number, budget = UNLIMITED) {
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

  component(name: string): Component {
    const component = this.#byName.get(name);
    if (!component) throw new Error(`no component is named ${name}`);
    return component;
  }
}
