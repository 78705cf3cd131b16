// Types as plain data, under the names that the C gives them. They cross threads, and go into files for other tools.
import type {
  ABI,
  CABIFunctionDefinition,
  PrimitiveKind,
  Type,
  TypeDefinition,
} from "../../generated/typescript/model.ts";
import { definitionPath } from "../c/names/paths.ts";
import { primitiveType, realOf } from "../c/tree/primitives.ts";
import { spellType } from "../c/tree/spelling.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import { BOOL, CONST, type CType, isChar, U8, VectorType, VOLATILE } from "../c/tree/types.ts";

export type ExportedType =
  | { readonly kind: "void" }
  | ExportedNumber
  | { readonly kind: "pointer"; readonly size: number; readonly base: ExportedType }
  | { readonly kind: "array" | "vector"; readonly count: number; readonly base: ExportedType }
  | { readonly kind: "const" | "volatile"; readonly base: ExportedType }
  | ExportedPrototype
  /** One of `exportDefinitions`, by its path in the model. */
  | { readonly kind: "defined"; readonly path: string }
  | ExportedDefinition;

export interface ExportedNumber {
  readonly kind: "number";
  readonly name: string;
  readonly reading: PrimitiveKind;
  readonly size: number;
}

export interface ExportedVariable {
  readonly name: string;
  readonly type: ExportedType;
  readonly comment?: string;
}

export interface ExportedPrototype {
  readonly kind: "function";
  readonly result: ExportedType;
  readonly parameters: readonly ExportedVariable[];
  readonly isVariadic: boolean;
  /** Absent for the platform's own. */
  readonly abi: ABI | undefined;
}

export interface ExportedField extends ExportedVariable {
  readonly bitOffset: number;
  /** 0 unless it is a bit-field. */
  readonly bitSize: number;
}

interface Named {
  readonly name: string;
  /** Whether the source gave it no name, so that `name` is its typedef's or its field's. */
  readonly isAnonymous?: boolean;
  readonly comment?: string;
  /** Absent or 0 for the natural one. */
  readonly alignment?: number;
}

export type ExportedDefinition = Named &
  (
    | {
        readonly kind: "struct" | "union";
        readonly size: number;
        readonly isIncomplete: boolean;
        readonly fields: readonly ExportedField[];
      }
    | {
        readonly kind: "enum";
        readonly size: number;
        readonly base: ExportedType;
        /** The values are decimal. */
        readonly entries: readonly { name: string; value: string; comment: string }[];
      }
    | { readonly kind: "typedef"; readonly base: ExportedType }
  );

const VOID: ExportedType = { kind: "void" };

function withQualifiers(type: ExportedType, isConst: boolean, isVolatile: boolean): ExportedType {
  const base: ExportedType = isVolatile ? { kind: "volatile", base: type } : type;
  return isConst ? { kind: "const", base } : base;
}

/** The model's definitions by path, but for prototypes without a name, which are spelled out where they are used. */
export function exportDefinitions(table: TypeTable): Map<string, ExportedDefinition> {
  return new Map(
    table.model.typeDefinitions
      .filter((definition) => !isSpelledOut(definition))
      .map((definition) => [definitionPath(definition), exportDefinition(table, definition)]),
  );
}

function isSpelledOut(definition: TypeDefinition): definition is CABIFunctionDefinition & { name: "" } {
  return definition.kind === "CABIFunctionDefinition" && definition.name === "";
}

function exportDefinition(table: TypeTable, definition: TypeDefinition): ExportedDefinition {
  const { names } = table;
  const named: Named = {
    name: names.isBuiltIn(definition) ? definition.name : names.tag(definition),
    isAnonymous: (names.owner(definition) ?? names.host(definition)) !== undefined,
    comment: definition.comment,
    alignment: "alignment" in definition ? definition.alignment : 0,
  };
  switch (definition.kind) {
    case "TypedefDefinition":
      return { ...named, kind: "typedef", base: exportType(table, definition.underlyingType) };
    case "CABIFunctionDefinition":
      return { ...named, kind: "typedef", base: exportPrototype(table, definition) };
    case "EnumDefinition":
      return {
        ...named,
        kind: "enum",
        size: Number(definition.byteSize()),
        base: exportType(table, definition.underlyingType),
        entries: definition.entries.flatMap((entry) =>
          names
            .constants(definition, entry)
            .map((name) => ({ name, value: String(entry.value), comment: entry.comment })),
        ),
      };
    default:
      return {
        ...named,
        kind: definition.kind === "UnionDefinition" ? "union" : "struct",
        size: Number(definition.byteSize()),
        isIncomplete: definition.isIncomplete,
        fields: names.members(definition).map(({ field, identifier, bitOffset, bitSize }) => ({
          name: identifier,
          type: exportType(table, field.type),
          comment: field.comment,
          bitOffset,
          bitSize,
        })),
      };
  }
}

