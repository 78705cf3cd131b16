import { type Element, elementsOf, type TreeNode } from "./node.ts";
import { ReferenceTexts } from "./references.ts";
import type { Field } from "./schema.ts";

/** Compares by content, and references by their paths. It serves one pass over models that do not change. */
export class Comparer {
  private readonly references = new ReferenceTexts();

  elements(a: Element | undefined, b: Element | undefined): boolean {
    if (typeof a !== "object" || typeof b !== "object" || a === b) return Object.is(a, b);
    if (a.$struct !== b.$struct) return false;
    for (const field of a.$struct.content) if (!this.fields(a, b, field)) return false;
    return true;
  }

  fields(a: TreeNode, b: TreeNode, field: Field): boolean {
    const [left, right] = [a.$values[field.index], b.$values[field.index]];
    if (Object.is(left, right)) return true;
    switch (field.shape) {
      case "scalar":
        return false;
      case "reference":
        return this.references.of(a, field) === this.references.of(b, field);
      case "embedded":
        return this.elements(a.$part(field.index) as TreeNode, b.$part(field.index) as TreeNode);
      case "polymorphic":
        return this.elements(left as TreeNode | undefined, right as TreeNode | undefined);
      default: {
        const [ours, theirs] = [elementsOf(a, field), elementsOf(b, field)];
        return (
          ours.length === theirs.length && ours.every((element, at) => this.elements(element, theirs[at]))
        );
      }
    }
  }
}
