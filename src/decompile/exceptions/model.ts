/** What the C of one function needs to know of exceptions, from the binary and the model. */
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { DirectHandlers } from "../../machine/direct-handlers.ts";
import type { Program } from "../../machine/program.ts";
import type { Pipeline } from "../../opt/pipeline.ts";
import { ExceptionTables } from "../../runtime/exceptions/exception-tables.ts";
import { neverThrows } from "../../runtime/exceptions/never-throws.ts";
import { thrownTypeName } from "../../runtime/exceptions/type-names.ts";
import { fromMetaAddress } from "../../support/address.ts";

type Role = "begin-catch" | "end-catch" | "throw" | "rethrow" | "terminate" | "destructor";

const ROLES = new Map<string, Role>([
  ["__cxa_begin_catch", "begin-catch"],
  ["__cxa_end_catch", "end-catch"],
  ["__cxa_throw", "throw"],
  ["_CxxThrowException", "throw"],
  ["__cxa_rethrow", "rethrow"],
  ["_ZSt9terminatev", "terminate"],
  ["std::terminate", "terminate"],
]);

/** Symbols of the two ABIs. */
const DESTRUCTOR = /^_ZN.*D[12]Ev$|^\?\?1/;

export class Exceptions {
  readonly hasTables: boolean;
  readonly tables: ExceptionTables;

  constructor(
    private readonly program: Program,
    entity: ModelFunction,
    private readonly pipeline: Pipeline,
    /** Whether landing pads stay as the machine has them. */
    readonly showsCleanups: boolean,
  ) {
    this.hasTables =
      program.image.frameAt(fromMetaAddress(entity.entry))?.lsda !== undefined ||
      entity.landingPads.length > 0;
    this.tables = new ExceptionTables(program.image, DirectHandlers.of(program, entity));
  }

  /** Whether it is a call that the tables expect exceptions from. */
  isListed(call: Value): boolean {
    return call.op === Op.Call && this.tables.mayThrowAt(call.address);
  }

  /** The tables list ranges, which also hold calls that cannot throw. */
  cannotThrow({ operands: [target] }: Value): boolean {
    const imported = target.op === Op.Import ? this.program.importedFunction(target.name) : undefined;
    const callee = target.op === Op.Global ? this.program.calleeAt(target.imm) : undefined;
    return neverThrows(this.program, imported ? { kind: "import", entity: imported } : callee);
  }

  /** What a call does, if it is to the C++ runtime or to a destructor that has a symbol. */
  roleOf(call: Value): Role | undefined {
    const entity = call.op === Op.Call ? this.program.calledEntity(call.operands[0]) : undefined;
    if (entity === undefined) return undefined;
    const symbol = "entry" in entity ? entity.linkageName : entity.name;
    return ROLES.get(entity.name) ?? (DESTRUCTOR.test(symbol) ? "destructor" : undefined);
  }

  /** Of a call that throws a new exception. In a stripped static binary, only its arguments show that it does. */
  thrownType(call: Value): string | undefined {
    const [callee, , description] = call.operands;
    if (call.op !== Op.Call || description === undefined) return undefined;
    if (description.op !== Op.Global && description.op !== Op.Import) return undefined;
    const entity = this.program.calledEntity(callee);
    const mayBeThrow = entity?.name === "" && entity.attributes.has("NoReturn");
    if (!mayBeThrow && this.roleOf(call) !== "throw") return undefined;
    return thrownTypeName(
      this.program.image,
      description.op === Op.Import
        ? { importName: description.name, offset: description.imm }
        : { importName: undefined, address: description.imm },
    );
  }

  optimise(fn: IRFunction): void {
    this.pipeline.run(fn, { memory: this.program });
  }
}
