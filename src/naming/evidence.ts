/** The clues of a whole program, and what their terms stand for now that there are types. */
import type {
  Argument,
  GlobalVariable,
  Function as ModelFunction,
  StructDefinition,
  StructField,
  Type,
} from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { passedText } from "../discover/wide-strings.ts";
import { Positions } from "../layout/summary/positions.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { groupBy } from "../support/group-by.ts";
import { lastAtMost } from "../support/search.ts";
import type { Access, CalleeKey, Clues, Term } from "./clues.ts";

/** Something that holds a value, and may get a name. */
export type Holder = StructField | GlobalVariable | Argument;

export interface Described extends Clues {
  readonly fn: ModelFunction;
  readonly entry: Address;
  /** These are not among the `stores`. */
  readonly frameStores: Clues["stores"];
}

interface Found {
  readonly holder: StructField | GlobalVariable;
  readonly type: Type | undefined;
}

export function structBehind(type: Type | undefined): StructDefinition | undefined {
  const pointer = type?.resolved();
  const pointee = pointer?.kind === "PointerType" ? pointer.pointeeType?.resolved() : undefined;
  return pointee?.kind === "StructDefinition" ? pointee : undefined;
}

export class Evidence {
  readonly functions: readonly Described[];
  private readonly texts = new Map<Address, string | undefined>();
  private readonly parameters = new Map<ModelFunction, Map<number, Argument>>();
  private readonly fields = new Map<StructDefinition, StructField[]>();

  constructor(
    readonly program: Program,
    clues: ReadonlyMap<Address, Clues>,
  ) {
    this.functions = [...clues].flatMap(([entry, each]) => {
      const fn = program.functionAt(entry);
      const inFrame = groupBy(each.stores, ({ place }) => place.base.kind === "frame");
      return fn
        ? [{ ...each, fn, entry, stores: inFrame.get(false) ?? [], frameStores: inFrame.get(true) ?? [] }]
        : [];
    });
  }

  textOf(term: Term | undefined): string | undefined {
    if (term?.kind !== "address") return undefined;
    if (!this.texts.has(term.address)) this.texts.set(term.address, passedText(this.program, term.address));
    return this.texts.get(term.address);
  }

  functionOf(callee: CalleeKey | undefined): ModelFunction | undefined {
    return typeof callee === "number" ? this.program.functionAt(callee) : undefined;
  }

  parameterOf(fn: ModelFunction | undefined, position: number): Argument | undefined {
    const prototype = prototypeOf(fn);
    if (fn === undefined || prototype === undefined) return undefined;
    if (!this.parameters.has(fn)) {
      const positions = Positions.of(this.program).ofArguments(prototype);
      this.parameters.set(fn, new Map(prototype.arguments.map((each, index) => [positions[index], each])));
    }
    return this.parameters.get(fn)?.get(position);
  }

  /** The parameter, field or variable whose value a term is. */
  holderOf(fn: ModelFunction, term: Term | undefined): Holder | undefined {
    if (term?.kind === "parameter") return this.parameterOf(fn, term.position);
    return term?.kind === "access" && term.size > 0 ? this.find(fn, term)?.holder : undefined;
  }

  /** The field or variable that a term is the address of. At offset 0, that might as well be what holds it. */
  placeOf(fn: ModelFunction, term: Term | undefined): Holder | undefined {
    if (term?.kind === "address")
      return this.find(fn, { kind: "access", base: term, offset: 0, size: 0 })?.holder;
    return term?.kind === "access" && term.size === 0 ? this.find(fn, term)?.holder : undefined;
  }

  typeOf(fn: ModelFunction, term: Term): Type | undefined {
    if (term.kind === "parameter") return this.parameterOf(fn, term.position)?.type;
    if (term.kind === "result") return prototypeOf(this.functionOf(term.callee))?.returnType;
    return term.kind === "access" && term.size > 0 ? this.find(fn, term)?.type : undefined;
  }

  private find(fn: ModelFunction, { base, offset, size }: Access): Found | undefined {
    if (base.kind !== "address") {
      const struct = structBehind(this.typeOf(fn, base));
      return struct && this.fieldIn(struct, offset, size);
    }
    const variable = this.program.variableContaining(base.address + offset);
    return variable && this.within(variable.entity, base.address + offset - variable.address, size);
  }

  private fieldIn(struct: StructDefinition, offset: number, size: number): Found | undefined {
    const fields = this.fields.get(struct) ?? struct.fields.slice();
    this.fields.set(struct, fields);
    const field = fields[lastAtMost(fields, offset, (each) => Number(each.offset))];
    return field && this.within(field, offset - Number(field.offset), size);
  }

  /** The address of a holder is taken for all of it, and a value for its innermost part. */
  private within(holder: Found["holder"], offset: number, size: number): Found | undefined {
    const { type } = holder;
    const resolved = type?.resolved();
    if (resolved?.kind === "StructDefinition" && (size > 0 || offset > 0))
      return this.fieldIn(resolved, offset, size);
    const isWhole =
      size === 0 || (resolved?.kind !== "ArrayType" && BigInt(size) <= (type?.byteSize() ?? 8n));
    return offset === 0 && isWhole ? { holder, type } : undefined;
  }
}
