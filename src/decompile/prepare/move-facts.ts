/** What joining block moves asks of a function. Most functions have none, so each answer is worked out on demand. */
import { addressOf, reference } from "../../c/tree/expressions.ts";
import { arrayOf, type CType, U8 } from "../../c/tree/types.ts";
import type { IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { CallEmitter } from "../emit/calls.ts";
import type { Environment } from "../environment.ts";
import { TypeInference } from "../values/inference.ts";
import { ValueUses } from "../values/uses.ts";
import type { MoveFacts } from "./block-moves.ts";

export class LazyMoveFacts implements MoveFacts {
  private types: TypeInference | undefined;

  constructor(
    private readonly code: IRContext,
    private readonly environment: Environment,
  ) {}

  useCount(value: Value): number {
    return this.code.defUse.useCount(value);
  }

  isTaken(offset: number): boolean {
    const { fn, defUse } = this.code;
    const leaf = fn.frameAddress(offset);
    return defUse
      .users(leaf)
      .some(({ op, operands }) => op !== Op.Load && (op !== Op.Store || operands[1] === leaf));
  }

  recordAt(address: Value, size: number): CType | undefined {
    this.types ??= this.inferTypes();
    return address.op === Op.Frame ? undefined : this.types.recordAt(address, size);
  }

  /** The frame has no variables yet, so it stands as bytes. */
  private inferTypes(): TypeInference {
    const { code, environment } = this;
    const { table, self } = environment;
    const { pointerSize } = table.dataModel;
    const frame = addressOf(
      reference({ role: "local", name: "", type: arrayOf(U8, 0), identity: "", pointerSize }),
    );
    const calls = new CallEmitter(environment);
    return new TypeInference(code.fn.parameters, new ValueUses(code.fn, code.cfg), {
      own: self.binding,
      table,
      anchor: (leaf) => (leaf.op === Op.Frame ? { pointer: frame, offset: 0 } : environment.anchor(leaf)),
      bindingOf: (call, pointer) => calls.bindingOf(call, pointer),
      declared: () => undefined,
    });
  }
}
