/** Our models to rev.ng's, made to keep its rules on names and sizes as well as its file format. */
import type {
  Binary,
  DynamicFunction,
  Function as ModelFunction,
  Segment,
} from "../../generated/typescript/model.ts";
import { metaAddressBits } from "../support/address.ts";
import { InputError } from "../support/errors.ts";
import { dataToYaml } from "../tree/yaml-data.ts";
import { Carrier, type Written } from "./carrier.ts";
import { isSharedAbi, PLATFORMS, type RevngPlatform, WRITTEN_VERSION } from "./platforms.ts";
import { bytes, TypeWriter } from "./write-types.ts";

export interface Exported {
  readonly text: string;
  /** One line for each kind of thing that rev.ng's model cannot hold. */
  readonly losses: string[];
}

export function toRevng(model: Binary): Exported {
  const platform = PLATFORMS.get(model.architecture);
  if (platform === undefined && model.architecture !== "Invalid")
    throw new InputError(`rev.ng has no architecture ${model.architecture}`);
  const writer = new BinaryWriter(model, platform);
  return { text: `---${dataToYaml(writer.write(), undefined, "")}`, losses: writer.carrier.losses.lines() };
}

class BinaryWriter {
  readonly carrier = new Carrier();
  private readonly model: Binary;
  private readonly platform: RevngPlatform | undefined;
  private readonly types: TypeWriter;
  /** The definitions that only rev.ng needs. */
  private readonly added: Written[] = [];
  private placedVariables = 0;
  private nextId = 0n;

  constructor(model: Binary, platform: RevngPlatform | undefined) {
    this.model = model;
    this.platform = platform;
    this.types = new TypeWriter(this.carrier, platform?.abi ?? "SystemV_x86_64", (kind, fields) =>
      this.define(kind, fields),
    );
  }

  write(): Written {
    const { model, carrier, platform } = this;
    if (platform && platform.isBigEndian !== model.isBigEndian)
      carrier.losses.note("the byte order is dropped");
    if (platform && platform.pointerSize !== model.pointerSize)
      carrier.losses.note("the pointer size is dropped");
    // An import's name is a symbol and cannot change, so imports choose their names first.
    const ImportedDynamicFunctions = model.importedDynamicFunctions.map((fn) => this.dynamicFunction(fn));
    const Functions = model.functions.map((fn) => this.function(fn));
    const definitions = model.typeDefinitions.map((definition) => this.types.definition(definition));
    const Segments = model.segments.map((segment) => this.segment(segment));
    const TypeDefinitions = [...definitions, ...this.added].sort((a, b) =>
      Number((a.ID as bigint) - (b.ID as bigint)),
    );
    for (const { Fields, Arguments } of TypeDefinitions)
      carrier.localNames((Fields ?? Arguments ?? []) as Written[]);
    for (let left = model.globalVariables.length - this.placedVariables; left > 0; left--)
      carrier.losses.note("a variable that has no size, shares its place or lies in no segment is dropped");
    const binary = carrier.carry(model, ["Architecture", "EntryPoint"], {
      IsBigEndian: undefined,
      PointerSize: undefined,
      HasLibraryAttributes: undefined,
      GlobalVariables: undefined,
      DefaultABI: isSharedAbi(model.defaultAbi) ? model.defaultAbi : platform?.abi,
      Binaries: model.binaries.map((file) =>
        carrier.carry(file, ["Index", "Hash", "Size"], { Name: undefined, CanonicalPath: file.name }),
      ),
      Segments,
      ImportedLibraries: model.importedLibraries.slice(),
      ImportedDynamicFunctions,
      Functions,
      TypeDefinitions,
    });
    return { Version: WRITTEN_VERSION, ...binary };
  }

  private attributes({ attributes }: ModelFunction | DynamicFunction): string[] {
    for (const other of attributes)
      if (other !== "NoReturn") this.carrier.losses.note(`the attribute ${other} is dropped`);
    return attributes.filter((attribute) => attribute === "NoReturn");
  }

  private relocations({ relocations }: Segment | DynamicFunction): Written[] {
    return relocations.map((relocation) =>
      this.carrier.carry(relocation, ["Address", "Type"], {
        Addend: BigInt.asUintN(64, relocation.addend) || undefined,
      }),
    );
  }

  private dynamicFunction(fn: DynamicFunction): Written {
    return this.carrier.carry(fn, ["Comment"], {
      Name: this.carrier.globalName(fn.name),
      Prototype: this.types.type(fn.prototype),
      Attributes: this.attributes(fn),
      Relocations: this.relocations(fn),
    });
  }

  private function(fn: ModelFunction): Written {
    const frame = this.types.type(fn.stackFrameType);
    return this.carrier.carry(fn, ["Entry", "Comment"], {
      Name: this.carrier.globalName(fn.name),
      ExportedNames: fn.exportedNames.slice(),
      Prototype: this.types.type(fn.prototype),
      Attributes: this.attributes(fn),
      StackFrameType: undefined,
      StackFrame: frame && { Type: frame },
      Comments: fn.comments
        .filter(({ body }) => body !== "")
        .map(({ address, body }, Index) => ({ Index, Location: [address], Body: body })),
    });
  }

  private segment(segment: Segment): Written {
    const shared = [
      "StartAddress",
      "VirtualSize",
      "StartOffset",
      "FileSize",
      "IsReadable",
      "IsWriteable",
      "IsExecutable",
    ];
    const file = this.model.binaries.at(0);
    return this.carrier.carry(segment, [...shared, "Comment"], {
      Binary: file && `/Binaries/${file.index}`,
      Name: this.carrier.globalName(segment.name),
      Relocations: this.relocations(segment),
      Type: this.segmentType(segment),
    });
  }

  /** rev.ng's global variables are the fields of a struct that covers their segment. */
  private segmentType(segment: Segment): Written | undefined {
    const Fields: Written[] = [];
    let free = 0n;
    for (const variable of this.model.globalVariables) {
      const Offset = metaAddressBits(variable.address) - metaAddressBits(segment.startAddress);
      const typedSize = variable.type?.byteSize() ?? 0n;
      const size = typedSize || variable.size;
      if (size === 0n || Offset < free || Offset + size > segment.virtualSize) continue;
      const Type = typedSize > 0n ? this.types.type(variable.type) : bytes(size);
      Fields.push({
        Offset,
        ...this.carrier.carry(variable, ["Name", "Comment"], { Address: undefined, Size: undefined, Type }),
      });
      free = Offset + size;
    }
    if (Fields.length === 0) return undefined;
    this.placedVariables += Fields.length;
    return this.define("StructDefinition", {
      Size: segment.virtualSize,
      CanContainCode: segment.isExecutable,
      Fields,
    });
  }

  private define(Kind: string, fields: Written): Written {
    while (this.model.definition(this.nextId)) this.nextId++;
    const ID = this.nextId++;
    this.added.push({ ID, Kind, ...fields });
    return { Kind: "DefinedType", Definition: `/TypeDefinitions/${ID}-${Kind}` };
  }
}
