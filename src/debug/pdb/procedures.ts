// One function's records in a PDB: the names of its parameters, and the variables that keep one place in its frame.
import type { ByteReader } from "../../binary/reader.ts";
import type { TypeIndex } from "./type-records.ts";

const Kind = {
  frame: 0x1012,
  registerRelative: 0x1111,
  local: 0x113e,
  inRegister: 0x1141,
  inFrame: 0x1142,
  partInRegister: 0x1143,
  alwaysInFrame: 0x1144,
  atRegister: 0x1145,
  inlinedCall: 0x114d,
  inlinedCallEnd: 0x114e,
  countedInlinedCall: 0x115d,
} as const;

type Base = "stack" | "frame";

/** CodeView's numbers for `rsp` and `rbp`, and for AArch64's `sp`. */
const BASES: Readonly<Record<number, Base | undefined>> = { 335: "stack", 334: "frame", 81: "stack" };
const IS_PARAMETER = 1;

interface Variable {
  readonly name: string;
  readonly type: TypeIndex;
  /** Undefined for unoptimised code, whose parameters are its first variables. */
  readonly isParameter: boolean | undefined;
  readonly isInlined: boolean;
  /** Each place where it lives for a while. A register has no base. */
  readonly places: { readonly base: Base | "locals" | undefined; readonly offset: number }[];
}

export interface FrameVariable {
  readonly name: string;
  readonly type: TypeIndex;
  /** From the stack pointer on entry. */
  readonly offset: number;
}

export class ProcedureReader {
  private readonly variables: Variable[] = [];
  private inlineDepth = 0;
  /** How far the prologue moves the stack pointer, and what the locals are found from. */
  private frameBytes: number | undefined;
  private localsBase: Base | undefined;

  /** Takes each record between the function's own and its end. */
  include(kind: number, record: ByteReader): void {
    const isInlined = this.inlineDepth > 0;
    const places = this.variables.at(-1)?.places;
    switch (kind) {
      case Kind.frame: {
        const [ownBytes, , , savedBytes] = [record.u32(), record.u32(), record.u32(), record.u32()];
        record.skip(6);
        this.frameBytes = ownBytes + savedBytes;
        this.localsBase = ([undefined, "stack", "frame"] as const)[(record.u32() >> 14) & 3];
        break;
      }
      case Kind.registerRelative: {
        const [offset, type, base] = [record.signed(4), record.u32(), BASES[record.u16()]];
        this.variables.push({
          name: record.string(),
          type,
          isParameter: undefined,
          isInlined,
          places: [{ base, offset }],
        });
        break;
      }
      case Kind.local: {
        const [type, isParameter] = [record.u32(), (record.u16() & IS_PARAMETER) !== 0];
        this.variables.push({ name: record.string(), type, isParameter, isInlined, places: [] });
        break;
      }
      case Kind.inFrame:
      case Kind.alwaysInFrame:
        places?.push({ base: "locals", offset: record.signed(4) });
        break;
      case Kind.atRegister: {
        const [base, isPart] = [BASES[record.u16()], record.u16() !== 0];
        places?.push({ base: isPart ? undefined : base, offset: record.signed(4) });
        break;
      }
      case Kind.inRegister:
      case Kind.partInRegister:
        places?.push({ base: undefined, offset: 0 });
        break;
      case Kind.inlinedCall:
      case Kind.countedInlinedCall:
        this.inlineDepth++;
        break;
      case Kind.inlinedCallEnd:
        this.inlineDepth--;
    }
  }

  /** The names of the first `count` declared parameters; none unless all are there. */
  parameterNames(count: number): string[] {
    const own = this.variables.filter(({ name, isInlined }) => !isInlined && !isHidden(name));
    const marked = own.filter(({ isParameter }) => isParameter);
    const listed =
      marked.length === count ? marked : own.filter(({ isParameter }) => isParameter === undefined);
    if (listed.length < count) return [];
    return listed.slice(0, count).map(({ name }) => (name === "__formal" ? "" : name));
  }

  /** `framePointerOffset` is counted from the stack pointer on entry, and asked for only if it is needed. */
  frameVariables(
    parameterNames: readonly string[],
    framePointerOffset: () => number | undefined,
  ): FrameVariable[] {
    const { frameBytes, localsBase } = this;
    const originOf = (base: Base | undefined): number | undefined => {
      if (base === "frame") return framePointerOffset();
      return base === "stack" && frameBytes !== undefined ? -frameBytes : undefined;
    };
    return this.variables.flatMap(({ name, type, isParameter, isInlined, places }) => {
      const [first] = places;
      const isSteady =
        first && places.every(({ base, offset }) => base === first.base && offset === first.offset);
      if (!isSteady || isHidden(name) || (!isInlined && (isParameter || parameterNames.includes(name))))
        return [];
      const origin = originOf(first.base === "locals" ? localsBase : first.base);
      return origin === undefined ? [] : { name, type, offset: origin + first.offset };
    });
  }
}

/** `this`, and what the compiler adds, such as `__$ReturnUdt` and `$initVBases`. */
const isHidden = (name: string): boolean => name === "this" || /^(__)?\$/.test(name);
