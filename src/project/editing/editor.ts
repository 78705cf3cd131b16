// The edits that take more than setting one attribute. They change the model, and do not commit it.
import {
  type Binary,
  DynamicFunction,
  Function,
  ImportedVariable,
  StatementComment,
  StructDefinition,
  StructField,
  type Type,
} from "../../../generated/typescript/model.ts";
import { parseTypeName } from "../../c/declare/index.ts";
import type { Program } from "../../lift/program.ts";
import { formatAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { pathOf, replaceAt } from "../../tree/index.ts";
import { parseAddress } from "../entities.ts";
import { type Editable, type EditTarget, PlaceFinder } from "./places.ts";
import { mergeStructs, retypeField, splitStruct } from "./structs.ts";
import { usesOf } from "./uses.ts";

export class Editor {
  readonly #places: PlaceFinder;

  constructor(
    private readonly model: Binary,
    program: () => Program,
  ) {
    this.#places = new PlaceFinder(model, program);
  }

  rename(target: EditTarget, name: string): void {
    const entity = this.#entity(target);
    if (entity instanceof DynamicFunction || entity instanceof ImportedVariable)
      throw new InputError(`${entity.name} is an import, and the loader needs its name`);
    entity.name = name;
  }

  retype(target: EditTarget, given: Type | string): void {
    const place = this.#places.find(target);
    const type = typeof given === "string" ? parseTypeName(this.model, given) : given;
    const isVoid = type.kind === "PrimitiveType" && type.primitiveKind === "Void";
    if (place.kind === "gap") retypeField(place.struct, place.offset, type);
    else if (place.kind === "result") place.prototype.returnType = isVoid ? undefined : type;
    else retypeEntity(place.entity, type);
  }

  /** An address inside a function stands for the statement there. Empty text removes the comment. */
  comment(target: EditTarget, text: string): void {
    const place = this.#places.find(target);
    const address = typeof target === "object" ? undefined : parseAddress(String(target).trim());
    if (place.kind === "result") place.prototype.returnValueComment = text;
    else if (
      place.kind === "entity" &&
      place.entity instanceof Function &&
      address &&
      address !== place.entity.address
    ) {
      const at = this.model.codeAddress(address);
      place.entity.comments.delete(at);
      if (text !== "") place.entity.comments.add(new StatementComment({ address: at, body: text }));
    } else this.#entity(target).comment = text;
  }

  define(where: string | bigint | number, name = ""): Function {
    const { model } = this;
    const address = parseAddress(String(where).trim());
    if (address === undefined) throw new InputError(`"${where}" is not an address, such as 0x9000`);
    if (!model.segmentAt(address)?.isExecutable)
      throw new InputError(`${formatAddress(address)} is not in executable memory`);
    const fn =
      model.functionAt(address) ?? model.functions.add(new Function({ entry: model.codeAddress(address) }));
    fn.name = name || fn.name;
    return fn;
  }

  remove(target: EditTarget): void {
    const entity = this.#entity(target);
    const [use] =
      "kind" in entity
        ? usesOf(this.model, entity).filter((each) => !pathOf(each).startsWith(`${pathOf(entity)}/`))
        : [];
    if (use) throw new InputError(`that type is still used, at ${pathOf(use)}`);
    replaceAt(this.model, pathOf(entity), undefined);
  }

  merge(kept: EditTarget, other: EditTarget): StructDefinition {
    const [first, second] = [kept, other].map((target) => this.#struct(target));
    mergeStructs(this.model, first, second);
    return first;
  }

  split(target: EditTarget): StructDefinition {
    const place = this.#places.find(target);
    if (place.kind === "result") return splitStruct(this.model, place.prototype.returnType);
    const entity = this.#entity(target);
    return splitStruct(this.model, "type" in entity ? entity.type : undefined);
  }

  #entity(target: EditTarget): Editable {
    const place = this.#places.find(target);
    if (place.kind === "entity") return place.entity;
    throw new InputError(
      place.kind === "gap"
        ? `no field starts at ${formatAddress(place.offset)}; retype that offset to make one`
        : "a result can only be retyped, commented or split",
    );
  }

  #struct(target: EditTarget): StructDefinition {
    const entity = this.#entity(target);
    const struct = "kind" in entity ? entity.resolved() : undefined;
    if (struct instanceof StructDefinition) return struct;
    throw new InputError(`${typeof target === "object" ? pathOf(target) : target} is not a struct`);
  }
}

function retypeEntity(entity: Editable, type: Type): void {
  if (entity instanceof StructField && entity.$owner instanceof StructDefinition)
    retypeField(entity.$owner, entity.offset, type);
  else if ("prototype" in entity) {
    if (type.resolved()?.kind !== "CABIFunctionDefinition")
      throw new InputError(`a function's type is a prototype, such as "int (char *name)"`);
    entity.prototype = type;
  } else if ("underlyingType" in entity) entity.underlyingType = type;
  else if ("type" in entity) entity.type = type;
  else
    throw new InputError(
      `a ${entity.$struct.name} has no type to change; declare it again, or retype its parts`,
    );
}
