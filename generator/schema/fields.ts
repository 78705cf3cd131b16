/** One field of a struct: its shape, its type, its default and whether it must be there. */
import { constrained } from "../../src/tree/constraints.ts";
import type { DataScalar } from "../../src/tree/descriptor.ts";
import type { ScalarType } from "../../src/tree/scalars.ts";
import type { Located } from "../document.ts";
import { memberNames, readName } from "../names.ts";
import type { ResolvedField, ResolvedStruct, ResolvedType, Typing } from "../resolved.ts";
import {
  CONSTRAINT_KEYS,
  type ConstraintEntries,
  hasValidZero,
  readConstraints,
  scalarTypeOf,
} from "./constraints.ts";
import { type Definitions, readDeprecation, readDoc } from "./definitions.ts";

const TYPING_KEYS = ["type", "sequence", "referenceTo", "map"] as const;
const MAX_MAP_NESTING = 8;

type TypingEntries = ConstraintEntries & Partial<Record<(typeof TYPING_KEYS)[number], Located>>;
type PresenceEntries = Partial<Record<"optional" | "required" | "default", Located>>;

export const canBeKey = ({ kind }: ResolvedType): boolean =>
  !["float", "bytes", "any", "struct"].includes(kind);

export function readField(
  at: Located,
  owner: ResolvedStruct,
  definitions: Definitions,
): ResolvedField | undefined {
  const entries = at.mapping(
    ["name"],
    [
      ...(["doc", ...TYPING_KEYS, "default", "optional", "required", ...CONSTRAINT_KEYS] as const),
      ...(["deprecated", "is_guid", "const", "bookkeeping"] as const),
    ],
  );
  const name = readName(entries.name);
  const typing = readTyping(at, entries, definitions, 0);
  if (name === undefined || typing === undefined) return undefined;

  const { type } = typing;
  const isKind = name === "Kind" && owner.abstract && owner.parent === undefined;
  if (isKind && (typing.shape !== "scalar" || type !== definitions.types.get(`${owner.names.wire}Kind`)))
    at.report(`the Kind of ${owner.names.wire} must have the type ${owner.names.wire}Kind`);
  const isGuid = entries.is_guid?.flag() ?? false;
  if (isGuid && (typing.shape !== "scalar" || type.kind !== "integer"))
    entries.is_guid?.report("only an integer can be a guid");
  else if (isGuid)
    (entries.minimum ?? entries.maximum)?.report("a guid takes any free value: it has no bounds");
  return {
    ...withPresence(isKind ? { ...typing, shape: "kind" } : typing, entries),
    names: memberNames(name),
    doc: readDoc(entries.doc),
    deprecated: readDeprecation(entries.deprecated),
    isGuid,
    isConst: entries.const?.flag() ?? false,
    isBookkeeping: entries.bookkeeping?.flag() ?? false,
  };
}

function withPresence(
  typing: Typing,
  entries: PresenceEntries,
): Typing & Pick<ResolvedField, "default" | "isOptional" | "isRequired"> {
  const { shape, type, constraints } = typing;
  const [isOptional, isRequired] = [entries.optional?.flag() ?? false, entries.required?.flag() ?? false];
  if (isOptional && isRequired) entries.required?.report("a field cannot be both optional and required");
  else if (isOptional && shape === "kind") entries.optional?.report("a Kind cannot be optional");
  else if (isOptional && ["keyed", "positional", "references", "map"].includes(shape))
    entries.optional?.report("a list or a map cannot be optional: it is empty when it is left out");
  if (shape !== "scalar" || type.kind === "struct" || type.kind === "any") {
    entries.default?.report("only a number, a boolean, a string, bytes or an enum can have a default");
    const opens = isOptional && shape === "embedded";
    return {
      ...typing,
      shape: opens ? "polymorphic" : shape,
      default: undefined,
      isOptional: opens,
      isRequired: isRequired && shape !== "kind",
    };
  }
  if (isOptional || isRequired)
    entries.default?.report(`${isOptional ? "an optional" : "a required"} field cannot have a default`);
  const scalar = constrained(scalarTypeOf(type), constraints);
  const zero = scalar.write(scalar.zero) as DataScalar;
  const lacksDefault = entries.default === undefined && !hasValidZero(typing);
  return {
    ...typing,
    default: (entries.default && readDefault(type, scalar, entries.default)) ?? zero,
    isOptional,
    isRequired: isRequired || (lacksDefault && !isOptional),
  };
}

