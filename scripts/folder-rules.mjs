// Which folder may import which. docs/internals/architecture.md explains each row.

/** A folder imports only from its own row and those above. */
const ROWS = [
  ["src/support"],
  ["src/tree"],
  ["src/store"],
  ["generator"],
  ["generated", "mixins"],
  ["src/steps", "src/revng"],
  ["src/binary"],
  ["src/abi"],
  ["src/debug"],
  ["src/ir"],
  ["src/opt"],
  ["src/machine"],
  ["src/arch"],
  ["src/platforms"],
  ["src/discover"],
  ["src/runtime"],
  ["src/layout"],
  ["src/c"],
  ["src/naming"],
  ["src/decompile"],
  ["src/recompile"],
  ["src/query"],
  ["src/match"],
  ["src/export"],
  ["src/draw"],
  ["src/page"],
  ["src/project", "python"],
  ["src/serve"],
  ["src/cli"],
];
/** The folder of one format or architecture. All formats share `linking` and `mangling`. */
const PLATFORM_FOLDER = /^src\/(binary|arch)\/(?!linking\/|mangling\/)[^/]+\//;
const REGISTRY = "src/platforms/registry.ts";

/** Negative for a file that the rules do not cover, such as a test. */
export const rowOf = (file) => ROWS.findIndex((row) => row.some((folder) => file.startsWith(`${folder}/`)));

/** Why `file` may not import `target`, if it may not. Both are paths from the root. */
export function importFault(file, target) {
  if (rowOf(file) < 0) return undefined;
  const [folder] = PLATFORM_FOLDER.exec(target) ?? [];
  if (folder && file !== REGISTRY && !file.startsWith(folder)) return `only ${REGISTRY} may import ${target}`;
  return rowOf(target) < 0 || rowOf(target) > rowOf(file) ? `it may not import ${target}` : undefined;
}
