/** The functions and data of a binary as C names them. One `Symbols` serves all the functions of a `Program`. */
import type {
  DynamicFunction,
  GlobalVariable,
  ImportedVariable,
  Function as ModelFunction,
} from "../../../generated/typescript/model.ts";
import { passedPlaces } from "../../abi/passed-places.ts";
import { declaredType, fullName } from "../../c/header/symbols.ts";
import { importCopiedTo } from "../../c/names/index.ts";
import { linkedPath } from "../../c/names/paths.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { Variable } from "../../c/tree/nodes.ts";
import { spellFunction, spellOpenEnded } from "../../c/tree/spelling.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { arrayOf, type CType, U8 } from "../../c/tree/types.ts";
import type { Program } from "../../machine/program.ts";
import { type Address, formatAddress, fromMetaAddress } from "../../support/address.ts";
import { revisionOf } from "../../tree/index.ts";
import type { Binding, Trust } from "../emit/binding.ts";
import { Passings } from "../emit/passing.ts";
import { fitPrototype } from "./fit-prototype.ts";
import { Bindings, type CallShape, shapeOfSignature } from "./signatures.ts";

/** Something outside a function that its C names, as plain data. */
export interface SymbolReference {
  /** `data` is bytes of the binary for which the model has no variable. */
  readonly kind: "function" | "imported-function" | "variable" | "imported-variable" | "data";
  readonly identifier: string;
  /** Where it starts, unless it is imported. A thread-local has the address of its initial value. */
  readonly address: Address | undefined;
  /** The symbol, if it is imported. */
  readonly importName: string | undefined;
  /** The symbol of the import that the loader copies here. */
  readonly copiedName?: string | undefined;
  readonly isThreadLocal: boolean;
  /** Its name in C++, if it has one. */
  readonly fullName?: string;
  /** Its path in the model, or empty. */
  readonly identity: string;
  /** The declaration that the C expects, with no storage class and no semicolon. */
  readonly declaration: string;
}

export interface DataSymbol {
  readonly variable: Variable;
  readonly reference: SymbolReference;
}

export interface FunctionSymbol extends DataSymbol {
  readonly binding: Binding;
  readonly parameterNames: readonly string[];
  /** Whether the binding has all the parameters of the model's prototype. A result's address may come first, and others last. */
  readonly hasPrototype: boolean;
  readonly trust: Trust;
  /** The places that its binding is for. */
  readonly shape: CallShape;
  /** Why the model's prototype is not used, if it is not. */
  readonly contradiction: string | undefined;
}

const BYTES = arrayOf(U8, 0);

export class Symbols {
  readonly table: TypeTable;
  readonly signatures: Bindings;
  private readonly revision: number;
  private readonly functions = new Map<ModelFunction | DynamicFunction, FunctionSymbol>();
  private readonly data = new Map<GlobalVariable | ImportedVariable | string, DataSymbol>();

  private constructor(
    readonly program: Program,
    readonly isExact: boolean,
  ) {
    this.revision = revisionOf(program.model);
    this.table = currentTable(program.model);
    this.signatures = new Bindings(new Passings(this.table, program.platform.convention));
  }

  /**
   * Those of the model as it is now; ask again after an edit. If `isExact`, a user's prototype
   * is used only where it has room for all that the code moves.
   */
  static of(program: Program, isExact = program.isCautious): Symbols {
    const latest = program.singleton(Symbols.latest);
    const known = latest.get(isExact);
    const symbols = known?.revision === revisionOf(program.model) ? known : new Symbols(program, isExact);
    latest.set(isExact, symbols);
    return symbols;
  }

  private static readonly latest = () => new Map<boolean, Symbols>();

  function(entity: ModelFunction | DynamicFunction): FunctionSymbol {
    const symbol = this.functions.get(entity) ?? this.makeFunction(entity);
    this.functions.set(entity, symbol);
    return symbol;
  }

