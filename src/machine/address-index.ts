import type {
  Binary,
  DynamicFunction,
  FunctionAttribute,
  GlobalVariable,
  ImportedVariable,
  Function as ModelFunction,
  StringLiteral,
} from "../../generated/typescript/model.ts";
import type { Image } from "../binary/image.ts";
import { addressOf } from "../binary/memory.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import type { Callee } from "./facts.ts";

/** An entity of the model, with the address at which it starts. */
export interface Located<Entity> {
  readonly address: Address;
  readonly entity: Entity;
}

/** What was asked about, whether or not anything was found. */
export interface LookUps {
  readonly address: Set<Address>;
  readonly import: Set<string>;
  readonly attribute: Set<FunctionAttribute>;
  /** Functions whose prototypes were read, though the C may not name them. */
  readonly prototype: Set<Callee["entity"]>;
}

/**
 * What a model says lies at each address of its image. It indexes the model on first use, so make a new one after
 * functions, variables or strings come or go. Lifting and printing find all other entities through it, so that
 * `recording` can tell what a function depends on.
 */
export class AddressIndex {
  protected lookUps: LookUps | undefined;
  private callees: Map<Address, Callee> | undefined;
  private code: Located<{ size: number; owner: ModelFunction }>[] | undefined;
  private variables: Located<GlobalVariable>[] | undefined;
  private threadLocals: Located<GlobalVariable>[] | undefined;
  private strings: Located<StringLiteral>[] | undefined;

  constructor(
    readonly model: Binary,
    readonly image: Image,
  ) {}

  /** Runs a job, and says what it looked up. A recording around this one learns of that only by `repeat`. */
  recording<Result>(job: () => Result): [Result, LookUps] {
    const outer = this.lookUps;
    const lookUps: LookUps = {
      address: new Set(),
      import: new Set(),
      attribute: new Set(),
      prototype: new Set(),
    };
    this.lookUps = lookUps;
    try {
      return [job(), lookUps];
    } finally {
      this.lookUps = outer;
    }
  }

  /** A job that uses a kept result depends on all that was looked up to make it. */
  repeat(earlier: LookUps): void {
    const { lookUps } = this;
    if (lookUps === undefined) return;
    for (const address of earlier.address) lookUps.address.add(address);
    for (const name of earlier.import) lookUps.import.add(name);
    for (const attribute of earlier.attribute) lookUps.attribute.add(attribute);
    for (const callee of earlier.prototype) lookUps.prototype.add(callee);
  }

  notePrototypeRead(callee: Callee["entity"]): void {
    this.lookUps?.prototype.add(callee);
  }

  importedFunction(name: string): DynamicFunction | undefined {
    this.lookUps?.import.add(name);
    return this.model.importedDynamicFunctions.get(name);
  }

  importedVariable(name: string): ImportedVariable | undefined {
    this.lookUps?.import.add(name);
    return this.model.importedVariables.get(name);
  }

  functionAt(entry: Address): ModelFunction | undefined {
    const callee = this.calleeAt(entry);
    if (callee?.kind === "import") return this.model.functions.get(this.model.codeAddress(entry));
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
    this.lookUps?.address.add(address);
    this.callees ??= this.indexCallees();
    return this.callees.get(address);
  }

  /** What a call through the pointer at `slot` reaches, if the loader fixes that. */
  calleeThrough(slot: Address): Callee | undefined {
    const pointer = this.image.constantPointerAt(slot);
    if (pointer === undefined) return undefined;
    if (pointer.importName === undefined) return this.calleeAt(pointer.address);
    const entity = this.importedFunction(pointer.importName);
    return entity && { kind: "import", entity };
  }

  /** The function whose code holds an address, such as that of a label. */
  functionContaining(address: Address): ModelFunction | undefined {
    this.lookUps?.address.add(address);
    this.code ??= [...this.model.functions]
      .flatMap((owner) => Array.from(owner.codeRanges, ({ start, size }) => locate(start, { size, owner })))
      .sort((left, right) => left.address - right.address);
    const range = this.code[lastAtMost(this.code, address, addressOf)];
    return range && address < range.address + range.entity.size ? range.entity.owner : undefined;
  }

  /** The variable, not thread-local, that holds an address. One of unknown size holds only its first byte. */
  variableContaining(address: Address): Located<GlobalVariable> | undefined {
    this.lookUps?.address.add(address);
    this.variables ??= this.indexVariables(false);
    const found = this.variables[lastAtMost(this.variables, address, addressOf)];
    return found && holds(found, address) ? found : undefined;
  }

  /** As `variableContaining`, for an address in the initial values of the thread-locals. */
  threadLocalContaining(address: Address): Located<GlobalVariable> | undefined {
    this.lookUps?.address.add(address);
    this.threadLocals ??= this.indexVariables(true);
    return this.threadLocals.find((variable) => holds(variable, address));
  }

  /** The string literal that holds an address. */
  stringContaining(address: Address): Located<StringLiteral> | undefined {
    this.lookUps?.address.add(address);
    this.strings ??= Array.from(this.model.strings, (literal) => locate(literal.address, literal));
    const found = this.strings[lastAtMost(this.strings, address, addressOf)];
    return found && address < found.address + found.entity.size ? found : undefined;
  }

  /** The function or import that an operand of the IR stands for, if any. */
  callableOf(value: Value): ModelFunction | DynamicFunction | undefined {
    if (value.op === Op.Import) return this.importedFunction(value.name);
    return value.op === Op.Global ? this.calleeAt(value.imm)?.entity : undefined;
  }

  private indexVariables(isThreadLocal: boolean): Located<GlobalVariable>[] {
    return this.model.globalVariables
      .filter((variable) => variable.isThreadLocal === isThreadLocal)
      .map((variable) => locate(variable.address, variable));
  }

  private indexCallees(): Map<Address, Callee> {
    const callees = new Map<Address, Callee>();
    const add = (callee: Callee) => {
      for (const stub of callee.entity.stubs) callees.set(fromMetaAddress(stub), callee);
    };
    for (const entity of this.model.functions) {
      const callee = { kind: "function", entry: fromMetaAddress(entity.entry), entity } as const;
      callees.set(callee.entry, callee);
      add(callee);
    }
    // A stub among the code is listed as a function too, but a call to it is one to the import.
    for (const entity of this.model.importedDynamicFunctions) add({ kind: "import", entity });
    return callees;
  }
}

function holds({ address: start, entity }: Located<GlobalVariable>, address: Address): boolean {
  return address >= start && address < start + Math.max(1, Number(entity.size));
}

function locate<Entity>(metaAddress: string, entity: Entity): Located<Entity> {
  return { address: fromMetaAddress(metaAddress), entity };
}
