/** From specifiers and declarators to the model's types. */
import {
  Argument,
  CABIFunctionDefinition,
  StructDefinition,
  StructField,
  type Type,
  type TypeDefinition,
  TypedefDefinition,
} from "../../../generated/typescript/model.ts";
import { arrayOf, definedAs, pointerTo, primitive } from "../../../mixins/base/types.ts";
import { didYouMean } from "../../support/suggest.ts";
import {
  askedAlignments,
  makesVector,
  numberIn,
  refuseMisplaced,
  refuseUnsupported,
  withAttribute,
} from "./attributes.ts";
import { keywordPrimitive, namedPrimitive, standardTypedef } from "./built-in-types.ts";
import { evaluate } from "./constants.ts";
import { applyConventions, type SpelledPrototype } from "./conventions.ts";
import { toolType } from "./dialects.ts";
import { ATOMIC_SPECIFIER, ENUM_PREFIX, type Note } from "./extensions.ts";
import type { DeclarationReader } from "./reader.ts";
import { childOf, DeclarationError, declaratorsOf, type SyntaxNode } from "./syntax.ts";

/** One declarator of a declaration. */
export interface Declarator {
  readonly node: SyntaxNode;
  /** Empty if it has none. */
  readonly name: string;
  readonly type: Type;
  /** The text of the type that the declaration starts with, if that is one word. */
  readonly specifier: string;
  /** The attributes that apply to it, in the order in which gcc applies them. */
  readonly notes: readonly Note[];
  /** The expression after the colon of a bit-field. */
  readonly width: SyntaxNode | undefined;
}

/** Where a struct, union or enum without a tag is being defined. */
export interface Setting {
  readonly anchor: string;
  /** The definition that the model has there now. */
  readonly previous?: TypeDefinition | undefined;
  /** Whether that one is the place's alone, and so may be changed. */
  readonly isOwned?: boolean | undefined;
}

const LARGEST_TYPE = 2n ** 48n;
const IDENTIFIERS = new Set(["identifier", "field_identifier", "type_identifier", "primitive_type"]);
const INNER_DECLARATOR = /declarator$|identifier$|^primitive_type$/;

function innerDeclarator(node: SyntaxNode): SyntaxNode | undefined {
  const isParenthesised = node.type.endsWith("parenthesized_declarator");
  return isParenthesised
    ? node.children.find(({ type }) => INNER_DECLARATOR.test(type))
    : childOf(node, "declarator");
}

/** The identifier in the midst of a declarator. */
export function nameIn(declarator: SyntaxNode | undefined): SyntaxNode | undefined {
  let inner = declarator;
  while (inner !== undefined && !IDENTIFIERS.has(inner.type)) inner = innerDeclarator(inner);
  return inner;
}

