// A function's calls, with what is plain to see of their arguments.
import type { CallValueInit } from "../../generated/typescript/query.ts";
import { linkedPath } from "../c/names/paths.ts";
import { attempt, optimisedCode } from "../decompile/index.ts";
import { Op } from "../ir/opcodes.ts";
import { NO_ADDRESS } from "../ir/value.ts";
import { isCall } from "../machine/architecture.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { argumentsOf, literalOf } from "./operands.ts";

/** Plain data, which can cross between threads. */
export interface CallData {
  readonly address: Address;
  /** Absent for an indirect call. */
  readonly calleePath: string | undefined;
  readonly isTail: boolean;
  readonly arguments: readonly CallValueInit[];
}

/** A job for any thread. It gives the calls in the order of their addresses. */
export function callsJob(program: Program, entry: Address) {
  return attempt(() => {
    const { fn, environment } = optimisedCode(program, entry, {});
    const calls: CallData[] = [];
    for (const block of fn.blocks)
      for (let call = block.first; call !== null; call = call.next) {
        const { op, address, operands } = call;
        if (op !== Op.Call || address === NO_ADDRESS) continue;
        const callee = program.callableOf(operands[0]);
        const instruction = program.platform.architecture.decode(address);
        calls.push({
          address,
          calleePath: callee && linkedPath(callee),
          isTail: instruction !== undefined && !isCall(instruction),
          arguments: argumentsOf(call, environment.callee(call)?.binding).map(
            ({ value, type }, position) => ({
              position,
              ...(value && literalOf(program, value, type)),
            }),
          ),
        });
      }
    return calls.sort((a, b) => a.address - b.address);
  });
}
