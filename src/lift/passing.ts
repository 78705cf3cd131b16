/** Where the System V convention passes the arguments and the result of a C prototype. */
import type { Place } from "./place.ts";
import type { Convention } from "./target.ts";

export interface Scalar {
  readonly offset: number;
  readonly size: number;
  /** Pointers and bit-fields count as integers; `x87` is `long double`. */
  readonly kind: "integer" | "float" | "x87";
}

/** All that passing depends on in a type. */
export interface Shape {
  readonly size: number;
  readonly alignment: number;
  /** What it consists of. Above `MAX_REGISTER_SIZE` bytes, this may be left empty. */
  readonly scalars: readonly Scalar[];
}

/** The bytes of a value from `offset`, and where they travel. */
export interface Part {
  readonly offset: number;
  readonly place: Place;
}

export interface Passing {
  readonly arguments: readonly (readonly Part[])[];
  readonly result: readonly Part[];
  /** Whether the result is written through a hidden first argument, which is also returned. */
  readonly isResultIndirect: boolean;
}

export const MAX_REGISTER_SIZE = 16;

export function assignPlaces(convention: Convention, args: readonly Shape[], result: Shape | undefined): Passing {
  const { integerArguments, vectorArguments, integerResults, vectorResults, wordSize } = convention;
  const resultParts = result && (onFloatStack(convention, result) ?? inRegisters(convention, result, [...integerResults], [...vectorResults]));
  const isResultIndirect = result !== undefined && resultParts === undefined;
  const integers = integerArguments.slice(isResultIndirect ? 1 : 0);
  const vectors = [...vectorArguments];
  let stack = 0;
  const parts = args.map((shape) => {
    const registers = inRegisters(convention, shape, integers, vectors);
    if (registers !== undefined) return registers;
    const step = Math.max(wordSize, shape.alignment);
    const offset = Math.ceil(stack / step) * step;
    stack = offset + shape.size;
    return [{ offset: 0, place: { register: undefined, offset, size: shape.size } }];
  });
  return { arguments: parts, result: resultParts ?? [], isResultIndirect };
}

function onFloatStack({ floatStackResults, floatStackSize }: Convention, { size, scalars }: Shape): Part[] | undefined {
  const isOnlyX87 = scalars.length > 0 && scalars.every(({ kind }) => kind === "x87");
  if (!isOnlyX87 || scalars.length * MAX_REGISTER_SIZE !== size) return undefined;
  return scalars.map(({ offset }, index) => ({
    offset,
    place: { register: floatStackResults[index], offset: 0, size: floatStackSize },
  }));
}

/** Takes the registers that it needs off the two lists, or none if the value goes in memory. */
function inRegisters(convention: Convention, shape: Shape, integers: number[], vectors: number[]): Part[] | undefined {
  const { size, scalars } = shape;
  const isAwkward = (scalar: Scalar): boolean => scalar.kind === "x87" || scalar.offset % scalar.size !== 0;
  if (size > MAX_REGISTER_SIZE || scalars.some(isAwkward)) return undefined;
  const isWholeVector = scalars.length === 1 && scalars[0].kind === "float";
  const width = isWholeVector ? MAX_REGISTER_SIZE : convention.wordSize;
  const pools: number[][] = [];
  for (let start = 0; start < size; start += width) {
    const inside = scalars.filter((scalar) => scalar.offset < start + width && scalar.offset + scalar.size > start);
    pools.push(inside.length > 0 && inside.every(({ kind }) => kind === "float") ? vectors : integers);
  }
  if (pools.some((pool) => pool.length < pools.filter((other) => other === pool).length)) return undefined;
  return pools.map((pool, index) => {
    const [register] = pool.splice(0, 1);
    const offset = index * width;
    return { offset, place: { register: convention.registerNames[register], offset: 0, size: Math.min(width, size - offset) } };
  });
}