/** Reads a declaration of any kind. One without declarators gives its bare type, unnamed. */
export function readDeclaration(reader: DeclarationReader, node: SyntaxNode, setting: Setting): Declarator[] {
  const { source } = reader;
  const specifier = childOf(node, "type");
  if (specifier === undefined) throw new DeclarationError(node, "a declaration must start with a type");
  const base = qualify(reader, readSpecifier(reader, specifier, setting), node);
  if (specifier.type === "sized_type_specifier") qualify(reader, base, specifier);
  const word = specifier.children.length === 0 ? source.textOf(specifier) : "";
  const declarators = declaratorsOf(node);
  const shared = source.takeNotes(node.start, declarators.length > 0 ? specifier.end : node.end);
  refuseUnsupported(reader, shared);
  const isTagged = /^(struct|union|enum)_/.test(specifier.type);
  refuseMisplaced(
    shared.filter(
      ({ start, isStandard }) =>
        start > specifier.start && (isStandard || (isTagged && start < specifier.end)),
    ),
  );
  // A mode is the declared thing's, which may be a pointer.
  const isMode = ({ name }: Note): boolean => name === "mode" && declarators.length > 0;
  const type = withAttributes(
    reader,
    base,
    shared.filter((note) => !isMode(note)),
  );
  if (declarators.length === 0)
    return [
      { node, name: "", type, specifier: word, notes: shared, width: childWidth(node.children.at(-1)) },
    ];
  return declarators.map((declarator) => {
    const next = node.children[node.children.indexOf(declarator) + 1];
    const width = childWidth(next);
    const name = nameIn(declarator);
    const after = source.takeNotes((width ?? declarator).end, (width ?? declarator).end);
    const start = withAttributes(reader, type.clone(), after.filter(makesVector));
    const prototypes: SpelledPrototype[] = [];
    const full = applyDeclarator(
      reader,
      declarator,
      start,
      node.type === "parameter_declaration",
      prototypes,
    );
    const within = source.takeNotes(declarator.start, (width ?? declarator).end);
    const own = [...within, ...after];
    refuseUnsupported(reader, own);
    applyConventions(reader, prototypes, [...shared, ...own]);
    // After a `*`, an alignment is that pointer type's, which only a typedef can lower or point to.
    const isOnType = (note: Note): boolean =>
      note.start > declarator.start &&
      note.start < (name ?? declarator).start &&
      (/^\W*\*/.test(source.excerpt(note.start)) ||
        askedAlignments(reader, [note]).some((asked) => asked < reader.alignments.of(full)));
    refuseMisplaced(within.filter(isOnType));
    return {
      node: declarator,
      name: name === undefined ? "" : source.textOf(name),
      type: withAttributes(reader, full, [
        ...shared.filter(isMode),
        ...within,
        ...after.filter((note) => !makesVector(note)),
      ]),
      specifier: word,
      notes: [...own, ...shared],
      width,
    };
  });
}

function childWidth(node: SyntaxNode | undefined): SyntaxNode | undefined {
  return node?.type === "bitfield_clause" ? node.children[0] : undefined;
}

function qualify(reader: DeclarationReader, type: Type, owner: SyntaxNode): Type {
  for (const child of owner.children) {
    const word = child.type === "type_qualifier" ? reader.source.textOf(child) : "";
    if (word === "const") type.isConst = true;
    if (word === "volatile") type.isVolatile = true;
    if (word === "_Atomic") type.isAtomic = true;
  }
  return type;
}

function withAttributes(reader: DeclarationReader, type: Type, notes: readonly Note[]): Type {
  return notes.reduce(
    (result, note) =>
      note.name === "bitint" ? bitInteger(reader, result, note) : withAttribute(reader, result, note),
    type,
  );
}

/** `_BitInt(N)`, which was read as `int`, is the integer that holds it or, past 64 bits, a struct of words. */
function bitInteger(reader: DeclarationReader, type: Type, note: Note): Type {
  const { scope, editor } = reader;
  const bits = numberIn(reader, note);
  const most = reader.dataModel.widestBitInt;
  if (bits < 1 || bits > most)
    throw new DeclarationError(note.start, `a _BitInt has 1 to ${most} bits, not ${bits}`);
  if (bits <= 64) return Object.assign(type, { size: 2 ** Math.ceil(Math.log2(Math.ceil(bits / 8))) });
  const name = `bit_int_${bits}`;
  const words = arrayOf(primitive("Unsigned", 8), Math.ceil(bits / 64));
  const fields = [new StructField({ name: "words", type: words })];
  const struct =
    scope.tags.get(name) ??
    editor.define(new StructDefinition({ name, size: words.byteSize(), fields }), `struct ${name}`);
  scope.tags.set(name, struct);
  const { isConst, isVolatile, isAtomic } = type;
  return Object.assign(definedAs(struct), { isConst, isVolatile, isAtomic });
}

