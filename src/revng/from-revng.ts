/**
 * rev.ng's models to ours. Its data is rewritten in place into our shape and then read as ours, so that a
 * mistake is still reported at its line. A file is read by the fields that it has, whatever its version.
 */
import { Binary, type EnumDefinition } from "../../generated/typescript/model.ts";
import { isAbsent, isMapping } from "../tree/data-reader.ts";
import { load, refuseVersion, statedVersion, unshared } from "../tree/load.ts";
import type { Struct } from "../tree/schema.ts";
import { parseYaml } from "../tree/yaml-reader.ts";
import { Losses } from "./losses.ts";
import { NEWEST_VERSION, ourAbi, PLATFORMS } from "./platforms.ts";
import { convertRawFunction } from "./raw-functions.ts";
import { takeVariables } from "./segment-variables.ts";
import { integerIn, type Mapping, mappingsIn, saysSomething, take } from "./untyped.ts";

export interface Converted {
  readonly model: Binary;
  /** One line for each kind of thing that our model cannot hold. */
  readonly losses: string[];
}

const RELOCATION_BASES = new Map<unknown, string>([
  ["Absolute", "Absolute"],
  ["PCRelative", "Relative"],
]);

/** `file` is the name that messages give the text. */
export function fromRevng(text: string, file: string): Converted {
  const source = parseYaml(text, file);
  const version = statedVersion(source) ?? NEWEST_VERSION;
  if (version > NEWEST_VERSION)
    throw refuseVersion(
      source,
      `this is rev.ng's version ${version}, but the newest that is known is ${NEWEST_VERSION}`,
    );
  const data = unshared(source);
  const losses = new Losses();
  if (isMapping(data)) new Rewriter(data, losses).rewrite();
  const model = load(Binary.prototype, { ...source, data }) as Binary;
  for (const definition of model.typeDefinitions)
    if (definition.kind === "EnumDefinition") signEntries(definition);
  return { model, losses: losses.lines() };
}

/** rev.ng holds a negative value as its bits, in 64 of them or in those of the underlying type. */
function signEntries({ underlyingType, entries }: EnumDefinition): void {
  const underlying = underlyingType?.resolved();
  if (underlying?.kind !== "PrimitiveType" || underlying.primitiveKind !== "Signed") return;
  const bits = Math.min(underlying.size * 8, 64);
  for (const entry of entries) {
    const value = BigInt.asIntN(entry.value >> BigInt(bits) === 0n ? bits : 64, entry.value);
    const twin = entries.get(value);
    if (twin === undefined) entry.value = value;
    else if (twin !== entry) {
      twin.aliases = [...twin.aliases, entry.name].filter(Boolean);
      entries.delete(entry.value);
    }
  }
}

class Rewriter {
  private readonly binary: Mapping;
  private readonly losses: Losses;
  private readonly definitions: Mapping[];
  /** By the paths that rev.ng gives them. */
  private readonly byPath = new Map<unknown, Mapping>();
  private readonly takenIds = new Set<bigint | undefined>();
  private nextId = 0n;

  constructor(binary: Mapping, losses: Losses) {
    this.binary = binary;
    this.losses = losses;
    this.definitions = mappingsIn(binary.TypeDefinitions);
  }

  rewrite(): void {
    const { binary } = this;
    take(binary, "Version");
    const platform = PLATFORMS.get(binary.Architecture);
    Object.assign(binary, { PointerSize: platform?.pointerSize, IsBigEndian: platform?.isBigEndian });
    binary.DefaultABI ??= platform?.abi;
    this.indexDefinitions();
    const segments = mappingsIn(binary.Segments);
    binary.GlobalVariables = segments.flatMap((segment) => takeVariables(segment, this.byPath));
    for (const segment of segments) take(segment, "Binary");
    for (const owner of [...segments, ...mappingsIn(binary.ImportedDynamicFunctions)])
      this.rewriteRelocations(owner);
    for (const definition of this.definitions) {
      // It only limits where a struct may be used.
      take(definition, "IsSingleton");
      if (definition.Kind === "RawFunctionDefinition")
        convertRawFunction(definition, (struct) => this.define(struct), this.losses);
    }
    for (const identifier of mappingsIn(binary.Binaries))
      if (typeof identifier.CanonicalPath === "string")
        identifier.Name = String(take(identifier, "CanonicalPath")).replace(/.*[/\\]/, "");
    for (const fn of mappingsIn(binary.Functions)) this.rewriteFunction(fn);
    this.prune(binary, Binary.prototype.$struct);
  }

