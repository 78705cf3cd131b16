// An esbuild plugin that reads arrays by index where the sources loop over them or take them apart. Until V8
// optimises a function, each element costs it an iterator's call and a result object, and on a small binary
// most functions are never optimised. Only the type checker knows what is an array.
import { resolve } from "node:path";
import { Project, ts } from "ts-morph";

/** The engine's inner folders. Elsewhere, a JavaScript caller may pass any iterable for an array. */
const FOLDERS = [
  "binary",
  "abi",
  "debug",
  "ir",
  "machine",
  "arch",
  "opt",
  "discover",
  "layout",
  "c",
  "decompile",
  "recompile",
];

class Rewriter {
  /** Replacements of ranges of the source, which never overlap. */
  #edits = [];

  constructor(checker, file) {
    this.checker = checker;
    this.file = file;
  }

  rewrite() {
    this.#visit(this.file);
    this.#edits.sort((a, b) => a.start - b.start || a.end - b.end);
    let [text, done] = ["", 0];
    for (const { start, end, replacement } of this.#edits) {
      text += this.file.text.slice(done, start) + replacement;
      done = end;
    }
    return text + this.file.text.slice(done);
  }

  #visit(node) {
    if (ts.isForOfStatement(node) && this.#loop(node)) {
      this.#visit(node.expression);
      this.#visit(node.statement);
      this.#replace(node.end, node.end, "}");
      return;
    }
    if (ts.isArrayBindingPattern(node) && this.#isIndexable(node))
      this.#replace(node.getStart(), node.end, this.#binding(node));
    else ts.forEachChild(node, (child) => this.#visit(child));
  }

  /** `for (const x of list)` and `for (const [index, x] of list.entries())`. It leaves a brace open. */
  #loop(loop) {
    const { initializer, expression, statement } = loop;
    if (loop.awaitModifier || !ts.isVariableDeclarationList(initializer)) return false;
    const { name } = initializer.declarations[0];
    const isNumbered =
      ts.isCallExpression(expression) &&
      expression.expression.name?.text === "entries" &&
      expression.arguments.length === 0 &&
      ts.isArrayBindingPattern(name) &&
      name.elements.length === 2 &&
      name.elements.every(isPlainElement);
    const list = isNumbered ? expression.expression.expression : expression;
    if (!this.#isArray(this.checker.getTypeAtLocation(list))) return false;

    const [array, index] = [`$array${loop.pos}`, `$index${loop.pos}`];
    const [position, element] = isNumbered ? name.elements.map((each) => each.name) : [undefined, name];
    const bindings = `${position ? `${position.getText()} = ${index}, ` : ""}${this.#binding(element)} = ${array}[${index}]`;
    const keyword = initializer.getFirstToken().getText();
    this.#replace(loop.getStart(), list.getStart(), `for (let ${array} = (`);
    this.#replace(
      list.end,
      statement.getStart(),
      `), ${index} = 0; ${index} < ${array}.length; ${index}++) { ${keyword} ${bindings}; `,
    );
    return true;
  }

  /** `[a, , b]` becomes `{ 0: a, 2: b }`. */
  #binding(name) {
    if (!ts.isArrayBindingPattern(name) || !this.#isIndexable(name)) return name.getText();
    const keyed = name.elements.flatMap((each, index) => (each.name ? `${index}: ${each.getText()}` : []));
    return `{ ${keyed.join(", ")} }`;
  }

  #isIndexable(pattern) {
    if (pattern.elements.some((each) => each.dotDotDotToken)) return false;
    const { parent } = pattern;
    const source = ts.isVariableDeclaration(parent) ? (parent.initializer ?? parent) : parent;
    return this.#isArray(this.checker.getTypeAtLocation(source));
  }

  #isArray(type) {
    const { checker } = this;
    if (type.isUnion()) return type.types.every((each) => this.#isArray(each));
    return (
      checker.isArrayType(type) || checker.isTupleType(type) || /^(Ui|I)nt\d+Array$/.test(type.symbol?.name)
    );
  }

  #replace(start, end, replacement) {
    this.#edits.push({ start, end, replacement });
  }
}

function isPlainElement(element) {
  return element.name !== undefined && !element.dotDotDotToken && !element.initializer;
}

/** The new text of a ts-morph source file. */
export function rewriteFile(file) {
  return new Rewriter(file.getProject().getTypeChecker().compilerObject, file.compilerNode).rewrite();
}

/** Makes the plugin. It serves any number of builds, and reads the types once. */
export function indexArrays() {
  const project = new Project({ tsConfigFilePath: "tsconfig.json", skipAddingFilesFromTsConfig: true });
  const files = project.addSourceFilesAtPaths(FOLDERS.map((folder) => `src/${folder}/**/*.ts`));
  const rewritten = new Map(files.map((file) => [resolve(file.getFilePath()), rewriteFile(file)]));
  return {
    name: "index-arrays",
    setup({ onLoad }) {
      onLoad({ filter: /\.ts$/ }, ({ path }) =>
        rewritten.has(path) ? { contents: rewritten.get(path), loader: "ts" } : undefined,
      );
    },
  };
}
