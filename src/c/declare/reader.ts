/** The state of reading one header, and its top-level declarations. */

import type { Binary, Type, TypeDefinition } from "../../../generated/typescript/model.ts";
import { definitionUnder } from "../../../mixins/base/types.ts";
import { Alignments } from "../../abi/alignment.ts";
import type { DataModel } from "../../abi/data-model.ts";
import type { Image } from "../../binary/image.ts";
import { importSystemType } from "../../debug/library/system-types.ts";
import { present } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import { TypeTable } from "../tree/type-table.ts";
import { refuseMisplaced } from "./attributes.ts";
import type { ConstantScope, IntegerFormat } from "./constants.ts";
import { DeclarationEditor, mergeComment } from "./editor.ts";
import type { Note } from "./extensions.ts";
import { FileScope } from "./scope.ts";
import { HeaderSource } from "./source.ts";
import { attachSymbol } from "./symbols.ts";
import {
  childOf,
  DEEPEST,
  DeclarationError,
  declaratorsOf,
  type SyntaxNode,
  type TopLevel,
} from "./syntax.ts";
import { SystemHeaders } from "./system-headers.ts";
import { readTagged } from "./tags.ts";
import { nameIn, readDeclaration, type Setting, typeNamed } from "./type-reader.ts";
import { readTypedef } from "./typedefs.ts";

const STARTS_DECLARATION = /^(struct|union|enum|typedef|extern|void|char|short|int|long|unsigned|\w+_t)\b/;

export class DeclarationReader implements ConstantScope {
  readonly table: TypeTable;
  readonly scope: FileScope;
  readonly editor: DeclarationEditor;
  readonly dataModel: DataModel;
  readonly warnings: string[] = [];
  /** What this header has defined, and where. */
  readonly defined = new Map<TypeDefinition, number>();
  /** The records whose bodies are being read. */
  readonly open = new Set<TypeDefinition>();
  readonly alignments: Alignments;
  /** The primitives that it declared unaligned, as our own header does `uint128_t`. */
  readonly unaligned = new Set<string>();
  private readonly system: SystemHeaders;
  private systemDepth = 0;

  constructor(
    readonly model: Binary,
    public source: HeaderSource,
    /** Whether mentioning an unknown `struct x` declares it, as in C, or is an error. */
    readonly mayDeclareTags: boolean,
    /** The binary, whose system's types need no header. */
    private readonly image?: () => Image | undefined,
  ) {
    this.table = new TypeTable(model);
    this.scope = new FileScope(this.table);
    this.editor = new DeclarationEditor(model, this.table);
    this.dataModel = this.table.dataModel;
    this.alignments = new Alignments(this.dataModel);
    this.system = new SystemHeaders(source, model);
  }

  warn(node: SyntaxNode, message: string): void {
    if (!this.source.isSystem(node)) this.warnings.push(`${this.source.placeOf(node.start)}: ${message}`);
  }

  /** A type can define a record, whose members have types: this is where the grammar comes round. */
  readTagged(node: SyntaxNode, setting: Setting): TypeDefinition {
    return readTagged(this, node, setting);
  }

  read(declaration: TopLevel): void {
    const { source, editor } = this;
    const node = checked(declaration, source);
    const comment = source.commentOf(node);
    editor.position = node.start;
    if (node.type === "linkage_specification") {
      const body = childOf(node, "body") ?? node;
      for (const inner of body.type === "declaration_list" ? body.children : [body])
        this.read({ node: inner, fault: undefined });
    } else if (/^(struct|union|enum)_specifier$/.test(node.type)) {
      const definition = readTagged(this, node, { anchor: source.excerpt(node.start) });
      refuseMisplaced(source.takeNotes(node.start + 1, node.end, ({ isStandard }) => isStandard === true));
      editor.set(definition, "comment", mergeComment(definition.comment, comment));
    } else if (node.type === "type_definition") readTypedef(this, node, comment);
    else if (node.type === "declaration" || node.type === "function_definition") {
      const name = source.textOf(nameIn(declaratorsOf(node)[0]) ?? node);
      const symbol = this.scope.symbols.get(name);
      const previous = symbol && "type" in symbol ? definitionUnder(symbol.type) : undefined;
      for (const declared of readDeclaration(this, node, { anchor: name, previous }))
        attachSymbol(this, declared, comment);
    } else if (source.textOf(node) !== ";")
      throw new DeclarationError(node, `expected a declaration, but found "${source.excerpt(node.start)}"`);
  }

  /** Reads the system declaration that provides a name, if there is one that has not been read. */
  loadSystem(key: string): void {
    const declaration = this.system.take(key);
    if (declaration === undefined) return;
    const { position } = this.editor;
    const { node } = declaration;
    if (++this.systemDepth > 200)
      throw new DeclarationError(node, "types of system headers are nested more than 200 deep");
    const holdsVariables = node.type === "declaration";
    this.read(holdsVariables ? { ...declaration, node: childOf(node, "type") ?? node } : declaration);
    this.systemDepth--;
    this.editor.position = position;
  }

