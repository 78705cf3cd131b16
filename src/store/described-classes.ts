/** The classes of a schema whose generated code cannot be imported, with the rules that its mixins add. */
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { InputError, messageOf } from "../support/errors.ts";
import type { ClassesScript } from "../tree/descriptor.ts";
import * as tree from "../tree/index.ts";

type Exports = Record<PropertyKey, unknown>;

/** It runs the descriptor's scripts, which come from the schema's author and never from a model's file. */
export function describedRootClass(descriptor: tree.Descriptor): tree.RootClass {
  if (descriptor.classes === undefined) return tree.rootClassOf(descriptor);
  try {
    return runClasses(descriptor.classes);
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

function runClasses({ root, modules }: ClassesScript): tree.RootClass {
  const loaded = new Map<number, Exports>();
  const run = (index: number): Exports => {
    const { script, imports } = modules[index];
    const exports = loaded.get(index) ?? {};
    if (loaded.has(index)) return exports;
    loaded.set(index, exports);
    const require = (name: string): unknown =>
      Object.hasOwn(imports, name) ? run(imports[name]) : name === "osteon/tree" ? tree : lazyPackage(name);
    new Function("exports", "require", script)(exports, require);
    return exports;
  };
  return run(0)[root] as tree.RootClass;
}

/** A package is looked for from the working folder, and only once it is used: the rules may not need it. */
function lazyPackage(name: string): Exports {
  const load = (): Exports => {
    try {
      return createRequire(resolve("rules.js"))(name);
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
