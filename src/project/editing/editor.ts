// The edits that take more than setting one attribute. They change the model, and do not commit it. One that
// is refused leaves the model as it was.

import {
  type Argument,
  type Binary,
  CABIFunctionDefinition,
  DynamicFunction,
  Function,
  GlobalVariable,
  ImportedVariable,
  StatementComment,
  StructDefinition,
  StructField,
  type Type,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { Image } from "../../binary/image.ts";
import { type DeclareOptions, type DeclareResult, declare, parseTypeName } from "../../c/declare/index.ts";
import { importCopiedTo } from "../../c/names/index.ts";
import { spellType } from "../../c/tree/spelling.ts";
import { SystemConstants } from "../../debug/library/constants.ts";
import { formatAddress } from "../../support/address.ts";
import { InputError, present } from "../../support/errors.ts";
import { changedSince, pathOf, replaceAt, revisionOf } from "../../tree/index.ts";
import { parseAddress } from "../entities.ts";
import { usersOf, usesOf } from "../model-index.ts";
import { Attempt, blaming } from "./attempt.ts";
import { type Batch, readBatch } from "./batch.ts";
import { namesFollowing } from "./class-names.ts";
import { showLiteral } from "./literals.ts";
import { holdNamesakes, recordOf } from "./locals.ts";
import { NameClashes } from "./name-clashes.ts";
import { chooseOperation, EDIT_OPERATIONS } from "./operations.ts";
import {
  type Editable,
  type EditPlace,
  type EditTarget,
  isCallable,
  PlaceFinder,
  type Signed,
} from "./places.ts";
import { PrintedLocals, type ProgramSource } from "./printed-locals.ts";
import { addPrintedParameters, isVoid, ownPrototype, replacePrototype } from "./prototypes.ts";
import { INT_SIZE } from "./signatures.ts";
import { mergeStructs, retypeField, splitStruct } from "./structs.ts";
import { addVariable, retypeVariable } from "./variables.ts";

export class Editor {
  readonly #printed: PrintedLocals;
  readonly #places: PlaceFinder;
  readonly #clashes: NameClashes;
  /** All of a batch is one attempt. */
  #batch: Attempt | undefined;

  constructor(
    private readonly model: Binary,
    private readonly code: ProgramSource,
  ) {
    this.#printed = new PrintedLocals(model, code);
    this.#places = new PlaceFinder(model, this.#printed);
    this.#clashes = new NameClashes(model, this.#printed);
  }

  rename(target: EditTarget, name: string): void {
    const place = this.#places.find(target);
    const entity = place.kind === "entity" ? place.entity : undefined;
    const isCopy = entity instanceof GlobalVariable && importCopiedTo(this.model, entity) !== undefined;
    if (entity instanceof DynamicFunction || entity instanceof ImportedVariable || isCopy)
      throw new InputError(`${entity.name} is an import, and the loader needs its name`);
    if (entity?.name !== name) this.#clashes.free(place, name);
    const following = namesFollowing(this.model, this.#image, entity, name);
    for (const other of following.keys())
      if (other instanceof StructField) this.#clashes.free({ kind: "entity", entity: other }, name);
    this.#printed.keepThrough(() => {
      for (const [other, text] of following) other.name = text;
      if ((place.kind === "parameter" || place.kind === "local") && place.owner instanceof Function) {
        const { owner } = place;
        const old =
          place.kind === "local"
            ? owner.localVariables.get(place.local.key)
            : prototypeOf(owner)?.arguments.get(place.index);
        if (old?.name) holdNamesakes(owner, this.#printed.of(owner), old);
      }
      this.#entityAt(place).name = name;
    });
  }

  retype(target: EditTarget, given: Type | string): void {
    const { model } = this;
    const place = this.#places.find(target);
    this.#attempt((attempt) => {
      this.#prepare(attempt, place);
      const type =
        typeof given === "string" ? parseTypeName(model, given, anchorOf(place), this.#image) : given;
      if (type.byteSize() < INT_SIZE && !isVoid(type)) doubtIfRecovered(attempt, place);
      if (place.kind === "entity" && isCallable(place.entity)) replacePrototype(model, place.entity, type);
      else if (place.kind === "result")
        this.#prototype(place.owner).returnType = isVoid(type) ? undefined : type;
      else if (place.kind === "gap") retypeField(place.struct, place.offset, requireValue(type));
      else this.#retypeEntity(attempt, place, type);
    });
  }

  /** An address inside a function stands for the statement there. Empty text removes the comment. */
  comment(target: EditTarget, text: string): void {
    const place = this.#places.find(target);
    const [fn, address] = statementAt(place, target) ?? [];
    this.#printed.keepThrough(() => {
      if (place.kind === "result") this.#prototype(place.owner).returnValueComment = text;
      else if (fn && address !== undefined) {
        const at = this.model.codeAddress(address);
        fn.comments.delete(at);
        if (text !== "") fn.comments.add(new StatementComment({ address: at, body: text }));
      } else this.#entityAt(place).comment = text;
    });
  }

  /** `target` is a function, for all its statements, or the address of one. */
  show(target: EditTarget, number: string | bigint | number, style: string): void {
    const place = this.#places.find(target);
    if (place.kind !== "entity" || !(place.entity instanceof Function))
      throw new InputError("a number is shown in a function, or at an address in one");
    const statement = statementAt(place, target) ?? ([place.entity, place.entity.address] as const);
    const image = this.#image();
    showLiteral(this.model, statement, String(number), style, image && SystemConstants.of(image));
  }

  define(where: string | bigint | number, name = ""): Function {
    const { model } = this;
    const address = parseAddress(String(where).trim());
    if (address === undefined) throw new InputError(`"${where}" is not an address, such as 0x9000`);
    if (!model.segmentAt(address)?.isExecutable)
      throw new InputError(`${formatAddress(address)} is not in executable memory`);
    const known = model.functionAt(address);
    if (!known) this.#clashes.free({ kind: "data", address }, name);
    else if (name !== "") this.rename(known, name);
    return known ?? model.functions.add(new Function({ entry: model.codeAddress(address), name }));
  }

  remove(target: EditTarget): void {
    const place = this.#places.find(target);
    if (place.kind === "data" || (place.kind === "local" && !place.owner.localVariables.has(place.local.key)))
      throw new InputError("the model says nothing about that, so there is nothing to remove");
    this.#attempt((attempt) => {
      if (place.kind !== "entity" || place.entity.$owner !== this.model) this.#prepare(attempt, place);
      doubtIfRecovered(attempt, place);
      const entity = this.#entityAt(place);
      const [use] =
        "kind" in entity
          ? usesOf(this.model, entity).filter((each) => !pathOf(each).startsWith(`${pathOf(entity)}/`))
          : [];
      if (use) throw new InputError(`that type is still used, at ${pathOf(use)}`);
      const siblings =
        "index" in entity ? (entity.$owner?.$part(present(entity.$field).index) as Iterable<Argument>) : [];
      replaceAt(this.model, pathOf(entity), undefined);
      for (const [index, sibling] of [...siblings].entries()) sibling.index = index;
    });
  }

  merge(kept: EditTarget, other: EditTarget): StructDefinition {
    const [first, second] = [kept, other].map((target) => this.#struct(target));
    this.#attempt((attempt) => {
      for (const changed of [second, first, ...usersOf(this.model, second)]) attempt.keep(changed);
      mergeStructs(this.model, first, second);
    });
    return first;
  }

  split(target: EditTarget): StructDefinition {
    const place = this.#places.find(target);
    return this.#attempt((attempt) => {
      this.#prepare(attempt, place);
      if (place.kind === "result") return splitStruct(this.model, this.#prototype(place.owner).returnType);
      const entity = this.#entityAt(place, attempt);
      if (place.kind === "local" && "location" in entity && place.local.type?.resolved.kind === "pointer") {
        if (!entity.type || entity.origin === "Inferred")
          entity.type = parseTypeName(this.model, spellType(place.local.type));
        entity.origin = "User";
      }
      return splitStruct(this.model, "type" in entity ? entity.type : undefined);
    });
  }

  /** A prototype that the code contradicts is only reported, since a header speaks of many functions. */
  declare(text: string, fileName?: string, options?: DeclareOptions): DeclareResult {
    const { model } = this;
    const before = model.clone();
    const revision = revisionOf(model);
    const attempt = new Attempt(model, this.code, this.#printed, before);
    const result = declare(model, text, fileName, this.#image, options);
    const warnings = [...result.warnings];
    for (const entity of changedSince(model, revision).entities.filter(isCallable)) {
      attempt.keep(entity, before.get(pathOf(entity)) as typeof entity);
      attempt.expectPrototype(entity);
    }
    undoing(attempt, () => attempt.finish((warning) => warnings.push(warning)));
    return { ...result, warnings };
  }

  /** Makes all the edits or none, and gives what each returned. */
  batch(batch: Batch, fileName?: string): unknown[] {
    const operations = readBatch(batch, fileName).map(({ place, words }) => ({
      place,
      run: blaming(place, () => chooseOperation(EDIT_OPERATIONS, words)),
    }));
    const before = this.model.clone();
    const attempt = new Attempt(this.model, this.code, this.#printed, before);
    this.#batch = attempt;
    try {
      return undoing(attempt, () => {
        const results = this.#printed.frozenAt(before, () =>
          operations.map(({ place, run }) => {
            attempt.place = place;
            return blaming(place, () => run(this));
          }),
        );
        attempt.finish();
        return results;
      });
    } finally {
      this.#batch = undefined;
    }
  }

  readonly #image = (): Image | undefined =>
    this.code.hasBinary ? this.code.program(this.model).image : undefined;

  #attempt<Result>(edit: (attempt: Attempt) => Result): Result {
    if (this.#batch) return edit(this.#batch);
    const attempt = new Attempt(this.model, this.code, this.#printed);
    return undoing(attempt, () => {
      const result = edit(attempt);
      attempt.finish();
      return result;
    });
  }

  /** Tells an attempt that the type of a place is about to change. */
  #prepare(attempt: Attempt, place: EditPlace): void {
    if (place.kind === "data") return;
    const subject =
      place.kind === "entity" ? place.entity : place.kind === "gap" ? place.struct : place.owner;
    attempt.keep(subject);
    if (subject instanceof Function) attempt.holdLocals(subject);
    if (place.kind === "local" || !(isCallable(subject) || subject instanceof CABIFunctionDefinition)) return;
    attempt.keep(prototypeOf(subject) ?? subject);
    // It may be taken as evidence, and must then have all that C shows.
    if (place.kind !== "entity" && prototypeOf(subject)?.origin === "Inferred")
      this.#prototype(subject, Infinity);
    for (const user of isCallable(subject) ? [subject] : usersOf(this.model, subject))
      if (isCallable(user) && (user === subject || prototypeOf(user) === subject))
        attempt.expectPrototype(user);
  }

  #retypeEntity(attempt: Attempt, place: EditPlace, type: Type): void {
    if (place.kind === "local" && (place.local.type === undefined || place.local.key.endsWith(".frame")))
      throw new InputError(
        `${place.local.name} is ${place.local.type ? "made of locals; retype those" : "a label, and has no type"}`,
      );
    const entity = this.#entityAt(place, attempt);
    if ("underlyingType" in entity) entity.underlyingType = type;
    else if (!("type" in entity))
      throw new InputError(
        `a ${entity.$struct.name} has no type to change; declare it again, or retype its parts`,
      );
    else if (entity instanceof ImportedVariable) entity.type = type;
    else if (entity instanceof StructField && entity.$owner instanceof StructDefinition)
      retypeField(entity.$owner, entity.offset, requireValue(type));
    else if (entity instanceof GlobalVariable)
      retypeVariable(this.model, entity, requireValue(type), (covered) => attempt.keep(covered));
    else entity.type = requireValue(type);
    if (place.kind !== "local" || !("location" in entity)) return;
    entity.origin = "User";
    attempt.expectLocalType(place.owner, place.local);
  }

  /** The prototype to change, with at least so many parameters. */
  #prototype(owner: Signed, count = 0): CABIFunctionDefinition {
    if (!isCallable(owner)) return owner;
    const known = prototypeOf(owner);
    const isShort = owner instanceof Function && (known === undefined || known.arguments.length < count);
    const printed = isShort ? this.#printed.of(owner) : undefined;
    const prototype = ownPrototype(this.model, owner);
    const readType = (text: string): Type => parseTypeName(this.model, text);
    if (printed) addPrintedParameters(prototype, printed.parameters, readType);
    if (printed && !known && printed.result !== "void") prototype.returnType = readType(printed.result);
    return prototype;
  }

  /** It makes an entity for a place that has none, so all that can refuse a change of words comes first. */
  #entityAt(place: EditPlace, attempt?: Attempt): Editable {
    switch (place.kind) {
      case "entity":
        return place.entity;
      case "parameter":
        return present(this.#prototype(place.owner, place.index + 1).arguments.get(place.index));
      case "local":
        return recordOf(place.owner, place.local);
      case "data": {
        const variable = addVariable(this.model, place.address);
        attempt?.added(variable);
        return variable;
      }
      case "gap":
        throw new InputError(
          `no field starts at ${formatAddress(place.offset)}; retype that offset to make one`,
        );
      case "result":
        throw new InputError("a result can only be retyped, commented or split");
    }
  }

  #struct(target: EditTarget): StructDefinition {
    const place = this.#places.find(target);
    const struct = place.kind === "entity" && "kind" in place.entity ? place.entity.resolved() : undefined;
    if (struct instanceof StructDefinition) return struct;
    throw new InputError(`${typeof target === "object" ? pathOf(target) : target} is not a struct`);
  }
}

