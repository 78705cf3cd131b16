// What the debug info says about functions and variables.
import type { DebugAbi } from "../../abi/debug-abi.ts";
import { mangledParameterCount } from "../../binary/demangle.ts";
import type { Address } from "../../support/address.ts";
import type { DebugLocal, DebugSymbol } from "../debug-info.ts";
import { memberOf, NO_DEFINITION, newTypeShape } from "../types/shape.ts";
import { CallingConvention, Tag } from "./constants.ts";
import { directlyCalled } from "./direct-calls.ts";
import type { Entries, Entry } from "./entries.ts";
import { type EntryId, NONE } from "./entry-table.ts";
import { LocalReader } from "./locals.ts";
import { readRanges } from "./ranges.ts";
import type { TypeReader } from "./types/type-reader.ts";

function symbolOf(
  entries: Entries,
  chain: readonly Entry[],
  starts: readonly Address[],
  shape: number,
  locals: readonly DebugLocal[],
  mayLackParameters: boolean,
): DebugSymbol {
  const linkageName = chain.find((entry) => entry.linkageName)?.linkageName;
  // glibc declares `error` a second time, under another name, for the calls that it knows will not return.
  const isAlias = starts.length === 0 && linkageName !== undefined && !linkageName.startsWith("_Z");
  return {
    name: entries.qualifiedName(chain[0]),
    symbolName: linkageName ?? chain.find((entry) => entry.name)?.name ?? "",
    address: starts[0],
    otherParts: starts.slice(1),
    isThreadLocal: chain[0].isThreadLocal,
    isInstance: chain.length > 1,
    mayLackParameters,
    isNoReturn: !isAlias && chain.some((entry) => entry.isNoReturn),
    shape,
    locals,
  };
}

function childrenOf(entries: Entries, { id }: Entry, tag: number): EntryId[] {
  return entries.children(id).filter((child) => entries.tag(child) === tag);
}

function lacksParameters(entries: Entries, chain: readonly Entry[]): boolean {
  const lists = chain.map((entry) => childrenOf(entries, entry, Tag.formalParameter));
  const located = lists[0].filter((id) => entries.read(id).hasLocation);
  return lists.some(({ length }) => length > located.length);
}

function typeIn(chain: readonly Entry[]): EntryId {
  return chain.find((entry) => entry.type !== NONE)?.type ?? NONE;
}

/** Reads the functions and variables that have an address, and the declarations that a binary has a use for. */
export class SymbolReader {
  readonly functions: DebugSymbol[] = [];
  readonly variables: DebugSymbol[] = [];
  private readonly locals: LocalReader;
  private readonly declarations: Entry[] = [];
  /** Symbols whose type is known. */
  private readonly described = new Set<string>();
  private called: ReadonlySet<EntryId> | undefined;

  constructor(
    private readonly entries: Entries,
    private readonly types: TypeReader,
    abi: DebugAbi | undefined,
    private readonly wantsDeclarationOf: (symbolName: string) => boolean,
  ) {
    this.locals = new LocalReader(entries, abi, (chain) => this.readVariableType(chain));
  }

  include(entry: Entry): void {
    if (entry.address !== undefined || entry.ranges !== undefined) this.readSymbol(entry);
    else if (entry.frameOffset !== undefined) this.locals.include(entry, entry.frameOffset);
    else if (entry.isExternal && this.wantsDeclarationOf(entry.linkageName || entry.name))
      this.declarations.push(entry);
  }

  /** Reads one declaration of each symbol that no definition has described. */
  finish(): void {
    for (const entry of this.declarations)
      if (!this.described.has(entry.linkageName || entry.name)) this.readSymbol(entry);
  }

