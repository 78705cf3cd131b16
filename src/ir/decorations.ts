import type { Address } from "../support/address.ts";
import { Op } from "./opcodes.ts";
import { NO_ADDRESS, type Value, VOLATILE } from "./value.ts";

/** What is said of a value, beyond what it computes. */
export interface Decoration {
  readonly address?: Address;
  readonly name?: string;
  readonly comment?: string;
  readonly isVolatile?: boolean;
}

/**
 * One view of a function's decorations. Addresses and volatility are on the values themselves, since
 * passes read them all the time; names and comments are rare, and are kept here.
 */
export class DecorationManager {
  readonly #texts = new Map<Value, Pick<Decoration, "name" | "comment">>();

  get(value: Value): Decoration {
    return {
      ...(value.address !== NO_ADDRESS && { address: value.address }),
      ...this.#texts.get(value),
      ...(value.isVolatile && { isVolatile: true }),
    };
  }

  /** Sets the parts given. Only loads and stores can be volatile. */
  set(value: Value, { address, name, comment, isVolatile }: Decoration): void {
    if (address !== undefined) value.address = address;
    if (isVolatile !== undefined && (value.op === Op.Load || value.op === Op.Store))
      value.imm = isVolatile ? VOLATILE : 0;
    if (name !== undefined) this.#texts.set(value, { ...this.#texts.get(value), name });
    if (comment !== undefined) this.#texts.set(value, { ...this.#texts.get(value), comment });
  }

  /** Gives an instruction whatever it lacks of the decorations of the one that it replaces. */
  transfer(from: Value, to: Value): void {
    if (to.block !== null) {
      if (to.address === NO_ADDRESS) to.address = from.address;
      if (from.isVolatile && to.op === from.op) to.imm = VOLATILE;
      const texts = this.#texts.size > 0 ? this.#texts.get(from) : undefined;
      if (texts !== undefined) this.#texts.set(to, { ...texts, ...this.#texts.get(to) });
    }
    this.forget(from);
  }

  forget(value: Value): void {
    if (this.#texts.size > 0) this.#texts.delete(value);
  }
}
