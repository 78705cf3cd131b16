/** An extension's project layer in TypeScript. Importing it adds members to Osteon's classes, and to their types. */
import { type InterfaceDeclarationStructure, ModuleDeclarationKind, StructureKind } from "ts-morph";
import type { GeneratedFile, ResolvedExtension, ResolvedModel } from "../resolved.ts";
import { accessorTypes } from "../typescript/project-layer.ts";
import { type Destination, Imports, print, specifier } from "../typescript/source.ts";

const OSTEON = "osteon/model";

export function generateExtensionLayer(
  model: ResolvedModel,
  { name, holders }: ResolvedExtension,
  destination: Destination,
  basePath: string,
): GeneratedFile {
  const imports = new Imports(destination);
  const mixins = model.project?.mixins.filter(({ language }) => language === "typescript") ?? [];
  const interfaces: InterfaceDeclarationStructure[] = [];
  const additions = [
    `const $extension = new $.Extension("${name}", $base.${model.root.names.ts}, $project.$layer);`,
  ];
  for (const [extended, holder] of holders) {
    const functions = mixins.filter(({ struct }) => struct === holder).map((mixin) => imports.of(mixin));
    for (const { names } of extended.concrete) {
      interfaces.push({
        kind: StructureKind.Interface,
        name: names.ts,
        extends: functions.map((each) => `$.Mixin<typeof ${each}>`),
        ...accessorTypes(holder.fields, "$base."),
      });
      additions.push(
        `$extension.addFields($osteon.${names.ts}, "${holder.names.wire}");`,
        ...functions.map((each) => `$extension.addMixin($osteon.${names.ts}, ${each});`),
      );
    }
  }
  const moduleSpecifier = specifier(destination, basePath);
  return print(destination, [
    ...imports.declarations(),
    { kind: StructureKind.ImportDeclaration, namespaceImport: "$osteon", moduleSpecifier: OSTEON },
    {
      kind: StructureKind.ImportDeclaration,
      namespaceImport: "$project",
      moduleSpecifier: "osteon/project/model",
    },
    { kind: StructureKind.ImportDeclaration, namespaceImport: "$base", moduleSpecifier },
    { kind: StructureKind.ExportDeclaration, moduleSpecifier },
    {
      kind: StructureKind.Module,
      name: `"${OSTEON}"`,
      hasDeclareKeyword: true,
      declarationKind: ModuleDeclarationKind.Module,
      statements: interfaces,
    },
    ["", ...additions].join("\n"),
  ]);
}
