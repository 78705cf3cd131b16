// What each node of a stripped binary's layout graph really points to, by the binary's debug info.
import type { Binary, Type } from "../../generated/typescript/model.ts";
import type { ResolvedType } from "../../mixins/base/sizes.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import type { LayoutAnalysis } from "../../src/layout/analysis.ts";
import { LinkColumn } from "../../src/layout/graph/graph.ts";
import { imageStart } from "../../src/layout/summary/image.ts";
import { Positions } from "../../src/layout/summary/positions.ts";
import { AccessColumn, DATA_NODE, FRAME_NODE, NO_NODE } from "../../src/layout/summary/summary.ts";
import { Trait } from "../../src/layout/traits.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { frameOffsetOf } from "../../src/support/frame-location.ts";
import { partitionPoint } from "../../src/support/search.ts";
import type { TrueField } from "./score.ts";
import { fieldsOf, keyOfRecord } from "./truth.ts";

export interface Labels {
  /** By node: the same text for the same type, or nothing where the source says `void *`. */
  readonly names: readonly (string | undefined)[];
  /** The fields of the names that are structs or unions. */
  readonly fields: Readonly<Record<string, readonly TrueField[]>>;
}

/** What a value points to, or why it has no such type. */
type Label = ResolvedType | "number" | `mixed ${number}`;
const SWEEPS = 8;

function sizeOf(type: Type | ResolvedType | undefined): number {
  return Number(type?.byteSize() ?? 0);
}

function labelOf(type: Type | ResolvedType | undefined): Label | undefined {
  const resolved = type?.resolved();
  if (resolved?.kind !== "PointerType") return resolved && sizeOf(resolved) > 0 ? "number" : undefined;
  const pointee = resolved.pointeeType?.resolved();
  return pointee?.kind === "PrimitiveType" && pointee.size === 0 ? undefined : pointee;
}

function nameOf(label: Label | undefined): string {
  if (label === undefined || typeof label === "string") return label ?? "void";
  switch (label.kind) {
    case "StructDefinition":
    case "UnionDefinition":
      return keyOfRecord(label);
    case "PointerType":
      return `${nameOf(labelOf(label))}*`;
    case "ArrayType":
      return nameOf(label.elementType?.resolved());
    case "CABIFunctionDefinition":
      return `(${label.arguments.map(({ type }) => nameOf(labelOf(type))).join()})`;
    default:
      return `scalar${sizeOf(label)}`;
  }
}

/** The scalar of some size at an offset, or with size 0 the largest thing that starts there. */
function typeAt(type: ResolvedType | undefined, offset: number, size: number): ResolvedType | undefined {
  if (type?.kind === "ArrayType") {
    const element = type.elementType?.resolved();
    return sizeOf(element) > 0 ? typeAt(element, offset % sizeOf(element), size) : undefined;
  }
  if (offset === 0 && size === 0) return type;
  if (type?.kind === "UnionDefinition") {
    const found = type.fields.flatMap((field) => typeAt(field.type?.resolved(), offset, size) ?? []);
    return new Set(found.map(nameOf)).size === 1 ? found[0] : undefined;
  }
  if (type?.kind !== "StructDefinition") return offset === 0 && sizeOf(type) === size ? type : undefined;
  const field = type.fields.slice().findLast((each) => each.offset <= offset);
  return field && typeAt(field.type?.resolved(), offset - Number(field.offset), size);
}

interface Variable {
  readonly offset: number;
  readonly type: ResolvedType | undefined;
}

function variableTypeAt(variables: readonly Variable[], offset: number, size: number) {
  const found = variables.at(
    partitionPoint(variables.length, (index) => variables[index].offset <= offset) - 1,
  );
  const isInside =
    found !== undefined && found.offset <= offset && offset < found.offset + sizeOf(found.type);
  return isInside ? typeAt(found.type, offset - found.offset, size) : undefined;
}

