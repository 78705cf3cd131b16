/** The three-way merge of two models that started from a third. */

import { DataWriter } from "./data-writer.ts";
import type { Data } from "./descriptor.ts";
import type { DiffOptions } from "./diff.ts";
import type { Root } from "./entity.ts";
import { Comparer } from "./equality.ts";
import type { AnyList } from "./keyed-list.ts";
import { identityOf, keyOf, keyText } from "./keys.ts";
import { type Element, elementsOf, fieldValue, layerOf, type TreeNode } from "./node.ts";
import { fieldPath } from "./paths.ts";
import { ModelError, type Problem, summarise } from "./problems.ts";
import { separateGuids } from "./renumber.ts";
import { copyField, haveSameKind } from "./replace.ts";
import type { Field } from "./schema.ts";
import { problemsBeyond } from "./verify.ts";

/** A place that the sides changed differently, with their values there; `null` is nothing. */
export interface Conflict extends Problem {
  readonly base?: Data;
  readonly ours?: Data;
  readonly theirs?: Data;
}

export interface MergeOptions extends DiffOptions {
  /** Whether a problem that only the merged model has, such as a dangling reference, is a conflict. True by default. */
  readonly verify?: boolean;
}

export interface MergeResult<Model> {
  /** A new model with the changes of both sides, and with ours wherever they conflict. */
  readonly merged: Model;
  readonly conflicts: readonly Conflict[];
  /** The new path of each element of theirs that got a new guid, by its old one. */
  readonly renumbered: ReadonlyMap<string, string>;
}

/** If both sides added different elements under one guid, theirs gets a new one, and references follow it. */
export function merge<Model extends Root>(
  base: Model,
  ours: Model,
  theirs: Model,
  options: MergeOptions = {},
): MergeResult<Model> {
  if (!haveSameKind(base, ours) || !haveSameKind(base, theirs))
    throw new ModelError([{ path: "/", message: "the models have different schemas" }]);
  const merged = ours.clone();
  const { model: separated, renumbered } = separateGuids(base, ours, theirs);
  const merger = new Merger(options.atomicPolymorphic ?? false);
  merger.objects(base, merged, separated);
  const problems = options.verify === false ? [] : problemsBeyond(merged, [ours, separated]);
  const fresh = problems.map(({ path, message }) => ({
    path,
    message: `with the changes of both sides, ${message}`,
  }));
  return { merged, conflicts: [...merger.conflicts, ...fresh], renumbered };
}

/** Whether two new elements with one key can be combined. A map's `null` or `[]` is a value, and not a blank. */
function hasParts({ entryValue }: Field): boolean {
  return entryValue?.shape !== "scalar" && entryValue?.shape !== "positional";
}

/** Brings their changes into ours, in place. */
class Merger {
  readonly conflicts: Conflict[] = [];
  private readonly atomicPolymorphic: boolean;
  private readonly comparer = new Comparer();
  private readonly writer = new DataWriter();

  constructor(atomicPolymorphic: boolean) {
    this.atomicPolymorphic = atomicPolymorphic;
  }

  objects(base: TreeNode, ours: TreeNode, theirs: TreeNode): void {
    const sides = [base, ours, theirs];
    for (const field of ours.$struct.content) {
      if (this.comparer.fields(base, theirs, field)) continue;
      if (field.shape === "keyed") this.lists(base, ours, theirs, field);
      else if (field.shape !== "embedded" && this.comparer.fields(base, ours, field))
        copyField(ours, theirs, field);
      else if (!this.comparer.fields(ours, theirs, field)) {
        const [was, mine, other] = sides.map((side) => fieldValue(side, field));
        const opens =
          field.shape === "embedded" || (field.shape === "polymorphic" && !this.atomicPolymorphic);
        if (opens && haveSameKind(was, mine) && haveSameKind(was, other))
          this.objects(was as TreeNode, mine as TreeNode, other as TreeNode);
        else
          this.conflict(
            fieldPath(ours, field.name),
            sides.map((side) => this.writer.value(side, field) ?? undefined),
          );
      }
    }
  }

  private lists(base: TreeNode, ours: TreeNode, theirs: TreeNode, field: Field): void {
    const lists = [base, ours, theirs].map((side) => side.$part(field.index) as AnyList);
    const touched = [...elementsOf(base, field), ...elementsOf(theirs, field)];
    for (const element of new Map(touched.map((each) => [identityOf(field, each), each])).values()) {
      const sides = lists.map((list) => list.$rival(element));
      const [was, mine, other] = sides;
      if (this.comparer.elements(was, other) || this.comparer.elements(mine, other)) continue;
      if (haveSameKind(mine, other) && (was === undefined ? hasParts(field) : haveSameKind(was, mine))) {
        const start = (was as TreeNode | undefined) ?? layerOf(ours).create((mine as TreeNode).$struct);
        this.objects(start, mine as TreeNode, other as TreeNode);
      } else if (this.comparer.elements(was, mine)) {
        if (mine !== undefined) lists[1].$remove(mine);
        if (other !== undefined) lists[1].add(other);
      } else {
        const data = (side: Element | undefined): Data | undefined => {
          if (side === undefined) return undefined;
          const { entryValue } = field;
          return entryValue
            ? this.writer.value(side as TreeNode, entryValue)
            : this.writer.element(field, side);
        };
        this.conflict(`${fieldPath(ours, field.name)}/${keyText(keyOf(mine ?? element))}`, sides.map(data));
      }
    }
  }

  private conflict(path: string, sides: readonly (Data | undefined)[]): void {
    const did = (value: Data | undefined): string =>
      value === undefined ? "removed it" : `made it ${summarise(value)}`;
    const [base, ours, theirs] = sides.map((side) => side ?? null);
    this.conflicts.push({
      path,
      message: `ours ${did(sides[1])}, and theirs ${did(sides[2])}`,
      base,
      ours,
      theirs,
    });
  }
}
