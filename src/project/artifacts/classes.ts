import {
  BaseSummary,
  Classes,
  ClassSummary,
  MethodSummary,
  SlotSummary,
  VtableSummary,
} from "../../../generated/typescript/classes.ts";
import type { StructDefinition } from "../../../generated/typescript/model.ts";
import type { Program } from "../../machine/program.ts";
import { type ClassNode, Hierarchy, isPure, type Table } from "../../runtime/classes/hierarchy.ts";
import { classNameOf, structsOfClasses, vtableNameOf } from "../../runtime/classes/structs.ts";
import { addressBits, formatAddress, metaAddressBits } from "../../support/address.ts";
import { groupBy } from "../../support/group-by.ts";
import { pathOf } from "../../tree/index.ts";
import { ListingNames } from "./listing.ts";
import type { Producer } from "./producer.ts";

export const produceClasses: Producer = ({ model, types, isWholeBinary, program }) => {
  const wanted = types.flatMap((definition) => classNameOf(model, definition) ?? []);
  const describer = new Describer(program());
  const names = isWholeBinary ? model.classHierarchy.map(({ name }) => name) : wanted;
  const classes = names.flatMap((name) => describer.describe(name) ?? []);
  return {
    text: classes.length > 0 ? classes.map(textOf).join("\n") : "no C++ classes were found\n",
    toModel: () => new Classes({ classes: classes.map((each) => each.clone()) }),
  };
};

class Describer {
  private readonly hierarchy: Hierarchy;
  private readonly labels: ListingNames;
  private readonly structs: ReadonlyMap<string, StructDefinition>;
  private readonly inferred: ReadonlyMap<string, StructDefinition>;
  private readonly derived: ReadonlyMap<string, readonly { derived: string }[]>;

  constructor(private readonly program: Program) {
    const { model, image } = program;
    this.hierarchy = new Hierarchy(image, model.classHierarchy);
    this.labels = new ListingNames(model);
    this.structs = structsOfClasses(model);
    this.inferred = new Map(
      model.typeDefinitions.flatMap((each) =>
        each.kind === "StructDefinition" ? [[each.inferredName, each]] : [],
      ),
    );
    const edges = model.classHierarchy.flatMap(({ name, bases }) =>
      bases.map((base) => ({ base: base.name, derived: name })),
    );
    this.derived = groupBy(edges, ({ base }) => base);
  }

  describe(name: string): ClassSummary | undefined {
    const node = this.hierarchy.classes.get(name);
    if (node === undefined) return undefined;
    const { model } = this.program;
    const { typeInfo, isImported, bases, virtualBases, methods } = node.entity;
    const struct = this.structs.get(name);
    return new ClassSummary({
      name: this.shownName(name),
      size: struct?.size ?? 0n,
      typePath: struct ? pathOf(struct) : "",
      typeInfo: typeInfo ? metaAddressBits(typeInfo) : 0n,
      isImported,
      bases: bases.map(({ name, offset, isVirtual }) => {
        const placed = isVirtual ? (virtualBases.find((each) => each.name === name)?.offset ?? -1) : offset;
        return new BaseSummary({ name: this.shownName(name), offset: BigInt(placed), isVirtual });
      }),
      derived: (this.derived.get(name) ?? []).map(({ derived }) => this.shownName(derived)),
      vtables: node.tables.toSorted((a, b) => a.offset - b.offset).map((table) => this.vtable(table)),
      methods: methods.flatMap(({ entry, role }) => {
        const fn = model.functions.get(entry);
        return fn ? new MethodSummary({ entry: fn.address, name: this.labels.names.of(fn), role }) : [];
      }),
    });
  }

  private shownName(name: string): string {
    return this.structs.get(name)?.name || name;
  }

  private vtable({ address, offset, subobject, targets }: Table): VtableSummary {
    const { program } = this;
    const struct = subobject && this.vtableStruct(subobject);
    const slots = targets.map((target, index) => {
      const entity =
        typeof target === "string"
          ? program.importedFunction(target)
          : program.calleeAt(target ?? Number.NaN)?.entity;
      return new SlotSummary({
        index,
        name: struct?.fields.get(BigInt(index * program.image.pointerSize))?.name ?? "",
        target: entity && "entry" in entity ? entity.address : 0n,
        function: entity ? this.labels.names.of(entity) : typeof target === "string" ? target : "",
        isPure: isPure(entity?.name ?? `${target}`),
      });
    });
    const base = offset > 0 && subobject ? this.shownName(subobject.name) : "";
    return new VtableSummary({ address: addressBits(address), offset, base, slots });
  }

  private vtableStruct({ chain }: ClassNode): StructDefinition | undefined {
    return chain.map(({ name }) => this.inferred.get(vtableNameOf(name))).find(Boolean);
  }
}

function textOf({ name, size, isImported, bases, derived, vtables, methods }: ClassSummary): string {
  const listed = bases.map(
    (base) =>
      `${base.isVirtual ? "virtual " : ""}${base.name}${base.offset > 0n ? ` at ${base.offset}` : ""}`,
  );
  const note = isImported ? " (imported)" : size > 0n ? ` (${size} bytes)` : "";
  const lines = [`class ${name}${listed.length > 0 ? ` : ${listed.join(", ")}` : ""}${note}`];
  if (derived.length > 0) lines.push(`  base of ${derived.join(", ")}`);
  const inSlots = new Set(vtables.flatMap(({ slots }) => slots.map(({ target }) => target)));
  for (const { address, offset, base, slots } of vtables) {
    lines.push(
      `  vtable ${formatAddress(address)}${offset > 0 ? `${base && ` for ${base}`} at ${offset}` : ""}`,
    );
    const width = slots.reduce((most, slot) => Math.max(most, slot.name.length), 0);
    for (const slot of slots)
      lines.push(
        `  ${`${slot.index}`.padStart(3)}  ${slot.name.padEnd(width)}  ${slot.isPure ? "(pure)" : slot.function || "(empty)"}`,
      );
  }
  for (const { entry, name, role } of methods)
    if (!inSlots.has(entry))
      lines.push(
        `  ${role === "Plain" ? "method" : role.replace(/\B(?=[A-Z])/g, " ").toLowerCase()} ${formatAddress(entry)} ${name}`,
      );
  return `${lines.join("\n")}\n`;
}
