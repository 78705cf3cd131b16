/** One field of a struct: its shape, its type and its default. */
import { present } from "../../src/support/errors.ts";
import type { DataScalar } from "../../src/tree/descriptor.ts";
import { BUILT_IN_SCALARS, enumType, namedScalar, type ScalarType } from "../../src/tree/scalars.ts";
import type { Located } from "../document.ts";
import { memberNames, readName } from "../names.ts";
import type { ResolvedField, ResolvedStruct, ResolvedType } from "../resolved.ts";
import { type Definitions, readDoc } from "./definitions.ts";

type Typing = Pick<ResolvedField, "shape" | "type">;
type Entries = Partial<Record<"type" | "sequence" | "referenceTo", Located>>;

export function readField(
  at: Located,
  owner: ResolvedStruct,
  definitions: Definitions,
): ResolvedField | undefined {
  const entries = at.mapping(
    ["name"],
    ["doc", "type", "sequence", "referenceTo", "default", "is_guid", "const", "bookkeeping"],
  );
  const name = readName(entries.name);
  const typing = readTyping(at, entries, definitions);
  if (name === undefined || typing === undefined) return undefined;

  const { type } = typing;
  const isKind = name === "Kind" && owner.abstract && owner.parent === undefined;
  if (isKind && (typing.shape !== "scalar" || type !== definitions.types.get(`${owner.names.wire}Kind`)))
    at.report(`the Kind of ${owner.names.wire} must have the type ${owner.names.wire}Kind`);
  const shape = isKind ? "kind" : typing.shape;
  if (shape !== "scalar")
    entries.default?.report("only a number, a boolean, a string or an enum can have a default");
  const isGuid = entries.is_guid?.flag() ?? false;
  if (isGuid && (shape !== "scalar" || type.kind !== "integer"))
    entries.is_guid?.report("only an integer can be a guid");
  return {
    names: memberNames(name),
    doc: readDoc(entries.doc),
    shape,
    type,
    default: shape === "scalar" && type.kind !== "struct" ? readDefault(type, entries.default) : undefined,
    isGuid,
    isConst: entries.const?.flag() ?? false,
    isBookkeeping: entries.bookkeeping?.flag() ?? false,
  };
}

function readTyping(
  at: Located,
  { type, sequence, referenceTo }: Entries,
  definitions: Definitions,
): Typing | undefined {
  if ([type, sequence, referenceTo].filter(Boolean).length !== 1)
    return at.report('a field needs exactly one of "type", "sequence" and "referenceTo"');
  if (referenceTo) {
    const target = definitions.structAt(referenceTo);
    return target && { shape: "reference", type: target };
  }
  if (sequence) {
    const entries = sequence.mapping(["type", "elementType"], []);
    const container = entries.type?.choice(["SortedVector", "MutableSet", "std::vector"]);
    const element = entries.elementType && definitions.typeAt(entries.elementType);
    return (
      container && element && { shape: container === "std::vector" ? "positional" : "keyed", type: element }
    );
  }
  const own = type && definitions.typeAt(type);
  return (
    own && { shape: own.kind !== "struct" ? "scalar" : own.abstract ? "polymorphic" : "embedded", type: own }
  );
}

function scalarTypeOf(type: Exclude<ResolvedType, ResolvedStruct>): ScalarType {
  if (type.kind === "scalar") return namedScalar(type);
  if (type.kind !== "enum") return present(BUILT_IN_SCALARS.get(type.name));
  return enumType({ name: type.names.wire, members: type.members.map(({ names }) => names.wire) });
}

function readDefault(type: Exclude<ResolvedType, ResolvedStruct>, at: Located | undefined): DataScalar {
  const scalar = scalarTypeOf(type);
  const text = at?.text();
  if (text === undefined) return scalar.write(scalar.zero);
  // As in C++, -1 is the largest value of an unsigned type.
  const isLargest = text === "-1" && type.kind === "integer" && !type.signed;
  const value = scalar.read(isLargest ? (1n << BigInt(type.bits)) - 1n : text);
  return scalar.write(value ?? at?.report(scalar.complain(text)) ?? scalar.zero);
}
