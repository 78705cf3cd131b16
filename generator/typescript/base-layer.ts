/** The base layer: one class for each struct, thin over the runtime, with the base mixins. */
import {
  type ClassDeclarationStructure,
  type GetAccessorDeclarationStructure,
  type MethodDeclarationStructure,
  type SetAccessorDeclarationStructure,
  StructureKind,
} from "ts-morph";
import { fullDoc } from "../docs.ts";
import { baseName, initName } from "../names.ts";
import type {
  GeneratedFile,
  Names,
  ResolvedEnum,
  ResolvedField,
  ResolvedModel,
  ResolvedStruct,
} from "../resolved.ts";
import { descriptorText } from "../schema/describe.ts";
import { type Destination, docs, Imports, print, type Statement } from "./source.ts";
import { childrenUnion, readType, union, writeType } from "./types.ts";

export function generateBaseLayer(model: ResolvedModel, destination: Destination): GeneratedFile {
  const imports = new Imports(destination);
  const statements: Statement[] = [
    ...model.scalars.map(({ names, doc, deprecated }) => alias(names, doc, "string", deprecated)),
    ...model.enums.flatMap(enumStatements),
  ];
  const mixing: string[] = [];
  for (const struct of model.structs) {
    const mixins = model.base.mixins.filter(
      (mixin) => mixin.struct === struct && mixin.language === "typescript",
    );
    const functions = mixins.map((mixin) => imports.of(mixin));
    if (struct.abstract)
      statements.push(alias(struct.names, struct.doc, childrenUnion(struct), struct.deprecated));
    statements.push(initInterface(struct), classOf(struct, model));
    if (functions.length > 0) statements.push(mixinInterface(className(struct), functions));
    mixing.push(...functions.map((name) => `$.mix(${className(struct)}, ${name});`));
  }
  if (mixing.length > 0) statements.push(`\n${mixing.join("\n")}`);
  statements.push(`\n${layerDeclaration(model, imports)}`);
  return print(destination, [...imports.declarations(), ...statements]);
}

/** The union of its members and, under the same name, their values if they have any. */
function enumStatements({ names, doc, deprecated, members }: ResolvedEnum): Statement[] {
  const notes = members
    .slice(1)
    .flatMap((each) => (fullDoc(each) ? [`- \`${each.names.wire}\`: ${fullDoc(each)}`] : []));
  const type = union(members.map((each) => `"${each.names.wire}"`));
  const values = members.flatMap((each) =>
    each.value === undefined ? [] : `  ${each.names.wire}: ${each.value},\n`,
  );
  return [
    alias(names, [doc, ...notes].join("\n").trim(), type, deprecated),
    ...(values.length > 0
      ? [`\nexport const ${names.ts} = {\n  Invalid: undefined,\n${values.join("")}} as const;`]
      : []),
  ];
}

export function alias({ ts }: Names, doc: string, type: string, deprecated?: string): Statement {
  return {
    kind: StructureKind.TypeAlias,
    isExported: true,
    name: ts,
    docs: docs(doc, deprecated),
    type,
    leadingTrivia: "\n",
  };
}

function mixinInterface(name: string, functions: readonly string[]): Statement {
  const parents = functions.map((each) => `$.Mixin<typeof ${each}>`);
  return `\nexport interface ${name} extends ${parents.join(", ")} {}`;
}

const className = (struct: ResolvedStruct): string =>
  struct.abstract ? baseName(struct.names) : struct.names.ts;

function initInterface(struct: ResolvedStruct): Statement {
  return {
    kind: StructureKind.Interface,
    isExported: true,
    name: initName(struct.names),
    extends: struct.parent ? [initName(struct.parent.names)] : [],
    properties: struct.ownFields
      .filter(({ shape }) => shape !== "kind")
      .map((field) => ({
        name: field.names.ts,
        hasQuestionToken: true,
        type: writeType(field),
        docs: docs(field.doc, field.deprecated),
      })),
  };
}

