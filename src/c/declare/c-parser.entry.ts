/** The thread that parses C. It replies in JSON, which crosses threads several times faster than objects. */
import { createRequire } from "node:module";
import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import { serve } from "../../support/blocking-worker.ts";
import { present } from "../../support/errors.ts";
import { DEEPEST, type SyntaxNode, type TopLevel } from "./syntax.ts";

const OPAQUE = new Set(["compound_statement", "initializer_list", "string_literal", "char_literal"]);

async function startParser(): Promise<Parser> {
  await Parser.init();
  const grammar = createRequire(import.meta.url).resolve("tree-sitter-c/tree-sitter-c.wasm");
  return new Parser().setLanguage(await Language.load(grammar));
}

function readTopLevel(cursor: TreeCursor): TopLevel {
  let fault: TopLevel["fault"];
  const read = (field: string, depth: number): SyntaxNode => {
    const { nodeType: type, startIndex: start, endIndex: end } = cursor;
    const children: SyntaxNode[] = [];
    if (depth > DEEPEST) fault ??= { at: start, isTooDeep: true };
    else if (!OPAQUE.has(type) && cursor.gotoFirstChild()) {
      do {
        const role = cursor.currentFieldName ?? "";
        if (cursor.nodeIsNamed || role === "operator") children.push(read(role, depth + 1));
        else if (cursor.nodeIsMissing) fault ??= { at: cursor.startIndex, expected: cursor.nodeType };
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    // The grammar takes a bit-field without a name for one whose name is missing.
    if (type === "ERROR" || (start === end && type !== "field_identifier")) fault ??= { at: start };
    return { type, field, start, end, children };
  };
  const isMissing = cursor.nodeIsMissing;
  const node = read("", 0);
  return { node, fault: isMissing ? { at: node.start, expected: node.type } : fault };
}

let started: Promise<Parser> | undefined;

serve(async (text: string): Promise<string> => {
  started ??= startParser();
  const tree = present((await started).parse(text), "a syntax tree");
  const cursor = tree.walk();
  const nodes: TopLevel[] = [];
  const isBroken = cursor.nodeType === "ERROR";
  for (let more = isBroken || cursor.gotoFirstChild(); more; more = cursor.gotoNextSibling())
    if (cursor.nodeIsNamed || cursor.nodeIsMissing) nodes.push(readTopLevel(cursor));
  cursor.delete();
  tree.delete();
  return JSON.stringify(nodes);
});
