import type { Address } from "../support/address.ts";
import type { Block } from "./block.ts";
import { Op } from "./opcodes.ts";
import { NO_ADDRESS, type Value, VOLATILE } from "./value.ts";

/** What is said of a value, beyond what it computes. */
export interface Decoration {
  readonly address?: Address;
  readonly name?: string;
  readonly comment?: string;
  readonly isVolatile?: boolean;
}

export interface PlacedComment {
  readonly address: Address;
  readonly text: string;
}

/**
 * One view of a function's decorations. Addresses and volatility are on the values themselves, since
 * passes read them all the time; names and comments are rare, and are kept here.
 */
export class DecorationManager {
  readonly #texts = new Map<Value, Pick<Decoration, "name" | "comment">>();
  /** Those of deleted instructions. A comment is about a place in the code, so it outlasts them. */
  readonly #looseComments: PlacedComment[] = [];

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
      if (texts !== undefined) {
        const own = this.#texts.get(to);
        this.#texts.set(to, { ...texts, ...own });
        if (own?.comment === undefined) this.#texts.delete(from);
      }
    }
    this.forget(from);
  }

  forget(value: Value): void {
    if (this.#texts.size === 0) return;
    const text = this.#texts.get(value)?.comment;
    if (text !== undefined) this.#looseComments.push({ address: value.address, text });
    this.#texts.delete(value);
  }

  /** The instructions that have a name. */
  names(): Map<Value, string> {
    return new Map([...this.#texts].flatMap(([value, { name }]) => (name ? [[value, name]] : [])));
  }

  /** All comments, but those in blocks that are not among the function's `blocks` any more. */
  comments(blocks: readonly Block[]): PlacedComment[] {
    const live = new Set<Block | null>(this.#texts.size === 0 ? [] : [null, ...blocks]);
    const held = [...this.#texts].flatMap(([{ address, block }, { comment: text }]) =>
      text !== undefined && live.has(block) ? [{ address, text }] : [],
    );
    return [...held, ...this.#looseComments];
  }
}
