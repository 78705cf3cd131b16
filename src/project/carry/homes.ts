// The path in the new model for each thing of the old one.
import type {
  Binary,
  CABIFunctionDefinition,
  Function,
  GlobalVariable,
  LocalVariable,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { linkedPath } from "../../c/names/paths.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { type Entity, findAt, pathOf } from "../../tree/index.ts";
import { keyOf, keyText } from "../../tree/keys.ts";
import type { Scalar } from "../../tree/scalars.ts";
import { callablesOf } from "../follow/claims.ts";
import { FunctionMap } from "./function-map.ts";
import type { TypeCarrier } from "./types.ts";

/** A place for an element, which the new model may not have yet. */
export interface Home {
  readonly path: string;
  readonly key: readonly Scalar[];
}

/** Or why there is none. */
type Finding = Home | string;

const homeOf = (entity: Entity): Home => ({ path: pathOf(entity), key: keyOf(entity) });

export class Homes {
  readonly functions = new Map<Function, FunctionMap>();
  readonly variables: ReadonlyMap<GlobalVariable, Address>;
  /** The function or import whose own each recovered prototype is. */
  readonly #owners = new Map<TypeDefinition | undefined, Callable>();

  constructor(
    pairs: Correspondence,
    private readonly model: Binary,
    private readonly types: TypeCarrier,
  ) {
    for (const pair of pairs.functions) {
      const map = new FunctionMap(pairs, pair, model);
      this.functions.set(map.old, map);
    }
    this.variables = new Map(pairs.variables.map(({ variable, address }) => [variable, address]));
    for (const callable of callablesOf(pairs.old.program.model))
      if (prototypeOf(callable)?.origin === "Inferred") this.#owners.set(prototypeOf(callable), callable);
  }

  ownerOf(definition: TypeDefinition): Callable | undefined {
    return this.#owners.get(definition);
  }

  twinOf(old: Callable): Callable | undefined {
    return "entry" in old
      ? this.functions.get(old)?.fresh
      : this.model.importedDynamicFunctions.get(old.name);
  }

  /** For an element of one of the model's own lists. */
  ofTop(old: Entity): Finding {
    const { model } = this;
    const list = old.$field?.name;
    if (list === "TypeDefinitions") {
      const owner = this.ownerOf(old as TypeDefinition);
      if (owner === undefined) return homeOf(this.types.definition(old as TypeDefinition));
      const prototype = prototypeOf(this.twinOf(owner));
      if (prototype?.origin === "Inferred") return homeOf(prototype);
      return prototype ? "the new build declares that function" : "its function has no match";
    }
    if (list === "GlobalVariables") {
      const address = this.variables.get(old as GlobalVariable);
      if (address === undefined) return "it has no match";
      const key = model.dataAddress(address);
      return { path: `/${list}/${key}`, key: [key] };
    }
    if (list === "Functions") {
      const twin = this.twinOf(old as Function);
      return twin ? homeOf(twin) : "it has no match";
    }
    if (!list?.startsWith("Imported")) return "it is tied to the old build's addresses";
    const twin = findAt(model, linkedPath(old as Callable)) as Entity | undefined;
    return twin ? homeOf(twin) : "the new build does not import it";
  }

  /** For an element of a list of `top`, which has the home `above`. */
  ofPart(old: Entity, top: Entity, above: Home): Finding {
    const list = old.$field?.name;
    const at = (...key: Scalar[]): Home => ({ path: `${above.path}/${list}/${keyText(key)}`, key });
    if (top.$field?.name === "TypeDefinitions") {
      const owner = this.ownerOf(top as TypeDefinition);
      if (owner === undefined) {
        const heir = this.types.partOf(old, top as TypeDefinition);
        return heir ? homeOf(heir) : "its place in the struct is in doubt";
      }
      const index = this.parameterOf(owner, Number(keyOf(old)[0]));
      return index === undefined ? "the new code has no such parameter" : at(index);
    }
    const map = this.functions.get(top as Function);
    if (map && list === "LocalVariables") {
      const location = map.location(old as LocalVariable);
      return location === undefined ? "the new code has no such local" : at(location);
    }
    if (!map || !["Comments", "ShownLiterals", "CallSites"].includes(list ?? ""))
      return "it is tied to the old build's addresses";
    const [place, ...rest] = keyOf(old);
    const address = map.address(fromMetaAddress(String(place)));
    return address === undefined
      ? "the new code has no such statement"
      : at(this.model.codeAddress(address), ...rest);
  }

  parameterOf(owner: Callable, index: number): number | undefined {
    const map = "entry" in owner ? this.functions.get(owner) : undefined;
    const [old, fresh] = [owner, map?.fresh].map(prototypeOf) as (CABIFunctionDefinition | undefined)[];
    return map && old && fresh ? map.parameter(index, old, fresh) : index;
  }
}
