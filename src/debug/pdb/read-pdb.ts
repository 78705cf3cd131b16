import { forEachRecord } from "../../binary/codeview.ts";
import type { PdbContent } from "../../binary/debug-file.ts";
import { displayName } from "../../binary/demangle.ts";
import type { Image } from "../../binary/image.ts";
import type { ByteReader } from "../../binary/reader.ts";
import type { Address } from "../../support/address.ts";
import { type DebugInfo, type DebugRequest, type DebugSymbol, settleDebugInfo } from "../debug-info.ts";
import { NO_DEFINITION } from "../types/shape.ts";
import { ProcedureReader } from "./procedures.ts";
import { TypeReader } from "./type-reader.ts";
import { type TypeIndex, TypeRecords } from "./type-records.ts";

const Kind = {
  typedef: 0x1108,
  localData: 0x110c,
  globalData: 0x110d,
  localProcedure: 0x110f,
  globalProcedure: 0x1110,
  localThreadData: 0x1112,
  globalThreadData: 0x1113,
} as const;
const NEVER_RETURNS = 0x08;

/** Throws `MalformedError` if the PDB is damaged. */
export function readPdb(content: PdbContent, { image }: DebugRequest): DebugInfo {
  const reader = new SymbolReader(content, image);
  reader.read(content.globalSymbols(), true);
  for (const records of content.moduleSymbols()) reader.read(records, false);
  const { types, functions, variables } = reader;
  return settleDebugInfo(types.finish(), functions, variables, {
    pointerSize: image.pointerSize,
    lowersClasses: false,
  });
}

class SymbolReader {
  readonly types: TypeReader;
  readonly functions: DebugSymbol[] = [];
  readonly variables: DebugSymbol[] = [];
  private readonly records: TypeRecords;
  /** The linker folds equal functions, so that one address may have many. */
  private readonly publicNames = new Map<Address, string[]>();

  constructor(
    private readonly content: PdbContent,
    private readonly image: Image,
  ) {
    this.records = new TypeRecords(content.types());
    this.types = new TypeReader(this.records, image.pointerSize);
    for (const { address, name } of content.publicSymbols())
      this.publicNames.get(address)?.push(name) ?? this.publicNames.set(address, [name]);
  }

  /** Typedefs count only among the `global` symbols, as a module's are local to its functions. */
  read(records: ByteReader, isGlobal: boolean): void {
    let open: { readonly end: number; readonly body: ProcedureReader; close(): void } | undefined;
    forEachRecord(records, (kind, end) => {
      if (open && end > open.end) {
        open.close();
        open = undefined;
      }
      switch (kind) {
        case Kind.localProcedure:
        case Kind.globalProcedure:
          open ??= this.openProcedure(records);
          break;
        case Kind.localData:
        case Kind.globalData:
        case Kind.localThreadData:
        case Kind.globalThreadData:
          this.readVariable(records, kind >= Kind.localThreadData);
          break;
        case Kind.typedef: {
          const type = records.u32();
          if (isGlobal) this.types.addTypedef(records.string(), type);
          break;
        }
        default:
          open?.body.include(kind, records);
      }
    });
  }

  private readAddress(record: ByteReader): Address | undefined {
    const offset = record.u32();
    return this.content.addressOf(record.u16(), offset);
  }

  private openProcedure(record: ByteReader) {
    const start = record.position;
    const [end, type] = [record.seek(start + 4).u32(), record.seek(start + 24).u32()];
    const [address, flags, name] = [this.readAddress(record), record.u8(), record.string()];
    const body = new ProcedureReader();
    const close = () => {
      if (address !== undefined) this.addFunction(name, address, type, body, (flags & NEVER_RETURNS) !== 0);
    };
    return { end, body, close };
  }

  private addFunction(
    name: string,
    address: Address,
    type: TypeIndex,
    body: ProcedureReader,
    isNoReturn: boolean,
  ): void {
    const { types, content } = this;
    const record = this.records.at(type);
    const prototype = record.kind === "procedure" ? record : undefined;
    const names = body.parameterNames(prototype?.parameters.filter((each) => each !== 0).length ?? 0);
    const publicNames = this.publicNames.get(address) ?? [];
    this.functions.push({
      name,
      symbolName: (publicNames.length > 1 && this.publicNamed(name, publicNames)) || name,
      address,
      otherParts: [],
      isThreadLocal: false,
      isInstance: false,
      mayLackParameters: false,
      isNoReturn,
      shape: prototype ? types.graph.add(types.prototypeOf(prototype, names)) : NO_DEFINITION,
      locals: body
        .frameVariables(names, () => content.framePointerOffset(address))
        .map(({ name, type, offset }) => ({ name, offset, shape: types.addVariable(type) })),
    });
  }

  private readonly byDisplayName = new Map<readonly string[], Map<string, string>>();

  private publicNamed(name: string, candidates: readonly string[]): string | undefined {
    const known =
      this.byDisplayName.get(candidates) ?? new Map(candidates.map((each) => [displayName(each), each]));
    this.byDisplayName.set(candidates, known);
    return known.get(name);
  }

  private readVariable(record: ByteReader, isThreadLocal: boolean): void {
    const [type, place, name] = [record.u32(), this.readAddress(record), record.string()];
    // Jump tables and labels in code are listed as data too.
    if (
      place === undefined ||
      name === "" ||
      name.startsWith("$") ||
      this.image.segmentAt(place)?.isExecutable
    )
      return;
    const address = isThreadLocal ? place - (this.image.threadData?.address ?? 0) : place;
    const shape = type === 0 ? NO_DEFINITION : this.types.addVariable(type);
    this.variables.push({
      name,
      symbolName: name,
      address,
      otherParts: [],
      isThreadLocal,
      isInstance: false,
      mayLackParameters: false,
      isNoReturn: false,
      shape,
      locals: [],
    });
  }
}
