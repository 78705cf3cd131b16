// A store such as `*(int64_t *)&span->from = v` writes the next field too, which its C does not name. So does a
// `memset` of a struct, and the assignment of a whole one.
import type { Span } from "../../c/tree/markup.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import type { CType } from "../../c/tree/types.ts";
import { type FieldAccess, fieldOf } from "../../decompile/evidence/find-accesses.ts";
import type { DecompiledFunction } from "../../decompile/index.ts";

const WIDE_STORE =
  /^( *)(\*\([\w ]+\*+\).*?(?= (?:[-+*/%&|^]|<<|>>)?= )|\*\w+(?= = \*)|(?:__builtin_)?mem(?:set|cpy|move)(?=\())/m;

interface Covered {
  readonly start: number;
  readonly end: number;
  /** The field's path. */
  readonly identity: string;
}

/** Only such a function's accesses are worth looking for. */
export const hasWideStore = ({ text }: DecompiledFunction): boolean => WIDE_STORE.test(text);

/** Where the target of each such store is in the text, with the path of each field that it covers. */
export function fieldsUnderWideStores(
  table: TypeTable,
  { text, lineAddresses }: DecompiledFunction,
  accesses: readonly FieldAccess[],
): Covered[] {
  let next = 0;
  return text.split("\n").flatMap((line, number) => {
    const [, indent = "", target] = WIDE_STORE.exec(line) ?? [];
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

const fieldsInside = ({ resolved }: CType): string[] =>
  resolved.kind === "record"
    ? resolved.fields.flatMap(({ identity, type }) => [identity, ...fieldsInside(type)])
    : [];

/** Each field inside a variable or a field that is assigned as a whole. */
export function fieldsUnderAssignments(
  { text, spans }: DecompiledFunction,
  typeOf: (identity: string) => CType | undefined,
): Covered[] {
  const isAssigned = ({ kind, end }: Span): boolean =>
    (kind === "field" || kind === "global") && text.startsWith(" = ", end);
  return spans.filter(isAssigned).flatMap(({ start, end, identity }) => {
    const type = typeOf(identity);
    return type ? fieldsInside(type).map((inner) => ({ start, end, identity: inner })) : [];
  });
}
