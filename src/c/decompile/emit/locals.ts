/** The variables of one function, and the keys under which the model knows them. */
import { Op } from "../../../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../../../ir/value.ts";
import { type Address, formatAddress } from "../../../support/address.ts";
import type { Variable } from "../../tree/nodes.ts";
import type { CType, RecordType } from "../../tree/types.ts";
import type { Environment } from "../environment.ts";

export class Local implements Variable {
  readonly role = "local";
  /** Empty until the model or the naming of the finished tree gives one. */
  name = "";
  identity = "";
  /** Its location in the model, or empty if it stands for nothing in the binary. */
  key = "";
  comment = "";
  /** Whether its address is taken. */
  isInMemory = false;
  /** Whether it is part of the frame, so that pointers to it may outlive its last mention. */
  isInFrame = false;
  /** Whether some path reads it before any writes it, so that it must outlive every loop. */
  mayBeUnset = false;
  /** Whether its value must survive a `longjmp`. */
  isVolatile = false;
  alignment: number | undefined;
  /** Its type, if that exists only for it. */
  definition: RecordType | undefined;

  constructor(readonly type: CType) {}
}

/** A part of the frame that is printed as a field of a struct. */
export interface Slot {
  readonly key: string;
  readonly name: string;
  readonly type: CType;
}

export class Locals {
  readonly all: Local[] = [];
  readonly slots: Slot[] = [];
  private readonly keysAt = new Map<Address, number>();

  constructor(private readonly environment: Environment) {}

  addTemporary(type: CType): Local {
    const local = new Local(type);
    this.all.push(local);
    return local;
  }

  addFrame(key: string, type: CType, automaticName: string): Local {
    const local = this.addTemporary(type);
    local.isInMemory = true;
    local.isInFrame = true;
    this.identify(local, key);
    local.name ||= this.environment.claimName(automaticName);
    return local;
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
    return this.environment.locals.get(key)?.name ? key : (this.freeHome(written) ?? key);
  }

  /** The key of a stack slot that these values have taken the place of, if no other variable has it. */
  private freeHome(values: readonly Value[]): string | undefined {
    const { homes } = this.environment;
    const keys = homes.size === 0 ? [] : values.flatMap(({ address }) => homes.get(address) ?? []);
    return keys.find((key) => ![...this.all, ...this.slots].some((other) => other.key === key));
  }

  /** Gives a variable its key, and what the model says under that. */
  identify(local: Local, key: string): void {
    if (key === "") return;
    const facts = this.environment.locals.get(key);
    local.key = key;
    local.identity = this.environment.localIdentity(key);
    local.comment = facts?.comment ?? "";
    local.name = facts?.name ?? "";
  }
}
