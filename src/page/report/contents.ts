/** Gathers what the report shows: every entity with its C, in which each name says what it links to. */
import type { Origin, TypeDefinition } from "../../../generated/typescript/model.ts";
import { displayName } from "../../binary/demangle.ts";
import { DefinitionWriter } from "../../c/header/definitions.ts";
import type { DeclaredType } from "../../c/header/order.ts";
import { declaredType, declareSymbol, symbolComment } from "../../c/header/symbols.ts";
import { importCopiedTo } from "../../c/names/index.ts";
import { definitionPath, type Linked, linkedPath } from "../../c/names/paths.ts";
import { Markup, type Span } from "../../c/tree/markup.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import type { CType } from "../../c/tree/types.ts";
import type { FieldAccess } from "../../decompile/evidence/find-accesses.ts";
import type { DecompiledFunction } from "../../decompile/index.ts";
import { RecordShapes } from "../../draw/byte-map/record-shapes.ts";
import { counted, printable } from "../../draw/text.ts";
import { formatAddress, fromMetaAddress, metaAddressBits } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import {
  type LinkTarget,
  type Listing,
  type MarkRole,
  NO_TARGET,
  packMarks,
  type ReportData,
  type ReportEntity,
} from "./data.ts";
import { rolesOf } from "./roles.ts";
import { fieldsUnderCasts } from "./wide-stores.ts";

const ORIGINS: Record<Origin, string> = {
  Invalid: "",
  User: "defined by the user",
  DebugInfo: "from debug info or symbols",
  Library: "from the C library's headers",
  Inferred: "recovered from the code",
};

/** A function's C, with its accesses to fields if it `storesThroughCast`. */
type Body = DecompiledFunction & { readonly accesses?: readonly FieldAccess[] | undefined };

interface MarkedText {
  readonly text: string;
  readonly spans: readonly Span[];
}

/** The type whose page stands for a definition: `typedef struct x x` leads straight to the struct. */
function subjectOf(table: TypeTable, definition: TypeDefinition): DeclaredType | undefined {
  const type = table.defined(definition);
  if (type.kind !== "typedef") return type.kind === "record" || type.kind === "enum" ? type : undefined;
  const { base } = type;
  const isAlias =
    (base.kind === "record" || base.kind === "enum") && base.name.identifier === type.name.identifier;
  return isAlias ? base : type;
}

class Contents {
  private readonly shapes: RecordShapes;
  private readonly types: DeclaredType[];
  private readonly symbols: Linked[];
  private readonly targets = new Map<string, LinkTarget>();
  /** Those of variables and fields, by path. */
  private readonly valueTypes = new Map<string, CType>();

  constructor(private readonly table: TypeTable) {
    const { model } = table;
    const subjects = new Map(model.typeDefinitions.map((each) => [each, subjectOf(table, each)]));
    const declared = [...new Set(subjects.values())].filter((type) => type !== undefined);
    this.shapes = new RecordShapes(table);
    for (const type of declared) if (type.kind === "record") this.shapes.indexOf(type);
    this.shapes.all();
    this.types = [...this.shapes.records, ...declared.filter(({ kind }) => kind !== "record")];
    // All code reaches a copied import through its copy, which stands for both.
    const copied = new Set(model.globalVariables.map((variable) => importCopiedTo(model, variable)));
    this.symbols = [
      ...model.functions,
      ...model.importedDynamicFunctions,
      ...model.globalVariables,
      ...model.importedVariables.filter((variable) => !copied.has(variable)),
    ];

    const positions = new Map<DeclaredType | undefined, LinkTarget>(
      this.types.map((type, position) => [type, position]),
    );
    for (const [definition, type] of subjects)
      this.targets.set(definitionPath(definition), positions.get(type) ?? NO_TARGET);
    for (const [position, symbol] of this.symbols.entries()) {
      this.targets.set(linkedPath(symbol), this.types.length + position);
      if (!("prototype" in symbol)) this.valueTypes.set(linkedPath(symbol), declaredType(table, symbol));
    }
    // A base class's fields also appear in the classes that it is dissolved in. Links go to its own.
    const firstMember = this.types.length + this.symbols.length;
    for (const [index, { members }] of this.shapes.all().entries())
      for (const { id } of members) {
        const { identity, type } = this.shapes.fields[id];
        if (identity.startsWith(`${this.types[index].name.identity}/`))
          this.targets.set(identity, firstMember + id);
        this.valueTypes.set(identity, type);
      }
  }

  gather(bodies: readonly Body[]): Pick<ReportData, "entities" | "shapes" | "inherited"> {
    const firstMember = this.types.length + this.symbols.length;
    const inherited = this.shapes.fields.flatMap(({ identity }, id): [number, LinkTarget][] => {
      const target = this.targets.get(identity) ?? firstMember + id;
      return target === firstMember + id ? [] : [[id, target]];
    });
    const entities = [
      ...this.types.map((type) => this.typeEntity(type)),
      ...this.symbols.map((symbol, position) => this.symbolEntity(symbol, bodies.at(position))),
    ];
    return { entities, shapes: this.shapes.all(), inherited };
  }

