/**
 * Turns what an old project knows into edits of a new build's model.
 *
 * Each edit is given its path in the new model, and is then the user's like any other. Declared types are added whole.
 * A recovered struct that the user has a stake in is only put where the new model's uses of it are: from there the
 * next analysis follows it, as it follows any edited struct.
 */
import { Carried } from "../../../generated/typescript/carry.ts";
import type { Binary, GlobalVariable, Type, TypeDefinition } from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { definedAs, prototypeOf, stableId } from "../../../mixins/base/types.ts";
import { definitionPath, linkedPath } from "../../c/names/paths.ts";
import { Program } from "../../machine/program.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import { type Data, type Entity, findAt } from "../../tree/index.ts";
import { contradictionOf, refit } from "../editing/signatures.ts";
import { Claims } from "../follow/claims.ts";
import { type Edit, UserEdits } from "../history/user-edits.ts";
import { type Home, Homes } from "./homes.ts";
import { DEBUG_INFO, hasDebugTypes, knowledgeOf } from "./knowledge.ts";
import { Losses } from "./losses.ts";
import { isUserData, type Place, placeIn } from "./places.ts";
import { followStructs } from "./structs.ts";
import { TypeCarrier } from "./types.ts";
import { fitVariables } from "./variables.ts";

/** What an analysis says of one build's code, and a user may have corrected for that build alone. */
const OF_THE_BUILD =
  /^(Signature|CodeRanges|JumpTables|LandingPads|Stubs|Relocations|Failure|Entry|Address)\b/;
/** What only keeps an edit in its place. Losing it loses nothing. */
const INCIDENTAL = /^(AutomaticName|Origin|InferredName|NameReason)$/;
/** What the user deleted of the old analysis, and the new one need not have. */
const REMOVED_PART = /^(Fields|BitFields|LocalVariables|CallSites)\//;

class Carrier {
  readonly #old: Claims;
  readonly #types: TypeCarrier;
  readonly #homes: Homes;
  readonly #losses: Losses;
  readonly #hasDebugTypes: boolean;
  readonly #made = new Map<string, Edit>();
  /** The functions that got a prototype although their code has changed, each with the one that it had. */
  readonly #unchecked = new Map<Callable, { readonly old: Callable; readonly had: Type | undefined }>();

  constructor(
    private readonly pairs: Correspondence,
    private readonly model: Binary,
    private readonly own: UserEdits,
    private readonly step: string,
  ) {
    const old = pairs.old.program.model;
    this.#old = new Claims(old, UserEdits.fromStored(old.history.edits).readValues(old));
    this.#types = new TypeCarrier(this.#old, model, pairs);
    this.#homes = new Homes(pairs, model, this.#types);
    this.#hasDebugTypes = hasDebugTypes(model);
    this.#losses = new Losses(old);
  }