  /** Brings in a type that is known of the binary's system, as a last resort. */
  loadLibrary(name: string, isTag: boolean): TypeDefinition | undefined {
    const image = this.image?.();
    const added = image ? importSystemType(this.model, image, name, isTag) : [];
    this.editor.own(added);
    for (const definition of added) {
      const names = definition.kind === "TypedefDefinition" ? this.scope.typeNames : this.scope.tags;
      if (definition.name !== "" && !names.has(definition.name)) names.set(definition.name, definition);
    }
    return added[0];
  }

  requireComplete(type: Type, node: SyntaxNode, what: string): void {
    const resolved = type.resolved();
    const refuse = (cause: string): DeclarationError =>
      new DeclarationError(node, `${what} cannot be ${cause}`);
    if (resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Void") throw refuse("void");
    if (resolved?.kind === "CABIFunctionDefinition") throw refuse("a function, only a pointer to one");
    if (resolved === undefined || !("isIncomplete" in resolved)) return;
    if (this.open.has(resolved)) throw refuse("of the type that it is part of, only a pointer to that");
    if (resolved.isIncomplete) throw refuse(`the incomplete type "${resolved.name}"; define that first`);
  }

  typeIn(note: Note): Type {
    return this.inFragment(note, typeNameFragment(note.argument), (node) => this.readTypeName(node));
  }

  /** The type in a declaration made by `typeNameFragment`. */
  readTypeName(fragment: SyntaxNode): Type {
    const parameters = childOf(declaratorsOf(fragment)[0] ?? fragment, "parameters")?.children ?? [];
    const [declared] =
      parameters.length === 1
        ? readDeclaration(this, { ...parameters[0], type: "type_descriptor" }, { anchor: "type name" })
        : [];
    if (declared?.name !== "") throw new DeclarationError(fragment, "expected just a type, as in a cast");
    return declared.type;
  }

  /** Reads text that the grammar was kept from, with any fault reported at the note. */
  inFragment<Result>(note: Note, text: string, read: (node: SyntaxNode) => Result): Result {
    const outer = this.source;
    try {
      this.source = new HeaderSource(text, outer.fileName);
      return read(checked(this.source.declarations[0], this.source));
    } catch (error) {
      throw error instanceof DeclarationError ? new DeclarationError(note.start, error.message) : error;
    } finally {
      this.source = outer;
    }
  }

  constant(node: SyntaxNode): bigint {
    const name = this.source.textOf(node);
    if (!this.scope.constants.has(name)) this.loadSystem(name);
    const constant = this.scope.constants.get(name);
    if (constant === undefined)
      throw new DeclarationError(
        node,
        `unknown constant "${name}"${didYouMean(name, this.scope.constants.keys())}`,
      );
    return constant.value;
  }

  isTypeName(name: string): boolean {
    return typeNamed(this, name) !== undefined;
  }

  integerKind(type: Type): IntegerFormat | undefined {
    const outer = type.resolved();
    const resolved = outer?.kind === "EnumDefinition" ? outer.underlyingType?.resolved() : outer;
    if (
      resolved?.kind !== "PrimitiveType" ||
      /^(Void|Float|Quad|Complex|Decimal)$/.test(resolved.primitiveKind)
    )
      return undefined;
    return {
      size: resolved.size,
      isBool: resolved.primitiveKind === "Bool",
      signed:
        resolved.primitiveKind === "Signed" ||
        (resolved.primitiveKind === "Char" && this.dataModel.isCharSigned),
    };
  }

  measure(node: SyntaxNode): { size: number; alignment: number; integer: IntegerFormat | undefined } {
    const type =
      node.type === "identifier"
        ? present(typeNamed(this, this.source.textOf(node)))
        : readDeclaration(this, node, { anchor: "operand" })[0].type;
    this.requireComplete(type, node, "this operand");
    return {
      size: Number(type.byteSize()),
      alignment: this.alignments.of(type),
      integer: this.integerKind(type),
    };
  }
}

/** A declaration in which the grammar takes the text for a type name. */
export function typeNameFragment(text: string): string {
  return `void _(${text});`;
}

/** The declaration's node, if the grammar found no fault in it. */
export function checked({ node, fault }: TopLevel, source: HeaderSource): SyntaxNode {
  if (fault === undefined) return node;
  if (fault.isTooDeep)
    throw new DeclarationError(fault.at, `this is nested more than ${DEEPEST} levels deep`);
  const body = childOf(childOf(node, "type") ?? node, "body");
  if (body !== undefined && body.end <= fault.at && STARTS_DECLARATION.test(source.excerpt(body.end)))
    throw new DeclarationError(body.end - 1, 'expected ";" after "}"');
  const found = source.excerpt(fault.at);
  throw new DeclarationError(
    fault.at,
    fault.expected
      ? `expected "${fault.expected}"`
      : `syntax error at ${found === "" ? "the end" : `"${found}"`}`,
  );
}
