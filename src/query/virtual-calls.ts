// Where a virtual call may lead: to the function in its slot, in each vtable that the object's class may have.
import type { Callable } from "../../mixins/base/function.ts";
import { definitionPath } from "../c/names/paths.ts";
import type { CType } from "../c/tree/types.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import type { Program } from "../machine/program.ts";
import { type ClassNode, Hierarchy, isPure } from "../runtime/classes/hierarchy.ts";
import { classNameOf } from "../runtime/classes/structs.ts";
import type { PointerMap } from "./flows/pointer-map.ts";

export class VirtualCalls {
  /** By the path of their structs. */
  private readonly classes = new Map<string, ClassNode>();

  constructor(private readonly program: Program) {
    const { model, image } = program;
    const hierarchy = new Hierarchy(image, model.classHierarchy);
    for (const definition of hierarchy.tables.size > 0 ? model.typeDefinitions : []) {
      const node = hierarchy.classes.get(classNameOf(model, definition) ?? "");
      if (node) this.classes.set(definitionPath(definition), node);
    }
  }

  /** Undefined unless the pointer is loaded from the vtable of an object whose class is known. */
  behind(map: PointerMap, pointer: Value): Callable[] | undefined {
    if (this.classes.size === 0 || pointer.op !== Op.Load) return undefined;
    const found = new Set<Callable>();
    for (const { base: vtable, offset, stride } of map.targetsOf(pointer.operands[0])) {
      if (typeof vtable === "string" || vtable.op !== Op.Load || stride !== 0) return undefined;
      for (const object of map.targetsOf(vtable.operands[0])) {
        const part = this.objectAt(map.recordAt(object.base), object.offset);
        const slot = part?.inner.slots[offset / map.pointerSize];
        if (part === undefined || slot === undefined) return undefined;
        for (const { table, target } of slot.entries) {
          const fits = table.owner.subobjects.some(
            ({ owner, offset }) =>
              owner === part.whole && (part.offset === undefined || offset + part.offset === table.offset),
          );
          const callee =
            typeof target === "string"
              ? this.program.importedFunction(target)
              : this.program.calleeAt(target ?? Number.NaN)?.entity;
          if (fits && callee && !isPure(callee.name)) found.add(callee);
        }
      }
    }
    return [...found];
  }

  /** The class whose vtable's pointer lies at an offset, with the class that it is a base of. A virtual base may move. */
  private objectAt(
    type: CType | undefined,
    start: number,
  ): { whole: ClassNode; inner: ClassNode; offset: number | undefined } | undefined {
    const record = type?.resolved;
    if (record?.kind !== "record") return undefined;
    const whole = this.classes.get(record.name.identity);
    const inner = whole?.subobjects.find(
      ({ owner, offset }) => offset === start && owner.slots.length > 0,
    )?.owner;
    if (whole && inner) {
      const isFixed = whole.bases.every(({ isVirtual, offset }) => !isVirtual || offset > start);
      return { whole, inner, offset: isFixed ? start : undefined };
    }
    const field = record.fields.findLast(({ offset }) => offset <= start);
    return field && this.objectAt(field.type, start - field.offset);
  }
}
