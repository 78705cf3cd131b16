// Changes of types, which can be judged only once they are made: by the model's rules, and by the C that
// they give. An attempt remembers enough to take them back.

import {
  type Binary,
  CABIFunctionDefinition,
  Function,
  type TypeDefinition,
} from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { InputError } from "../../support/errors.ts";
import {
  type Entity,
  formatProblem,
  type KeyedList,
  pathOf,
  replaceAt,
  replaceContent,
} from "../../tree/index.ts";
import { type Listed, referencesIn, usersOf } from "../model-index.ts";
import { holdNames, ignoredType } from "./locals.ts";
import { isCallable } from "./places.ts";
import type { PrintedLocals, PrintedScope, ProgramSource, ShownLocal } from "./printed-locals.ts";
import { contradictionOf, fitsExactly, hasNarrowPart, refit } from "./signatures.ts";

/** Runs a part of a batch, so that a refusal says which. */
export function blaming<Result>(place: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw error instanceof InputError && place !== "" ? new InputError(`${place}: ${error.message}`) : error;
  }
}

function refuse(place: string, cause: string | undefined): void {
  if (cause !== undefined) throw new InputError(place === "" ? cause : `${place}: ${cause}`);
}

export class Attempt {
  /** The place in a batch of the operation at hand. */
  place = "";
  /** Each with a copy of what it was, and the last operation that changed it. */
  readonly #kept = new Map<Listed, { original: Listed; list: KeyedList<Entity, []>; place: string }>();
  readonly #definitions: readonly TypeDefinition[];
  readonly #added: Listed[] = [];
  readonly #prototypes = new Map<Callable, string>();
  readonly #doubted = new Set<Callable>();
  readonly #seen = new Map<Function, PrintedScope>();
  readonly #locals = new Map<Function, Map<string, { local: ShownLocal; place: string }>>();

  /** `before` is a copy of the model, if the caller has made one. */
  constructor(
    private readonly model: Binary,
    private readonly code: ProgramSource,
    private readonly printed: PrintedLocals,
    private readonly before?: Binary,
  ) {
    this.#definitions = model.typeDefinitions.slice();
  }

  /** Call it before anything changes in the entity of the model that holds `part`, or else give `was`. */
  keep(part: Entity, was?: Listed): void {
    let top = part;
    while (top.$owner !== this.model) top = top.$owner as Entity;
    const list = this.model.get(`/${top.$field?.name}`) as KeyedList<Entity, []>;
    const original = this.#kept.get(top as Listed)?.original ?? was ?? (top.clone() as Listed);
    this.#kept.set(top as Listed, { original, list, place: this.place });
  }

  /** Call it after adding anything but a definition. */
  added(entity: Listed): void {
    this.#added.push(entity);
  }

