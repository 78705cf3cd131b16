/** A model holds no YAML comments, so rewriting a file that has some carries them over from its text. */
import type { Root } from "./entity.ts";
import { load } from "./load.ts";
import type { Struct } from "./schema.ts";
import { blocksOf, joinBlocks, unchangedIn, type YamlBlock } from "./yaml-blocks.ts";
import { EventTree } from "./yaml-events.ts";
import { movesOf, type OutlineEntry, outline } from "./yaml-outline.ts";
import { parseYaml } from "./yaml-reader.ts";

interface Comment {
  readonly text: string;
  /** What it is about: the entry that starts its line or, if it has a line of its own, the next one. */
  readonly about: OutlineEntry | "start" | "end";
  readonly isTrailing: boolean;
}

/** The text of a model file, or that text with the paths that some of its elements have now. */
export type CommentSource = string | { readonly text: string; readonly moved: ReadonlyMap<string, string> };

/**
 * The model's YAML, with the comments of the texts that it came from beside the same paths. A comment on
 * an element that is gone goes with it; one on a field that is gone moves to the field's struct. `yaml`
 * saves writing the model again, for a caller that has its plain text.
 */
export function carryComments(model: Root, sources: readonly CommentSource[], yaml = model.toYaml()): string {
  const root = model.$struct;
  const commented = sources
    .map((source) => (typeof source === "string" ? { text: source, moved: undefined } : source))
    .filter(({ text }) => text.includes("#") && /(?<!\S)#/.test(text));
  if (commented.length === 0) return yaml;

  const [fresh, ...stored] = [yaml, ...commented.map(({ text }) => text)].map((text) => blocksOf(root, text));
  const isUnchanged = unchangedIn([fresh, ...stored]);
  const excerptOf = (blocks: YamlBlock[]): string =>
    joinBlocks(blocks.filter((block) => !isUnchanged(block)));
  const comments = commented.map(({ moved }, at) => commentsOf(root, excerptOf(stored[at]), moved));
  const lines = annotatedLines(root, excerptOf(fresh), withoutRepeats(comments));
  let next = 0;
  const annotate = ({ text }: YamlBlock): string[] => text.split("\n").map(() => lines[next++]);
  return fresh.flatMap((block) => (isUnchanged(block) ? block.text : annotate(block))).join("\n");
}

/** The text that a model was read from, with the paths that a migration gave its elements. */
export function migratedSource(model: Root, text: string): CommentSource {
  let source: CommentSource = text;
  if (text.includes("#"))
    load(model, parseYaml(text, undefined, model.$struct), (carrier) => {
      source = { text, moved: movesOf(model.$struct, text, carrier.successorsByPosition()) };
    });
  return source;
}

/** Each line of `text`, with the comments that go above it and after it. */
function annotatedLines(root: Struct, text: string, comments: readonly Comment[]): string[] {
  const tree = new EventTree(text);
  const lines = text.split("\n");
  const lineOf = new Map(outline(root, tree).map(({ path, offset }) => [path, tree.lines.lineOf(offset)]));
  const above = new Map<number, string>();
  const trailing = new Map<number, string>();
  for (const { text: comment, about, isTrailing } of comments) {
    const line = about === "start" ? 0 : about === "end" ? lines.length - 1 : survivingLine(about, lineOf);
    if (line === undefined) continue;
    if (isTrailing && !trailing.has(line)) trailing.set(line, ` ${comment}`);
    else above.set(line, `${above.get(line) ?? ""}${/^ */.exec(lines[line])}${comment}\n`);
  }
  return lines.map((line, at) => `${above.get(at) ?? ""}${line}${trailing.get(at) ?? ""}`);
}

function survivingLine(entry: OutlineEntry, lineOf: ReadonlyMap<string, number>): number | undefined {
  let at: OutlineEntry | undefined = entry;
  for (; at !== undefined && !lineOf.has(at.path); at = at.parent) if (at.isElement) return undefined;
  return at === undefined ? 0 : lineOf.get(at.path);
}

function commentsOf(root: Struct, yaml: string, moved?: ReadonlyMap<string, string>): Comment[] {
  const tree = new EventTree(yaml);
  const found = tree.comments();
  const entries = found.size === 0 ? [] : outline(root, tree, moved);
  let next = 0;
  return Array.from(found, ([offset, text]): Comment => {
    const line = tree.lines.lineOf(offset);
    while (next < entries.length && tree.lines.lineOf(entries[next].offset) < line) next++;
    const entry = entries.at(next);
    const isTrailing = entry !== undefined && entry.offset < offset;
    return { text, about: next === 0 && !isTrailing ? "start" : (entry ?? "end"), isTrailing };
  });
}

/** The sides of a merge share most of their comments. */
function withoutRepeats(sources: readonly Comment[][]): Comment[] {
  const identity = ({ text, about }: Comment): string =>
    `${typeof about === "string" ? about : about.path}\n${text}`;
  const seen = new Set<string>();
  return sources.flatMap((comments) => {
    const fresh = comments.filter((comment) => !seen.has(identity(comment)));
    for (const comment of fresh) seen.add(identity(comment));
    return fresh;
  });
}