function readSpecifier(reader: DeclarationReader, node: SyntaxNode, setting: Setting): Type {
  const { source } = reader;
  if (node.type.endsWith("_specifier") && /^(struct|union|enum)/.test(node.type))
    return definedAs(reader.readTagged(node, setting));
  if (source.textOf(node).startsWith(ENUM_PREFIX)) {
    const children = [{ ...node, field: "name", start: node.start + ENUM_PREFIX.length }];
    return definedAs(reader.readTagged({ ...node, type: "enum_specifier", children }, setting));
  }
  if (node.type === "macro_type_specifier") {
    const [macro, operand] = node.children;
    const name = source.textOf(macro);
    const bits = /^pointer(32|64)_t$/.exec(name)?.[1];
    if (bits === undefined && name !== ATOMIC_SPECIFIER && !/^_*typeof_*$/.test(name))
      throw new DeclarationError(node, `unknown macro "${name}"; define it or include its header`);
    const [{ type }] = readDeclaration(reader, operand, { anchor: setting.anchor });
    if (name === ATOMIC_SPECIFIER) type.isAtomic = true;
    return bits === undefined ? type : pointerTo(type, Number(bits) / 8);
  }
  const words = source
    .textOf(node)
    .split(/\s+/)
    .filter((word) => !/^(const|volatile|_Atomic)$/.test(word));
  const type =
    keywordPrimitive(words, reader.dataModel) ??
    (words.length === 1 ? typeNamed(reader, words[0]) : undefined);
  if (type !== undefined) return type;
  if (words.length > 1) throw new DeclarationError(node, `"${words.join(" ")}" is not a type`);
  // As in C++, and in what IDA and Ghidra export, a tag alone names its type.
  const tagged = reader.scope.tags.get(words[0]);
  const implied = tagged ? definedAs(tagged) : toolType(words[0], reader.dataModel);
  if (implied !== undefined) return implied;
  const known = reader.loadLibrary(words[0], false) ?? reader.loadLibrary(words[0], true);
  if (known !== undefined) return definedAs(known);
  const hint = didYouMean(words[0], [...COMMON_TYPES, ...reader.scope.typeNames.keys()]);
  throw new DeclarationError(node, `unknown type "${words[0]}"${hint}`);
}

const COMMON_TYPES = [
  "int",
  "char",
  "void",
  "long",
  "short",
  "unsigned",
  "float",
  "double",
  "size_t",
  "uint8_t",
  "uint16_t",
  "uint32_t",
  "uint64_t",
];

/** The type that an identifier names, if any. */
export function typeNamed(reader: DeclarationReader, name: string): Type | undefined {
  const { scope } = reader;
  const builtIn = scope.typeNames.has(name) ? undefined : namedPrimitive(name, reader.dataModel);
  if (builtIn !== undefined) return builtIn;
  if (!scope.typeNames.has(name)) reader.loadSystem(name);
  const underlyingType = scope.typeNames.has(name)
    ? undefined
    : (standardTypedef(name, reader.dataModel) ?? argumentList(reader, name));
  if (underlyingType !== undefined)
    scope.typeNames.set(
      name,
      reader.editor.define(new TypedefDefinition({ name, underlyingType }), `typedef ${name}`),
    );
  const definition = scope.typeNames.get(name);
  return definition && definedAs(definition);
}

/** The compiler's own `va_list`, whose inside is of no interest here. */
function argumentList({ dataModel, editor }: DeclarationReader, name: string): Type | undefined {
  if (name !== "__builtin_va_list" && name !== "va_list") return undefined;
  const { argumentList: list, pointerSize } = dataModel;
  if (list === undefined) return pointerTo(primitive("Char", 1), pointerSize);
  const state = definedAs(
    editor.define(
      new StructDefinition({ name: `${name}_state`, size: BigInt(list.size), alignment: pointerSize }),
      `struct ${name}`,
    ),
  );
  return list.isArray ? arrayOf(state, 1) : state;
}

