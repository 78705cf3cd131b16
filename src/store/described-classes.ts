/** The classes of a schema whose generated code cannot be imported, with the rules that its mixins add. */
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { InputError, messageOf } from "../support/errors.ts";
import { packagePath } from "../support/package-path.ts";
import type { ClassesScript } from "../tree/descriptor.ts";
import * as tree from "../tree/index.ts";

type Exports = Record<PropertyKey, unknown>;

/**
 * It runs the descriptor's scripts, which come from the schema's author and never from a model's file. Their npm
 * packages are looked for from the author's file `origin`, and then from Osteon. The working folder may be anyone's.
 */
export function describedRootClass(descriptor: tree.Descriptor, origin?: string): tree.RootClass {
  if (descriptor.classes === undefined) return tree.rootClassOf(descriptor);
  try {
    return runClasses(descriptor.classes, [...(origin ? [dirname(resolve(origin))] : []), packagePath()]);
  } catch (error) {
    // Only `verify` needs the mixins, so all else still works.
    const rootClass = tree.rootClassOf(descriptor);
    tree.mix(rootClass, () => ({
      checkRules() {
        throw new InputError(`the schema's mixins, which have its rules, do not load: ${messageOf(error)}`);
      },
    }));
    return rootClass;
  }
}

function runClasses({ root, modules }: ClassesScript, folders: string[]): tree.RootClass {
  const loaded = new Map<number, Exports>();
  const run = (index: number): Exports => {
    const { script, imports } = modules[index];
    const exports = loaded.get(index) ?? {};
    if (loaded.has(index)) return exports;
    loaded.set(index, exports);
    const require = (name: string): unknown =>
      Object.hasOwn(imports, name)
        ? run(imports[name])
        : name === "osteon/tree"
          ? tree
          : lazyPackage(name, folders);
    new Function("exports", "require", script)(exports, require);
    return exports;
  };
  return run(0)[root] as tree.RootClass;
}

/** A package is looked for only once it is used: the rules may not need it. */
function lazyPackage(name: string, folders: string[]): Exports {
  let loaded: Exports | undefined;
  const load = (): Exports => {
    try {
      const require = createRequire(import.meta.url);
      loaded ??= require(require.resolve(name, { paths: folders })) as Exports;
      return loaded;
    } catch (error) {
      throw new InputError(
        `a mixin needs ${name}, which does not load here: ${messageOf(error).split("\n")[0]}`,
      );
    }
  };
  return new Proxy(
    {},
    {
      get: (_, key) => key === "__esModule" || (key === "default" ? (load().default ?? load()) : load()[key]),
    },
  );
}
