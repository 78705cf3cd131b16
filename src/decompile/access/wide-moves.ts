/** One access to several neighbouring fields, as an access to each. */
import { integer, withoutBitCast, zeroExtend } from "../../c/tree/conversions.ts";
import { assign, binary } from "../../c/tree/expressions.ts";
import type { Binary, Call, Expression } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import {
  type CType,
  I32,
  integerType,
  isFloat,
  isInteger,
  isSigned,
  pointeeOf,
  U8,
} from "../../c/tree/types.ts";
import { hasSideEffects, isSamePure, operandsOf } from "../../c/tree/walk.ts";
import { mayChange, mayMove } from "./aliasing.ts";
import { isExact } from "./best-traversal.ts";
import { findRoute } from "./inference.ts";
import type { PointerArithmetic } from "./pointer-arithmetic.ts";
import { areInterchangeable } from "./propagation.ts";
import { placeOf } from "./replacement.ts";
import type { PartialAccess } from "./rewriter.ts";

const SIZES = [8, 4, 2, 1];
const MOST_PIECES = 8;

export class WideMoves {
  constructor(
    private readonly accesses: ReadonlyMap<Expression, PartialAccess>,
    private readonly table: TypeTable | undefined,
  ) {}

  /** Nothing unless whole fields cover every byte, and no piece changes what a later one reads. */
  split({ left, right }: Binary, { arithmetic }: PartialAccess): Expression[] | undefined {
    const { size } = left.type;
    // A `long double` is stored as 10 bytes, not as its 16.
    if (size < 2 || size > (isFloat(left.type) ? 8 : 16) || hasSideEffects(left) || hasSideEffects(right))
      return undefined;
    const value = withoutBitCast(right);
    const source = this.accesses.get(value)?.arithmetic;
    const moves: { place: Expression; piece: Expression }[] = [];
    for (let at = 0; at < size; at += moves[moves.length - 1].place.type.size) {
      const move = this.nextMove(arithmetic, at, size, (width, type) =>
        source === undefined ? pieceOf(value, at, width) : this.placeAt(source, at, width, type),
      );
      if (move === undefined || moves.push(move) > MOST_PIECES) return undefined;
    }
    const elements = moves.filter(({ place }) => place.kind !== "member");
    if (elements.length > 4 || elements.some(({ place }) => place.type.size === 1)) return undefined;
    // The bytes that a copy writes may overlap those that it reads. Rows of elements give no hint of how.
    if (
      source !== undefined &&
      isSamePure(source.base, arithmetic.base) &&
      source.terms.length + arithmetic.terms.length === 0
    ) {
      if (source.offset < arithmetic.offset && arithmetic.offset < source.offset + size) moves.reverse();
      if (moves.some(({ place }) => mayChange(source.base, place))) return undefined;
    } else {
      const isSafe = (order: typeof moves): boolean =>
        order.every(({ place }, position) =>
          order
            .slice(position + 1)
            .every((later) => !mayChange(later.piece, place) && !mayMove(later.place, place)),
        );
      if (!isSafe(moves) && !isSafe(moves.reverse())) return undefined;
    }
    return moves.map(({ place, piece }) => assign(place, piece));
  }

  /** A swapped read of two bytes in a row as `(p[0] << 8) | p[1]`, from which the compiler made it. */
  joinBytes({ callee, operands, type }: Call): Expression | undefined {
    const [helper] = operandsOf(callee);
    const isSwap = helper?.kind === "variable" && helper.variable.name === "__builtin_bswap16";
    const source = isSwap ? this.accesses.get(withoutBitCast(operands[0]))?.arithmetic : undefined;
    if (source === undefined || hasSideEffects(operands[0])) return undefined;
    const [high, low] = [0, 1].map((at) => this.placeAt(source, at, 1, U8));
    if (high === undefined || low === undefined || !isInteger(high.type) || !isInteger(low.type))
      return undefined;
    return binary("|", binary("<<", zeroExtend(high, type), integer(8, I32)), zeroExtend(low, type));
  }

  private nextMove(
    target: PointerArithmetic,
    at: number,
    size: number,
    pieceFor: (width: number, type: CType) => Expression | undefined,
  ): { place: Expression; piece: Expression } | undefined {
    for (const width of SIZES) {
      if (width === size || at + width > size) continue;
      const place = this.placeAt(target, at, width, integerType(width, false));
      const piece = place && pieceFor(width, place.type);
      if (place === undefined || piece === undefined || !areInterchangeable(place.type, piece.type)) continue;
      // The value says which member of a union is meant.
      const better = this.placeAt(target, at, width, withoutBitCast(piece).type) ?? place;
      return { place: areInterchangeable(better.type, piece.type) ? better : place, piece };
    }
    return undefined;
  }

  private placeAt(whole: PointerArithmetic, at: number, size: number, type: CType): Expression | undefined {
    const arithmetic = { ...whole, offset: whole.offset + at };
    const target = {
      offset: arithmetic.offset,
      strides: whole.terms.map(({ stride }) => stride),
      size,
      type,
    };
    const pointee = pointeeOf(whole.base.type);
    const route = pointee && findRoute(pointee, target, this.table);
    return route && isExact(route.traversal, target) ? placeOf(arithmetic, route) : undefined;
  }
}

/** Bytes `at` to `at + size` of a constant, or of a value that was put together from parts of that size. */
function pieceOf(whole: Expression, at: number, size: number): Expression | undefined {
  const value = withoutBitCast(whole);
  const type = integerType(size, false);
  if (at === 0 && size === value.type.size) return value;
  if (value.kind === "integer") return integer(value.value >> BigInt(at * 8), type);
  if (value.kind === "float" && value.type.size <= 8)
    return pieceOf(integer(bitsOfFloat(value), integerType(value.type.size, false)), at, size);
  if (value.kind === "conversion" && value.conversion === "extend") {
    const { operand } = value;
    if (at + size <= operand.type.size) return pieceOf(operand, at, size);
    return at >= operand.type.size && !isSigned(operand.type) ? integer(0, type) : undefined;
  }
  if (value.kind !== "binary" || !isInteger(value.type)) return undefined;
  const { operator, left, right } = value;
  if (operator === "<<" && right.kind === "integer" && right.value % 8n === 0n) {
    const from = at - Number(right.value / 8n);
    return from >= 0 ? pieceOf(left, from, size) : from + size <= 0 ? integer(0, type) : undefined;
  }
  const [a, b] = operator === "|" ? [pieceOf(left, at, size), pieceOf(right, at, size)] : [];
  if (a?.kind === "integer" && a.value === 0n) return b;
  return b?.kind === "integer" && b.value === 0n ? a : undefined;
}

function bitsOfFloat({ value, type }: Extract<Expression, { kind: "float" }>): bigint {
  return type.size === 4
    ? BigInt(new Uint32Array(Float32Array.of(value).buffer)[0])
    : new BigUint64Array(Float64Array.of(value).buffer)[0];
}
