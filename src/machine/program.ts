import { isDeepStrictEqual } from "node:util";
import type {
  Binary,
  DynamicFunction,
  FunctionAttribute,
  Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import { libraryAttributes } from "../debug/library/attributes.ts";
import type { ConstantMemory } from "../ir/constant-memory.ts";
import type { IRContext } from "../ir/context.ts";
import type { IRFunction } from "../ir/function.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import { createPipeline } from "../opt/pipeline.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { AddressIndex } from "./address-index.ts";
import type { Caution } from "./caution.ts";
import { DirectHandlers } from "./direct-handlers.ts";
import { type Callee, FunctionFacts } from "./facts.ts";
import { LiftError } from "./lift-error.ts";
import { Lifter } from "./lifting/lifter.ts";
import type { Platform } from "./platform.ts";

/** Where a job that has only read a function after `-O` leaves it, for the next job that would make it again. */
export interface CodeShelf {
  keep(entry: Address, fn: IRFunction): void;
  /** The caller may use it up. */
  take(entry: Address): IRFunction | undefined;
}

/** A plug-in's pass, on optimised code. It returns whether it changed more than names and comments. */
export type ExtraPass = (program: Program, fn: IRFunction) => boolean;

/** A read-only view of a binary and its model, which gives functions as IR. It outlasts only edits of names and comments. */
export class Program extends AddressIndex implements ConstantMemory {
  private readonly singletons = new Map<unknown, unknown>();
  private cautiousView: Program | undefined;
  private lifter: Lifter | undefined;
  private attributesInUse: Set<FunctionAttribute> | undefined;

  constructor(
    model: Binary,
    readonly platform: Platform,
    readonly shelf?: CodeShelf,
    private readonly extraPasses: readonly ExtraPass[] = [],
    /** Set in a view for C that must run as the binary does. */
    readonly caution?: Caution,
  ) {
    super(model, platform.image);
  }

  get isCautious(): boolean {
    return this.caution !== undefined;
  }

  /** Whether its C may go by evidence for where objects end. */
  get isForReader(): boolean {
    return this.caution === undefined || this.caution.isForReader === true;
  }

  /** The function or import that a call's first operand is. */
  calledEntity(target: Value): Callee["entity"] | undefined {
    if (target.op === Op.Global) return this.calleeAt(target.imm)?.entity;
    return target.op === Op.Import && target.imm === 0 ? this.importedFunction(target.name) : undefined;
  }

  /** The same binary and model, under a caution. Asking again for an equal one gives the same view. */
  withCaution(caution: Caution): Program {
    if (this.cautiousView === undefined || !isDeepStrictEqual(this.cautiousView.caution, caution))
      this.cautiousView = new Program(this.model, this.platform, undefined, this.extraPasses, caution);
    return this.cautiousView;
  }

  /** What `make` gives for this program, made on first use. Later stages keep their tables here. */
  singleton<Made>(make: (program: Program) => Made): Made {
    if (!this.singletons.has(make)) this.singletons.set(make, make(this));
    return this.singletons.get(make) as Made;
  }

  /** Fresh, unoptimised IR. Throws `LiftError`, with the reason, if this one function cannot be lifted. */
  lift(entry: Address): IRFunction {
    const { architecture } = this.platform;
    const entity = this.functionAt(entry);
    if (entity === undefined) throw new LiftError(`no function starts at ${formatAddress(entry)}`);
    if (entity.failure) throw new LiftError(entity.failure);
    this.lifter ??= new Lifter(this, architecture);
    return this.lifter.lift(new FunctionFacts(entity, DirectHandlers.of(this, entity)));
  }

  /** Runs a pipeline and then each plug-in's pass, with the pipeline again after one that changes the code. */
  optimise(fn: IRFunction, pipeline = createPipeline()): IRContext {
    let context = pipeline.run(fn, { memory: this });
    for (const pass of this.extraPasses) if (pass(this, fn)) context = pipeline.run(fn, { memory: this });
    return context;
  }

  /** Whether it has or imports a function that can change the rounding mode, or use the exception flags. */
  get usesFloatEnvironment(): boolean {
    return this.hasFunctionThat("ChangesRounding") || this.hasFunctionThat("UsesFloatEnvironment");
  }

  /** Whether any function or import has an attribute. */
  hasFunctionThat(attribute: FunctionAttribute): boolean {
    this.lookUps?.attribute.add(attribute);
    const { functions, importedDynamicFunctions } = this.model;
    this.attributesInUse ??= new Set(
      [...functions, ...importedDynamicFunctions].flatMap((entity) => [
        ...entity.attributes,
        ...this.unstatedAttributes(entity),
      ]),
    );
    return this.attributesInUse.has(attribute);
  }

  /** Whether an operand of the IR is a function or an import that has an attribute. */
  isFunctionThat(value: Value, attribute: FunctionAttribute): boolean {
    const entity = this.callableOf(value);
    return (
      entity !== undefined &&
      (entity.attributes.has(attribute) || this.unstatedAttributes(entity).includes(attribute))
    );
  }

  private unstatedAttributes(entity: ModelFunction | DynamicFunction): readonly FunctionAttribute[] {
    const isUnstated = !this.model.hasLibraryAttributes && !("entry" in entity);
    return (isUnstated && libraryAttributes(entity.name)?.Attributes) || [];
  }

  isReadOnly(address: Address, size: number): boolean {
    return this.image.isReadOnly(address, size);
  }

  readConstant(address: Address, size: number): bigint | undefined {
    return this.image.readConstant(address, size);
  }
}
