/** Where each path of a model lies in the text that the model was read from. */
import type { Root } from "./entity.ts";
import { keyText, keyTypes } from "./keys.ts";
import type { TreeNode } from "./node.ts";
import { pathOf } from "./paths.ts";
import type { Problem } from "./problems.ts";
import { type Field, isMap, type Struct } from "./schema.ts";
import { EventTree } from "./yaml-events.ts";

/** A field's name or a list's element, in the text. */
export interface OutlineEntry {
  readonly path: string;
  /** Its last step in the data: a key or a position. */
  readonly position: string;
  readonly offset: number;
  readonly isElement: boolean;
  readonly parent: OutlineEntry | undefined;
}

/** The entries in the order of the text. What an alias stands for has none. `moved` renames paths. */
export function outline(root: Struct, tree: EventTree, moved?: ReadonlyMap<string, string>): OutlineEntry[] {
  const entries: OutlineEntry[] = [];
  const add = (
    parent: OutlineEntry | undefined,
    step: string,
    at: number,
    isElement: boolean,
    position = step,
  ): OutlineEntry => {
    const path = `${parent?.path ?? ""}/${step}`;
    const entry = {
      path: moved?.get(path) ?? path,
      position,
      offset: tree.startOf(at) ?? parent?.offset ?? 0,
      isElement,
      parent,
    };
    entries.push(entry);
    return entry;
  };
  const mapping = (at: number, expected: Struct | undefined, owner: OutlineEntry | undefined): void => {
    const pairs = tree.pairs(at);
    const struct = expected?.concrete.get(tree.textOf(pairs.get("Kind")?.value) ?? "") ?? expected;
    for (const [name, { key, value }] of pairs) {
      content(value, struct?.byName.get(name), add(owner, name, key, false));
    }
  };
  const content = (at: number, field: Field | undefined, owner: OutlineEntry): void => {
    if (field !== undefined && isMap(field)) {
      const [keyType] = keyTypes(field);
      for (const [name, { key, value }] of tree.pairs(at))
        content(
          value,
          field.entryValue,
          add(owner, keyText([keyType.read(name) ?? name]), key, true, keyText([name])),
        );
      return;
    }
    mapping(at, field?.struct, owner);
    for (const [position, item] of tree.items(at).entries()) {
      const step = field?.shape === "keyed" ? keyStep(field, item, tree) : String(position);
      mapping(item, field?.struct, add(owner, step, item, true, String(position)));
    }
  };
  mapping(tree.root, root, undefined);
  return entries;
}

function keyStep(list: Field, item: number, tree: EventTree): string {
  if (list.scalar) return keyText([list.scalar.read(tree.textOf(item)) ?? ""]);
  const pairs = tree.pairs(item);
  return keyText(
    list.struct.key.map(({ name, scalar }) => scalar.read(tree.textOf(pairs.get(name)?.value)) ?? ""),
  );
}

/** For a text of an older version, the `moved` under which `outline` gives the paths after the migration. */
export function movesOf(
  root: Struct,
  text: string,
  successors: ReadonlyMap<string, TreeNode | undefined>,
): Map<string, string> {
  const moved = new Map<string, string>();
  const places = new Map<OutlineEntry | undefined, { position: string; path: string }>();
  for (const entry of outline(root, new EventTree(text))) {
    const above = places.get(entry.parent) ?? { position: "", path: "" };
    const position = `${above.position}/${entry.position}`;
    const unmoved = above.path + entry.path.slice(entry.parent?.path.length ?? 0);
    const successor = successors.get(position);
    const path = successor ? pathOf(successor) : unmoved;
    if (path !== unmoved) moved.set(unmoved, path);
    places.set(entry, { position, path });
  }
  return moved;
}

/** The problems with the file, line and column of each, or of the nearest thing around it that the text spells out. */
export function locateProblems(
  model: Root,
  problems: readonly Problem[],
  text: string,
  file: string,
): Problem[] {
  const tree = new EventTree(text);
  const offsets = new Map(outline(model.$struct, tree).map(({ path, offset }) => [path, offset]));
  return problems.map((problem) => {
    let path = problem.path;
    while (path !== "" && !offsets.has(path)) path = path.slice(0, Math.max(path.lastIndexOf("/"), 0));
    return { ...problem, place: `${file}:${tree.lines.placeOf(offsets.get(path) ?? 0)}` };
  });
}
