/** Makes the page of an entity: its C, in which each name says what it links to, and its facts. */
import type {
  Function as ModelFunction,
  Origin,
  StringLiteral,
} from "../../../generated/typescript/model.ts";
import { displayName } from "../../binary/demangle.ts";
import { DefinitionWriter } from "../../c/header/definitions.ts";
import type { DeclaredType } from "../../c/header/order.ts";
import { declaredType, declareSymbol, symbolComment } from "../../c/header/symbols.ts";
import { type Linked, linkedPath } from "../../c/names/paths.ts";
import { commentLines } from "../../c/tree/literals.ts";
import { Markup, type Span } from "../../c/tree/markup.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import type { CType, RecordType } from "../../c/tree/types.ts";
import type { FieldAccess } from "../../decompile/evidence/find-accesses.ts";
import type { DecompiledFunction } from "../../decompile/index.ts";
import { RecordShapes } from "../../draw/byte-map/record-shapes.ts";
import { printable, shorten } from "../../draw/text.ts";
import type { Program } from "../../machine/program.ts";
import { InitialiserPrinter } from "../../query/initialisers.ts";
import { formatAddress, fromMetaAddress, metaAddressBits } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import { findAt, pathOf } from "../../tree/index.ts";
import { type Listing, type MarkRole, packMarks } from "../content/listing.ts";
import type { Layout, Page } from "../content/page.ts";
import { makePlace, type Place, within } from "../content/place.ts";
import { kindOfSymbol, kindOfType, Links } from "./links.ts";
import { rolesOf } from "./roles.ts";
import { placeOfLiteral, placesOfLiterals, spellLiteral } from "./strings.ts";
import { fieldsUnderAssignments, fieldsUnderWideStores } from "./wide-stores.ts";

export const ORIGINS: Record<Origin, string> = {
  Invalid: "",
  User: "defined by the user",
  DebugInfo: "from debug info or symbols",
  Library: "from the C library's headers",
  Inferred: "recovered from the code",
};
const LONGEST_TITLE = 80;

interface MarkedText {
  readonly text: string;
  readonly spans: readonly Span[];
}

/** The evidence for a name, for as long as that is the name. */
export function nameReasonOf(entity: unknown): string | undefined {
  const { name, inferredName, nameReason } = (entity ?? {}) as Partial<ModelFunction>;
  return nameReason && name === inferredName ? printable(nameReason) : undefined;
}

/** Like a `TypeTable`, it lasts only until the model changes. */
export class PageWriter {
  readonly links: Links;
  readonly #valueTypes = new Map<string, CType | undefined>();
  #literals: ReadonlyMap<string, Place> | undefined;

  /** With no `program`, variables have no values, and strings no links. */
  constructor(
    readonly table: TypeTable,
    private readonly program: Program | undefined,
  ) {
    this.links = new Links(table);
  }

  ofType(type: DeclaredType): Page {
    const definition = present(this.table.definitionOf(type));
    const { identifier, identity } = type.name;
    return {
      kind: kindOfType(type),
      place: makePlace(kindOfType(type), identifier),
      path: identity,
      name: printable(definition.name) || identifier,
      size: type.size,
      notes: [ORIGINS[definition.origin]],
      reason: nameReasonOf(definition),
      layout: type.resolved.kind === "record" ? this.#layout(type.resolved) : undefined,
      // Forward declarations of what it uses come before its own.
      ...this.#declaration(identity, (writer) => writer.all().at(-1) ?? "", type),
    };
  }

