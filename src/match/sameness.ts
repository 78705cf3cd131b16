// Whether a function or a variable has only moved.
import type { GlobalVariable } from "../../generated/typescript/model.ts";
import { CodeReader, type Line } from "../discover/listing/function-code.ts";
import { pointersOf } from "../discover/listing/referents.ts";
import { textAt } from "../discover/strings.ts";
import type { Program } from "../machine/program.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import type { Correspondence } from "./correspondence.ts";
import type { Reference } from "./features.ts";
import type { Pair } from "./matcher.ts";
import type { VariablePair } from "./variables.ts";

type Target = Reference["target"];

/** Instructions or bytes with no address in them, and what those addresses were. */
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

const pointersByPlace = (program: Program) =>
  new Map(pointersOf(program).map(({ place, referent }) => [place, referent]));

/** The first `size` bytes of a variable, with no address in them. */
export function contentOf(program: Program, start: Address, size: number): Listing {
  const { image } = program;
  const [bytes, pointers] = [Buffer.from(image.bytesAt(start, size)), program.singleton(pointersByPlace)];
  const [texts, targets]: [unknown[], Target[]] = [[], []];
  for (let at = 0; at < bytes.length; at++) {
    const referent = pointers.get(start + at);
    if (referent === undefined) continue;
    const text =
      referent.address === undefined || program.calleeAt(referent.address)
        ? undefined
        : textAt(image, referent.address);
    bytes.fill(0, at, Math.min(at + image.pointerSize, bytes.length));
    texts.push(at, text);
    if (text === undefined) targets.push(referent.address ?? referent.entity?.name ?? "");
  }
  // Zeros may be in the file or not.
  return { text: `${bytes.toString("hex", 0, bytes.findLastIndex(Boolean) + 1)} ${texts}`, targets };
}

export class Sameness {
  readonly #known = new Map<Pair, boolean>();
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
  holds(pair: Pair): boolean {
    const holds = this.#known.get(pair) ?? this.#compare(pair);
    this.#known.set(pair, holds);
    return holds;
  }

  /** Whether it starts with the same value. Where a size is a guess, only the bytes that both sides give it count. */
  holdsFor({ variable, address }: VariablePair, twin: GlobalVariable): boolean {
    const isSure = variable.origin === "DebugInfo" && twin.origin === "DebugInfo";
    const sizes = [variable, twin].map(({ size }) => Number(size));
    const [was, is] = isSure ? sizes : sizes.map(() => Math.min(...sizes));
    const before = contentOf(this.pairs.old.program, fromMetaAddress(variable.address), was);
    const after = contentOf(this.pairs.fresh.program, address, is);
    return before.text === after.text && this.#agree(before.targets, after.targets);
  }

  #compare({ old, new: fresh }: Pair): boolean {
    if (old.digest !== 0 && old.digest === fresh.digest) {
      const [before, after] = [old, fresh].map(({ references }) => references.map(({ target }) => target));
      return this.#agree(before, after);
    }
    const [here, there] = [this.pairs.old.program, this.pairs.fresh.program];
    if (!this.pairs.isOneMachine) return false;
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
