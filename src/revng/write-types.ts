/** Our types as rev.ng's, which has no incomplete, empty or overlapping ones, and fewer primitives. */
import type {
  ABI,
  EnumDefinition,
  PrimitiveKind,
  PrimitiveType,
  StructDefinition,
  Type,
  TypeDefinition,
  UnionDefinition,
} from "../../generated/typescript/model.ts";
import { referenceText } from "../tree/references.ts";
import type { Carrier, Written } from "./carrier.ts";
import { isSharedAbi } from "./platforms.ts";

const NEAREST_KINDS: Partial<Record<PrimitiveKind, PrimitiveKind>> = {
  Char: "Signed",
  Bool: "Unsigned",
  Quad: "Float",
  Complex: "Generic",
  Decimal: "Generic",
};
const WIDEST_PRIMITIVE = 16;

const primitive = (PrimitiveKind: PrimitiveKind, Size: number): Written => ({
  Kind: "PrimitiveType",
  PrimitiveKind,
  Size,
});

export function bytes(count: bigint): Written {
  return { Kind: "ArrayType", ElementCount: count, ElementType: primitive("Generic", 1) };
}

/** Whether it is written as an array, or as a typedef of one. */
function becomesArray(type: Type | undefined): boolean {
  const resolved = type?.resolved();
  return (
    resolved?.kind === "ArrayType" || (resolved?.kind === "PrimitiveType" && resolved.size > WIDEST_PRIMITIVE)
  );
}

export class TypeWriter {
  /** `define` adds a definition, and gives the type that names it. */
  constructor(
    private readonly carrier: Carrier,
    private readonly defaultAbi: ABI,
    private readonly define: (kind: TypeDefinition["kind"], fields: Written) => Written,
  ) {}

  /** `isInConstArray` moves an array's `const` to its elements, the only place where rev.ng has it. */
  type(type: Type | undefined, isInConstArray = false): Written | undefined {
    if (type === undefined) return undefined;
    const { carrier } = this;
    const IsConst = type.isConst || isInConstArray || undefined;
    switch (type.kind) {
      case "PrimitiveType":
        return this.primitive(type, IsConst);
      case "PointerType":
        return carrier.carry(type, ["Kind", "PointerSize"], {
          IsConst,
          PointeeType: this.type(type.pointeeType),
        });
      case "DefinedType":
        return carrier.carry(type, ["Kind"], {
          IsConst,
          Definition: referenceText(type, type.$struct.references[0]),
        });
      case "ArrayType":
        if (type.elementCount === 0n) carrier.losses.note("an array of unknown length got one element");
        return carrier.carry(type, ["Kind"], {
          IsConst: undefined,
          ElementCount: type.elementCount || 1n,
          ElementType: this.type(type.elementType, IsConst),
        });
    }
  }

  private primitive(type: PrimitiveType, IsConst: true | undefined): Written {
    const nearest = NEAREST_KINDS[type.primitiveKind];
    if (nearest) this.carrier.losses.note(`the primitive ${type.primitiveKind} became ${nearest}`);
    if (type.size > WIDEST_PRIMITIVE) return bytes(BigInt(type.size));
    return this.carrier.carry(type, ["Kind"], {
      IsConst,
      PrimitiveKind: nearest ?? type.primitiveKind,
      Size: type.size,
    });
  }

  definition(definition: TypeDefinition): Written {
    const Name = this.carrier.globalName(definition.name);
    return this.carrier.carry(definition, ["ID", "Kind", "Comment", "ReturnValueComment"], {
      Name,
      ...this.body(definition),
    });
  }