  private code({ text, spans }: MarkedText, roles: readonly MarkRole[]): Listing {
    const marks = spans.map(({ start, end, kind, identity }, index) => {
      const target = kind === "local" ? undefined : this.targets.get(identity);
      return { start, end, style: kind, role: roles[index], target: target ?? NO_TARGET };
    });
    return { text, marks: packMarks(marks) };
  }

  /** `own` is the path of what `write` declares, and `type` is that thing if it is a type. */
  private declaration(
    own: string,
    write: (writer: DefinitionWriter) => string,
    type?: DeclaredType,
  ): Listing {
    const markup = new Markup();
    const sequence = type ? [type] : [];
    const order = {
      sequence,
      mentioned: new Set(sequence),
      forwarded: new Set<never>(),
      foreignPointers: new Set<never>(),
    };
    const marked = markup.finish(write(new DefinitionWriter(this.table, order, markup.mark)));
    const declares = ({ kind, identity }: Span) =>
      kind === "field" || this.targets.get(identity) === this.targets.get(own);
    return this.code(
      marked,
      marked.spans.map((span) => (declares(span) ? "declaration" : "mention")),
    );
  }

  private typeEntity(type: DeclaredType): ReportEntity {
    const { name, origin } = present(this.table.definitionOf(type));
    const { identifier, identity } = type.name;
    return {
      kind: type.kind === "record" ? (type.isUnion ? "union" : "struct") : type.kind,
      identifier,
      name: printable(name) || identifier,
      size: type.size,
      shape: type.resolved.kind === "record" ? this.shapes.indexOf(type.resolved) : undefined,
      notes: [ORIGINS[origin]],
      // Forward declarations of what it uses come before its own.
      ...this.declaration(identity, (writer) => writer.all().at(-1) ?? "", type),
    };
  }

  private symbolEntity(symbol: Linked, body: Body | undefined): ReportEntity {
    const { table } = this;
    const identifier = table.names.of(symbol);
    const declare = (writer: DefinitionWriter): string =>
      writer.commented(symbolComment(table, symbol), "", declareSymbol(table, symbol, writer.spelling));
    const common = {
      identifier,
      name: printable("origin" in symbol ? symbol.name : displayName(symbol.name)) || identifier,
      ...(body
        ? this.code(
            body,
            rolesOf(body, (path) => this.valueTypes.get(path)),
          )
        : this.declaration(linkedPath(symbol), declare)),
    };
    if (!("origin" in symbol)) {
      const notes = [symbol.symbolVersion ? `imported, ${printable(symbol.symbolVersion)}` : "imported"];
      return { ...common, kind: "prototype" in symbol ? "import" : "variable", size: 0, notes };
    }
    const notes = [symbol.exportedNames.length > 0 ? "exported" : "", printable(symbol.linkageName)].filter(
      Boolean,
    );
    if (!("entry" in symbol)) {
      const size = Number(symbol.size) || declaredType(table, symbol).size;
      return {
        ...common,
        kind: "variable",
        address: formatAddress(metaAddressBits(symbol.address)),
        size,
        notes,
      };
    }
    const entry = fromMetaAddress(symbol.entry);
    return {
      ...common,
      kind: "function",
      address: formatAddress(symbol.address),
      size: symbol.codeRanges.slice().reduce((sum, { size }) => sum + size, 0),
      notes,
      offsets: body?.lineAddresses.map((address) => (address === undefined ? null : address - entry)),
      covered:
        body?.accesses &&
        fieldsUnderCasts(table, body, body.accesses).flatMap(({ start, end, identity }) => {
          const target = this.targets.get(identity);
          return target === undefined ? [] : [[start, end, target] as const];
        }),
    };
  }
}

/** `bodies` has the C of each of the model's functions, in order; or is undefined if the code cannot be lifted. */
export function gatherReport(table: TypeTable, bodies: readonly Body[] | undefined): ReportData {
  const { binaries, architecture, importedLibraries } = table.model;
  const file = binaries.at(0);
  return {
    name: printable(file?.name ?? "binary"),
    facts: [
      ["Architecture", architecture],
      ["Size", counted(Number(file?.size ?? 0), "byte")],
      ["SHA-256", printable(file?.hash ?? "")],
      ["Libraries", printable([...importedLibraries].join(", "))],
    ],
    notice: bodies
      ? undefined
      : `Osteon cannot lift ${architecture} code, so this report has only types and prototypes.`,
    ...new Contents(table).gather(bodies ?? []),
  };
}
