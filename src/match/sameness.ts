// Whether a function has only moved.
import { CodeReader, type Line } from "../discover/listing/function-code.ts";
import { textAt } from "../discover/strings.ts";
import type { Program } from "../machine/program.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import type { Correspondence } from "./correspondence.ts";
import type { Reference } from "./features.ts";
import type { Pair } from "./matcher.ts";

type Target = Reference["target"];

/** A function's instructions with no address in them, and what those addresses were. */
interface Listing {
  readonly text: string;
  readonly targets: readonly Target[];
}

const PAGE = 0x1000;

function listingOf(program: Program, entry: Address): Listing | undefined {
  const { image } = program;
  const entity = program.functionAt(entry);
  if (entity === undefined || entity.failure) return undefined;
  const reader = new CodeReader(program);
  const lines = reader.lines(entity).filter(({ instruction }) => !reader.architecture.isPadding(instruction));
  const numbers = new Map(lines.map(({ instruction }, index) => [instruction.address, index]));
  const targets: Target[] = [];

  const describe = ({ instruction, calls, references, edges }: Line): string => {
    const notes: unknown[] = edges.map(({ target }) => numbers.get(target));
    /** AArch64 spells an address in two instructions, as its page and the rest. */
    const hidden = new Set<number>();
    let size = 0;
    reader.architecture.references(instruction, {
      refer(_, address, bytes) {
        hidden.add(address).add(address % PAGE);
        size = bytes;
      },
    });
    for (const { callee } of calls)
      if (callee) targets.push(callee.kind === "import" ? callee.entity.name : callee.entry);
    for (const { referent } of references) {
      const { address, entity: held } = referent;
      const constant = address !== undefined && size > 0 ? image.readConstant(address, size) : undefined;
      const content = constant ?? (address === undefined ? undefined : textAt(image, address));
      if (content === undefined) targets.push(address ?? held?.name ?? "");
      else notes.push(content);
    }
    const isTransfer = calls.some(({ callee }) => callee) || edges.some(({ kind }) => kind !== "FallThrough");
    const text = reader.architecture
      .format(instruction)
      .replace(/(, )?#?\b(0x[\da-f]+|\d+)\b/g, (whole, _, digits: string, at: number, all: string) => {
        const isLast = at + whole.length === all.length;
        const isAddress = hidden.has(Number(digits)) || (isLast && (isTransfer || all.startsWith("adrp")));
        return isAddress ? "" : whole;
      });
    return `${text} ${notes}`;
  };
  return { text: lines.map(describe).join("\n"), targets };
}

export class Sameness {
  /** The old addresses that lie at another offset of their variable now, whose type was declared. */
  readonly #shifted = new Set<Address>();

  constructor(private readonly pairs: Correspondence) {
    for (const { variable, address, parts } of pairs.variables) {
      const distance = address - fromMetaAddress(variable.address);
      const type = variable.type?.resolved();
      if (type && "fields" in type && type.origin !== "Inferred")
        for (const part of parts)
          if (part.new.key - part.old.key !== distance) this.#shifted.add(part.old.key);
    }
  }

  /**
   * Whether it does the same to the same things. The IR shows that even after registers have been chosen anew. But it
   * depends on prototypes, which only one side may have, so the instructions decide if it differs.
   */
  holds({ old, new: fresh }: Pair): boolean {
    if (old.digest !== 0 && old.digest === fresh.digest) {
      const [before, after] = [old, fresh].map(({ references }) => references.map(({ target }) => target));
      return this.#agree(before, after);
    }
    const [here, there] = [this.pairs.old.program, this.pairs.fresh.program];
    if (here.model.architecture !== there.model.architecture) return false;
    const [before, after] = [listingOf(here, old.key), listingOf(there, fresh.key)];
    return before !== undefined && before.text === after?.text && this.#agree(before.targets, after.targets);
  }

  /** Two addresses of which neither has a pair are taken to be one. */
  #agree(before: readonly Target[], after: readonly Target[]): boolean {
    const { pairs } = this;
    return (
      before.length === after.length &&
      before.every((old, index) => {
        const fresh = after[index];
        if (typeof old === "string" || typeof fresh === "string") return old === fresh;
        if (this.#shifted.has(old)) return false;
        const expected = pairs.newAddressOf(old);
        if (expected !== undefined) return expected === fresh;
        return pairs.oldAddressOf(fresh) === undefined && !pairs.old.program.functionAt(old);
      })
    );
  }
}
