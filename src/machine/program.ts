import type {
  Binary,
  DynamicFunction,
  FunctionAttribute,
  GlobalVariable,
  Function as ModelFunction,
  StringLiteral,
} from "../../generated/typescript/model.ts";
import type { Image } from "../binary/image.ts";
import { addressOf } from "../binary/memory.ts";
import { libraryAttributes } from "../debug/library/attributes.ts";
import type { ConstantMemory } from "../ir/constant-memory.ts";
import type { IRFunction } from "../ir/function.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import { type Address, formatAddress, fromMetaAddress } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import type { Caution } from "./caution.ts";
import { type Callee, FunctionFacts } from "./facts.ts";
import { LiftError } from "./lift-error.ts";
import type { Platform } from "./platform.ts";
import type { SpareCode } from "./spare-code.ts";

/** Turns one architecture's functions into IR. */
export interface Lifter {
  lift(facts: FunctionFacts, caution: Caution | undefined): IRFunction;
}

/** An entity of the model, with the address at which it starts. */
export interface Located<Entity> {
  readonly address: Address;
  readonly entity: Entity;
}

/**
 * A read-only view of a binary and its model: its functions as IR, and what lies at each address. It
 * indexes the model on first use, so make a new one after functions, variables or strings come or go.
 */
export class Program implements ConstantMemory {
  readonly image: Image;
  private cautiousView: Program | undefined;
  private lifter: Lifter | undefined;
  private attributesInUse: Set<FunctionAttribute> | undefined;
  private callees: Map<Address, Callee> | undefined;
  private code: Located<{ size: number; owner: ModelFunction }>[] | undefined;
  private variables: Located<GlobalVariable>[] | undefined;
  private strings: Located<StringLiteral>[] | undefined;

  constructor(
    readonly model: Binary,
    readonly platform: Platform,
    readonly spareCode?: SpareCode,
    /** Whether calls pass all that their signatures cannot rule out, rather than the best guess. */
    readonly isCautious = false,
  ) {
    this.image = platform.image;
  }

  /** The view for C that must run as the binary does. */
  get cautious(): Program {
    this.cautiousView ??= this.isCautious ? this : new Program(this.model, this.platform, undefined, true);
    return this.cautiousView;
  }

  /** Fresh, unoptimised IR. Throws `LiftError`, with the reason, if this one function cannot be lifted. */
  lift(entry: Address, caution?: Caution): IRFunction {
    const { architecture } = this.platform;
    const entity = this.functionAt(entry);
    if (entity === undefined) throw new LiftError(`no function starts at ${formatAddress(entry)}`);
    if (entity.failure) throw new LiftError(entity.failure);
    this.lifter ??= architecture.newLifter(this);
    return this.lifter.lift(new FunctionFacts(entity), caution);
  }

  /** Whether it has or imports a function that can change the rounding mode, or use the exception flags. */
  get usesFloatEnvironment(): boolean {
    return this.hasFunctionThat("ChangesRounding") || this.hasFunctionThat("UsesFloatEnvironment");
  }

  /** Whether any function or import has an attribute. */
  hasFunctionThat(attribute: FunctionAttribute): boolean {
    const { functions, importedDynamicFunctions } = this.model;
    this.attributesInUse ??= new Set(
      [...functions, ...importedDynamicFunctions].flatMap((entity) => this.attributesOf(entity)),
    );
    return this.attributesInUse.has(attribute);
  }

  /** Whether an operand of the IR is a function or an import that has an attribute. */
  isFunctionThat(value: Value, attribute: FunctionAttribute): boolean {
    const entity = this.callableOf(value);
    return entity !== undefined && this.attributesOf(entity).includes(attribute);
  }

  /** The function or import that an operand of the IR stands for, if any. */
  callableOf(value: Value): ModelFunction | DynamicFunction | undefined {
    if (value.op === Op.Import) return this.model.importedDynamicFunctions.get(value.name);
    return value.op === Op.Global ? this.calleeAt(value.imm)?.entity : undefined;
  }

