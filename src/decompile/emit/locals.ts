/** The variables of one function, and the keys under which the model knows them. */

import type { Variable } from "../../c/tree/nodes.ts";
import type { CType, RecordType } from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import { type Address, formatAddress, toAddress } from "../../support/address.ts";
import type { Environment, LocalFacts } from "../environment.ts";

/** A key as `formatAddress` spells it. */
const PLAIN_ADDRESS = /^0x(0|[1-9a-f][0-9a-f]{0,15})$/;

export class Local implements Variable {
  readonly role = "local";
  /** Empty until the model or the naming of the finished tree gives one. */
  name = "";
  /** What it is called when the model gives it no name. */
  automaticName = "";
  identity = "";
  /** Its location in the model. */
  key = "";
  comment = "";
  /** Whether its address is taken. */
  isInMemory = false;
  /** Whether it is part of the frame, so that pointers to it may outlive its last mention. */
  isInFrame = false;
  /** Where it then starts, from the stack pointer on entry. */
  frameOffset: number | undefined;
  /** Whether some path reads it before any writes it, so that it must outlive every loop. */
  mayBeUnset = false;
  /** Whether its value must survive a `longjmp`. */
  isVolatile = false;
  alignment: number | undefined;
  /** Its type, if that exists only for it. */
  definition: RecordType | undefined;

  constructor(
    readonly type: CType,
    readonly pointerSize: number,
  ) {}
}

/** A part of the frame that is printed as a field of a struct. */
export interface FrameMember {
  readonly key: string;
  readonly name: string;
  readonly automaticName: string;
  readonly type: CType;
}

export class Locals {
  readonly all: Local[] = [];
  readonly slots: FrameMember[] = [];
  private readonly takenKeys = new Set<string>();
  private readonly factsByAddress = new Map<Address, LocalFacts>();
  private readonly keysAt = new Map<Address, number>();
  /** The values that the model names, with their keys. */
  private readonly named = new Map<Value, string>();
  private temporaries = 0;

  constructor(private readonly environment: Environment) {
    for (const [key, facts] of environment.locals)
      if (PLAIN_ADDRESS.test(key)) this.factsByAddress.set(toAddress(BigInt(key)), facts);
  }

  /** What the model says of the first variable that an instruction writes. */
  factsAt(address: Address): LocalFacts | undefined {
    return this.factsByAddress.get(address);
  }

  /** One that no instruction writes is known by its place among its like. */
  addTemporary(type: CType, key = ""): Local {
    const local = new Local(type, this.environment.table.dataModel.pointerSize);
    this.all.push(local);
    this.identify(local, key || `temporary-${++this.temporaries}`);
    return local;
  }

  addFrame(key: string, type: CType, automaticName: string): Local {
    const local = this.addTemporary(type, key);
    local.isInMemory = true;
    local.isInFrame = true;
    Object.assign(local, this.nameInFrame(key, automaticName));
    return local;
  }

  addSlot(key: string, type: CType, automaticName: string): FrameMember {
    const slot = { key, type, ...this.nameInFrame(key, automaticName) };
    this.slots.push(slot);
    this.takenKeys.add(key);
    return slot;
  }

  /** A slot whose automatic name is a field's, which other structs may have too. */
  addField(key: string, type: CType, automaticName: string): FrameMember {
    const slot = { key, type, name: this.environment.locals.get(key)?.name || automaticName, automaticName };
    this.slots.push(slot);
    this.takenKeys.add(key);
    return slot;
  }

  private nameInFrame(key: string, wanted: string): Pick<FrameMember, "name" | "automaticName"> {
    const facts = this.environment.locals.get(key);
    const name = facts?.name || this.environment.claimName(wanted);
    return { name, automaticName: facts?.automaticName || (facts?.name ? wanted : name) };
  }

  /**
   * Finds the values that the model names. Types decide which values get a variable, and which share one, so
   * a name goes by the value: it gives those that would be spelled at their uses, and need a variable again.
   */
  findNamed(values: readonly Value[], hasVariable: (value: Value) => boolean): Value[] {
    const byKey = new Map<string, Value[]>();
    for (const value of values) {
      if (value.address === NO_ADDRESS || !this.factsAt(value.address)?.name) continue;
      const key = formatAddress(value.address);
      byKey.set(key, [...(byKey.get(key) ?? []), value]);
    }
    const lost: Value[] = [];
    for (const [key, written] of byKey) {
      const held = written.filter(hasVariable);
      // A phi has the address of its block's first instruction, but mostly the key of one of its inputs.
      const own = held.filter(({ op, operands }) => op !== Op.Phi || !operands.some(hasVariable));
      const [value, rival] = own.length > 0 ? own : held.length > 0 ? held : written.slice(-1);
      if (rival === undefined) this.named.set(value, key);
      if (held.length === 0) lost.push(value);
    }
    return lost;
  }

  isNamed(value: Value): boolean {
    return this.named.has(value);
  }

  /**
   * The key of the variable that holds these values: the address of the first instruction that writes it.
   * Further variables that one instruction writes get `.2`, `.3` and so on.
   */
  claimKey(members: readonly Value[]): string {
    const written = members.filter(({ op, address }) => op !== Op.Phi && address !== NO_ADDRESS);
    const first = (written.length > 0 ? written : members).reduce((a, b) => (b.address < a.address ? b : a));
    if (first.address === NO_ADDRESS) return "";
    const count = (this.keysAt.get(first.address) ?? 0) + 1;
    this.keysAt.set(first.address, count);
    const key = count === 1 ? formatAddress(first.address) : `${formatAddress(first.address)}.${count}`;
    if (this.environment.locals.get(key)?.name && this.isFree(key)) return key;
    for (const member of members) {
      const named = this.named.get(member);
      if (named !== undefined && this.isFree(named)) return named;
    }
    return this.freeHome(written) ?? (this.isFree(key) ? key : "");
  }

  /** The key of a stack slot that these values have taken the place of, if no other variable has it. */
  private freeHome(values: readonly Value[]): string | undefined {
    const { homes } = this.environment;
    const keys = homes.size === 0 ? [] : values.flatMap(({ address }) => homes.get(address) ?? []);
    return keys.find((key) => this.isFree(key));
  }

  private isFree(key: string): boolean {
    return !this.takenKeys.has(key);
  }

  /** Gives a variable its key, and what the model says under that. */
  private identify(local: Local, key: string): void {
    const facts = this.environment.locals.get(key);
    this.takenKeys.add(key);
    local.key = key;
    local.identity = this.environment.localIdentity(key);
    local.comment = facts?.comment ?? "";
    local.name = facts?.name ?? "";
  }
}