  run(): { edits: UserEdits; carried: Carried } {
    const { model } = this;
    const [types, homes, losses] = [this.#types, this.#homes, this.#losses];
    for (const edit of knowledgeOf(this.#old)) this.#translate(edit);
    // A type that nothing carried uses is still one that the user can name. A build with debug info has its own.
    if (!this.#hasDebugTypes)
      for (const definition of this.#old.model.typeDefinitions)
        if (definition.origin === "DebugInfo" && !("abi" in definition)) types.definition(definition);
    const followed = followStructs(this.#old, model, homes, types);
    for (const [old, copy] of types.copies) if (!this.#old.recovered.has(old)) this.#addDefinition(copy, old);
    for (const field of types.lostFields)
      if (field.name !== ("inferredName" in field ? field.inferredName : "") || this.#old.edited.has(field))
        losses.add(field, "its place in the struct is in doubt");

    new UserEdits([...this.#made.values()].filter(({ value }) => value !== undefined)).layOver(model);
    for (const variable of fitVariables(model, homes.variables, (path) => this.#made.has(path))) {
      losses.add(variable, "it no longer fits between its neighbours", "Type");
    }
    this.#checkPrototypes();
    const made = new UserEdits(this.#made.values()).readValues(model).all;
    const edits = new UserEdits([...this.own.all, ...made]);
    followed(edits);

    const count = (list: string) =>
      new Set(made.flatMap(({ path }) => (path.startsWith(list) ? path.split("/")[2] : []))).size;
    const carried = new Carried({
      functions: count("/Functions/"),
      variables: count("/GlobalVariables/"),
      types: [...types.copies.keys()].filter(
        (old) => !("abi" in old) && (!this.#old.recovered.has(old) || this.#old.pinned.has(old)),
      ).length,
      lost: losses.all,
    });
    return { edits, carried };
  }

  /** What the new project's user has said stays. An edit with no `value` takes the one that the model has. */
  #make(
    path: string,
    action: Edit["action"],
    value: Data | undefined,
    { author, was = "" }: Partial<Edit>,
  ): void {
    if (!this.own.at(path)) this.#made.set(path, { path, action, value, was, author, steps: [this.step] });
  }

  #addDefinition(copy: TypeDefinition, old: TypeDefinition): void {
    const added = this.#old.edits.at(definitionPath(old));
    const author = added || this.#old.edited.has(old) ? added?.author : DEBUG_INFO;
    this.#make(definitionPath(copy), "Add", undefined, { author });
  }

  #translate(edit: Edit): void {
    const old = this.#old.model;
    const place = placeIn(old, edit.path);
    const { list, top, attribute } = place;
    if (edit.isWaiting)
      this.#losses.add(old, "the old project has no place for it either", edit.path.slice(1));
    else if (top) this.#translateWithin(top, place, edit);
    else if (isUserData(list)) this.#make(edit.path, edit.action, edit.value, edit);
    // A variable is removed when a larger one covers it, which is done anew.
    else if (list !== "GlobalVariables")
      this.#losses.add(old, "it is tied to the old build's addresses", attribute);
  }

  #translateWithin(top: Entity, place: Place, edit: Edit): void {
    const { list, part, attribute } = place;
    if (list === "TypeDefinitions" && this.#comesWhole(top as TypeDefinition, edit)) return;
    const lose = (entity: Entity, reason: string, what?: string): void => {
      if (!INCIDENTAL.test(attribute) && (attribute !== "" || entity === top))
        this.#losses.add(entity, reason, what);
    };
    const above = this.#homes.ofTop(top);
    // An import that is gone takes nothing of the user's with it.
    if (typeof above === "string" && list.startsWith("Imported") && edit.author === DEBUG_INFO) return;
    const home = part && typeof above !== "string" ? this.#homes.ofPart(part, top, above) : above;
    if (typeof above === "string") lose(top, above);
    else if (typeof home === "string") lose(part ?? top, home);
    else if (OF_THE_BUILD.test(attribute))
      lose(part ?? top, "it is tied to the old build's code", attribute.split("/")[0]);
    else if (edit.author !== DEBUG_INFO || !this.#isDescribed(above, attribute, part !== undefined)) {
      if (attribute === "Prototype" && part === undefined) this.#carryPrototype(top as Callable, edit);
      else this.#makeAt(home, top, place, edit);
    }
  }

  #makeAt(home: Home, top: Entity, { list, part, attribute }: Place, edit: Edit): void {
    if (edit.action === "Remove" && REMOVED_PART.test(attribute)) return;
    const definition = list === "TypeDefinitions" ? (top as TypeDefinition) : undefined;
    // A definition is added whole, and a function that the analysis has found needs no adding.
    const isAdded = !findAt(this.model, home.path) || (attribute === "" && list !== "Functions");
    if (isAdded && (part || !definition)) this.#addElement(part ?? top, home, edit);
    if (attribute === "") return;
    // A copy has the value already.
    let value = definition && this.#types.copies.has(definition) ? undefined : edit.value;
    if (value !== undefined && !attribute.startsWith("Metadata/")) value = this.#types.data(value);
    // Only a type brings along what the analysis had said of it.
    const keepsPast =
      attribute === "Origin" || (attribute === "Name" && definition && !this.#homes.ownerOf(definition));
    this.#make(`${home.path}/${attribute}`, edit.action, value, {
      author: edit.author,
      was: keepsPast ? edit.was : "",
    });
  }

  #addElement(old: Entity, { path, key }: Home, { author }: Edit): void {
    if (this.#made.has(path)) return;
    const data = Object.fromEntries(old.$struct.key.map(({ name }, index) => [name, key[index] as Data]));
    this.#make(path, "Add", data, { author });
    if ((old as GlobalVariable).isThreadLocal) this.#make(`${path}/IsThreadLocal`, "Set", true, { author });
  }

  /** A declared type is copied with the edits in it, and a function's own prototype goes with its function. */
  #comesWhole(definition: TypeDefinition, { author }: Edit): boolean {
    if (this.#old.recovered.has(definition) || this.#homes.ownerOf(definition)) return false;
    if (author === DEBUG_INFO || ("abi" in definition && definition.name === "")) return true;
    this.#types.definition(definition);
    return this.#types.copies.has(definition);
  }

  /** Whether the new build's own symbols or debug info say it. */
  #isDescribed({ path }: Home, attribute: string, isPart: boolean): boolean {
    const twin = findAt(this.model, path) as Callable | GlobalVariable | undefined;
    if (twin === undefined) return false;
    if (attribute === "Name" && !isPart)
      return "origin" in twin && twin.name !== "" && twin.name !== twin.inferredName;
    if ("prototype" in twin)
      return !this.#made.has(`${path}/Prototype`) && (prototypeOf(twin)?.origin ?? "Inferred") !== "Inferred";
    return twin.origin === "DebugInfo" && this.#hasDebugTypes;
  }

  #carryPrototype(old: Callable, edit: Edit): void {
    const { model } = this;
    const [twin, map] = [
      this.#homes.twinOf(old),
      "entry" in old ? this.#homes.functions.get(old) : undefined,
    ];
    const path = twin && `${linkedPath(twin)}/Prototype`;
    if (!twin || !path || !old.prototype || this.own.at(path) || prototypeOf(old)?.origin === "Inferred")
      return;
    if (map?.hasReorderedParameters) {
      this.#losses.add(old, "its parameters have changed places", "Prototype");
      return;
    }
    let type = this.#types.type(old.prototype);
    const prototype = prototypeOf({ prototype: type });
    if (map && !map.isSame && prototype) {
      // C believes a compiler's prototype, and checks a user's against the code.
      const checked = prototype.clone();
      Object.assign(checked, { id: stableId(model, `carried prototype ${path}`), name: "", origin: "User" });
      type = definedAs(model.typeDefinitions.add(checked));
      this.#make(definitionPath(checked), "Add", undefined, edit);
      this.#unchecked.set(twin, { old, had: twin.prototype?.clone() });
    }
    twin.prototype = type;
    this.#make(path, "Set", undefined, { author: edit.author });
  }

  #checkPrototypes(): void {
    if (this.#unchecked.size === 0) return;
    const { model } = this;
    const { platform } = this.pairs.fresh.program;
    const contradiction = contradictionOf(refit(new Program(model, platform), []), platform);
    for (const [twin, { old, had }] of this.#unchecked) {
      const [reason, prototype] = [contradiction(twin), prototypeOf(twin)];
      if (reason === undefined || prototype === undefined) continue;
      this.#losses.add(old, reason, "Prototype");
      this.#made.delete(`${linkedPath(twin)}/Prototype`);
      twin.prototype = had;
      model.typeDefinitions.delete(prototype.id);
    }
  }
}

/**
 * Writes into `model`, which is a copy of the new side's. `own` are the edits that it has, and the result has those
 * too. The new ones are marked as made by `step`.
 */
export function carry(pairs: Correspondence, model: Binary, own: UserEdits, step: string) {
  return new Carrier(pairs, model, own, step).run();
}
