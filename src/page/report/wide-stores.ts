// A store such as `*(int64_t *)&span->from = v` writes the next field too, which its C does not name.
import type { TypeTable } from "../../c/tree/type-table.ts";
import { type FieldAccess, fieldOf } from "../../decompile/evidence/find-accesses.ts";
import type { DecompiledFunction } from "../../decompile/index.ts";

const STORE_THROUGH_CAST = /^( *)(\*\([\w ]+\*+\).*?) (?:[-+*/%&|^]|<<|>>)?= /m;

/** Only such a function's accesses are worth looking for. */
export const storesThroughCast = ({ text }: DecompiledFunction): boolean => STORE_THROUGH_CAST.test(text);

/** Where the target of each such store is in the text, with the path of each field that it covers. */
export function fieldsUnderCasts(
  table: TypeTable,
  { text, lineAddresses }: DecompiledFunction,
  accesses: readonly FieldAccess[],
): { start: number; end: number; identity: string }[] {
  let next = 0;
  return text.split("\n").flatMap((line, number) => {
    const [, indent = "", target] = STORE_THROUGH_CAST.exec(line) ?? [];
    const [start, address] = [next + indent.length, lineAddresses[number]];
    next += line.length + 1;
    if (target === undefined) return [];
    const writes = accesses.filter((access) => access.kind === "Write" && access.address === address);
    return writes.flatMap((access) => {
      const definition = table.model.definition(access.definition);
      if (definition === undefined || !("fields" in definition)) return [];
      const own = fieldOf(table.model, access);
      const position = table.names.members(definition).findIndex(({ field }) => field === own);
      const { resolved } = table.defined(definition);
      const identity = resolved.kind === "record" ? resolved.fields[position]?.identity : undefined;
      return identity ? { start, end: start + target.length, identity } : [];
    });
  });
}
