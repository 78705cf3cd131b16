// What has become of the parts of one function: its statements, locals and parameters.
import type {
  Binary,
  CABIFunctionDefinition,
  Function,
  LocalVariable,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import type { Pair } from "../../match/matcher.ts";
import { type Outline, renumbering } from "../../match/outline.ts";
import { type Address, formatAddress, fromMetaAddress, toAddress } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import { frameLocation, frameOffsetOf } from "../../support/frame-location.ts";
import { ranksOf } from "../follow/uses.ts";

const ADDRESS = /^0x[\da-f]+$/;
const SUFFIX = /\.(label|frame)$/;

export class FunctionMap {
  readonly old: Function;
  readonly fresh: Function;
  /** Whether it has only moved. */
  readonly isSame: boolean;
  readonly #renumberings = new Map<keyof Outline, Map<number, number>>();

  /** `fresh` is taken from `model`, which may be a copy of the new side's. */
  constructor(
    private readonly pairs: Correspondence,
    private readonly pair: Pair,
    model: Binary = pairs.fresh.program.model,
  ) {
    this.old = present(pairs.old.program.functionAt(pair.old.key));
    this.fresh = present(model.functions.get(present(pairs.fresh.program.functionAt(pair.new.key)).entry));
    this.isSame = pairs.sameness.holds(pair);
  }

  /** An instruction that left nothing in the IR, such as a move, goes with the next that did. */
  address(address: Address): Address | undefined {
    if (address === fromMetaAddress(this.old.entry)) return fromMetaAddress(this.fresh.entry);
    const known = this.#renumbering("instructions");
    const [{ instructions }] = this.#outlines();
    const next = instructions.reduce(
      (least, each) => (each.address >= address && each.address < least ? each.address : least),
      Number.POSITIVE_INFINITY,
    );
    return known.get(address) ?? this.#atSameOffset(address) ?? known.get(next);
  }

  location({ location, type }: LocalVariable): string | undefined {
    const [place, suffix = ""] = [location.replace(SUFFIX, ""), SUFFIX.exec(location)?.[0]];
    const start = frameOffsetOf(place);
    if (start !== undefined) {
      const end = start + Number(type?.byteSize() || 1n);
      const [first] = [...this.#renumbering("slots")]
        .filter(([at]) => at >= start && at < end)
        .sort(([a], [b]) => a - b);
      if (first) return frameLocation(start + first[1] - first[0]) + suffix;
    } else if (ADDRESS.test(place)) {
      const old = toAddress(BigInt(place));
      const address = suffix
        ? this.address(old)
        : (this.#renumbering("instructions").get(old) ?? this.#atSameOffset(old));
      return address === undefined ? undefined : formatAddress(address) + suffix;
    }
    return this.isSame ? location : undefined;
  }

  /** Where a local would be if the instructions were the same too. That takes no reading of the code. */
  unmovedLocation({ location }: LocalVariable): string | undefined {
    if (!ADDRESS.test(location)) return this.isSame ? location : undefined;
    const address = this.#atSameOffset(toAddress(BigInt(location)));
    return address === undefined ? undefined : formatAddress(address);
  }

  /** Whether the code uses some parameter as it used another. */
  get hasReorderedParameters(): boolean {
    if (this.isSame || !this.#hasComparablePositions) return false;
    const [old, fresh] = this.#outlines().map(({ parameters }) => parameters);
    const uses = (sites: typeof old, position: number) =>
      new Set(sites.flatMap(({ number, shape }) => (number === position ? shape : [])));
    return [...this.#renumbering("parameters")].some(([was, is]) => {
      if (was === is) return false;
      const [before, stayed, moved] = [uses(old, was), uses(fresh, was), uses(fresh, is)];
      const shared = (after: Set<number>) => [...before].filter((shape) => after.has(shape)).length;
      return shared(moved) > 2 * shared(stayed);
    });
  }

  /** The index in the new prototype of a parameter of the old one. */
  parameter(index: number, old: CABIFunctionDefinition, fresh: CABIFunctionDefinition): number | undefined {
    const rank = ranksOf(old)[index];
    const isMoved = rank >= 0 && this.hasReorderedParameters;
    const found = ranksOf(fresh).indexOf(
      isMoved ? (this.#renumbering("parameters").get(rank) ?? Number.NaN) : rank,
    );
    // A recovered prototype leaves out the last parameters if the code only passes them on.
    return found >= 0 ? found : this.isSame && index >= fresh.arguments.length ? index : undefined;
  }

  /** Each convention has its own way to pass and return structs, which shifts the other parameters. On Windows, so does a float. */
  get #hasComparablePositions(): boolean {
    const [old, fresh] = [this.old, this.fresh].map(prototypeOf);
    if (old === undefined || old.abi === fresh?.abi) return true;
    const types = [old.returnType, ...old.arguments.map(({ type }) => type)];
    const [before, after] = [this.pairs.old, this.pairs.fresh].map(
      ({ program }) => program.platform.convention,
    );
    if (before.sharesPositions !== after.sharesPositions && ranksOf(old).some((rank) => rank < 0))
      return false;
    return !types.some((type) => "fields" in (type?.resolved() ?? {}));
  }

  #outlines(): readonly [Outline, Outline] {
    return this.pairs.outlines([this.pair])[0];
  }

  #renumbering(sites: keyof Outline): Map<number, number> {
    const known =
      this.#renumberings.get(sites) ?? renumbering(this.#outlines()[0][sites], this.#outlines()[1][sites]);
    this.#renumberings.set(sites, known);
    return known;
  }

  #atSameOffset(address: Address): Address | undefined {
    const [before, after] = [this.old, this.fresh].map(({ codeRanges }) => codeRanges.slice());
    if (!this.isSame || before.length !== after.length) return undefined;
    for (const [index, { start, size }] of before.entries()) {
      const offset = address - fromMetaAddress(start);
      if (offset >= 0 && offset < size && size === after[index].size)
        return fromMetaAddress(after[index].start) + offset;
    }
    return undefined;
  }
}