  /** rev.ng lets definitions of different kinds share an ID. */
  private indexDefinitions(): void {
    const sharing: Mapping[] = [];
    for (const definition of this.definitions) {
      const id = integerIn(definition.ID);
      const path = `/TypeDefinitions/${id}-${definition.Kind}`;
      if (this.takenIds.has(id) && !this.byPath.has(path)) sharing.push(definition);
      this.takenIds.add(id);
      this.byPath.set(path, definition);
    }
    for (const definition of sharing) {
      definition.ID = this.freeId();
      this.losses.note("a definition that shared its ID with another got a new one");
    }
  }

  private freeId(): bigint {
    while (this.takenIds.has(this.nextId)) this.nextId++;
    return this.nextId++;
  }

  private define(struct: Mapping): Mapping {
    const id = this.freeId();
    (this.binary.TypeDefinitions as unknown[]).push({ ID: id, Kind: "StructDefinition", ...struct });
    return { Kind: "DefinedType", Definition: `/TypeDefinitions/${id}-StructDefinition` };
  }

  /** Since version 13, a relocation has a size beside its type. */
  private rewriteRelocations(owner: Mapping): void {
    if (!Array.isArray(owner.Relocations)) return;
    owner.Relocations = owner.Relocations.filter((relocation) => {
      const base = isMapping(relocation) && RELOCATION_BASES.get(relocation.Type);
      if (!base) return true;
      const size = integerIn(take(relocation, "Size"));
      if (size === 4n || size === 8n) relocation.Type = `Write${base}Address${size * 8n}`;
      else this.losses.note("a relocation of other than 4 or 8 bytes is dropped");
      return size === 4n || size === 8n;
    });
  }

  private rewriteFunction(fn: Mapping): void {
    if (isMapping(fn.StackFrame)) fn.StackFrameType = take(fn.StackFrame, "Type");
    if (mappingsIn(take(fn, "LocalVariables")).length > 0)
      this.losses.note("Function.LocalVariables is dropped: rev.ng tells locals apart in another way");
    const bodies = new Map<unknown, unknown[]>();
    for (const { Location, Body } of mappingsIn(fn.Comments)) {
      const address = Array.isArray(Location) && Location.length > 0 ? Location[0] : fn.Entry;
      bodies.set(address, [...(bodies.get(address) ?? []), Body]);
    }
    if (bodies.size > 0)
      fn.Comments = Array.from(bodies, ([Address, parts]) => ({ Address, Body: parts.join("\n") }));
  }

  /** Drops what our struct has no field for, and respells what it has. */
  private prune(data: Mapping, expected: Struct): void {
    const struct = expected.concrete.get(String(data.Kind)) ?? expected;
    if (struct.isAbstract) return;
    for (const [name, value] of Object.entries(data)) {
      const field = struct.byName.get(name);
      if (field === undefined) {
        if (saysSomething(take(data, name)))
          this.losses.note(`${struct.name}.${name} is dropped: Osteon has no such field`);
      } else if (field.struct === undefined || field.shape === "reference")
        data[name] = this.respell(name, value);
      else
        for (const child of isMapping(value) ? [value] : mappingsIn(value)) this.prune(child, field.struct);
    }
  }

  private respell(field: string, value: unknown): unknown {
    if (field === "Definition") {
      const definition = this.byPath.get(value);
      return definition ? `/TypeDefinitions/${integerIn(definition.ID)}-${definition.Kind}` : value;
    }
    if (field === "Addend") {
      const bits = integerIn(value);
      return bits === undefined ? value : BigInt.asIntN(64, bits);
    }
    if (field === "Attributes" && Array.isArray(value)) {
      for (const other of value)
        if (other !== "NoReturn") this.losses.note(`the attribute ${other} is dropped`);
      return value.filter((attribute) => attribute === "NoReturn");
    }
    if ((field !== "ABI" && field !== "DefaultABI") || isAbsent(value) || value === "Invalid") return value;
    const abi = ourAbi(value);
    if (abi === undefined) this.losses.note(`the ABI ${value} became Other`);
    return abi ?? "Other";
  }
}
