// Finds circles of imports among TypeScript and Python files. An import of types alone runs nothing and does not
// count: a block holds values and a value knows its block, in whichever files they stand.
import { dirname, join } from "node:path/posix";

function typeScriptImports(file, text) {
  const imports = text.matchAll(/(?:^(?:import|export) (?!type )[^;"]*?|\bimport\()"(\.[^"]+)"/gm);
  return Array.from(imports, ([, specifier]) => join(dirname(file), specifier));
}

/** `from osteon.tree import lists` imports that module if there is one, and else a name of the package. */
function pythonImports(text, texts) {
  const fileOf = (module) =>
    [".py", "/__init__.py"]
      .map((end) => `python/${module.replaceAll(".", "/")}${end}`)
      .find((path) => texts.has(path));
  const running = text.replace(/^if TYPE_CHECKING:\n(?: .*\n|\n)*/gm, "");
  return [...running.matchAll(/^ *from (osteon[\w.]*) import (\([^)]*\)|.*)/gm)].flatMap(
    ([, module, names]) =>
      (names.match(/\w+/g) ?? []).map((name) => fileOf(`${module}.${name}`) ?? fileOf(module)),
  );
}

/** `texts` has each file's text by its path. Each circle starts and ends with the same file. */
export function findCircles(texts) {
  const [circles, path, finished] = [[], [], new Set()];
  const visit = (file) => {
    if (finished.has(file) || !texts.has(file)) return;
    if (path.includes(file)) return void circles.push([...path.slice(path.indexOf(file)), file]);
    const text = texts.get(file);
    path.push(file);
    for (const target of new Set(
      file.endsWith(".py") ? pythonImports(text, texts) : typeScriptImports(file, text),
    ))
      visit(target);
    finished.add(path.pop());
  };
  for (const file of texts.keys()) visit(file);
  return circles;
}
