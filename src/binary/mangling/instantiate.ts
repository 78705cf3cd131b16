/**
 * Puts a template's arguments in place of its parameters: in `_Z1fIiEvRT_`, `T_` is `int`. That cannot be done
 * while reading, as a conversion names them before they come, and a back-reference may carry one from one template
 * to another. Back-references also let a short symbol stand for gigabytes, so this counts what it visits, and
 * whatever it gives is small enough to walk.
 */
import { UNREADABLE } from "./cursor.ts";
import {
  type CxxType,
  type FunctionType,
  lastPart,
  type NamePart,
  type QualifiedName,
  text,
} from "./tree.ts";

const MAX_NODES = 20_000;
const MAX_DEPTH = 400;

export class Instantiation {
  private nodes = 0;
  private depth = 0;
  /** Within an expansion: the item that packs stand for, and the length of one that was met. */
  private expanding: { index: number; length?: number } | undefined;

  /** Without `given`, parameters are a generic lambda's. */
  constructor(private given?: readonly CxxType[]) {}

  name(name: QualifiedName): QualifiedName {
    this.nodes += name.length;
    const [first, ...rest] = name.map((each) => this.part(each));
    if (first.kind !== "identifier" || first.detail?.kind !== "named") return [first, ...rest];
    // In `T::value`, the scope has a name now.
    const scope = first.detail.name;
    const { templateArguments = lastPart(scope).templateArguments } = first;
    return [...scope.slice(0, -1), { ...lastPart(scope), templateArguments }, ...rest];
  }

  signature(type: FunctionType): FunctionType {
    const result = type.result && this.type(type.result);
    return { ...type, result, parameters: this.list(type.parameters) };
  }

  type(type: CxxType): CxxType {
    if (++this.nodes > MAX_NODES || ++this.depth > MAX_DEPTH) throw UNREADABLE;
    const result = this.replace(type);
    this.depth--;
    return result;
  }

  private part(part: NamePart): NamePart {
    const { templateArguments, detail, signature, kind } = part;
    if (!templateArguments && !detail && !signature) return part;
    return {
      ...part,
      templateArguments: templateArguments?.map((each) => this.type(each)),
      detail: detail && (kind === "generated" ? this.closed(detail) : this.type(detail)),
      signature: signature && this.signature(signature),
    };
  }

  /** For a type in which no parameter is the template's. */
  private closed(type: CxxType): CxxType {
    const { given } = this;
    this.given = undefined;
    const result = this.type(type);
    this.given = given;
    return result;
  }

  private list(types: readonly CxxType[]): CxxType[] {
    return types.flatMap((each) => flattened(this.type(each)));
  }

  private replace(type: CxxType): CxxType {
    switch (type.kind) {
      case "builtin":
        return type;
      case "named":
        return { ...type, name: this.name(type.name) };
      case "function":
        return this.signature(type);
      case "pointer": {
        const target = this.type(type.target);
        if (type.sign === "*" || target.kind !== "pointer" || target.sign === "*") return { ...type, target };
        return type.sign === "&" ? { ...target, sign: "&" } : target;
      }
      case "qualified":
        return qualify(this.type(type.target), type.qualifiers);
      case "array":
        return { ...type, length: this.type(type.length), target: this.type(type.target) };
      case "member-pointer":
        return { ...type, owner: this.type(type.owner), target: this.type(type.target) };
      case "pack":
        return { ...type, items: this.list(type.items) };
      case "text":
        return text(...type.pieces.map((piece) => (typeof piece === "string" ? piece : this.type(piece))));
      case "parameter":
        return this.argument(type.index);
      case "expansion":
        return this.expand(type.target);
    }
  }

  private argument(index: number): CxxType {
    const argument = this.given?.[index];
    if (argument === undefined) return text(`auto:${index + 1}`);
    const closed = this.closed(argument);
    if (closed.kind !== "pack" || this.expanding === undefined) return closed;
    this.expanding.length = closed.items.length;
    return closed.items[this.expanding.index] ?? closed;
  }

  private expand(pattern: CxxType): CxxType {
    const outer = this.expanding;
    const state: { index: number; length?: number } = { index: 0 };
    this.expanding = state;
    const items = [this.type(pattern)];
    while (++state.index < (state.length ?? 0)) items.push(this.type(pattern));
    this.expanding = outer;
    return state.length === undefined
      ? text("(", items[0], ")...")
      : { kind: "pack", items: items.slice(0, state.length) };
  }
}

export function flattened(type: CxxType): readonly CxxType[] {
  return type.kind === "pack" ? type.items.flatMap(flattened) : [type];
}

/** An array's qualifiers are its elements', and a reference has none. */
function qualify(target: CxxType, qualifiers: string): CxxType {
  if (target.kind === "array") return { ...target, target: qualify(target.target, qualifiers) };
  if (target.kind === "qualified" && target.qualifiers.includes(qualifiers)) return target;
  return { kind: "qualified", qualifiers, target };
}
