/**
 * The project layer. A struct with project mixins or accessors gets a subclass of its base class. A
 * struct that only leads to such structs keeps its base class, under a type that says what it leads to.
 */
import { type InterfaceDeclarationStructure, type MethodDeclarationStructure, StructureKind } from "ts-morph";
import { initName } from "../names.ts";
import type {
  GeneratedFile,
  ResolvedAccessor,
  ResolvedField,
  ResolvedLayer,
  ResolvedModel,
  ResolvedStruct,
} from "../resolved.ts";
import { alias, classTable, readers } from "./base-layer.ts";
import { type Destination, docs, Imports, print, type Statement, specifier } from "./source.ts";
import { childrenUnion, readType, union, writeType } from "./types.ts";

const BASE = "$base.";

export function generateProjectLayer(
  model: ResolvedModel,
  layer: ResolvedLayer,
  destination: Destination,
  basePath: string,
): GeneratedFile {
  const imports = new Imports(destination);
  const mixins = layer.mixins.filter(({ language }) => language === "typescript");
  const extended = new Set([
    model.root,
    ...[...mixins, ...layer.accessors].flatMap(({ struct }) => struct.concrete),
  ]);
  const retyped = leadingTo(extended, model);
  const statements: Statement[] = [];
  const mixing: string[] = [];
  for (const struct of model.structs.filter((each) => retyped.has(each))) {
    const name = struct.names.ts;
    const applies = (addition: { struct: ResolvedStruct }): boolean =>
      addition.struct.concrete.includes(struct);
    if (struct.abstract) statements.push(alias(struct.names, struct.doc, childrenUnion(struct)));
    else if (extended.has(struct)) {
      const functions = mixins.filter(applies).map((mixin) => imports.of(mixin));
      const methods = [
        ...(struct === model.root ? readers(struct, true) : []),
        ...layer.accessors.filter(applies).map(accessor),
      ];
      statements.push(
        {
          kind: StructureKind.Class,
          isExported: true,
          name,
          docs: docs(struct.doc, struct.deprecated),
          extends: BASE + name,
          methods,
        },
        { ...retyping(struct, retyped), extends: functions.map((each) => `$.Mixin<typeof ${each}>`) },
      );
      mixing.push(...functions.map((each) => `$.mix(${name}, ${each});`));
    } else
      statements.push(
        { ...retyping(struct, retyped), docs: docs(struct.doc), extends: [BASE + name] },
        `\nexport const ${name} = ${BASE}${name} as unknown as $.ClassOf<${name}, ${BASE}${initName(struct.names)}>;`,
      );
  }
  const artifacts = [...new Set(layer.accessors.map(({ names }) => `"${names.wire}"`))];
  const moduleSpecifier = specifier(destination, basePath);
  return print(destination, [
    ...imports.declarations(),
    { kind: StructureKind.ImportDeclaration, namespaceImport: "$base", moduleSpecifier },
    { kind: StructureKind.ExportDeclaration, moduleSpecifier },
    ...(artifacts.length > 0
      ? [alias({ wire: "", ts: "ArtifactName", python: "" }, "", union(artifacts))]
      : []),
    ...statements,
    ["", ...mixing, "", `export const $layer = ${BASE}$layer.extend(${classTable([...extended])});`].join(
      "\n",
    ),
  ]);
}

/** The given structs, and those with a field or a child that leads to one. */
function leadingTo(targets: ReadonlySet<ResolvedStruct>, { structs }: ResolvedModel): Set<ResolvedStruct> {
  const users = new Map<unknown, ResolvedStruct[]>(
    structs.map((struct) => [struct, struct.parent ? [struct.parent] : []]),
  );
  for (const struct of structs) for (const { type } of struct.fields) users.get(type)?.push(struct);
  const found = new Set(targets);
  for (const struct of found) for (const user of users.get(struct) ?? []) found.add(user);
  // A union names all its children, so each needs a name in this file.
  for (const struct of found) for (const child of struct.concrete) found.add(child);
  return found;
}

function retyping(struct: ResolvedStruct, retyped: ReadonlySet<unknown>): InterfaceDeclarationStructure {
  const fields = struct.fields.filter(({ type }) => retyped.has(type));
  return {
    kind: StructureKind.Interface,
    isExported: true,
    name: struct.names.ts,
    ...accessorTypes(fields),
  };
}

/** `layer` qualifies the structs that the fields give, if those are not this file's. */
export function accessorTypes(fields: readonly ResolvedField[], layer = "") {
  return {
    getAccessors: fields.map((field) => ({
      name: field.names.ts,
      docs: docs(field.doc, field.deprecated),
      returnType: readType(field, BASE, layer),
    })),
    setAccessors: fields
      .filter(({ isConst }) => !isConst)
      .map((field) => ({
        name: field.names.ts,
        parameters: [{ name: "value", type: writeType(field, BASE) }],
      })),
  };
}

/** Its result has whatever type the mixin's `getArtifact` gives that name. */
function accessor({ names, doc }: ResolvedAccessor): MethodDeclarationStructure {
  return {
    kind: StructureKind.Method,
    name: names.ts,
    docs: docs(doc),
    parameters: [{ name: "options", hasQuestionToken: true, type: '$.OptionsOf<this["getArtifact"]>' }],
    statements: `return this.getArtifact("${names.wire}", options);`,
  };
}
