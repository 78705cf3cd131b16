// Which functions can see memory that no argument hands them: globals by their addresses, and fields by their types.
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import type { RecordType } from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { DirectCalls } from "../call-graph.ts";
import { ReferenceIndex, takesAddress } from "../references.ts";
import { LARGEST_STRUCT } from "./extents.ts";
import { PointerMap } from "./pointer-map.ts";
import type { Span } from "./spans.ts";

const WIDEST_LOAD = 16;

export interface GlobalUsers {
  readonly readers: readonly ModelFunction[];
  /** The readers, and all functions above them. */
  readonly above: ReadonlySet<ModelFunction>;
}

/** A pointer that comes from out of sight, and where in what it points to a struct lies. */
export interface FieldUser {
  readonly map: PointerMap;
  readonly base: Value;
  readonly offset: number;
}

export class Sharing {
  private readonly globals = new Map<string, GlobalUsers>();
  /** By the path of the struct. */
  private fields: Map<string, FieldUser[]> | undefined;

  constructor(private readonly program: Program) {}

  usersOfGlobal(base: "globals" | "thread", { start, end }: Span): GlobalUsers {
    const key = base === "thread" ? base : `${start} ${end}`;
    let users = this.globals.get(key);
    if (users === undefined) {
      const { program } = this;
      const readers =
        base === "thread"
          ? program.model.functions.filter((fn) => PointerMap.of(program, fn)?.byBase.has(base))
          : ReferenceIndex.of(program)
              .into({ start: start - LARGEST_STRUCT, end })
              .filter((each) => takesAddress(each) || (each.referent.address ?? 0) > start - WIDEST_LOAD)
              .flatMap(({ fn }) => fn ?? []);
      users = { readers: [...new Set(readers)], above: DirectCalls.of(program).withCallers(readers) };
      this.globals.set(key, users);
    }
    return users;
  }

  /** Pointers that a function gets from its known callers, or from its own frame, are traced and so left out. */
  usersOfRecord({ name }: RecordType): readonly FieldUser[] {
    if (this.fields === undefined) {
      this.fields = new Map();
      const direct = DirectCalls.of(this.program);
      for (const fn of this.program.model.functions) {
        const map = PointerMap.of(this.program, fn);
        for (const base of map?.byBase.keys() ?? []) {
          if (map === undefined || typeof base === "string") continue;
          const isLoaded = base.op === Op.Load && base.operands[0].op !== Op.Frame;
          const record =
            isLoaded || (base.op === Op.Param && direct.isOpen(fn)) ? map.recordAt(base) : undefined;
          if (record) this.add(record, { map, base, offset: 0 });
        }
      }
    }
    return this.fields.get(name.identity) ?? [];
  }

  private add(record: RecordType, user: FieldUser): void {
    const { identity } = record.name;
    if (!this.fields?.get(identity)?.push(user)) this.fields?.set(identity, [user]);
    for (const { type, offset } of record.isFlat ? [] : record.fields)
      if (type.resolved.kind === "record") this.add(type.resolved, { ...user, offset: user.offset + offset });
  }
}