  private body(definition: TypeDefinition): Partial<Written> {
    switch (definition.kind) {
      case "StructDefinition":
        return this.struct(definition);
      case "UnionDefinition":
        return this.union(definition);
      case "EnumDefinition":
        return this.enumeration(definition);
      case "TypedefDefinition":
        return { UnderlyingType: this.type(definition.underlyingType) };
      case "CABIFunctionDefinition": {
        const returned = definition.returnType?.resolved();
        const isVoid = returned?.kind === "PrimitiveType" && returned.primitiveKind === "Void";
        if (definition.abi === "Other") this.carrier.losses.note(`the ABI Other became ${this.defaultAbi}`);
        return {
          ABI: isSharedAbi(definition.abi) ? definition.abi : this.defaultAbi,
          ReturnType: isVoid ? undefined : this.namingArrays(this.passed(definition.returnType)),
          Arguments: definition.arguments.map((argument) =>
            this.carrier.carry(argument, ["Index", "Name", "Comment"], { Type: this.passed(argument.type) }),
          ),
        };
      }
    }
  }

  /** rev.ng passes and returns no array but in a struct. */
  private passed(type: Type | undefined): Written | undefined {
    const Type = this.type(type);
    if (!type || !Type || !becomesArray(type)) return Type;
    this.carrier.losses.note("an array or a wide primitive in a prototype became a struct that holds it");
    return this.define("StructDefinition", { Size: type.byteSize() || 1n, Fields: [{ Offset: 0, Type }] });
  }

  /** A result may point to an array only through a typedef. */
  private namingArrays(type: Written | undefined): Written | undefined {
    if (type?.Kind === "ArrayType") return this.define("TypedefDefinition", { UnderlyingType: type });
    const PointeeType = type?.Kind === "PointerType" && this.namingArrays(type.PointeeType as Written);
    return PointeeType ? { ...type, PointeeType } : type;
  }

  private struct(struct: StructDefinition): Partial<Written> {
    const { carrier } = this;
    if (struct.size === 0n) carrier.losses.note("an incomplete or empty struct got one byte");
    const Fields: Written[] = [];
    let next = struct.size;
    for (const field of struct.fields.slice().reverse()) {
      const size = field.type?.byteSize() ?? 0n;
      if (size === 0n || field.offset + size > next)
        carrier.losses.note("a field that takes no room, or shares it, is dropped");
      else {
        Fields.push(carrier.carry(field, ["Offset", "Name", "Comment"], { Type: this.type(field.type) }));
        next = field.offset;
      }
    }
    return { Size: struct.size || 1n, IsIncomplete: undefined, Fields: Fields.reverse() };
  }

  private union(union: UnionDefinition): Partial<Written> {
    const { carrier } = this;
    const sized = union.fields.filter((field) => (field.type?.byteSize() ?? 0n) > 0n);
    if (sized.length < union.fields.length)
      carrier.losses.note("a field that takes no room, or shares it, is dropped");
    const Fields = sized.map((field, Index) =>
      carrier.carry(field, ["Name", "Comment"], { Index, Type: this.type(field.type) }),
    );
    if (union.size > 0n || Fields.length === 0) {
      carrier.losses.note("a union got a member that gives it its size");
      Fields.push({ Index: Fields.length, Type: bytes(union.size || 1n) });
    }
    return { Size: undefined, IsIncomplete: undefined, Fields };
  }

  private enumeration(definition: EnumDefinition): Partial<Written> {
    const { carrier } = this;
    const underlying = definition.underlyingType?.resolved();
    const isSigned =
      underlying?.kind === "PrimitiveType" && ["Signed", "Char"].includes(underlying.primitiveKind);
    const Entries = new Map<bigint, Written>();
    for (const entry of definition.entries) {
      const Value = BigInt.asUintN(64, entry.value);
      if (Entries.has(Value) || (Value !== entry.value && BigInt.asIntN(64, Value) !== entry.value))
        carrier.losses.note("an enum entry beyond 64 bits is dropped");
      else
        Entries.set(
          Value,
          carrier.carry(entry, ["Comment"], { Value, Name: carrier.globalName(entry.name) }),
        );
    }
    if (Entries.size === 0) {
      carrier.losses.note("an empty enum got one entry");
      Entries.set(0n, { Value: 0n });
    }
    return {
      UnderlyingType: primitive(isSigned ? "Signed" : "Unsigned", Number(definition.byteSize())),
      Entries: [...Entries].sort(([a], [b]) => Number(a - b)).map(([, entry]) => entry),
    };
  }
}