  private attributesOf(entity: ModelFunction | DynamicFunction): FunctionAttribute[] {
    const isUnstated = !this.model.hasLibraryAttributes && !("entry" in entity);
    return [...entity.attributes, ...((isUnstated && libraryAttributes(entity.name)?.Attributes) || [])];
  }

  functionAt(entry: Address): ModelFunction | undefined {
    const callee = this.calleeAt(entry);
    return callee?.kind === "function" && callee.entry === entry ? callee.entity : undefined;
  }

  /** If the user defined the function at `entry` in the middle of a compiled one, where that one starts. */
  splitFrom(entry: Address): Address | undefined {
    const start = this.functionAt(entry)?.origin === "User" ? this.image.frameAt(entry)?.start : undefined;
    return start === entry ? undefined : start;
  }

  /** The bytes of code of the function at `entry`. */
  codeSize(entry: Address): number {
    let bytes = 0;
    for (const { size } of this.functionAt(entry)?.codeRanges ?? []) bytes += size;
    return bytes;
  }

  /** What a call to an address reaches, through a PLT stub if that is one. */
  calleeAt(address: Address): Callee | undefined {
    this.callees ??= this.indexCallees();
    return this.callees.get(address);
  }

  /** What a call through the pointer at `slot` reaches, if the loader fixes that. */
  calleeThrough(slot: Address): Callee | undefined {
    const pointer = this.image.constantPointerAt(slot);
    if (pointer === undefined) return undefined;
    if (pointer.importName === undefined) return this.calleeAt(pointer.address);
    const entity = this.model.importedDynamicFunctions.get(pointer.importName);
    return entity && { kind: "import", entity };
  }

  /** The function whose code holds an address, such as that of a label. */
  functionContaining(address: Address): ModelFunction | undefined {
    this.code ??= [...this.model.functions]
      .flatMap((owner) => Array.from(owner.codeRanges, ({ start, size }) => locate(start, { size, owner })))
      .sort((left, right) => left.address - right.address);
    const range = this.code[lastAtMost(this.code, address, addressOf)];
    return range && address < range.address + range.entity.size ? range.entity.owner : undefined;
  }

  /** The variable, not thread-local, that holds an address. One of unknown size holds only its first byte. */
  variableContaining(address: Address): Located<GlobalVariable> | undefined {
    this.variables ??= [...this.model.globalVariables]
      .filter((variable) => !variable.isThreadLocal)
      .map((variable) => locate(variable.address, variable));
    const found = this.variables[lastAtMost(this.variables, address, addressOf)];
    return found && address < found.address + Math.max(1, Number(found.entity.size)) ? found : undefined;
  }

  /** The string literal that holds an address. */
  stringContaining(address: Address): Located<StringLiteral> | undefined {
    this.strings ??= Array.from(this.model.strings, (literal) => locate(literal.address, literal));
    const found = this.strings[lastAtMost(this.strings, address, addressOf)];
    return found && address < found.address + found.entity.size ? found : undefined;
  }

  isReadOnly(address: Address, size: number): boolean {
    return this.image.isReadOnly(address, size);
  }

  readConstant(address: Address, size: number): bigint | undefined {
    return this.image.readConstant(address, size);
  }

  private indexCallees(): Map<Address, Callee> {
    const callees = new Map<Address, Callee>();
    const add = (callee: Callee) => {
      for (const stub of callee.entity.stubs) callees.set(fromMetaAddress(stub), callee);
    };
    for (const entity of this.model.importedDynamicFunctions) add({ kind: "import", entity });
    for (const entity of this.model.functions) {
      const callee = { kind: "function", entry: fromMetaAddress(entity.entry), entity } as const;
      callees.set(callee.entry, callee);
      add(callee);
    }
    return callees;
  }
}

function locate<Entity>(metaAddress: string, entity: Entity): Located<Entity> {
  return { address: fromMetaAddress(metaAddress), entity };
}
