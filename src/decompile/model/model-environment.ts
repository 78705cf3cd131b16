/** One function's `Environment`, from the model. It collects what the function's C refers to. */

import type { Function as ModelFunction, StringLiteral } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { CallingConvention } from "../../abi/calling-convention.ts";
import { conventionOf } from "../../abi/conventions.ts";
import { PART_SIZE, parsePlace } from "../../abi/place.ts";
import { symbolComment } from "../../c/header/symbols.ts";
import type { Scope } from "../../c/names/identifiers.ts";
import { integer } from "../../c/tree/conversions.ts";
import { addressOf, reference, string } from "../../c/tree/expressions.ts";
import type { Expression, Variable } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import {
  type CType,
  charOf,
  type FunctionType,
  integerType,
  type RecordField,
  U16,
} from "../../c/tree/types.ts";
import { SystemConstants } from "../../debug/library/constants.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Located } from "../../machine/address-index.ts";
import type { Program } from "../../machine/program.ts";
import { Hierarchy } from "../../runtime/classes/hierarchy.ts";
import { type StandardLibrary, standardLibraryOf } from "../../runtime/std/library.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import type { Binding } from "../emit/binding.ts";
import { builtin, type Helper, typeHelpers } from "../emit/helpers.ts";
import type { Anchor, Environment, LocalFacts, ShownLiteral } from "../environment.ts";
import type { Exceptions } from "../exceptions/model.ts";
import { CalleeReach } from "../frame/callee-reach.ts";
import type { Handover, Reach } from "../frame/pointer-flow.ts";
import { statedFamily } from "./constant-families.ts";
import { findHomes, keepsWholeFrame } from "./homes.ts";
import type { CallShape } from "./signatures.ts";
import type { DataSymbol, FunctionSymbol, SymbolReference, Symbols } from "./symbols.ts";

const WORDS_OF_WIDE_VECTOR = 4;
const WIDEST_ALIGNMENT = 64;

const hierarchyOf = ({ image, model }: Program) => new Hierarchy(image, model.classHierarchy);
const constantsOf = ({ image }: Program) => SystemConstants.of(image);

/** Named locals are found in the IR as it was lifted, before any pass. */
export const namesLocals = (entity: ModelFunction): boolean =>
  entity.localVariables.some(({ name }) => name !== "");

export class ModelEnvironment implements Environment {
  readonly self: FunctionSymbol;
  readonly table: TypeTable;
  readonly comment: string;
  readonly holdsRust: boolean;
  readonly locals = new Map<string, LocalFacts>();
  readonly comments: Environment["comments"];
  readonly homes: Environment["homes"];
  readonly frameType: CType | undefined;
  readonly splitsFrame: boolean;
  readonly references = new Set<SymbolReference>();
  readonly helpers = new Map<string, Helper>();
  private readonly scope: Scope;
  private readonly realigns: boolean;
  private sitePrototypes: Map<Address, CType> | undefined;

  constructor(
    private readonly symbols: Symbols,
    private readonly entity: ModelFunction,
    lifted: IRFunction,
    private readonly isInPlace: boolean,
    readonly exceptions?: Exceptions,
  ) {
    const { table } = symbols;
    this.table = table;
    this.realigns = lifted.frame.alignment > PART_SIZE;
    this.self = symbols.function(entity);
    const { go, holdsRust } = symbols.program.image;
    this.holdsRust = holdsRust;
    const source = entity.sourceFile && `${go ? "From" : "Its panics name"} ${entity.sourceFile}`;
    this.comment = [source, symbolComment(table, entity)].filter(Boolean).join("\n");
    this.scope = table.names.localScope();
    for (const name of this.self.parameterNames) this.scope.claimExactly(name);
    for (const { location, name, automaticName, comment, type, origin } of entity.localVariables)
      this.locals.set(location, {
        name: name && this.scope.claim(name),
        automaticName,
        comment,
        type: type && table.of(type),
        isGuess: origin === "Inferred",
        isFromSource: origin === "DebugInfo",
      });
    for (const [key, facts] of this.locals)
      if (this.scope.claimExactly(facts.automaticName) && facts.name === "")
        this.locals.set(key, { ...facts, name: facts.automaticName });
    const isNamed = (key: string): boolean => Boolean(entity.localVariables.get(key)?.name);
    this.homes = namesLocals(entity) ? findHomes(lifted, isNamed) : new Map();
    this.comments = entity.comments.map(({ address, body }) => ({
      address: fromMetaAddress(address),
      text: body,
    }));
    this.frameType = entity.stackFrameType && table.of(entity.stackFrameType);
    this.splitsFrame = symbols.program.isForReader && !keepsWholeFrame(entity);
  }

