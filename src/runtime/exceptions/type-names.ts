/** The names of the types that are thrown and caught, from the descriptions that the runtime matches them by. */
import { readTypeName } from "../../binary/demangle.ts";
import type { Image } from "../../binary/image.ts";
import { printType } from "../../binary/mangling/print.ts";
import type { CatchClause, FixupTarget } from "../../binary/tables.ts";
import { type Address, formatAddress } from "../../support/address.ts";

const TYPE_INFO_PREFIX = "_ZTI";
const MAX_NAME_BYTES = 4096;

function textAt(image: Image, address: Address | undefined): string | undefined {
  const bytes = address === undefined ? undefined : image.bytesAt(address, MAX_NAME_BYTES);
  const length = bytes?.indexOf(0) ?? 0;
  return bytes && length > 0 ? Buffer.from(bytes.subarray(0, length)).toString("latin1") : undefined;
}

function spelled(mangled: string | undefined): string | undefined {
  const type = mangled === undefined ? undefined : readTypeName(mangled);
  return type && printType(type);
}

function nameOfSymbol(symbol: string): string | undefined {
  return symbol.startsWith(TYPE_INFO_PREFIX) ? spelled(symbol.slice(TYPE_INFO_PREFIX.length)) : undefined;
}

/** Of Itanium's `type_info`: a vtable, and then the mangled name. One that is imported has only its symbol. */
function itaniumName(image: Image, typeInfo: FixupTarget): string | undefined {
  if (typeInfo.importName !== undefined) return nameOfSymbol(typeInfo.importName);
  const { address } = typeInfo;
  const fixup = image.fixupAt(address);
  const imported = fixup?.kind === "copy" ? fixup.symbol?.name : image.importAt(address)?.importName;
  if (imported !== undefined) return nameOfSymbol(imported);
  return spelled(textAt(image, image.pointerAt(address + image.pointerSize)));
}

/** `...` for a clause that takes anything. A description that cannot be read goes by its place. */
export function caughtTypeName(image: Image, { type }: CatchClause): string {
  if (type === undefined) return "...";
  const address = type.isIndirect ? image.pointerAt(type.address) : type.address;
  const target = (type.isIndirect ? image.relocatedPointerAt(type.address) : undefined) ?? {
    importName: undefined,
    address: address ?? type.address,
  };
  const place =
    target.importName === undefined ? `type_at_${formatAddress(target.address)}` : target.importName;
  return itaniumName(image, target) ?? place;
}

/** The type that the second argument of the runtime's function for `throw` describes, if it describes one. */
export function thrownTypeName(image: Image, description: FixupTarget): string | undefined {
  return itaniumName(image, description);
}