  /** A function with a `body` needs `accesses` if it `hasWideStore`. */
  ofSymbol(symbol: Linked, body?: DecompiledFunction, accesses?: readonly FieldAccess[]): Page {
    const { table } = this;
    const common = {
      kind: kindOfSymbol(symbol),
      place: this.links.ofSymbol(symbol),
      path: linkedPath(symbol),
      name: printable("origin" in symbol ? symbol.name : displayName(symbol.name)) || table.names.of(symbol),
      reason: nameReasonOf(symbol),
      ...(body ? this.#body(symbol as ModelFunction, body, accesses) : this.#declarationOf(symbol)),
    };
    if (!("origin" in symbol)) {
      const notes = [symbol.symbolVersion ? `imported, ${printable(symbol.symbolVersion)}` : "imported"];
      return { ...common, size: 0, notes };
    }
    const notes = [symbol.exportedNames.length > 0 ? "exported" : "", printable(symbol.linkageName)];
    const [address, size] =
      "entry" in symbol
        ? [symbol.address, symbol.codeRanges.slice().reduce((sum, range) => sum + range.size, 0)]
        : [metaAddressBits(symbol.address), Number(symbol.size) || declaredType(table, symbol).size];
    return { ...common, address: formatAddress(address), size, notes: notes.filter(Boolean) };
  }

  ofString(literal: StringLiteral): Page {
    const text = spellLiteral(present(this.program), literal);
    const spans = [{ start: 0, end: text.length, kind: "literal", identity: "" } as const];
    return {
      kind: "string",
      place: placeOfLiteral(literal),
      path: pathOf(literal),
      name: shorten(text, LONGEST_TITLE),
      address: formatAddress(metaAddressBits(literal.address)),
      size: literal.size,
      notes: literal.characterSize === 2 ? ["UTF-16"] : [],
      ...this.#listing({ text, spans }, ["declaration"]),
    };
  }

  /** For bytes of which the model knows nothing. */
  ofAddress(bits: bigint): Page {
    const address = formatAddress(bits);
    const text = `// No function, variable or string is known at ${address}.`;
    return {
      kind: "address",
      place: makePlace("address", address),
      path: undefined,
      name: address,
      address,
      size: 0,
      notes: [this.table.model.segmentAt(bits)?.isExecutable ? "in executable memory" : "in data"],
      ...this.#listing({ text, spans: [{ start: 0, end: text.length, kind: "comment", identity: "" }] }, [
        "mention",
      ]),
    };
  }

  /** Where a string literal with this spelling leads. */
  linkOfLiteral(text: string): Place | undefined {
    this.#literals ??= this.program && placesOfLiterals(this.program);
    return this.#literals?.get(text);
  }

  #linkOf({ kind, identity }: Span, text: string): Place | undefined {
    if (kind === "literal" && text.endsWith('"')) return this.linkOfLiteral(text);
    const link = kind === "local" || identity === "" ? undefined : this.links.to(identity);
    return link !== undefined && kind === "literal" ? within(link, text) : link;
  }

  #listing({ text, spans }: MarkedText, roles: readonly MarkRole[]): Listing {
    const marks = spans.map((span, index) => {
      const { start, end, kind } = span;
      return {
        start,
        end,
        style: kind,
        role: roles[index],
        link: this.#linkOf(span, text.slice(start, end)),
      };
    });
    return { text, ...packMarks(marks) };
  }

  #body({ entry }: ModelFunction, body: DecompiledFunction, accesses?: readonly FieldAccess[]): Listing {
    const start = fromMetaAddress(entry);
    const typeOf = (path: string) => this.#typeAt(path);
    const covered = [
      ...fieldsUnderWideStores(this.table, body, accesses ?? []),
      ...fieldsUnderAssignments(body, typeOf),
    ];
    return {
      ...this.#listing(body, rolesOf(body, typeOf)),
      offsets: body.lineAddresses.map((address) => (address === undefined ? null : address - start)),
      covered: covered.map(({ start, end, identity }) => [start, end, this.links.to(identity) ?? ""]),
    };
  }

  /** That of a variable or a field. */
  #typeAt(path: string): CType | undefined {
    if (!this.#valueTypes.has(path)) {
      const { table } = this;
      const found = path === "" ? undefined : (findAt(table.model, path) as Linked | undefined);
      this.#valueTypes.set(path, found && "type" in found ? declaredType(table, found) : undefined);
    }
    return this.#valueTypes.get(path);
  }

  #declarationOf(symbol: Linked): Listing {
    const { table, program } = this;
    return this.#declaration(linkedPath(symbol), ({ spelling }) => {
      const { mark } = spelling;
      const comment = symbolComment(table, symbol);
      const text =
        program && "size" in symbol
          ? new InitialiserPrinter(program, table, mark).definition(symbol)
          : declareSymbol(table, symbol, spelling);
      return [...(comment ? commentLines(comment) : []).map((line) => mark("comment", line)), text].join(
        "\n",
      );
    });
  }

  /** `own` is the path of what `write` declares, and `type` is that thing if it is a type. */
  #declaration(own: string, write: (writer: DefinitionWriter) => string, type?: DeclaredType): Listing {
    const markup = new Markup();
    const sequence = type ? [type] : [];
    const order = {
      sequence,
      mentioned: new Set(sequence),
      forwarded: new Set<never>(),
      foreignPointers: new Set<never>(),
    };
    const marked = markup.finish(write(new DefinitionWriter(this.table, order, markup.mark)));
    const roleOf = ({ kind, identity }: Span): MarkRole => {
      if (kind === "field") return type ? "declaration" : "write";
      if (identity !== "" && this.links.to(identity) === this.links.to(own)) return "declaration";
      return kind === "function" || kind === "global" ? "address" : "mention";
    };
    return this.#listing(marked, marked.spans.map(roleOf));
  }

  #layout(record: RecordType): Layout {
    const shapes = new RecordShapes(this.table);
    shapes.indexOf(record);
    return {
      shapes: shapes.all(),
      members: shapes.fields.map(({ identity }) => ({
        link: this.links.to(identity) ?? "",
        reason: nameReasonOf(identity && findAt(this.table.model, identity)),
      })),
    };
  }
}
