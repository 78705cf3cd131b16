// Runs a plug-in's pass on one function.
import { Block, Code, type FunctionCode, Value } from "../../../generated/typescript/code.ts";
import { Function as BaseFunction, GlobalVariable } from "../../../generated/typescript/model.ts";
import type { Binary, Function } from "../../../generated/typescript/project-model.ts";
import { bindAnswer } from "../../../mixins/project/answers.ts";
import type { IRFunction } from "../../ir/function.ts";
import type { Value as IRValue } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { EditError, Edits } from "../../opt/edits.ts";
import { describeCode, numberValues, toFunctionCode } from "../../query/code.ts";
import { formatAddress, fromMetaAddress } from "../../support/address.ts";
import { InputError, present } from "../../support/errors.ts";
import { revisionOf } from "../../tree/index.ts";
import { describe } from "../../tree/problems.ts";
import { nameOf } from "../artifacts/ir.ts";
import { asUsersCode } from "./plugin.ts";
import type { Pass, Rewriter } from "./rewriter.ts";

function requireText(text: unknown): string {
  if (typeof text === "string" && text !== "") return text;
  throw new EditError(`expected some text, not ${describe(text)}`);
}

class FunctionRewriter implements Rewriter {
  readonly model: Binary;
  readonly function: Function;
  readonly #program: Program;
  readonly #fn: IRFunction;
  #edits: Edits | undefined;
  /** Made on first use, so that a pass pays nothing for the functions that it skips. */
  #view: { code: FunctionCode; values: IRValue[] } | undefined;

  constructor(program: Program, fn: IRFunction) {
    this.model = program.model as Binary;
    this.function = present(program.functionAt(fn.address)) as Function;
    this.#program = program;
    this.#fn = fn;
    this.#edits = new Edits(fn);
  }

  get code(): FunctionCode {
    return this.#described().code;
  }

  replace(value: Value, by: Parameters<Rewriter["replace"]>[1]): void {
    const old = this.#behind(value);
    this.#open().replace(old, this.#replacement(old, by));
  }

  remove(instruction: Value): void {
    this.#open().remove(this.#behind(instruction));
  }

  decide(branch: Value, outcome: boolean | Block): void {
    if (typeof outcome !== "boolean" && !(outcome instanceof Block && outcome.$owner === this.code))
      throw new EditError(`expected a boolean or a block of the rewriter's code, not ${describe(outcome)}`);
    this.#open().decide(
      this.#behind(branch),
      outcome instanceof Block ? this.#fn.blocks[outcome.index] : outcome,
    );
  }

  name(instruction: Value, name: string): void {
    this.#open().name(this.#behind(instruction), requireText(name));
  }

  comment(instruction: Value, text: string): void {
    this.#open().comment(this.#behind(instruction), requireText(text));
  }

  /** Makes the edits, and returns whether the code changed. */
  finish(): boolean {
    const edits = this.#open();
    this.#edits = undefined;
    return edits.apply();
  }

  #open(): Edits {
    if (this.#edits) return this.#edits;
    throw new InputError("a rewriter is good only until its pass returns");
  }

  #described() {
    if (this.#view === undefined) {
      this.#open();
      const [program, fn] = [this.#program, this.#fn];
      const code = toFunctionCode(
        this.function.address,
        nameOf(program, this.function),
        describeCode(program, fn),
      );
      bindAnswer(new Code({ functions: [code] }), this.model);
      this.#view = { code, values: [...numberValues(fn).keys()] };
    }
    return this.#view;
  }

  #behind(value: Value): IRValue {
    const { code, values } = this.#described();
    if (value instanceof Value && value.$owner === code) return values[value.index];
    throw new EditError(
      `expected a value of the rewriter's code, not ${value instanceof Value ? "one of another" : describe(value)}`,
    );
  }

  #replacement(old: IRValue, by: Parameters<Rewriter["replace"]>[1]): IRValue {
    if (by instanceof BaseFunction) return this.#fn.global(fromMetaAddress(by.entry));
    if (by instanceof GlobalVariable) {
      const address = fromMetaAddress(by.address);
      return by.isThreadLocal ? this.#fn.threadLocal(address) : this.#fn.global(address);
    }
    if (typeof by === "number" && !Number.isSafeInteger(by))
      throw new EditError(`${by} is not an exact integer`);
    return ["number", "bigint", "boolean"].includes(typeof by)
      ? this.#open().constantFor(old, BigInt(by as bigint))
      : this.#behind(by as Value);
  }
}

/** What messages call a pass at work on a function. */
export const passOn = (pass: string, { name, address }: Function): string =>
  `pass "${pass}" on ${name || formatAddress(address)}`;

/** Returns whether the pass changed more than names and comments. */
export function runPass(pass: Pass, program: Program, fn: IRFunction): boolean {
  const rewriter = new FunctionRewriter(program, fn);
  const revision = revisionOf(program.model);
  return asUsersCode(passOn(pass.name, rewriter.function), () => {
    const result: unknown = pass.rewrite(rewriter);
    if (revisionOf(program.model) !== revision) throw new Error("it changed the model, as only a step may");
    return result instanceof Promise ? (result as never) : rewriter.finish();
  });
}
