/** What the templates print, worked out from the resolved schema so that they need no logic. */
import { dirname, relative, sep } from "node:path";
import { fullDoc } from "../docs.ts";
import type {
  ResolvedAccessor,
  ResolvedEnum,
  ResolvedField,
  ResolvedLayer,
  ResolvedMixin,
  ResolvedStruct,
  ResolvedType,
  Typing,
} from "../resolved.ts";
import { PYTHON_KEYWORDS } from "./reserved.ts";
import type { ShippedMixins } from "./shipping.ts";
import { docString, stringLiteral } from "./text.ts";

export interface ClassView {
  readonly name: string;
  readonly bases: string;
  readonly doc: string;
  readonly fields?: readonly FieldView[];
  readonly accessors?: readonly AccessorView[];
}

interface FieldView {
  readonly name: string;
  readonly annotation: string;
  readonly wire: string;
  readonly doc: string;
}

type AccessorView = Omit<FieldView, "annotation"> & { readonly maker: string };

const BUILT_IN_ANNOTATIONS = {
  bool: "bool",
  string: "str",
  float: "float",
  integer: "int",
  scalar: "str",
  bytes: "_tree.Bytes",
  any: "_tree.FreeForm",
};

/** `prefix` is the module, with its dot, in which the schema's classes are found. */
function typeName(type: ResolvedType, prefix: string): string {
  return type.kind === "struct" || type.kind === "enum"
    ? prefix + type.names.python
    : BUILT_IN_ANNOTATIONS[type.kind];
}

/** What a map or a list of references gives, or a part of one. */
function readType({ shape, type, entry }: Typing, prefix: string): string {
  const name = typeName(type, prefix);
  if (entry) {
    const isSingle = ["scalar", "embedded", "polymorphic"].includes(entry.value.shape);
    const types = `${readType(entry.key, prefix)}, ${readType(entry.value, prefix)}`;
    return isSingle ? `_tree.Map[${types}]` : `_tree.MapOf[${types}, ${writtenType(entry.value, prefix)}]`;
  }
  if (shape === "keyed" || shape === "positional")
    return `_tree.${shape === "keyed" ? "Keyed" : ""}List[${name}]`;
  return shape === "references"
    ? `_tree.List[${name} | None]`
    : shape === "reference"
      ? `${name} | None`
      : name;
}

function writtenType({ shape, type, entry }: Typing, prefix: string): string {
  const name = typeName(type, prefix);
  if (entry) return `_tree.Pairs[${writtenType(entry.key, prefix)}, ${writtenType(entry.value, prefix)}]`;
  if (shape === "references") return `_tree.Many[${name} | None]`;
  return shape === "keyed" || shape === "positional" ? `_tree.Many[${name}]` : name;
}

/** The types that a field gives and that it takes. */
function annotation(field: ResolvedField, given: string, taken = given): string {
  const { shape, type, isConst } = field;
  if (shape === "map" || shape === "references")
    return `_tree.Narrowed[${readType(field, given)}, ${writtenType(field, taken)}]`;
  const mayBeUnset =
    field.isOptional || shape === "reference" || (shape === "polymorphic" && !field.isRequired);
  const [read, written] = [given, taken].map(
    (prefix) => typeName(type, prefix) + (mayBeUnset ? " | None" : ""),
  );
  if (shape === "keyed" || shape === "positional") {
    const list = shape === "keyed" ? "Keyed" : "Listed";
    return read === written ? `_tree.${list}[${read}]` : `_tree.${list}Of[${read}, ${written}]`;
  }
  if (read !== written) return `_tree.Narrowed[${read}, ${written}]`;
  return isConst || shape === "kind" ? `_typing.Final[${read}]` : read;
}

export function fieldView(field: ResolvedField, given: string, taken?: string): FieldView {
  return {
    name: field.names.python,
    annotation: annotation(field, given, taken),
    wire: stringLiteral(field.names.wire),
    doc: docString(fullDoc(field), 1),
  };
}

export function accessorView({ names, doc }: ResolvedAccessor): AccessorView {
  const maker = `_Makes_${names.wire.replaceAll("-", "__")}`;
  return { name: names.python, wire: stringLiteral(names.wire), doc: docString(doc, 2), maker };
}

export function enumView(definition: ResolvedEnum) {
  const { names, members } = definition;
  return {
    name: names.python,
    doc: docString(fullDoc(definition), 1),
    members: members.map((member) => ({
      name: member.names.python,
      wire: stringLiteral(member.names.wire),
      doc: docString(fullDoc(member), 1),
    })),
  };
}

/** A class's first line and doc string. A class body may not be empty, so there is always one. */
export function classView(struct: ResolvedStruct, bases: readonly string[]): ClassView {
  const { names } = struct;
  return {
    name: names.python,
    bases: bases.join(", "),
    doc: docString(fullDoc(struct), 1) || docString(`The struct ${names.wire}.`, 1),
  };
}

/** The Python mixins of one layer, as the generated file at `file` reaches them. */
export class MixinViews {
  readonly #mixins: readonly ResolvedMixin[];
  readonly #aliases = new Map<string, string>();
  readonly imports: { alias: string; export: string; path: string; module: string | undefined }[] = [];

  constructor(layer: ResolvedLayer, file: string, shipped: ShippedMixins | undefined) {
    this.#mixins = layer.mixins.filter(({ language }) => language === "python");
    for (const mixin of this.#mixins) {
      if (this.#aliases.has(identityOf(mixin))) continue;
      const isTaken = this.imports.some((earlier) => earlier.export === mixin.export);
      const alias = `_mixin_${mixin.export}${isTaken ? `_${this.imports.length}` : ""}`;
      const steps = relative(dirname(file), mixin.file).split(sep);
      this.#aliases.set(identityOf(mixin), alias);
      this.imports.push({
        alias,
        export: mixin.export,
        path: stringLiteral(steps.join("/")),
        module: shipped ? shipped.moduleOf(mixin.file) : relativeModule(steps),
      });
    }
  }

  /** The bases that the manifest gives a struct. A later mixin overrides an earlier one. */
  basesOf(struct: ResolvedStruct): string[] {
    const own = this.#mixins.filter((mixin) => mixin.struct === struct);
    return own.flatMap((mixin) => this.#aliases.get(identityOf(mixin)) ?? []).reverse();
  }
}

const identityOf = (mixin: ResolvedMixin): string => `${mixin.file}\0${mixin.export}`;

/** The relative import by which type checkers find a file, unless its path cannot be spelled as one. */
function relativeModule(steps: readonly string[]): string | undefined {
  const names = steps.filter((step) => step !== "..").map((step) => step.replace(/\.py$/, ""));
  if (!names.every((name) => /^[A-Za-z_]\w*$/.test(name) && !PYTHON_KEYWORDS.includes(name)))
    return undefined;
  return ".".repeat(steps.length - names.length + 1) + names.join(".");
}