export function exportPrototype(table: TypeTable, prototype: CABIFunctionDefinition): ExportedPrototype {
  // The table refuses one that is too deep or too long to spell.
  const { resolved } = table.defined(prototype);
  return {
    kind: "function",
    result: exportType(table, prototype.returnType),
    parameters: prototype.arguments.map(({ type }) => ({ name: "", type: exportType(table, type) })),
    isVariadic: prototype.isVariadic,
    abi: resolved.kind === "function" && resolved.convention ? prototype.abi : undefined,
  };
}

function exportUse(table: TypeTable, definition: TypeDefinition): ExportedType {
  return isSpelledOut(definition)
    ? exportPrototype(table, definition)
    : { kind: "defined", path: definitionPath(definition) };
}

/** A type of the model. An absent one is `void`. */
export function exportType(table: TypeTable, type: Type | undefined): ExportedType {
  return type ? withQualifiers(exportUnqualified(table, type), type.isConst, type.isVolatile) : VOID;
}

function exportUnqualified(table: TypeTable, type: Type): ExportedType {
  switch (type.kind) {
    case "PrimitiveType": {
      const { primitiveKind: reading, size } = type;
      const name = reading === "Quad" ? "_Float128" : spellType(primitiveType(type, table.dataModel));
      return size === 0 ? VOID : { kind: "number", name, reading, size };
    }
    case "PointerType":
      return { kind: "pointer", size: type.pointerSize, base: exportType(table, type.pointeeType) };
    case "ArrayType": {
      const kind = type.isVector ? "vector" : "array";
      return { kind, count: Number(type.elementCount), base: exportType(table, type.elementType) };
    }
    case "DefinedType":
      return type.definition ? exportUse(table, type.definition) : VOID;
  }
}

/** A type that the C has chosen. Where that is how it spells `declared`, it is that, which says more. */
export function exportCType(table: TypeTable, type: CType, declared?: Type): ExportedType {
  if (declared && table.of(declared) === type) return exportType(table, declared);
  const definition = table.definitionOf(type);
  if (definition) return exportUse(table, table.names.owner(definition) ?? definition);
  const inner = (base: CType): ExportedType => exportCType(table, base);
  switch (type.kind) {
    case "void":
      return VOID;
    case "integer": {
      const reading = type === BOOL ? "Bool" : isChar(type) ? "Char" : type.signed ? "Signed" : "Unsigned";
      return { kind: "number", name: type.name, reading, size: type.size };
    }
    case "float": {
      const { name, size } = type;
      if (name.startsWith("vector")) return { kind: "vector", count: size, base: inner(U8) };
      const reading = name.startsWith("_Decimal") ? "Decimal" : realOf(type) === type ? "Float" : "Complex";
      return { kind: "number", name, reading, size };
    }
    case "pointer":
      return { kind: "pointer", size: type.size, base: inner(type.pointee) };
    case "array":
      return { kind: "array", count: type.count, base: inner(type.element) };
    case "qualified":
      return withQualifiers(
        inner(type.base),
        (type.qualifiers & CONST) !== 0,
        (type.qualifiers & VOLATILE) !== 0,
      );
    case "typedef":
      return inner(type.base);
    case "enum":
      return inner(type.underlying);
    case "function":
      return {
        kind: "function",
        result: inner(type.result),
        parameters: type.parameters.map((parameter) => ({ name: "", type: inner(parameter) })),
        isVariadic: type.isVariadic,
        abi: type.convention === "unknown" ? "Other" : type.convention?.abi,
      };
    case "record":
      if (type instanceof VectorType) return { kind: "vector", count: type.count, base: inner(type.lane) };
      return {
        kind: type.isUnion ? "union" : "struct",
        name: type.name.identifier,
        isAnonymous: true,
        size: type.size,
        isIncomplete: type.isIncomplete,
        fields: type.fields.map(({ name, type: fieldType, bitOffset, bitSize }) => ({
          name,
          type: inner(fieldType),
          bitOffset,
          bitSize,
        })),
      };
  }
}