  variable(entity: GlobalVariable | ImportedVariable, isThreadLocal: boolean): DataSymbol {
    let symbol = this.data.get(entity);
    if (symbol === undefined) {
      const isOwn = "origin" in entity;
      const declared = declaredType(this.table, entity);
      // From a guessed length, a compiler would conclude that no index goes past it.
      const isGuess = isOwn && entity.origin === "Inferred" && declared.kind === "array";
      const type = isGuess ? arrayOf(declared.element, 0) : declared;
      symbol = dataSymbol(this.table, type.size === 0 && type.resolved.kind !== "array" ? BYTES : type, {
        kind: isOwn ? "variable" : "imported-variable",
        identifier: this.table.names.of(entity),
        address: isOwn ? fromMetaAddress(entity.address) : undefined,
        importName: isOwn ? undefined : entity.name,
        copiedName: isOwn ? importCopiedTo(this.program.model, entity)?.name : undefined,
        isThreadLocal,
        fullName: fullName(entity),
        identity: linkedPath(entity),
      });
      this.data.set(entity, symbol);
    }
    return symbol;
  }

  /** Bytes at an address, or behind an import, that the model says nothing about. */
  bytes(where: Address | string, isThreadLocal: boolean): DataSymbol {
    const isOwn = typeof where === "number";
    const identifier = isOwn
      ? `data_${formatAddress(where).slice(2)}${isThreadLocal ? "_tls" : ""}`
      : this.table.names.localScope().claim(where);
    let symbol = this.data.get(identifier);
    symbol ??= dataSymbol(this.table, BYTES, {
      kind: isOwn ? "data" : "imported-variable",
      identifier,
      address: isOwn ? where : undefined,
      importName: isOwn ? undefined : where,
      isThreadLocal,
      identity: "",
    });
    this.data.set(identifier, symbol);
    return symbol;
  }

  private makeFunction(entity: ModelFunction | DynamicFunction): FunctionSymbol {
    const { table } = this;
    const passed = passedPlaces(entity.signature, this.program.platform.convention, this.program.isCautious);
    const shape = shapeOfSignature(passed, entity.signature.isVariadic, "entry" in entity);
    const { binding, named, trust, contradiction } = fitPrototype(entity, passed, shape, this);
    const scope = table.names.localScope();
    const parameterNames = named ? table.names.parameters(named.prototype, scope).slice(0, named.count) : [];
    if (binding.hasResultPointer) parameterNames.unshift(scope.claim("result"));
    while (parameterNames.length < binding.parameters.length)
      parameterNames.push(scope.claim(`a${parameterNames.length + 1}`));
    const identifier = table.names.of(entity);
    const identity = linkedPath(entity);
    const isOwn = "entry" in entity;
    const attributes =
      (entity.attributes.has("NoReturn") ? "_Noreturn " : "") +
      (entity.attributes.has("ReturnsTwice") ? "__attribute__((returns_twice)) " : "");
    return {
      variable: {
        role: "function",
        name: identifier,
        type: binding.type,
        identity,
        pointerSize: table.dataModel.pointerSize,
      },
      reference: {
        kind: isOwn ? "function" : "imported-function",
        identifier,
        address: isOwn ? fromMetaAddress(entity.entry) : undefined,
        importName: isOwn ? undefined : entity.name,
        isThreadLocal: false,
        fullName: fullName(entity),
        identity,
        declaration: attributes + spellFunction(binding.type, identifier, parameterNames),
      },
      binding,
      parameterNames,
      hasPrototype: named !== undefined && named.count === named.prototype.arguments.length,
      shape,
      trust,
      contradiction,
    };
  }
}

function dataSymbol(
  { dataModel: { pointerSize } }: TypeTable,
  type: CType,
  facts: Omit<SymbolReference, "declaration">,
): DataSymbol {
  const { identifier, identity } = facts;
  return {
    variable: { role: "global", name: identifier, type, identity, pointerSize },
    reference: { ...facts, declaration: spellOpenEnded(type, identifier) },
  };
}
