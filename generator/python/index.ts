/**
 * The Python back end. A package has its classes in `__init__.py` and its descriptor beside them. If it has
 * mixins, the fields move to `fields.py`, whose classes a mixin extends so that `self` has its types.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Handlebars from "handlebars";
import { packagePath } from "../../src/support/package-path.ts";
import { extensionView } from "../extension/python.ts";
import { isUsersOwn } from "../output.ts";
import type { GeneratedFile, ResolvedLayer, ResolvedModel, ResolvedStruct } from "../resolved.ts";
import { PROJECT_FILE, ShippedMixins } from "./shipping.ts";
import { dataLiteral, stringLiteral } from "./text.ts";
import { accessorView, type ClassView, classView, enumView, fieldView, MixinViews } from "./views.ts";

export interface PythonOptions {
  /** The package's name. */
  readonly name: string;
  /** Whether it is part of the `osteon` package. */
  readonly inRepository: boolean;
  /** Whether pip can install it, with its mixins inside. Otherwise it loads them from where they are. */
  readonly isShipped: boolean;
}

/** What every module of the package is made with. Templates see it too. */
interface Shared {
  readonly shipped: ShippedMixins | undefined;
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
  const module = options.inRepository ? `osteon.${options.name}` : options.name;
  const packageFolder = join(folder, ...module.split("."));
  const shipped = options.isShipped ? new ShippedMixins(model, module) : undefined;
  const shared = {
    ...options,
    module,
    shipped,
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
    ...(shipped ? [...shipped.files(packageFolder), ...projectFile(model, folder, module)] : []),
  ];
}

/** Nothing if the user has made that file their own. */
function projectFile({ version }: ResolvedModel, folder: string, name: string): GeneratedFile[] {
  const path = join(folder, PROJECT_FILE);
  return isUsersOwn(path)
    ? []
    : [render(path, "pyproject", { name, version, folder: name.replaceAll(".", "/") })];
}

function baseLayer(model: ResolvedModel, folder: string, shared: Shared): GeneratedFile[] {
  const path = join(folder, "__init__.py");
  const mixins = new MixinViews(model.base, path, shared.shipped);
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
  shared: Shared,
): GeneratedFile {
  const path = join(folder, "project.py");
  const mixins = new MixinViews(layer, path, shared.shipped);
  if (model.extension)
    return render(path, "extension", { ...shared, ...extensionView(model.extension, mixins) });
  const classes = model.structs.map(
    (struct): ClassView => ({
      ...classView(struct, [...mixins.basesOf(struct), ...parentOf(struct), `_base.${nameOf(struct)}`]),
      fields: struct.ownFields
        .filter(({ type }) => type.kind === "struct")
        .map((field) => fieldView(field, "", "_base.")),
      accessors: layer.accessors.filter((accessor) => accessor.struct === struct).map(accessorView),
    }),
  );
  const artifacts = [
    ...new Map(layer.accessors.map(accessorView).map((view) => [view.maker, view])).values(),
  ];
  return render(path, "project", { ...shared, classes, artifacts, mixins: mixins.imports });
}

const parentOf = ({ parent }: ResolvedStruct): string[] => (parent ? [nameOf(parent)] : []);

function runtimeBaseOf(struct: ResolvedStruct, { root }: ResolvedModel): string[] {
  if (struct === root) return ["_tree.Root"];
  return struct.parent ? [] : ["_tree.Node"];
}
