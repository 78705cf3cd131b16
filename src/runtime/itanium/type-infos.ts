/**
 * The RTTI of the Itanium C++ ABI (section 2.9.5). A class's `type_info` starts with a pointer to one of three vtables
 * of the runtime, and one to its mangled name. The vtable tells what follows: nothing, one base, or a list of bases.
 */
import type { Image } from "../../binary/image.ts";
import { textAt } from "../../discover/strings.ts";
import type { Address } from "../../support/address.ts";
import { groupBy } from "../../support/group-by.ts";
import { className, numberAt, type Target, targetAt } from "../classes/tables.ts";

export interface BaseInfo {
  /** Its `type_info`, or the symbol of one in another library. */
  readonly info: Target;
  /** For a virtual base, where in the vtable its offset is. */
  readonly offset: number;
  readonly isVirtual: boolean;
  readonly isPublic: boolean;
}

export interface TypeInfo {
  readonly name: string;
  readonly bases: readonly BaseInfo[];
  /** Whether it lists its bases. One public base at offset 0 is listed only if it lacks the class's vtable pointer. */
  readonly hasList: boolean;
  /** The address just past it. */
  readonly end: Address;
}

const MAX_BASES = 256;
const [VIRTUAL_FLAG, PUBLIC_FLAG, FLAG_BITS] = [1, 2, 8];
/** gcc marks the name of a local type with a star. */
const CLASS_NAME = /^\*?(?:[1-9]\d*[A-Za-z_$]|N[1-9S]|S[abdiost]|Z[\dLNSZ])/;

/**
 * By address. `pointers` has every pointer in the data, by place. The runtime's vtables have no name in a static link, so
 * a `type_info` is known by its name, and its kind by what follows all those that share its vtable.
 */
export function readTypeInfos(image: Image, pointers: ReadonlyMap<Address, Address>): Map<Address, TypeInfo> {
  const word = image.pointerSize;
  const names = new Map<Address, string>();
  const kinds = new Map<Address, Target>();
  for (const [place, pointer] of pointers) {
    const start = place - word;
    const kind = image.relocatedPointerAt(start)?.importName ?? pointers.get(start);
    const isRuntimes =
      typeof kind === "string"
        ? kind.includes("class_type_info")
        : kind !== undefined && !textAt(image, kind);
    const text = isRuntimes ? textAt(image, pointer) : undefined;
    if (kind === undefined || text === undefined || !CLASS_NAME.test(text)) continue;
    names.set(start, className(text));
    kinds.set(start, kind);
  }
  const infoAt = (place: Address): Target | undefined => {
    const target = importedInfo(image, targetAt(image, place));
    return (typeof target === "string" ? target.startsWith("_ZTI") : names.has(target ?? 0))
      ? target
      : undefined;
  };
  const listAt = (start: Address): BaseInfo[] | undefined => {
    const header = image.readerAt(start + 2 * word, 8);
    const [flags, count] = header.length === 8 ? [header.u32(), header.u32()] : [0, 0];
    if (flags > 3 || count === 0 || count > MAX_BASES) return undefined;
    const bases: BaseInfo[] = [];
    for (let place = start + 2 * word + 8; bases.length < count; place += 2 * word) {
      const [info, bits] = [infoAt(place), numberAt(image, place + word)];
      if (info === undefined || bits === undefined) return undefined;
      // Where `long` is narrower than a pointer, the upper half is padding.
      const [isVirtual, isPublic] = [(bits & VIRTUAL_FLAG) !== 0, (bits & PUBLIC_FLAG) !== 0];
      bases.push({ info, offset: bits >> FLAG_BITS, isVirtual, isPublic });
    }
    return bases;
  };
  const infos = new Map<Address, TypeInfo>();
  for (const starts of groupBy(names.keys(), (start) => kinds.get(start)).values()) {
    const isUsual = (test: (start: Address) => unknown) => 2 * starts.filter(test).length > starts.length;
    const [hasList, hasOne] = [isUsual(listAt), isUsual((start) => infoAt(start + 2 * word))];
    for (const start of starts) {
      const only = hasOne ? infoAt(start + 2 * word) : undefined;
      const listed = (hasList && listAt(start)) || [];
      const bases =
        only === undefined ? listed : [{ info: only, offset: 0, isVirtual: false, isPublic: true }];
      const end = start + 2 * word + (hasList ? 8 + 2 * word * listed.length : word * bases.length);
      infos.set(start, { name: names.get(start) ?? "", bases, hasList, end });
    }
  }
  return infos;
}

/** A program holds a copy of another library's `type_info`, or on Windows a pointer that start-up code redirects. */
function importedInfo(image: Image, target: Target | undefined): Target | undefined {
  const fixup = typeof target === "number" ? image.fixupAt(target) : undefined;
  if (fixup?.kind === "copy") return fixup.symbol?.name;
  return (fixup?.slotFor && fixup.target?.importName) || target;
}