function undoing<Result>(attempt: Attempt, edit: () => Result): Result {
  try {
    return edit();
  } catch (error) {
    attempt.undo();
    throw error;
  }
}

function doubtIfRecovered(attempt: Attempt, place: EditPlace): void {
  if (place.kind !== "parameter" && place.kind !== "result") return;
  if (isCallable(place.owner) && prototypeOf(place.owner)?.origin === "Inferred")
    attempt.doubtPrototype(place.owner);
}

/** Numbers a function's new prototype, so that two branches that each retype one do not collide. */
function anchorOf(place: EditPlace): string | undefined {
  return place.kind === "entity" && isCallable(place.entity) ? pathOf(place.entity) : undefined;
}

/** The statement that a label, or an address inside a function, stands for. */
function statementAt(place: EditPlace, target: EditTarget): [Function, bigint] | undefined {
  if (place.kind === "local" && place.local.type === undefined)
    return [place.owner, BigInt(present(/^0x[0-9a-f]+/.exec(place.local.key))[0])];
  const address = typeof target === "object" ? undefined : parseAddress(String(target).trim());
  const fn = place.kind === "entity" && place.entity instanceof Function ? place.entity : undefined;
  return fn && address && address !== fn.address ? [fn, address] : undefined;
}

function requireValue(type: Type): Type {
  const resolved = type.resolved();
  if (isVoid(type)) throw new InputError("only a result can be void");
  if (resolved instanceof CABIFunctionDefinition)
    throw new InputError(`only a function has a prototype; a pointer to one is written as "int (*)(char *)"`);
  if (resolved && "isIncomplete" in resolved && resolved.isIncomplete)
    throw new InputError(`${resolved.name} is incomplete; declare it first, or point to it`);
  return type;
}
