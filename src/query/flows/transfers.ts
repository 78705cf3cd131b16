// What library functions and block instructions do to memory, in one form.
import type { LibraryInputs, LibraryWrite, Positions } from "../../debug/library/attributes.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { PointerMap } from "./pointer-map.ts";
import { type Path, pathOf, spanOf } from "./spans.ts";

export interface Inputs {
  /** Numbers, or pointers to text. */
  readonly from: readonly Value[];
  /** Its data lies behind any number of pointers. */
  readonly list: Value | undefined;
}

export interface Transfer extends Inputs {
  readonly form: LibraryWrite["As"];
  readonly to: readonly Value[];
  /** The most bytes that it writes. Infinite unless that is a constant. */
  readonly size: number;
  /** What it writes, from each of `to`. */
  readonly path: Path;
}

function argumentsAt(map: PointerMap, call: Value, positions: readonly Positions[] = []): Value[] {
  const all = map.argumentsOf(call);
  return positions
    .flatMap((at) => (typeof at === "number" ? all.slice(at, at + 1) : all.slice(Number.parseInt(at, 10))))
    .flatMap(({ value }) => value ?? []);
}

export function inputsOf(map: PointerMap, call: Value, { From, List }: LibraryInputs): Inputs {
  return {
    from: argumentsAt(map, call, From),
    list: argumentsAt(map, call, List === undefined ? [] : [List])[0],
  };
}

function productOf(factors: readonly Value[], unit = 1): number {
  const isKnown =
    factors.length > 0 && factors.every(({ isSmallConstant, imm }) => isSmallConstant && imm > 0);
  return isKnown ? factors.reduce((size, { imm }) => size * imm, unit) : Number.POSITIVE_INFINITY;
}

const transfers = new WeakMap<Value, Transfer>();

export function transferOf(map: PointerMap, user: Value): Transfer | undefined {
  if (user.op === Op.Call && map.libraryOf(user)?.Writes === undefined) return undefined;
  const transfer = transfers.get(user) ?? readTransfer(map, user);
  if (transfer) transfers.set(user, transfer);
  return transfer;
}

function readTransfer(map: PointerMap, user: Value): Transfer | undefined {
  if (user.op === Op.MemCopy || user.op === Op.MemFill) {
    const [to, from, count] = user.operands;
    const isCopy = user.op === Op.MemCopy;
    const size = productOf([count], isCopy ? user.imm : from.type.size);
    const path = pathOf(spanOf(0, size, "bytes"));
    return { form: isCopy ? "Copy" : "Bytes", to: [to], from: [from], list: undefined, size, path };
  }
  const write = map.libraryOf(user)?.Writes;
  if (write === undefined) return undefined;
  const { As: form, To, Size, Through = [] } = write;
  const size = productOf(argumentsAt(map, user, Size));
  const { pointerSize } = map;
  const path = Through.reduceRight(
    (rest, slot) => pathOf(spanOf(slot * pointerSize, pointerSize, "scalar"), rest),
    pathOf(spanOf(0, size, form === "Text" || form === "Suffix" ? "text" : "bytes")),
  );
  const to = To === "Result" ? [user] : argumentsAt(map, user, [To]);
  return { form, to, size, path, ...inputsOf(map, user, write) };
}