function readTyping(
  at: Located,
  entries: TypingEntries,
  definitions: Definitions,
  depth: number,
): Typing | undefined {
  if (TYPING_KEYS.filter((key) => entries[key]).length !== 1)
    return at.report('a field needs exactly one of "type", "sequence", "map" and "referenceTo"');
  if (entries.map) return readMap(entries.map, entries, definitions, depth);
  const typed = (shape: Typing["shape"] | undefined, type: ResolvedType | undefined): Typing | undefined =>
    shape && type && { shape, type, constraints: readConstraints(type, entries), entry: undefined };
  if (entries.referenceTo) return typed("reference", definitions.structAt(entries.referenceTo));
  if (entries.sequence) return typed(...readSequence(entries.sequence, definitions));
  const own = entries.type && definitions.typeAt(entries.type);
  return typed(own?.kind !== "struct" ? "scalar" : own.abstract ? "polymorphic" : "embedded", own);
}

function readSequence(
  at: Located,
  definitions: Definitions,
): [shape: Typing["shape"] | undefined, type: ResolvedType | undefined] {
  const { type, elementType, referenceTo } = at.mapping(["type"], ["elementType", "referenceTo"]);
  const container = type?.choice(["SortedVector", "MutableSet", "std::vector"]);
  const shape = container && (container === "std::vector" ? "positional" : "keyed");
  if (!elementType === !referenceTo)
    return [at.report('a sequence needs exactly one of "elementType" and "referenceTo"'), undefined];
  if (!referenceTo) return [shape, elementType && definitions.typeAt(elementType)];
  if (shape === "keyed") type?.report("references have no order of their own: use std::vector");
  return ["references", definitions.structAt(referenceTo)];
}

/** A map's own constraints are those of its values. */
function readMap(
  at: Located,
  constraints: ConstraintEntries,
  definitions: Definitions,
  depth: number,
): Typing | undefined {
  if (depth >= MAX_MAP_NESTING) return at.report(`maps nest at most ${MAX_MAP_NESTING} deep`);
  const entries = at.mapping(["key", "value"], []);
  const keyType = entries.key && definitions.typeAt(entries.key);
  if (keyType && !canBeKey(keyType))
    entries.key?.report("the key of a map is an integer, a boolean, a string or an enum");
  const { minimum, maximum, pattern } = constraints;
  const own = entries.value?.isMapping()
    ? entries.value.mapping([], [...TYPING_KEYS, ...CONSTRAINT_KEYS])
    : { type: entries.value };
  const value =
    entries.value && readTyping(entries.value, { minimum, maximum, pattern, ...own }, definitions, depth + 1);
  if (!keyType || !value) return undefined;
  const key = {
    shape: "scalar",
    type: keyType,
    constraints: readConstraints(keyType, {}),
    entry: undefined,
  } as const;
  return { shape: "map", type: value.type, constraints: {}, entry: { key, value } };
}

function readDefault(type: ResolvedType, scalar: ScalarType, at: Located): DataScalar | undefined {
  const text = at.text();
  if (text === undefined) return undefined;
  // As in C++, -1 is the largest value of an unsigned type.
  const isLargest = text === "-1" && type.kind === "integer" && !type.signed;
  const data = isLargest ? (1n << BigInt(type.bits)) - 1n : text;
  const value = scalar.read(data);
  return value === undefined ? at.report(scalar.complain(data, true)) : (scalar.write(value) as DataScalar);
}
