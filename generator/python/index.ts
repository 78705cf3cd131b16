/**
 * The Python back end. A package has its classes in `__init__.py` and its descriptor beside them. If it has
 * mixins, the fields move to `fields.py`, whose classes a mixin extends so that `self` has its types.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Handlebars from "handlebars";
import { packagePath } from "../../src/support/package-path.ts";
import type { GeneratedFile, ResolvedLayer, ResolvedModel, ResolvedStruct } from "../resolved.ts";
import { dataLiteral, stringLiteral } from "./text.ts";
import { accessorView, type ClassView, classView, enumView, fieldView, MixinViews } from "./views.ts";

export interface PythonOptions {
  /** The package's name. */
  readonly name: string;
  /** Whether it is part of the `osteon` package. */
  readonly inRepository: boolean;
}

const PARTIALS = ["header", "class", "enums", "mixins", "exports"];

const readTemplate = (name: string): string =>
  readFileSync(packagePath("generator", "python", "templates", `${name}.hbs`), "utf8");

const templates = Handlebars.create();
for (const name of PARTIALS) templates.registerPartial(name, readTemplate(name));

function render(path: string, template: string, view: object): GeneratedFile {
  return { path, text: templates.compile(readTemplate(template), { noEscape: true })(view) };
}

const nameOf = ({ names }: { names: { python: string } }): string => names.python;

export function generatePython(
  model: ResolvedModel,
  folder: string,
  options: PythonOptions,
): GeneratedFile[] {
  const packageFolder = join(folder, options.inRepository ? "osteon" : "", options.name);
  const shared = {
    ...options,
    root: nameOf(model.root),
    enums: model.enums.map(enumView),
    structNames: model.structs.map(nameOf),
    exports: [...model.enums, ...model.structs].map(nameOf).sort().map(stringLiteral),
  };
  return [
    ...baseLayer(model, packageFolder, shared),
    ...(model.project ? [projectLayer(model, model.project, packageFolder, shared)] : []),
    render(join(packageFolder, "descriptor.py"), "descriptor", { descriptor: dataLiteral(model.descriptor) }),
    ...(options.inRepository ? [] : [{ path: join(packageFolder, "py.typed"), text: "" }]),
  ];
}

function baseLayer(model: ResolvedModel, folder: string, shared: object): GeneratedFile[] {
  const path = join(folder, "__init__.py");
  const mixins = new MixinViews(model.base, path);
  const withFields = (prefix: string) =>
    model.structs.map(
      (struct): ClassView => ({
        ...classView(struct, [...parentOf(struct), ...runtimeBaseOf(struct, model)]),
        fields: struct.ownFields.map((field) => fieldView(field, prefix)),
      }),
    );
  if (mixins.imports.length === 0) return [render(path, "package", { ...shared, classes: withFields("") })];
  const classes = model.structs.map((struct) =>
    classView(struct, [...mixins.basesOf(struct), ...parentOf(struct), `fields.${nameOf(struct)}`]),
  );
  return [
    render(path, "package", { ...shared, classes, mixins: mixins.imports }),
    render(join(folder, "fields.py"), "fields", { ...shared, classes: withFields("_model.") }),
  ];
}

function projectLayer(
  model: ResolvedModel,
  layer: ResolvedLayer,
  folder: string,
  shared: object,
): GeneratedFile {
  const path = join(folder, "project.py");
  const mixins = new MixinViews(layer, path);
  const classes = model.structs.map(
    (struct): ClassView => ({
      ...classView(struct, [...mixins.basesOf(struct), ...parentOf(struct), `_base.${nameOf(struct)}`]),
      fields: struct.ownFields
        .filter(({ type }) => type.kind === "struct")
        .map((field) => fieldView(field, "", "_base.")),
      accessors: layer.accessors.filter((accessor) => accessor.struct === struct).map(accessorView),
    }),
  );
  return render(path, "project", { ...shared, classes, mixins: mixins.imports });
}

const parentOf = ({ parent }: ResolvedStruct): string[] => (parent ? [nameOf(parent)] : []);

function runtimeBaseOf(struct: ResolvedStruct, { root }: ResolvedModel): string[] {
  if (struct === root) return ["_tree.Root"];
  return struct.parent ? [] : ["_tree.Node"];
}
