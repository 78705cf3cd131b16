// Types must change only the spelling of code. This makes them wrong, so that a round trip can show it.
import type { Binary, Type } from "../../generated/typescript/model.ts";
import { arrayOf, definedAs, pointerTo, primitive } from "../../mixins/base/types.ts";

/** Gives a third of the fields, globals and locals another type of the same size. */
export function swapTypes(model: Binary, seed: number): void {
  let state = seed;
  const below = (bound: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const records = model.typeDefinitions.filter(({ kind }) => kind === "StructDefinition");

  function anotherOfSize(size: number): Type {
    const candidates: Type[] = [arrayOf(primitive("Char", 1), BigInt(size))];
    if (size % 4 === 0) candidates.push(arrayOf(primitive("Float", 4), BigInt(size / 4)));
    if ([1, 2, 4, 8].includes(size)) candidates.push(primitive("Signed", size), primitive("Unsigned", size));
    if (size === 1) candidates.push(primitive("Bool", 1));
    if (size === 4 || size === 8) candidates.push(primitive("Float", size));
    if (size === 8) candidates.push(pointerTo(primitive("Signed", 2), 8));
    if (size === 8 && records.length > 0)
      candidates.push(pointerTo(definedAs(records[below(records.length)]), 8));
    return candidates[below(candidates.length)];
  }

  const holders = [
    ...model.typeDefinitions.flatMap((each) => (each.kind === "StructDefinition" ? [...each.fields] : [])),
    ...model.globalVariables,
    ...model.functions.flatMap((fn) => [...fn.localVariables]),
  ];
  for (const holder of holders) {
    const size = Number(holder.type?.byteSize() ?? 0);
    const isPlain = !("isAnonymous" in holder && (holder.isAnonymous || holder.isBaseClass));
    if (size > 0 && isPlain && below(3) === 0) holder.type = anotherOfSize(size);
  }
}
