/** An order in which C accepts the declarations of some types and of all that they lead to. */
import { postorder } from "../../support/graph.ts";
import type { TypeTable } from "../tree/type-table.ts";
import {
  ATOMIC,
  type CType,
  type EnumType,
  qualifiersOf,
  type RecordType,
  type TypedefType,
  VectorType,
} from "../tree/types.ts";

export type DeclaredType = RecordType | EnumType | TypedefType;

export interface DeclarationOrder {
  readonly sequence: readonly DeclaredType[];
  /** Records named by a typedef that lead back to themselves, so that the typedef must come first. */
  readonly forwarded: ReadonlySet<RecordType>;
  /** What something refers to by name, other than a typedef that owns it. */
  readonly mentioned: ReadonlySet<DeclaredType>;
  /** The sizes of pointers that differ from the target's. */
  readonly foreignPointers: ReadonlySet<number>;
}

/** Calls `found` with each declared type that spelling `type` takes, and whether it must be complete. */
export function forEachUse(
  type: CType,
  byValue: boolean,
  found: (used: DeclaredType, byValue: boolean) => void,
  foundPointer?: (size: number) => void,
): void {
  const pending: [CType, boolean][] = [[type, byValue]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const [layer, isComplete] = next;
    switch (layer.kind) {
      case "qualified":
        pending.push([layer.base, isComplete]);
        break;
      case "pointer":
        foundPointer?.(layer.size);
        pending.push([layer.pointee, false]);
        break;
      case "array":
        pending.push([layer.element, true]);
        break;
      case "function":
        for (const part of [layer.result, ...layer.parameters].reverse()) pending.push([part, false]);
        break;
      case "typedef":
        found(layer, false);
        if (isComplete && layer.resolved.kind === "record") pending.push([layer.resolved, true]);
        break;
      case "record":
      case "enum":
        if (!(layer instanceof VectorType)) found(layer, isComplete);
    }
  }
}

/** Calls `found` with the type of each member that has a name, going into anonymous ones. */
export function forEachMemberType(record: RecordType, found: (type: CType) => void): void {
  for (const { name, type } of record.fields)
    if (name === "" && type.resolved.kind === "record") forEachMemberType(type.resolved, found);
    else found(type);
}

export function orderDeclarations(
  table: TypeTable,
  roots: readonly CType[],
  uses: readonly CType[],
): DeclarationOrder {
  const mentioned = new Set<DeclaredType>();
  const foreignPointers = new Set<number>();
  const needs = new Map<DeclaredType, { used: DeclaredType; byValue: boolean }[]>();
  const visit = (type: CType, byValue: boolean, list?: { used: DeclaredType; byValue: boolean }[]): void =>
    forEachUse(
      type,
      byValue,
      (used, isComplete) => {
        if (list !== undefined) mentioned.add(used);
        list?.push({ used, byValue: isComplete });
        if (!needs.has(used)) needs.set(used, []);
      },
      (size) => size !== table.dataModel.pointerSize && foreignPointers.add(size),
    );
  for (const type of roots) visit(type, false);
  for (const type of uses) visit(type, false, []);
  // A map's iteration reaches the entries that are added on the way.
  for (const [type, list] of needs)
    if (type.kind === "typedef") visit(type.base, false, list);
    else if (type.kind === "record") forEachMemberType(type, (member) => visit(member, true, list));

  const forwarded = new Set<RecordType>();
  const isTagless = (type: RecordType): boolean => {
    const definition = table.definitionOf(type);
    return !forwarded.has(type) && definition !== undefined && table.names.owner(definition) !== undefined;
  };
  /** A typedef that aligns a record, or makes it atomic, comes after it, unless the record uses the typedef. */
  const awaitedBy = (type: DeclaredType): RecordType | undefined => {
    const { resolved } = type;
    if (
      type.kind !== "typedef" ||
      resolved.kind !== "record" ||
      !needs.has(resolved) ||
      forwarded.has(resolved)
    )
      return undefined;
    const definition = table.definitionOf(type);
    const isAligned = definition?.kind === "TypedefDefinition" && definition.alignment > 0;
    return isAligned || qualifiersOf(type) & ATOMIC ? resolved : undefined;
  };
  const predecessors = (type: DeclaredType): DeclaredType[] =>
    (needs.get(type) ?? [])
      .flatMap(({ used, byValue }) =>
        used.kind !== "record" || byValue || isTagless(used) || used.name.identity === "" ? used : [],
      )
      .concat(awaitedBy(type) ?? []);
  for (;;) {
    const before = forwarded.size;
    const sequence = orderByNeeds(needs.keys(), predecessors, (cycle) => {
      for (const type of cycle) {
        const record = type.kind === "record" && isTagless(type) ? type : awaitedBy(type);
        if (record !== undefined) forwarded.add(record);
      }
    });
    if (forwarded.size === before) return { sequence, forwarded, mentioned, foreignPointers };
  }
}

/** Each type after those that it waits for. `foundCycle` is told of the types that wait for each other. */
function orderByNeeds(
  roots: Iterable<DeclaredType>,
  predecessors: (type: DeclaredType) => DeclaredType[],
  foundCycle: (cycle: DeclaredType[]) => void,
): DeclaredType[] {
  const awaited = new Map<DeclaredType, DeclaredType[]>();
  const [path, depths] = [[] as DeclaredType[], new Map<DeclaredType, number>()];
  const enter = (type: DeclaredType): boolean => {
    if (depths.has(type)) foundCycle(path.slice(depths.get(type)));
    if (awaited.has(type)) return false;
    awaited.set(type, predecessors(type));
    depths.set(type, path.push(type) - 1);
    return true;
  };
  const awaitedAt = (type: DeclaredType, index: number): DeclaredType | undefined => {
    const next = awaited.get(type)?.[index];
    if (next === undefined) depths.delete(path.pop() ?? type);
    return next;
  };
  return [...roots].flatMap((root) => (awaited.has(root) ? [] : postorder(root, awaitedAt, enter)));
}
