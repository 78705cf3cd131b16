/** Finds the struct around a pointee, for an address that lies outside the pointee itself. */
import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, type RecordField, type RecordType, sameType } from "../../c/tree/types.ts";
import { type AccessTarget, isExact, type Traversal, traverseObject } from "./best-traversal.ts";

export interface Container {
  readonly record: RecordType;
  /** Its member that the pointer points to. */
  readonly field: RecordField;
}

/** Among more containers than this, it would be chance that just one fits. */
const MOST_GUESSES = 100;

const indexes = new WeakMap<TypeTable, Map<CType, Container[]>>();

function containersOf(table: TypeTable, inner: CType): readonly Container[] {
  let index = indexes.get(table);
  if (index === undefined) {
    index = new Map();
    for (const definition of table.model.typeDefinitions) {
      if (definition.kind !== "StructDefinition") continue;
      if (!definition.fields.some(({ type }) => type?.resolved()?.kind === "StructDefinition")) continue;
      const record = table.defined(definition).resolved;
      if (record.kind !== "record") continue;
      for (const field of record.fields) {
        const { resolved } = field.type;
        if (resolved.kind !== "record" || field.name === "") continue;
        index.set(resolved, index.get(resolved) ?? []);
        index.get(resolved)?.push({ record, field });
      }
    }
    indexes.set(table, index);
  }
  return index.get(inner) ?? [];
}

/** The only container in which the target is a whole member, or else the only one of the wanted type. */
export function findContainer(
  table: TypeTable,
  pointee: CType,
  target: AccessTarget,
): { container: Container; traversal: Traversal } | undefined {
  const { offset, type } = target;
  if (pointee.resolved.kind !== "record" || (offset >= 0 && offset < pointee.size)) return undefined;
  const fitting = (containers: readonly Container[]) =>
    containers.flatMap((container) => {
      const shifted = { ...target, offset: offset + container.field.offset };
      const traversal = traverseObject(container.record, shifted);
      return traversal !== undefined && isExact(traversal, shifted) ? { container, traversal } : [];
    });
  const containers = containersOf(table, pointee.resolved);
  const record = type?.resolved.kind === "record" ? type : undefined;
  const wanted = record ? fitting(containers.filter((container) => sameType(container.record, record))) : [];
  const [first, second] =
    wanted.length > 0 || containers.length > MOST_GUESSES ? wanted : fitting(containers);
  return second === undefined ? first : undefined;
}
