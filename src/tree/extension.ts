/**
 * Typed fields that one schema adds to the structs of another. Each is stored as plain data in its owner's map
 * `metadata`, under the extension's name and its own, as in `audit.Risk`. So the owner's files, diffs and merges
 * need know nothing of them. To be read, a field is loaded into a small model of its own, whose changes go back.
 */
import { InputError, present } from "../support/errors.ts";
import { type Entity, fromData, type Root } from "./entity.ts";
import { type FreeForm, storedForm } from "./free-form.ts";
import type { KeyedMap } from "./keyed-map.ts";
import type { Layer } from "./layer.ts";
import { pathOf } from "./paths.ts";
import { ModelError } from "./problems.ts";
import type { Field } from "./schema.ts";

type Owner = Entity & { readonly metadata: KeyedMap<string, FreeForm> };
type Values = Record<string, unknown>;

interface Class {
  readonly prototype: Entity;
}

const textOf = (value: FreeForm | undefined): string => (value === undefined ? "" : storedForm(value, false));

/** Which extension added each member, so that one that is loaded twice is no rival of itself. */
const adders = new WeakMap<object, Map<string, string>>();

export class Extension {
  /** Each field of the root holds the fields that are added to the struct of its name. */
  constructor(
    private readonly name: string,
    private readonly rootClass: (new () => Root) & Class,
    /** The extended schema's, whose members would hide any of the same name. */
    private readonly topLayer: Layer,
  ) {}

  /** Gives a class the fields that the extension adds to a struct. */
  addFields(target: Class, struct: string): void {
    const holder = present(this.rootClass.prototype.$struct.byName.get(struct));
    for (const field of present(holder.struct).fields) {
      const viewOf = this.#viewer(holder, field);
      this.#add(target, field.property, {
        get(this: Owner) {
          return viewOf(this)[field.property];
        },
        set(this: Owner, value: unknown) {
          viewOf(this)[field.property] = value;
        },
      });
    }
  }

  /** As `mix`, but it replaces nothing: the class is not the extension's own. */
  addMixin(target: Class, mixin: () => object): void {
    for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(mixin())))
      this.#add(target, name, member);
  }

  #add({ prototype }: Class, name: string, member: PropertyDescriptor): void {
    const added = adders.get(prototype) ?? new Map<string, string>();
    if (name in this.topLayer.create(prototype.$struct) && added.get(name) !== this.name)
      throw new InputError(
        `the extension ${this.name} cannot add ${name} to ${prototype.$struct.name}, which has one`,
      );
    adders.set(prototype, added.set(name, this.name));
    Object.defineProperty(prototype, name, { ...member, enumerable: false, configurable: true });
  }

  /** Gives, for an owner, the object that holds this one field. It is loaded again if the stored data has changed. */
  #viewer(holder: Field, field: Field): (owner: Owner) => Values {
    const key = `${this.name}.${field.name}`;
    const views = new WeakMap<Owner, { values: Values; text: string }>();
    return (owner) => {
      const stored = owner.metadata.get(key);
      const known = views.get(owner);
      if (known?.text === textOf(stored)) return known.values;
      const root = this.#load({ [holder.name]: { [field.name]: stored } }, `${pathOf(owner)}: ${key}`);
      const values = root.$part(holder.index) as Entity & Values;
      const view = { values, text: textOf(stored) };
      views.set(owner, view);
      present(root.$tree).onChange = () => {
        const data = values.toData()[field.name];
        if (data === undefined) owner.metadata.delete(key);
        else owner.metadata.set(key, data);
        view.text = textOf(data);
      };
      return values;
    };
  }

  #load(data: object, place: string): Root {
    try {
      return fromData(this.rootClass, data);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      throw new InputError(`${place} does not fit the extension's schema: ${error.problems[0].message}`);
    }
  }
}
