// Answers the questions of mixins/project/questions.ts.
import { type Binary, Function, GlobalVariable } from "../../../generated/typescript/model.ts";
import { Answer, Call, CallValue, Reference } from "../../../generated/typescript/query.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { bindAnswer } from "../../../mixins/project/answers.ts";
import { engineOf } from "../../../mixins/project/engine.ts";
import type { FlowEnd, Questions } from "../../../mixins/project/questions.ts";
import { declaredType } from "../../c/header/symbols.ts";
import { linkedPath } from "../../c/names/paths.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { libraryName } from "../../debug/library/table.ts";
import { readBytes, readNumber, readText, readValue } from "../../query/bytes.ts";
import { DirectCalls } from "../../query/call-graph.ts";
import { type CallData, callsJob } from "../../query/calls.ts";
import { knownAddress } from "../../query/code.ts";
import { type EndPlace, findFlows } from "../../query/flows/index.ts";
import { CallTargets } from "../../query/targets.ts";
import { Query } from "../../store/memo.ts";
import {
  type Address,
  addressBits,
  formatAddress,
  fromMetaAddress,
  toAddress,
} from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { findAt, type Root } from "../../tree/index.ts";
import { describeFailure } from "../artifacts/ir.ts";
import { findEntities, lookUpEntities, parseAddress } from "../entities.ts";
import { STRUCTURE } from "../memo/facts.ts";
import type { Session } from "../session.ts";
import { findUses, type Use, usesOfString } from "./uses.ts";

const CALLS = new Query<readonly CallData[]>();
const CALLABLE = ["Function", "DynamicFunction"] as const;

const LIMIT_REASONS = {
  Invalid: "",
  Budget: "the budget ran out",
  Depth: "the data lies behind too many pointers",
  UnknownCallee: "an indirect call has no known target",
  NotLifted: "a callee cannot be lifted",
  UnknownImport: "nothing says what an import does with the data",
};

function addressIn(text: string): Address {
  const address = parseAddress(text);
  if (address === undefined) throw new InputError(`${text} is not an address`);
  return toAddress(address);
}

export class Answerer implements Questions {
  constructor(
    private readonly session: Session,
    private readonly model: Binary,
    /** Throws if the model is not fit to be read. */
    private readonly verify: () => void,
  ) {}

  describe(artifact: string, fn: string): Root {
    return engineOf(this.model).artifactOf(artifact, [fn]).model as Root;
  }

  callsIn(fn?: string): Answer {
    const callers = fn === undefined ? this.model.functions.slice() : [this.functionAt(fn)];
    return this.answer({
      calls: this.callsOf(callers).flatMap(([caller, calls]) => calls.map((call) => toCall(caller, call))),
    });
  }

  callsTo(callee: string): Answer {
    return this.answer({
      calls: this.sitesOf(callee).map(([caller, call, path]) => toCall(caller, call, path)),
    });
  }

  targets(fn: string, call: string): string[] {
    return CallTargets.of(this.program).at(this.functionAt(fn), addressIn(call)).map(linkedPath);
  }

  callers(callee: string): string[] {
    return [...new Set(this.sitesOf(callee).map(([caller]) => linkedPath(caller)))];
  }

  callees(fn: string): string[] {
    const [[, calls]] = this.callsOf([this.functionAt(fn)]);
    const paths = calls.flatMap(
      ({ calleePath, address }) => calleePath ?? this.targets(fn, formatAddress(address)),
    );
    return [...new Set(paths)];
  }

  callTree(fn: string): string[] {
    const paths = new Set([linkedPath(this.functionAt(fn))]);
    for (const path of paths)
      for (const callee of this.callees(path))
        if (findAt(this.model, callee) instanceof Function) paths.add(callee);
    return [...paths];
  }

  functionContaining(address: string): string | undefined {
    const bits = addressBits(addressIn(address));
    const [fn] = lookUpEntities(this.model, `${bits}`, ["Function"]);
    return fn && linkedPath(fn as Function);
  }

  references(target: string): Answer {
    const { model, session } = this;
    return this.listed(
      findUses({ model, program: () => this.program, map: session.mapper(model, "uses") }, target),
    );
  }

  referencesToString(text: string): Answer {
    return this.listed(usesOfString(this.program, text));
  }

