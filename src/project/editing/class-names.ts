// The names that follow from a C++ class's or a slot's. They change with it, unless they have been changed by themselves.

import {
  type Binary,
  type CxxClass,
  StructDefinition,
  StructField,
} from "../../../generated/typescript/model.ts";
import type { Image } from "../../binary/image.ts";
import { lastName } from "../../layout/back/classes.ts";
import { Hierarchy } from "../../runtime/classes/hierarchy.ts";
import { classNameOf, vtableNameOf, vtableStructNamed } from "../../runtime/classes/structs.ts";
import { distinctName } from "../../runtime/classes/tables.ts";
import type { Editable } from "./places.ts";

type Named = Editable & { name: string; readonly inferredName: string };

/** What else gets a new name if `entity` is called `name`. Without the binary, the overrides of a slot are unknown. */
export function namesFollowing(
  model: Binary,
  imageOf: () => Image | undefined,
  entity: Editable | undefined,
  name: string,
): Map<Editable, string> {
  if (entity === undefined || name === "" || entity.name === name) return new Map();
  if (entity instanceof StructDefinition) {
    const owner = model.classHierarchy.get(classNameOf(model, entity) ?? "");
    return owner ? withClass(model, owner, entity.name, name) : new Map();
  }
  const table = entity.$owner instanceof StructDefinition ? entity.$owner.inferredName : undefined;
  const owner = model.classHierarchy.find((each) => vtableNameOf(each.name) === table);
  const image = owner && imageOf();
  return owner && image && entity instanceof StructField
    ? withSlot(model, image, owner, entity, name)
    : new Map();
}

/** Its methods, its vtables with their struct, and its RTTI. */
function withClass(model: Binary, owner: CxxClass, old: string, name: string): Map<Editable, string> {
  const variables = [owner.typeInfo, ...owner.vtables.map(({ address }) => address)].filter(Boolean);
  const members = [
    ...owner.methods.map(({ entry }) => model.functions.get(entry)),
    ...variables.map((address) => model.globalVariables.get(address)),
    vtableStructNamed(model, owner.name),
  ];
  return renamed(model, members, (current) => {
    if (!current.startsWith(`${old}::`)) return undefined;
    const own = current.slice(`${old}::`.length);
    const [, tilde, stem, number = ""] = /^(~?)(.*?)(_\d+)?$/s.exec(own) ?? [];
    const isEponymous = stem === lastName(old) || stem + number === lastName(old);
    return `${name}::${isEponymous ? tilde + lastName(name) : own}`;
  });
}

/** The same slot in the other classes' vtables, and the functions in it. */
function withSlot(
  model: Binary,
  image: Image,
  owner: CxxClass,
  field: StructField,
  name: string,
): Map<Editable, string> {
  const hierarchy = new Hierarchy(image, model.classHierarchy);
  const slot = hierarchy.classes.get(owner.name)?.slots[Number(field.offset) / image.pointerSize];
  if (slot === undefined) return new Map();
  const overrides = hierarchy
    .overridesOf(slot)
    .map((target) => (typeof target === "number" ? model.functionAt(target) : undefined));
  const names = renamed(model, overrides, (current) => {
    const suffix = ["", "_thunk"].find((each) => current.endsWith(`::${field.name}${each}`));
    return suffix === undefined ? undefined : current.slice(0, -(field.name + suffix).length) + name + suffix;
  });
  for (const node of hierarchy.classes.values()) {
    const struct = node.slots[slot.index] === slot ? vtableStructNamed(model, node.name) : undefined;
    const fellow = struct?.fields.get(field.offset);
    if (fellow !== undefined && fellow !== field && fellow.name === field.name) names.set(fellow, name);
  }
  return names;
}

/** A name that a symbol gave stays. */
function renamed(
  model: Binary,
  entities: readonly (Named | undefined)[],
  change: (current: string) => string | undefined,
): Map<Editable, string> {
  const taken = new Set(
    [...model.functions, ...model.globalVariables, ...model.typeDefinitions].map(({ name }) => name),
  );
  const names = new Map<Editable, string>();
  for (const entity of entities) {
    const wanted = entity?.inferredName ? change(entity.name) : undefined;
    if (entity && wanted !== undefined)
      names.set(entity, entity instanceof StructDefinition ? wanted : distinctName(wanted, taken));
  }
  return names;
}
