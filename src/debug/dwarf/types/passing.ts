// What debug info says, or implies, of how values are passed.
import type { ABI } from "../../../../generated/typescript/model.ts";
import {
  memberOf,
  newTypeShape,
  plain,
  spellPrimitive,
  type TypeChain,
  type TypeShape,
} from "../../types/shape.ts";
import { BaseEncoding, CallingConvention, DEFAULTED_IN_CLASS, Tag } from "../constants.ts";
import type { Entries, Entry } from "../entries.ts";
import type { EntryId } from "../entry-table.ts";
import { findInTypeChain } from "./scalars.ts";

const TRANSPARENT_TAGS: readonly number[] = [Tag.constType, Tag.volatileType, Tag.typedef];
const INT_SIZE = 4;

/** The convention of a function or of a function type, if one is named. Only clang names them. */
export function abiOf(chain: readonly Entry[]): ABI | undefined {
  const named = chain.find(
    (entry) => entry.callingConvention >= CallingConvention.firstOfVendors,
  )?.callingConvention;
  if (named === undefined) return undefined;
  if (named === CallingConvention.systemV) return "SystemV_x86_64";
  return named === CallingConvention.microsoft ? "Microsoft_x86_64" : "Other";
}

/** What a function with no prototype receives for a parameter of this type, if that is another type. */
export function spellPromoted(entries: Entries, type: EntryId): TypeChain | undefined {
  const base =
    type < 0
      ? undefined
      : findInTypeChain(entries, entries.read(type), ({ tag }) => !TRANSPARENT_TAGS.includes(tag));
  if (base?.tag !== Tag.baseType && base?.tag !== Tag.enumerationType) return undefined;
  if (base.encoding === BaseEncoding.float)
    return base.name === "float" ? spellPrimitive("Float", 8) : undefined;
  const isNarrow = (base.byteSize ?? INT_SIZE) < INT_SIZE && base.encoding !== BaseEncoding.complexInteger;
  return isNarrow ? spellPrimitive("Signed", INT_SIZE) : undefined;
}

/** The model's complex number of this size is one of `long double`s, which calls return in other places. */
export function isQuadComplex({ encoding, name }: Entry): boolean {
  return encoding === BaseEncoding.complexFloat && /_[Ff]loat128/.test(name);
}

export function quadComplexShape(): TypeShape {
  const members = ["real", "imaginary"].map((name, index) =>
    memberOf(plain(spellPrimitive("Quad", 16)), name, 128 * index),
  );
  return newTypeShape("struct", { name: "complex_float128", size: 32, members });
}

/**
 * The Itanium C++ ABI passes a class through a hidden pointer when copying or destroying it runs code, or it
 * cannot be copied or moved at all. clang says so outright; for gcc it follows from the class's members.
 */
export function passingOf(entries: Entries, record: Entry): TypeShape["passing"] {
  if (record.unit.language === "c") return "c";
  if (record.unit.language === "rust" || record.unit.language === "other") return "unspecified";
  if (record.callingConvention === CallingConvention.passByReference) return "reference";
  if (record.callingConvention === CallingConvention.passByValue) return "value";
  const constructorName = record.name.split("<", 1)[0];
  const copiers: Entry[] = [];
  let [hasMoveAssignment, mayCopyWithDefaults] = [false, false];
  for (const id of entries.children(record.id)) {
    if (entries.tag(id) !== Tag.subprogram && entries.tag(id) !== Tag.inheritance) continue;
    const member = entries.read(id);
    if (member.isVirtual || (member.name.startsWith("~") && isUserProvided(member))) return "reference";
    if (member.name !== constructorName && member.name !== "operator=") continue;
    const [first, ...others] = entries
      .children(id)
      .map((child) => entries.read(child))
      .filter(({ tag, isArtificial }) => tag === Tag.formalParameter && !isArtificial);
    const reference = first && referenceTo(entries, first, record);
    if (reference === undefined) continue;
    if (member.name === "operator=")
      hasMoveAssignment ||= reference === Tag.rvalueReferenceType && !member.isArtificial;
    else if (others.length === 0) copiers.push(member);
    else mayCopyWithDefaults ||= isUserProvided(member);
  }
  // A move assignment deletes the implicit copy constructor, and keeps a move constructor from being declared.
  const cannotBeCopied = copiers.length > 0 ? copiers.every(({ isDeleted }) => isDeleted) : hasMoveAssignment;
  if (cannotBeCopied || copiers.some(isUserProvided)) return "reference";
  // `T(const T &, int = 0)` is a copy constructor, but debug info does not record default arguments.
  return mayCopyWithDefaults && copiers.length === 0 ? "open" : "members";
}

function isUserProvided({ isArtificial, isDeleted, defaulted }: Entry): boolean {
  return !isArtificial && !isDeleted && defaulted !== DEFAULTED_IN_CLASS;
}

/** The tag of a parameter's type, if that is a reference to the record. */
function referenceTo(entries: Entries, parameter: Entry, record: Entry): number | undefined {
  const typeOf = (user: Entry) =>
    findInTypeChain(entries, user, (each) => each !== user && !TRANSPARENT_TAGS.includes(each.tag));
  const reference = typeOf(parameter);
  const isReference = reference?.tag === Tag.referenceType || reference?.tag === Tag.rvalueReferenceType;
  return isReference && typeOf(reference)?.name === record.name ? reference.tag : undefined;
}