  get isCautious(): boolean {
    return this.symbols.program.isCautious;
  }

  get isForReader(): boolean {
    return this.symbols.program.isForReader;
  }

  get standardLibrary(): StandardLibrary | undefined {
    return this.isForReader ? standardLibraryOf(this.symbols.program) : undefined;
  }

  get constants(): SystemConstants | undefined {
    return this.symbols.program.singleton(constantsOf);
  }

  get shownLiterals(): ShownLiteral[] {
    return this.entity.shownLiterals.map(({ address, value, style, type }) => ({
      address: address === this.entity.entry ? undefined : fromMetaAddress(address),
      value,
      style,
      type: type && this.table.of(type),
    }));
  }

  familyOf(holder: Variable | RecordField, place?: number | "result"): string | undefined {
    const { model } = this.table;
    const role = "role" in holder ? holder.role : undefined;
    if (role === "parameter")
      return statedFamily(model, this.self.variable, this.self.parameterNames.indexOf(holder.name));
    if (role === "local" || place === "result" || (role === "function") !== (place !== undefined))
      return undefined;
    return statedFamily(model, holder, place);
  }

  localIdentity(key: string): string {
    return `${this.self.variable.identity}/LocalVariables/${key}`;
  }

  claimName(wanted: string): string {
    return this.scope.claim(wanted);
  }

  claimExactly(name: string): boolean {
    return this.scope.claimExactly(name);
  }

  require(helper: Helper): void {
    this.helpers.set(helper.name, helper);
  }

  anchor(leaf: Value): Anchor {
    if (leaf.op === Op.Global) return this.ownAddress(leaf.imm);
    if (leaf.name === "") return this.threadLocal(leaf.imm);
    const { symbols } = this;
    const imported = symbols.program.importedFunction(leaf.name);
    if (imported !== undefined) return this.into(symbols.function(imported), leaf.imm);
    const variable = symbols.program.importedVariable(leaf.name);
    const isThreadLocal = leaf.op === Op.ThreadLocal;
    return this.into(
      variable ? symbols.variable(variable, isThreadLocal) : symbols.bytes(leaf.name, isThreadLocal),
      leaf.imm,
    );
  }

  callee(call: Value): FunctionSymbol | undefined {
    const entity = this.symbols.program.calledEntity(call.operands[0]);
    if (entity === undefined) return undefined;
    const { signatures } = this.symbols;
    const symbol = this.symbols.function(entity);
    this.use(symbol);
    const shape = shapeOfCall(call, signatures.passings.usual);
    if (isSame(shape.arguments, symbol.shape.arguments) && isSame(shape.results, symbol.shape.results))
      return symbol;
    const fitted = signatures.bind(symbol.binding.declared ?? symbol.binding.type, shape, symbol.trust);
    return { ...symbol, binding: typeof fitted === "string" ? signatures.ofPlaces(shape) : fitted };
  }

  symbolCalledBy(call: Value): string | undefined {
    const entity = this.symbols.program.calledEntity(call.operands[0]);
    return entity && (("linkageName" in entity && entity.linkageName) || entity.name);
  }

  isInSlot(leaf: Value, offset: number): boolean {
    const { program } = this.symbols;
    const slots = program.singleton(hierarchyOf).slotsHolding(leaf.op === Op.Import ? leaf.name : leaf.imm);
    return slots.some(({ index }) => index * program.image.pointerSize === offset);
  }

  followCall(reach: Reach, handover: Handover): void {
    CalleeReach.of(this.symbols.program).extend(reach, handover);
  }

  bindIndirect(call: Value, pointee: FunctionType | undefined): Binding {
    const { signatures } = this.symbols;
    const shape = shapeOfCall(call, signatures.passings.usual);
    this.sitePrototypes ??= new Map(
      this.entity.callSites.map(({ address, prototype }) => [
        fromMetaAddress(address),
        this.table.of(prototype),
      ]),
    );
    for (const candidate of [pointee, this.sitePrototypes.get(call.address)?.resolved]) {
      if (candidate?.kind !== "function") continue;
      const origin = this.table.definitionOf(candidate)?.origin;
      const fitted = signatures.bind(
        signatures.inConventionOf(shape, candidate),
        shape,
        origin === "User" || origin === "Inferred" ? "none" : "compiler",
      );
      if (typeof fitted === "string") continue;
      // A guessed prototype may have more parameters than this call sets. They get no value.
      // In C that must run, they would overwrite what an earlier call left there.
      if (
        (origin === "Inferred" && !this.isCautious) ||
        fitted.parameters.every((pieces) => pieces.length > 0)
      )
        return fitted;
    }
    // The source may have cast the pointer, so further arguments stay; but the first ones keep their types.
    const longer = pointee && signatures.complete(signatures.inConventionOf(shape, pointee), shape, "none");
    return typeof longer === "object" && longer.parameters.every((pieces) => pieces.length > 0)
      ? longer
      : signatures.ofPlaces(shape);
  }