  flows(sources: readonly FlowEnd[], sinks: readonly FlowEnd[], budget?: number): Answer {
    if (budget !== undefined && !(Number.isInteger(budget) && budget > 0))
      throw new InputError(`a budget must be a whole number above 0, not ${budget}`);
    const placeOf = (end: FlowEnd): EndPlace =>
      end.length === 4
        ? {
            fn: this.functionAt(end[0]),
            index: end[1],
            opcode: end[2],
            at: end[3] ? BigInt(end[3]) : undefined,
          }
        : { fn: this.functionAt(end[0]), address: addressIn(end[1]), position: end[2] };
    const answer = findFlows(this.program, sources.map(placeOf), sinks.map(placeOf), budget);
    const reasons = new Set(answer.limits.map(({ kind }) => LIMIT_REASONS[kind]));
    if (reasons.size > 0)
      this.session.warn(`flows may be missing: ${[...reasons].join("; ")}. Their limits say where`);
    return bindAnswer(answer, this.model);
  }

  read(address: string, size: number): Uint8Array {
    return readBytes(this.program.image, addressIn(address), size);
  }

  readPointer(address: string): bigint | undefined {
    const { image } = this.program;
    return readNumber(image, addressIn(address), image.pointerSize);
  }

  readString(address: string): string | undefined {
    return readText(this.program.image, addressIn(address));
  }

  value(path: string) {
    const variable = findAt(this.model, path);
    if (!(variable instanceof GlobalVariable)) throw new InputError(`there is no variable at ${path}`);
    const { image } = this.program;
    const [address, size] = [fromMetaAddress(variable.address), Number(variable.size)];
    if (variable.type === undefined) return readBytes(image, address, size);
    return readValue(image, address, size, declaredType(currentTable(this.model), variable));
  }

  private get program() {
    this.verify();
    return this.session.program(this.model);
  }

  private functionAt(path: string): Function {
    const fn = findAt(this.model, path);
    if (fn instanceof Function) return fn;
    throw new InputError(`there is no function at ${path}`);
  }

  private answer(parts: ConstructorParameters<typeof Answer>[0]): Answer {
    return bindAnswer(new Answer(parts), this.model);
  }

  private callsOf(functions: readonly Function[]): [Function, readonly CallData[]][] {
    const { session, model } = this;
    this.verify();
    const memo = session.memoOf(model);
    const missing = functions.filter(({ entry }) => !memo.find(CALLS, entry));
    const entries = missing.map(({ entry }) => fromMetaAddress(entry));
    session
      .mapper(model, "calls")(callsJob, entries, undefined)
      .forEach((outcome, index) => {
        if ("failure" in outcome) session.warn(describeFailure(missing[index], outcome.failure));
        memo.keep(CALLS, missing[index].entry, {
          result: "result" in outcome ? outcome.result : [],
          reads: [STRUCTURE],
        });
      });
    return functions.map((fn) => [fn, memo.find(CALLS, fn.entry)?.result ?? []]);
  }

  /** Each call, with its caller and the path of what it reaches. A library's `__isoc99_sscanf` goes by `sscanf` too. */
  private sitesOf(text: string): [Function, CallData, string][] {
    const { model, program } = this;
    const isName = parseAddress(text) === undefined && !text.startsWith("/");
    const named = (isName ? lookUpEntities : findEntities)(model, text, CALLABLE) as Callable[];
    const callees = new Set([
      ...named,
      ...model.importedDynamicFunctions.filter(({ name }) => libraryName(name) === text),
    ]);
    const sites = [...callees].flatMap((callee) => {
      const path = linkedPath(callee);
      const indirect = CallTargets.of(program).indirectCallsTo(callee);
      const through = new Set(indirect.map(({ call }) => call.address));
      const callers = new Set([
        ...DirectCalls.of(program).mentioners(callee),
        ...indirect.map(({ map }) => map.entity),
      ]);
      // An import's stub is a function too once its address is taken, but its calls are listed as the import's.
      const others = [...callers].filter(({ entry }) => !callee.stubs.includes(entry));
      return this.callsOf(others).flatMap(([caller, calls]) =>
        calls
          .filter(({ calleePath, address }) => calleePath === path || through.has(address))
          .map((call): [Function, CallData, string] => [caller, call, path]),
      );
    });
    return sites.sort((a, b) => a[1].address - b[1].address);
  }

  private listed(uses: Use[]): Answer {
    const { program } = this;
    const references = uses
      .sort((a, b) => a.place - b.place)
      .map(({ place, kind, fn, referent, size, through }) => {
        const holder = fn ?? program.variableContaining(place)?.entity;
        return new Reference({
          address: addressBits(place),
          kind,
          holderPath: holder && linkedPath(holder),
          target: knownAddress(referent?.address),
          size,
          through: knownAddress(through),
        });
      });
    return this.answer({ references });
  }
}

function toCall(caller: Function, call: CallData, calleePath = call.calleePath): Call {
  return new Call({
    address: addressBits(call.address),
    callerPath: linkedPath(caller),
    calleePath,
    isTail: call.isTail,
    isIndirect: call.calleePath === undefined,
    arguments: call.arguments.map((argument) => new CallValue(argument)),
    result: new CallValue({ position: -1 }),
  });
}
