// What a model says that each integer parameter points to.
import type { Binary, Type } from "../../generated/typescript/model.ts";
import type { ResolvedType } from "../../mixins/base/sizes.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import type { PeerClaim } from "../support/peers.ts";

/** By function entry. */
export type Claims = ReadonlyMap<number, readonly PeerClaim[]>;

export const INTEGER_REGISTERS = 6;
const MAX_ELEMENTS = 16;
const MAX_FIELDS = 4096;

export function claimsOf(model: Binary): Claims {
  const cache = new Map<ResolvedType | undefined, PeerClaim>();
  const claim = (type: ResolvedType | undefined): PeerClaim => {
    if (type?.kind !== "PointerType") return null;
    let pointee = type.pointeeType?.resolved();
    while (pointee?.kind === "ArrayType") pointee = pointee.elementType?.resolved();
    if (pointee?.kind === "EnumDefinition") pointee = pointee.underlyingType?.resolved();
    const made = cache.get(pointee) ?? {
      type: pointee && "id" in pointee ? `${pointee.id}` : null,
      fields: scalarsOf(pointee),
    };
    cache.set(pointee, made);
    return made;
  };
  return new Map(
    model.functions.map(({ entry, prototype }) => {
      const definition = prototype?.resolved();
      const types =
        definition?.kind === "CABIFunctionDefinition"
          ? definition.arguments.map(({ type }) => type?.resolved())
          : [];
      const integers = types.filter(
        (type) => type?.kind !== "PrimitiveType" || type.primitiveKind !== "Float",
      );
      return [fromMetaAddress(entry), integers.slice(0, INTEGER_REGISTERS).map(claim)];
    }),
  );
}

function scalarsOf(whole: ResolvedType | undefined): [number, number, boolean][] {
  const scalars: [number, number, boolean][] = [];
  const visit = (type: Type | ResolvedType | undefined, offset: number): void => {
    const resolved = type?.resolved();
    if (resolved === undefined || scalars.length >= MAX_FIELDS) return;
    if (resolved.kind === "StructDefinition")
      for (const field of resolved.fields) visit(field.type, offset + Number(field.offset));
    else if (resolved.kind === "UnionDefinition")
      for (const field of resolved.fields) visit(field.type, offset);
    else if (resolved.kind === "ArrayType") {
      const stride = Number(resolved.elementType?.byteSize() ?? 0);
      for (let index = 0; index < Math.min(Number(resolved.elementCount) || 1, MAX_ELEMENTS); index++)
        visit(resolved.elementType, offset + index * stride);
    } else if (resolved.byteSize() > 0n)
      scalars.push([offset, Number(resolved.byteSize()), resolved.kind === "PointerType"]);
  };
  visit(whole, 0);
  return scalars;
}
