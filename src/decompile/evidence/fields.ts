/** The model's fields that a resolved address covers. */
import type { NamedMember, RecordDefinition } from "../../c/names/members.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, elementOf, type RecordField } from "../../c/tree/types.ts";
import { present } from "../../support/errors.ts";
import type { TraversalStep } from "../access/best-traversal.ts";
import type { AccessRoute } from "../access/inference.ts";

/** Types nest this deep only in a model that contains itself. */
const MAX_DEPTH = 64;

type Visit = (record: RecordDefinition, index: number) => void;

/** The fields of one instruction, at every depth. Bit-fields are left out. */
export class FieldSet {
  /** Each with its record. */
  private readonly fields = new Map<RecordField, CType>();

  /** Adds the fields on the route from a pointer to `pointee`, and all others that `size` bytes there overlap. */
  addRoute(pointee: CType, { container, traversal }: AccessRoute, size: number): void {
    const { type, leftoverOffset } = traversal;
    const typeAt = (step: TraversalStep | undefined): CType => {
      if (step?.previous === undefined) return container?.record ?? pointee;
      return step.field?.type ?? present(elementOf(typeAt(step.previous)));
    };
    this.addRange(type, leftoverOffset, leftoverOffset + size);
    /** How far the bytes run past the end of what the step leads to. */
    let excess = leftoverOffset + size - type.size;
    for (let step = traversal.step; step.previous !== undefined; step = step.previous) {
      const outer = typeAt(step.previous);
      if (step.field !== undefined) this.fields.set(step.field, outer);
      else if (step.terms !== 0) excess = 0;
      const end = step.field
        ? step.field.offset + step.field.type.size
        : (step.constant + 1) * step.elementSize;
      const isUnion = outer.resolved.kind === "record" && outer.resolved.isUnion;
      if (!isUnion) this.addRange(outer, end, end + excess);
      if (excess > 0) excess -= Math.max(outer.size - end, 0);
    }
  }

  /** Visits each as a definition of the model and a position among its `Fields`. */
  forEach(table: TypeTable, visit: Visit): void {
    for (const [field, { resolved }] of this.fields) {
      const definition = table.definitionOf(resolved);
      if (resolved.kind !== "record" || definition === undefined || !("fields" in definition)) continue;
      const { field: own } = table.names.members(definition)[resolved.fields.indexOf(field)];
      visitThroughBases(definition, own, field.offset, visit);
    }
  }

  private addRange({ resolved }: CType, start: number, end: number, depth = 0): void {
    if (start >= end || depth > MAX_DEPTH) return;
    if (resolved.kind === "array" && resolved.element.size > 0) {
      const { element } = resolved;
      const first = Math.max(start, 0) % element.size;
      const last = first + end - Math.max(start, 0);
      if (start >= resolved.size && resolved.count > 1) return;
      this.addRange(element, last > element.size ? 0 : first, last, depth + 1);
    } else if (resolved.kind === "record")
      for (const field of resolved.fields) {
        const { offset, type, bitSize } = field;
        if (bitSize > 0 || offset >= end || offset + type.size <= start || this.fields.has(field)) continue;
        this.fields.set(field, resolved);
        this.addRange(type, start - offset, end - offset, depth + 1);
      }
  }
}

/** C shows the members of some base classes as the derived class's own. */
function visitThroughBases(
  record: RecordDefinition,
  field: NamedMember["field"],
  offset: number,
  visit: Visit,
): void {
  const fields: readonly NamedMember["field"][] = record.fields.slice();
  if (field.$owner === record) visit(record, fields.indexOf(field));
  else if (record.kind === "StructDefinition") {
    const base = record.fields.slice().findLast((each) => each.isBaseClass && each.offset <= offset);
    const inner = base?.type?.resolved();
    if (base === undefined || inner?.kind !== "StructDefinition") return;
    visit(record, fields.indexOf(base));
    visitThroughBases(inner, field, offset - Number(base.offset), visit);
  }
}