/** The length of a parameter's own array says nothing, and need not be a constant. It adds to `prototypes`. */
function applyDeclarator(
  reader: DeclarationReader,
  declarator: SyntaxNode,
  base: Type,
  isParameter: boolean,
  prototypes: SpelledPrototype[],
): Type {
  let type = base;
  for (let node: SyntaxNode | undefined = declarator; node !== undefined; node = innerDeclarator(node)) {
    if (node.type.endsWith("pointer_declarator")) {
      const isShort = node.children.some((child) => child.type === "ms_pointer_modifier");
      type = qualify(reader, pointerTo(type, isShort ? 4 : reader.dataModel.pointerSize), node);
    } else if (node.type.endsWith("array_declarator"))
      type = readArray(
        reader,
        node,
        type,
        isParameter && innerDeclarator(node)?.type.endsWith("declarator") !== true,
      );
    else if (node.type.endsWith("function_declarator")) {
      const prototype = readPrototype(reader, node, type);
      prototypes.push({ node, prototype });
      type = definedAs(prototype);
    }
  }
  return type;
}

function readArray(
  reader: DeclarationReader,
  node: SyntaxNode,
  element: Type,
  isVariableLength: boolean,
): Type {
  const size = childOf(node, "size");
  reader.requireComplete(element, node, "an array's element");
  const count = size === undefined || isVariableLength ? 0n : evaluate(size, reader).value;
  if (count < 0n) throw new DeclarationError(node, `an array cannot have ${count} elements`);
  if (count * element.byteSize() > LARGEST_TYPE || count > LARGEST_TYPE)
    throw new DeclarationError(node, "the array is larger than the limit of 2^48 bytes");
  const array = arrayOf(element, count);
  if (Number(element.byteSize()) % reader.alignments.of(array) !== 0)
    throw new DeclarationError(node, "the size of an array's element must be a multiple of its alignment");
  return array;
}

function readPrototype(reader: DeclarationReader, node: SyntaxNode, result: Type): CABIFunctionDefinition {
  const { model } = reader;
  const resolved = result.resolved();
  if ((resolved?.kind === "ArrayType" && !resolved.isVector) || resolved?.kind === "CABIFunctionDefinition")
    throw new DeclarationError(node, "a function cannot return an array or a function");
  const list = childOf(node, "parameters")?.children ?? [];
  const parameters = list.flatMap((parameter) => {
    if (parameter.type === "variadic_parameter") return [];
    if (parameter.type !== "parameter_declaration")
      return [{ node: parameter, name: "", type: readSpecifier(reader, parameter, { anchor: "parameter" }) }];
    return readDeclaration(reader, parameter, { anchor: "parameter" });
  });
  const isVoid = (type: Type): boolean => {
    const inner = type.resolved();
    return inner?.kind === "PrimitiveType" && inner.primitiveKind === "Void";
  };
  if (list.length === 1 && parameters[0]?.name === "" && isVoid(parameters[0].type)) parameters.pop();
  const stray = parameters.find(({ type }) => isVoid(type));
  if (stray !== undefined) throw new DeclarationError(stray.node, "a parameter cannot be void");
  return new CABIFunctionDefinition({
    abi: model.defaultAbi,
    returnType: result.kind === "PrimitiveType" && isVoid(result) ? undefined : result,
    arguments: parameters.map(
      ({ name, type }, index) =>
        new Argument({ index, name, type: decayed(type, reader.dataModel.pointerSize) }),
    ),
    isVariadic: list.length === 0 || list.some(({ type }) => type === "variadic_parameter"),
  });
}

/** A parameter declared as an array or a function is a pointer. */
function decayed(type: Type, pointerSize: number): Type {
  const resolved = type.resolved();
  if (resolved?.kind === "CABIFunctionDefinition") return pointerTo(type, pointerSize);
  if (resolved?.kind !== "ArrayType" || resolved.isVector || resolved.elementType === undefined) return type;
  const element = resolved.elementType.clone();
  element.isConst ||= type.isConst;
  return pointerTo(element, pointerSize);
}