  private readSymbol(entry: Entry): void {
    const ranges = entry.ranges === undefined ? [] : readRanges(entry.unit, entry.ranges);
    // Compilers list the part with the entry point first.
    const starts = entry.address === undefined ? ranges.map(({ start }) => start) : [entry.address];
    const chain = this.entries.withOrigins(entry);
    const isFunction = entry.tag === Tag.subprogram;
    const shape = isFunction ? this.readPrototype(chain) : this.readVariableType(chain);
    if (starts.length === 0 && shape === NO_DEFINITION) return;
    const locals = isFunction ? this.locals.open(entry) : [];
    const symbol = symbolOf(
      this.entries,
      chain,
      starts,
      shape,
      locals,
      starts.length > 0 && this.mayLackParameters(chain),
    );
    (isFunction ? this.functions : this.variables).push(symbol);
    // What the linker dropped lies at address 0.
    const isLinked = symbol.address !== 0 && chain.some(({ isExternal }) => isExternal);
    if (isLinked && shape !== NO_DEFINITION) this.described.add(symbol.symbolName);
  }

  /** A function that nothing calls by name is there because its address is taken, and so keeps its parameters. */
  private mayLackParameters(chain: readonly Entry[]): boolean {
    if (!chain[0].unit.isFromLlvm || !lacksParameters(this.entries, chain)) return false;
    if (!chain[0].listsAllCalls) return true;
    this.called ??= directlyCalled(this.entries);
    return chain.some(({ id }) => this.called?.has(id));
  }

  private hasUsablePrototype(chain: readonly Entry[]): boolean {
    // clang marks a function whose arguments it has changed as one that a debugger must not call.
    if (chain.some(({ callingConvention }) => callingConvention === CallingConvention.noCall)) return false;
    const source = chain[chain.length - 1];
    const { language } = (source.unit.language === "unknown" ? chain[0] : source).unit;
    // Other languages have conventions of their own; an assembler knows no arguments at all.
    if (language === "other") return false;
    if (chain.some(({ isPrototyped }) => isPrototyped)) return true;
    // gcc declares its built-in functions without their types.
    if (chain[0].isDeclaration && (language === "c" || source.name.startsWith("__builtin_"))) return false;
    if (language === "unknown" && source.linkageName === "" && chain[0].isDeclaration) return false;
    return source.unit.hasTypes;
  }

  private readPrototype(chain: readonly Entry[]): number {
    if (!this.hasUsablePrototype(chain)) return NO_DEFINITION;
    const { entries } = this;

    const parametersOf = (entry: Entry) =>
      childrenOf(entries, entry, Tag.formalParameter).map((id) => entries.withOrigins(entries.read(id)));

    // An instance may drop or reorder its parameters, so the list comes from the first entry that has its own.
    const instanceParameters = parametersOf(chain[0]);
    let parameters = instanceParameters;
    let next = 1;
    for (; next < chain.length && parameters.every((parameter) => parameter.length > 1); next++)
      parameters = parametersOf(chain[next]);
    // gcc's constructors and destructors have hidden parameters that only some of their variants take.
    const isTaken = ([{ id, isArtificial }]: readonly Entry[], position: number) =>
      position === 0 ||
      !isArtificial ||
      (!chain[0].isDeclaration && instanceParameters.some((taken) => taken.some((each) => each.id === id)));

    const named = parameters.filter(isTaken).map((parameter, position) => ({
      name:
        parameter.find(({ name }) => name)?.name ??
        (position === 0 && parameter[0].isArtificial ? "this" : ""),
      type: typeIn(parameter),
    }));
    // At -O0, clang leaves out an unused parameter that is passed through a hidden pointer.
    const linkageName = chain[0].unit.isFromLlvm && chain.find((entry) => entry.linkageName)?.linkageName;
    const writtenCount = parameters.filter(([{ isArtificial }]) => !isArtificial).length;
    if (linkageName && writtenCount < mangledParameterCount(linkageName)) return NO_DEFINITION;
    const isVariadic = chain.some(
      (entry) => childrenOf(entries, entry, Tag.unspecifiedParameters).length > 0,
    );
    return this.types.graph.add(this.types.prototypeOf(chain, typeIn(chain), named, isVariadic));
  }

  private readVariableType(chain: readonly Entry[]): number {
    return this.types.graph.add(
      newTypeShape("variable", { members: [memberOf(this.types.useOf(typeIn(chain)))] }),
    );
  }
}