function classOf(struct: ResolvedStruct, model: ResolvedModel): ClassDeclarationStructure {
  const getAccessors: GetAccessorDeclarationStructure[] = [];
  const setAccessors: SetAccessorDeclarationStructure[] = [];
  for (const [index, field] of struct.fields.entries()) {
    const shared = { name: field.names.ts, docs: docs(field.doc, field.deprecated) };
    if (field.shape === "kind") {
      const literal = `"${struct.names.wire}"`;
      if (!struct.abstract)
        getAccessors.push({
          kind: StructureKind.GetAccessor,
          ...shared,
          returnType: literal,
          statements: `return ${literal};`,
        });
    } else if (struct.ownFields.includes(field)) {
      const statements = `return ${reading(field, index)} as ${readType(field)};`;
      getAccessors.push({
        kind: StructureKind.GetAccessor,
        ...shared,
        returnType: readType(field),
        statements,
      });
      if (!field.isConst)
        setAccessors.push({
          kind: StructureKind.SetAccessor,
          name: shared.name,
          docs: docs("", field.deprecated),
          parameters: [{ name: "value", type: writeType(field) }],
          statements: `this.$set(${index}, value);`,
        });
    }
  }
  const parameters = [{ name: "init", hasQuestionToken: true, type: initName(struct.names) }];
  return {
    kind: StructureKind.Class,
    isExported: true,
    isAbstract: struct.abstract,
    name: className(struct),
    docs: docs(struct.abstract ? `What every \`${struct.names.ts}\` has.` : struct.doc, struct.deprecated),
    extends: struct.parent ? className(struct.parent) : struct === model.root ? "$.Root" : "$.Entity",
    ctors: struct.abstract ? [] : [{ parameters, statements: "super(init);" }],
    getAccessors,
    setAccessors,
    methods: struct === model.root ? readers(struct, false) : [],
  };
}

/** The static methods of a root class. */
export function readers(
  { names: { ts } }: ResolvedStruct,
  hasOverrideKeyword: boolean,
): MethodDeclarationStructure[] {
  const shared = { kind: StructureKind.Method, isStatic: true, hasOverrideKeyword, returnType: ts } as const;
  return [
    {
      ...shared,
      name: "fromYaml",
      docs: docs("Reads YAML text, which messages call `file`. An older version is migrated."),
      parameters: [
        { name: "text", type: "string" },
        { name: "file", type: "string", hasQuestionToken: true },
      ],
      statements: `return $.fromYaml(${ts}, text, file);`,
    },
    {
      ...shared,
      name: "fromData",
      docs: docs("Reads plain data. An older version is migrated."),
      parameters: [{ name: "data", type: "unknown" }],
      statements: `return $.fromData(${ts}, data);`,
    },
  ];
}

function reading({ shape, type, isRequired }: ResolvedField, index: number): string {
  const isConverted = type.kind === "bytes" || type.kind === "any" || (shape === "scalar" && isRequired);
  if (isConverted || shape === "map" || shape === "references") return `this.$shown(${index})`;
  if (shape === "keyed" || shape === "embedded") return `this.$part(${index})`;
  if (shape === "reference") return `this.$target(${index})`;
  return `this.$values[${index}]`;
}

/** An object literal of classes by their structs' names. */
export function classTable(structs: readonly ResolvedStruct[]): string {
  const entries = structs.map(({ names }) =>
    names.ts === names.wire ? names.ts : `${names.wire}: ${names.ts}`,
  );
  return `{\n${entries.map((entry) => `  ${entry},\n`).join("")}}`;
}

function layerDeclaration(model: ResolvedModel, imports: Imports): string {
  const classes = classTable(model.structs.filter((struct) => !struct.abstract));
  const migrations = model.migrations.map((migration) => `[${migration.to}, ${imports.of(migration)}]`);
  const rest = migrations.length > 0 ? `, [${migrations.join(", ")}]` : "";
  return [
    `const $descriptor: $.Descriptor = ${descriptorText(model.descriptor)};`,
    "",
    `export const $layer = $.Layer.base(new $.Schema($descriptor), ${classes}${rest});`,
  ].join("\n");
}
