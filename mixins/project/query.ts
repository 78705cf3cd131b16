// Turns the indices and paths of schema/query.yml into objects.
import type { FunctionCode, Value } from "../../generated/typescript/code.ts";
import type { DynamicFunction, Function, GlobalVariable } from "../../generated/typescript/project-model.ts";
import type { Call, CallValue, Flow, FlowStep, Limit, Reference } from "../../generated/typescript/query.ts";
import { present } from "../../src/support/errors.ts";
import { entityAt, questionsOf, requiredAt } from "./answers.ts";

/** What a flow can start or end at. */
export type End = CallValue | Value;

/** By answer: the code that its calls have been looked up in, and the ends that its flows were asked for. */
const codes = new WeakMap<object, Map<string, FunctionCode>>();
const ends = new WeakMap<object, { sources: readonly End[]; sinks: readonly End[] }>();

export function rememberEnds(answer: object, sources: readonly End[], sinks: readonly End[]): void {
  ends.set(answer, { sources, sinks });
}

export function callMixin() {
  return {
    get caller(): Function {
      return requiredAt(this, this.callerPath);
    },
    /** For an indirect call, the function that `callsTo` was asked about, if any. */
    get callee(): Function | DynamicFunction | undefined {
      return entityAt(this, this.calleePath);
    },
    /** All that it is known to reach. */
    targets(): (Function | DynamicFunction)[] {
      const paths = this.isIndirect
        ? questionsOf(this).targets(this.callerPath, `${this.address}`)
        : [this.calleePath];
      return paths.map((path) => requiredAt(this, path));
    },
    /** The same call in its function's `code()`. */
    get value(): Value {
      const answer = present(this.$owner);
      const known = codes.get(answer) ?? new Map<string, FunctionCode>();
      const code = known.get(this.callerPath) ?? this.caller.code();
      codes.set(answer, known.set(this.callerPath, code));
      return present(
        code.values.find(({ opcode, address }) => opcode === "call" && address === this.address),
      );
    },
  } satisfies ThisType<Call>;
}

export function callValueMixin() {
  return {
    get call(): Call {
      return this.$owner as Call;
    },
    get function(): Function {
      return this.call.caller;
    },
    /** That of the call. */
    get address(): bigint {
      return this.call.address;
    },
    /** The same in the function's `code()`, with its type and operands; nothing if the code does not set it. */
    get value(): Value | undefined {
      const { value } = this.call;
      return this.position < 0 ? value : value.arguments[this.position];
    },
  } satisfies ThisType<CallValue>;
}

export function referenceMixin() {
  return {
    /** The function whose code makes it; nothing for a pointer in data. */
    get function(): Function | undefined {
      return this.kind === "Pointer" ? undefined : entityAt(this, this.holderPath);
    },
    /** For a pointer in data, the variable that holds it. */
    get variable(): GlobalVariable | undefined {
      return this.kind === "Pointer" ? entityAt(this, this.holderPath) : undefined;
    },
  } satisfies ThisType<Reference>;
}

export function flowMixin() {
  return {
    /** One of those that were given. */
    get source(): End {
      return present(ends.get(present(this.$owner))).sources[this.sourceIndex];
    },
    get sink(): End {
      return present(ends.get(present(this.$owner))).sinks[this.sinkIndex];
    },
  } satisfies ThisType<Flow>;
}

export function placeMixin() {
  return {
    get function(): Function {
      return requiredAt(this, this.functionPath);
    },
  } satisfies ThisType<FlowStep | Limit>;
}
