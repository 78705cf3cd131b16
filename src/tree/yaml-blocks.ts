/**
 * Cuts model files into the root's fields and the elements of its lists, by the indentation that we write.
 * A rewrite leaves most of these as they were, and those need no parsing to carry comments over.
 */
import type { Struct } from "./schema.ts";

export interface YamlBlock {
  /** Whole lines, without the last line break. */
  readonly text: string;
  /** The root's keyed list, if this looks like an element of one and no comment can be about it. */
  readonly list: string | undefined;
}

export function blocksOf(root: Struct, yaml: string): YamlBlock[] {
  let list: string | undefined;
  let followsComment = false;
  return yaml.split(/\n(?=[^\s#]| {2}- )/).map((text) => {
    const isElement = text.startsWith("  - ");
    if (!isElement) {
      const field = root.byName.get(text.split(":", 1)[0]);
      list = field?.shape === "keyed" && !field.entryValue ? field.name : undefined;
    }
    const hasComment = text.includes("#");
    const isPlain = isElement && !hasComment && !followsComment && !text.endsWith("\n");
    followsComment = hasComment;
    return { text, list: isPlain ? list : undefined };
  });
}

/** Tells the blocks that are in all of the files alike, and that no comment is about. */
export function unchangedIn(files: readonly (readonly YamlBlock[])[]): (block: YamlBlock) => boolean {
  const lists = files.map((blocks) => new Map(blocks.map(({ text, list }) => [text, list])));
  return ({ text, list }) => list !== undefined && lists.every((each) => each.get(text) === list);
}

/** The unchanged elements that are as far from the start, or from the end, in both files. Finding them hashes no text. */
function blocksInStep(left: readonly YamlBlock[], right: readonly YamlBlock[]): Set<YamlBlock> {
  const found = new Set<YamlBlock>();
  for (const shift of new Set([0, right.length - left.length]))
    for (const [index, block] of left.entries()) {
      const other = right[index + shift];
      if (block.list === undefined || block.list !== other?.list || found.has(block) || found.has(other))
        continue;
      if (block.text === other.text) found.add(block).add(other);
    }
  return found;
}

/** Two files without the elements that they have in common. What is left has the same diff, and is quicker to read. */
export function changedParts(root: Struct, from: string, to: string): string[] {
  const files = [from, to].map((text) => blocksOf(root, text));
  const inStep = blocksInStep(files[0], files[1]);
  const isElsewhere = unchangedIn(files.map((blocks) => blocks.filter((block) => !inStep.has(block))));
  const isUnchanged = (block: YamlBlock): boolean => inStep.has(block) || isElsewhere(block);
  // A required list cannot be read without an element, so it keeps one.
  const samples = root.required.map(({ name }) =>
    files[0].find((each) => each.list === name && isUnchanged(each)),
  );
  const isKept = (block: YamlBlock): boolean =>
    !isUnchanged(block) ||
    samples.some((sample) => sample?.text === block.text && sample.list === block.list);
  return files.map((blocks) => joinBlocks(blocks.filter(isKept)));
}

export const joinBlocks = (blocks: readonly YamlBlock[]): string => blocks.map(({ text }) => text).join("\n");