  /** Call it before a change that may give a function's locals other types, and so other automatic names. */
  holdLocals(fn: Function): void {
    if (!this.#seen.has(fn)) this.#seen.set(fn, this.printed.of(fn));
    this.keep(fn);
  }

  expectLocalType(fn: Function, local: ShownLocal): void {
    const locals = this.#locals.get(fn) ?? new Map();
    this.#locals.set(fn, locals.set(local.key, { local, place: this.place }));
  }

  /** C forgives a recovered prototype a narrow or a missing parameter, so the user's needs a closer look. */
  doubtPrototype(entity: Callable): void {
    this.#doubted.add(entity);
  }

  expectPrototype(entity: Callable): void {
    this.#prototypes.set(entity, this.place);
  }

  /** Throws if the changes break a rule, or if C would not show them. With `warn`, code that contradicts a prototype is only reported. */
  finish(warn?: (text: string) => void): void {
    this.#verify();
    this.#fitSignatures(warn);
    for (const [fn, seen] of this.#seen) {
      if (fn.$owner === undefined || seen.failure !== undefined) continue;
      const now = holdNames(fn, seen, () => this.printed.now(fn));
      for (const { local, place } of this.#locals.get(fn)?.values() ?? [])
        refuse(place, ignoredType(this.code.program(this.model), fn, local, seen, now));
    }
    this.#removeUnusedPrototypes();
  }

  undo(): void {
    const { model } = this;
    if (this.before) {
      replaceContent(model, this.before);
      return;
    }
    for (const [entity, { original, list }] of this.#kept)
      replaceContent(entity.$owner ? entity : list.add(entity), original);
    const earlier = new Set(this.#definitions);
    for (const entity of [...this.#added, ...model.typeDefinitions.filter((each) => !earlier.has(each))])
      replaceAt(model, pathOf(entity), undefined);
  }

  #modelBefore(): Binary {
    const copy = (this.before ?? this.model).clone();
    for (const [entity, { original }] of this.before ? [] : this.#kept)
      if (entity.$owner) replaceContent(copy.get(pathOf(entity)) as Listed, original);
    return copy;
  }

  #verify(): void {
    const kept = [...this.#kept].filter(([entity]) => entity.$owner !== undefined);
    if (kept.length === 0) return;
    // A type of another size can break whatever holds it.
    const resized = kept.findLast(
      ([entity, { original }]) =>
        "kind" in entity &&
        "kind" in original &&
        !("arguments" in entity) &&
        entity.byteSize() !== original.byteSize(),
    );
    const changed = kept.flatMap(([entity]) => [
      entity,
      ...((isCallable(entity) && [prototypeOf(entity) ?? entity]) || []),
    ]);
    const [problem] = this.model.verify(resized ? undefined : changed);
    if (problem === undefined) return;
    const holds = (entity: Entity | undefined) =>
      entity && `${problem.path}/`.startsWith(`${pathOf(entity)}/`);
    const culprit = kept.find(
      ([entity]) => holds(entity) || (isCallable(entity) && holds(prototypeOf(entity))),
    );
    refuse((culprit ?? resized)?.[1].place ?? "", `that would break the model, at ${formatProblem(problem)}`);
  }

  #fitSignatures(warn: ((text: string) => void) | undefined): void {
    const changed = [...this.#prototypes.keys()].filter(
      (entity) =>
        entity.$owner && (!(entity instanceof Function) || (entity.codeRanges.length > 0 && !entity.failure)),
    );
    if (changed.length === 0 || !this.code.hasBinary) return;
    const program = this.code.program(this.model);
    const misfits = program.platform.canLift
      ? changed.filter(
          (entity) =>
            this.#doubted.has(entity) ||
            (prototypeOf(entity)?.origin === "User" && hasNarrowPart(entity)) ||
            !fitsExactly(program, entity),
        )
      : [];
    if (misfits.length === 0) return;
    const fitted = refit(program, misfits);
    const contradictionIn = contradictionOf(fitted, program.platform);
    for (const entity of misfits) {
      const cause = contradictionIn(entity);
      if (warn && cause !== undefined) warn(cause);
      else refuse(this.#prototypes.get(entity) ?? "", cause);
    }
    fitted.apply(
      () => this.#modelBefore(),
      (entity) => this.keep(entity),
    );
  }

  /** One with no name exists only for what refers to it. */
  #removeUnusedPrototypes(): void {
    const { model } = this;
    const earlier = new Set(this.#definitions);
    const pending = [
      ...[...this.#kept.values()].flatMap(({ original }) =>
        referencesIn(original).map(({ definition }) => definition),
      ),
      ...model.typeDefinitions.filter((each) => !earlier.has(each)),
    ];
    for (const found of pending) {
      const definition = found && model.definition(found.id);
      if (!(definition instanceof CABIFunctionDefinition) || definition.name !== "") continue;
      if (usersOf(model, definition).length > 0) continue;
      pending.push(...referencesIn(definition).map((use) => use.definition));
      model.typeDefinitions.delete(definition.id);
    }
  }
}
