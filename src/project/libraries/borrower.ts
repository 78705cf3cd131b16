// Takes what a library's model says of its functions and variables into the binary's.
import type {
  Binary,
  DefinedType,
  DynamicFunction,
  GlobalVariable,
  ImportedVariable,
  Function as ModelFunction,
  Type,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { prototypeOf, stableId } from "../../../mixins/base/types.ts";
import { groupBy } from "../../support/group-by.ts";
import { referencesIn } from "../model-index.ts";

type Callable = ModelFunction | DynamicFunction;
type Variable = GlobalVariable | ImportedVariable;

const nameKey = ({ kind, name }: TypeDefinition): string => `${kind} ${name}`;
const memberNames = (definition: TypeDefinition): string =>
  "fields" in definition ? definition.fields.map(({ name }) => name).join() : "";

/** What the binary has already stays as it is. */
export class Borrower {
  private readonly copies = new Map<TypeDefinition, TypeDefinition>();
  private readonly namesakes: ReadonlyMap<string, readonly TypeDefinition[]>;

  constructor(private readonly model: Binary) {
    this.namesakes = groupBy(model.typeDefinitions, nameKey);
  }

  /** A prototype that was only inferred is left to the caller, as it need not list all that is passed. */
  function(own: Callable, theirs: Callable): void {
    own.comment ||= theirs.comment;
    for (const attribute of theirs.attributes)
      if (!own.attributes.has(attribute)) own.attributes.add(attribute);
    if (own.format.style === "Invalid") own.format = theirs.format.clone();
    if (own.sizeArguments.length === 0) own.sizeArguments = [...theirs.sizeArguments];
    if (own.translatedArguments.length === 0) own.translatedArguments = [...theirs.translatedArguments];
    if (theirs.prototype && prototypeOf(theirs)?.origin !== "Inferred")
      own.prototype ??= this.type(theirs.prototype);
  }

  variable(own: Variable, theirs: Variable): void {
    own.comment ||= theirs.comment;
    if (theirs.type) own.type ??= this.type(theirs.type);
  }

  /** The type, with copies of all the definitions that it leads to. */
  type(theirs: Type): Type {
    const type = theirs.clone();
    const pending: [DefinedType, TypeDefinition | undefined][] = [];
    const link = (copy: Type | TypeDefinition, original: Type | TypeDefinition): void => {
      const used = referencesIn(original);
      for (const [index, use] of referencesIn(copy).entries()) pending.push([use, used[index].definition]);
    };
    link(type, theirs);
    // A queue, since types can lead to each other very deeply.
    for (const [use, original] of pending) {
      if (original === undefined) continue;
      let definition = this.copies.get(original) ?? this.namesakeOf(original);
      if (definition === undefined) {
        definition = this.copy(original);
        link(definition, original);
      }
      use.definition = definition;
    }
    return type;
  }

  /** As the C library's `FILE`, which both may have. */
  private namesakeOf(theirs: TypeDefinition): TypeDefinition | undefined {
    if (theirs.name === "" || theirs.origin === "Inferred") return undefined;
    const isOnlyDeclared = "isIncomplete" in theirs && theirs.isIncomplete;
    return this.namesakes
      .get(nameKey(theirs))
      ?.find(
        (own) =>
          isOnlyDeclared ||
          (own.byteSize() === theirs.byteSize() && memberNames(own) === memberNames(theirs)),
      );
  }

  /** It keeps its ID where it can, so that `struct_849a` is one struct in both projects. */
  private copy(theirs: TypeDefinition): TypeDefinition {
    const { model } = this;
    const copy = theirs.clone();
    const keepsId = !model.definition(theirs.id) && theirs.kind !== "CABIFunctionDefinition";
    if (!keepsId) copy.id = stableId(model, `borrowed ${theirs.id}`);
    copy.origin = "Library";
    this.copies.set(theirs, copy);
    return model.typeDefinitions.add(copy);
  }
}