/** `analysis` is as `collect` leaves it. `symbols` names the functions, and a name with a dot is a compiler's clone. */
export function labelsOf(
  analysis: LayoutAnalysis,
  declared: Binary,
  symbols: ReadonlyMap<number, string>,
): Labels {
  const { graph, bodies, program } = analysis;
  const labels = new Array<Label | undefined>(graph.nodeCount).fill(undefined);
  const positions = Positions.of(program);
  const byOffset = (a: Variable, b: Variable): number => a.offset - b.offset;
  const globals = declared.globalVariables
    .map(({ address, type }) => ({
      offset: fromMetaAddress(address) - imageStart(program),
      type: type?.resolved(),
    }))
    .sort(byOffset);
  const functionAt = (entry: number) => declared.functions.get(declared.codeAddress(entry));
  const prototypeAt = (entry: number) => {
    const prototype = symbols.get(entry)?.includes(".") ? undefined : prototypeOf(functionAt(entry));
    return prototype?.origin === "DebugInfo" ? prototype : undefined;
  };
  graph.forEachShape(({ known }, root) => {
    if (known !== undefined) labels[root] = known.resolved();
  });
  for (let node = 0; node < labels.length; node++) labels[node] = labels[graph.find(node)];
  for (const { offset, size, value, others } of graph.touch(DATA_NODE).parts) {
    const type = variableTypeAt(globals, offset, size);
    for (const node of [value, ...(others ?? [])])
      if (node !== NO_NODE) labels[node] ??= size ? labelOf(type) : type;
  }
  const frames = bodies.map((body) => {
    const prototype = prototypeAt(body.entry);
    for (const [position, type] of prototype ? positions.typesOf(prototype) : []) {
      const slot = body.slots.get(position);
      if (slot !== undefined) labels[slot.node] = labelOf(type);
    }
    for (const { node, callee } of body.summary.functions)
      if (typeof callee === "number") labels[body.node(node)] = prototypeAt(callee);
    return (functionAt(body.entry)?.localVariables.slice() ?? [])
      .flatMap(({ location, type }) => {
        const offset = frameOffsetOf(location);
        return offset === undefined ? [] : { offset, type: type?.resolved() };
      })
      .sort(byOffset);
  });
  const followFields = (isStore: boolean): void => {
    for (const [index, body] of bodies.entries()) {
      const { accesses } = body.tables;
      for (let row = 0; row < accesses.length; row++) {
        const value = body.node(accesses.get(row, AccessColumn.Value));
        const traits = accesses.get(row, AccessColumn.Traits);
        if (value === NO_NODE || labels[value] || isStore !== ((traits & Trait.Write) !== 0)) continue;
        const local = accesses.get(row, AccessColumn.Base);
        const [offset, size] = [accesses.get(row, AccessColumn.Offset), accesses.get(row, AccessColumn.Size)];
        const base = labels[body.node(local)];
        let type: ResolvedType | undefined;
        if (local === FRAME_NODE) type = variableTypeAt(frames[index], offset, size);
        else if (typeof base === "object" && offset >= 0) {
          const isScalar = base.kind !== "StructDefinition" && base.kind !== "UnionDefinition";
          type = typeAt(base, isScalar ? offset % (sizeOf(base) || 1) : offset, size);
        }
        labels[value] = size > 0 ? labelOf(type) : type;
      }
    }
  };
  const followLinks = (isForward: boolean): void => {
    const { links } = graph;
    const offered = new Map<number, Label>();
    for (let row = 0; row < links.length; row++) {
      const ends = [links.get(row, LinkColumn.Spoke), links.get(row, LinkColumn.Hub)];
      const [from, to] = (links.get(row, LinkColumn.IsSource) === 1) === isForward ? ends : ends.reverse();
      const label = labels[from];
      if (labels[to] || label === undefined || label === "number" || graph.isIsolated(from)) continue;
      if (typeof label === "string") continue;
      const earlier = offered.get(to) ?? label;
      offered.set(to, nameOf(earlier) === nameOf(label) ? label : `mixed ${to}`);
    }
    for (const [node, label] of offered) labels[node] = label;
  };
  for (let sweep = 0; sweep < 2 * SWEEPS; sweep++) {
    followFields(false);
    followLinks(true);
    if (sweep < SWEEPS) continue;
    followLinks(false);
    followFields(true);
  }
  const fields: Record<string, TrueField[]> = {};
  for (const label of new Set(labels))
    if (typeof label === "object" && (label.kind === "StructDefinition" || label.kind === "UnionDefinition"))
      fields[nameOf(label)] ??= fieldsOf(label, 0, []);
  return { names: labels.map((label) => label && nameOf(label)), fields };
}