  /**
   * A struct with a wide vector in it is aligned on the stack, which its words do not show. That matters to a callee
   * that is not recompiled, and to `va_arg`, also behind a tail call, which leaves its arguments where they were.
   */
  stackAlignmentOf(call: Value): number | undefined {
    const { program } = this.symbols;
    const { argumentPlaces, fixedArguments } = call.call;
    if (
      !program.isCautious ||
      program.platform.convention.vectorSize <= PART_SIZE ||
      call.call.abi !== undefined ||
      argumentPlaces.filter(isOnStack).length < WORDS_OF_WIDE_VECTOR
    )
      return undefined;
    const entity = this.symbols.program.calledEntity(call.operands[0]);
    if (prototypeOf(entity)?.origin === "Library") return undefined;
    const isLast = call.next?.op === Op.Return || call.next?.op === Op.Result;
    const mayBeTail =
      isLast && this.self.shape.arguments.filter(isOnStack).length >= argumentPlaces.filter(isOnStack).length;
    const isOwn = entity !== undefined && "entry" in entity;
    const isNeeded = this.realigns || (isOwn ? fixedArguments >= 0 : !mayBeTail);
    return isNeeded ? WIDEST_ALIGNMENT : undefined;
  }

  private use(symbol: DataSymbol | FunctionSymbol): void {
    if (this.references.has(symbol.reference)) return;
    this.references.add(symbol.reference);
    if ("binding" in symbol) for (const helper of typeHelpers(symbol.binding.type)) this.require(helper);
  }

  private into(symbol: DataSymbol, offset: number): Anchor {
    this.use(symbol);
    return { pointer: addressOf(reference(symbol.variable)), offset };
  }

  private ownAddress(address: Address): Anchor {
    const { symbols } = this;
    const { program } = symbols;
    const callee = program.calleeAt(address);
    if (callee !== undefined) return this.into(symbols.function(callee.entity), 0);
    const variable = program.variableContaining(address);
    const text = program.stringContaining(address);
    if (
      text !== undefined &&
      (variable === undefined || (variable.entity.origin === "Inferred" && variable.entity.name === ""))
    ) {
      const literal = this.literalOf(text);
      const pointer = this.isInPlace
        ? builtin("text_at", literal.type, [
            integer(text.address, integerType(literal.type.size, false)),
            literal,
          ])
        : literal;
      return { pointer, offset: address - text.address };
    }
    if (variable !== undefined)
      return this.into(symbols.variable(variable.entity, false), address - variable.address);
    const owner = this.isInPlace ? undefined : program.functionContaining(address);
    if (owner !== undefined)
      return this.into(symbols.function(owner), address - fromMetaAddress(owner.entry));
    return this.into(symbols.bytes(address, false), 0);
  }

  private literalOf({
    address,
    entity: { size, characterSize, isCounted },
  }: Located<StringLiteral>): Expression {
    const { image } = this.symbols.program;
    const { dataModel } = this.table;
    const bytes = Buffer.from(image.bytesAt(address, size - (isCounted ? 0 : characterSize || 1)));
    if (characterSize > 0) return string(bytes.toString("utf16le"), dataModel.pointerSize, U16);
    const isAlsoWide =
      dataModel.wideChar.size === U16.size &&
      size <= 2 &&
      image.readConstant(address + 2 * bytes.length, 2) === 0n;
    return string(bytes.toString("latin1"), dataModel.pointerSize, charOf(dataModel), isAlsoWide);
  }

  private threadLocal(address: Address): Anchor {
    const { symbols } = this;
    const variable = symbols.program.threadLocalContaining(address);
    return variable
      ? this.into(symbols.variable(variable.entity, true), address - variable.address)
      : this.into(symbols.bytes(address, true), 0);
  }
}

function shapeOfCall({ call }: Value, usual: CallingConvention): CallShape {
  return {
    convention: conventionOf(call, usual),
    arguments: call.argumentPlaces,
    results: call.resultPlaces,
    fixed: call.fixedArguments,
  };
}

function isOnStack(label: string): boolean {
  return parsePlace(label)?.register === undefined;
}

function isSame(first: readonly string[], second: readonly string[]): boolean {
  return first.length === second.length && first.every((label, index) => label === second[index]);
}
