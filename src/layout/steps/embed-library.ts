/**
 * Objects of C++'s standard library, as fields and locals. A symbol names one, or some function's code has its marks.
 * Joins carry that to all who use the same bytes, so the objects are put in place only at the end. What a container holds
 * is the program's own, and keeps the type that the analysis has found.
 */
import { primitive } from "../../../mixins/base/types.ts";
import type { ClassNode } from "../../runtime/classes/hierarchy.ts";
import { distinctName } from "../../runtime/classes/tables.ts";
import {
  LIBRARY_CLASSES,
  type LibraryClass,
  libraryClassNamed,
  type Member,
  type MemberType,
  type Prefix,
} from "../../runtime/std/classes.ts";
import { standardLibraryOf } from "../../runtime/std/library.ts";
import { qtClassNamed, usesQt5 } from "../../runtime/std/qt.ts";
import type { GraphStep, LayoutAnalysis } from "../analysis.ts";
import type { ClassGraph } from "../classes/class-graph.ts";
import { isRecord } from "../graph/forms.ts";
import { type LayoutGraph, Reason } from "../graph/graph.ts";
import { firstFrom, type Identity, OPEN_ENDED, Part, type Shape } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

const BUFFER_SIZE = 16;
const NUMBERS: Partial<Record<MemberType, Trait>> = { float: Trait.Float, int: Trait.Signed };
const REASON = "code uses it as the standard library does";

interface Found {
  readonly type: LibraryClass;
  readonly node: number;
  /** Undefined if a symbol says that the node points to just this class. */
  readonly offset?: number;
}

/** Those that symbols name come first, and then the larger classes. */
function objectsOf({ program, classes, bodies }: LayoutAnalysis): Found[] {
  const library = standardLibraryOf(program);
  if (library === undefined) return [];
  const hasQt = usesQt5(program.image);
  const named = [...(classes?.nodes ?? [])].flatMap(([{ name }, node]) => {
    const type = libraryClassNamed(library, name) ?? (hasQt ? qtClassNamed(name) : undefined);
    return type ? { type, node } : [];
  });
  const marked = LIBRARY_CLASSES[library].flatMap((type) =>
    bodies.flatMap((body) =>
      body.summary.libraryObjects.flatMap(({ kind, node, offset }) =>
        kind === type.kind ? { type, node: body.node(node), offset } : [],
      ),
    ),
  );
  return [...named, ...marked];
}

const withoutVersion = (name: string): string => name.replace(/^std::__(1|ndk1|detail)::/, "std::");
const isPointer = ([, type]: Member): boolean =>
  ["text", "pointer", "element", "node", "block", "array"].includes(type);
const sizeOf = ([, type]: Member): number => (type === "int" || type === "float" ? 4 : 8);

const endOf = ({ members }: Prefix): number =>
  Math.max(...members.map((member) => member[0] + sizeOf(member)));

export const outlineLibrary: GraphStep = {
  name: "outline-library",
  doc: "Bounds the classes of C++'s standard library that symbols name, and gives a vector's pointers one type.",
  dependencies: ["bind-classes"],
  run(analysis) {
    const { graph, classes } = analysis;
    const objects = objectsOf(analysis);
    if (objects.length === 0) return false;
    const text = addText(graph);
    for (const { type, node, offset } of objects) {
      const shape = graph.shapeOf(node);
      if (offset === undefined && shape?.identity) shape.room = type.size;
      if (type.kind === "string" && classes && shape && !shape.isArea && !shape.known)
        for (const [place, kind] of type.members)
          if (kind === "text" || (kind === "buffer" && place === 0))
            classes.tiePart(node, (offset ?? 0) + place, graph.wordSize, text);
      if (type.kind === "handle" && type.block && classes) outlineHandle(classes, node, type.block);
      if (type.kind !== "vector" || shape === undefined) continue;
      const values = type.members
        .flatMap(([place]) => shape.partAt((offset ?? 0) + place, graph.wordSize) ?? [])
        .flatMap(({ value, others }) => [value, ...(others ?? [])])
        .filter((value) => classes?.isFree(value) && !graph.isNumber(value));
      if (!shape.isArea) for (const value of values) graph.join(values[0], value, Reason.Element);
    }
    return true;
  },
};

/** A node for `char *`, which nothing that is joined with it changes. */
function addText(graph: LayoutGraph): number {
  const node = graph.addNode(Trait.Pointer);
  const shape = Object.assign(graph.touch(node), { known: primitive("Char", 1), size: 1, period: 1 });
  shape.add(new Part(0, 1, 0, Trait.Text | Trait.Firm, 1));
  return node;
}

/** Whatever code loads from a handle is its block. */
function outlineHandle(classes: ClassGraph, node: number, { name, members }: Prefix): void {
  const { graph } = classes;
  const block = classes.nodes.get(classes.named(name));
  if (block === undefined) return;
  for (const member of members)
    graph.touch(block).add(new Part(member[0], sizeOf(member), 0, Trait.Firm | Trait.Stated, 1));
  graph.touch(node).size = graph.wordSize;
  classes.tiePart(node, 0, graph.wordSize, block);
}

export const embedLibrary: GraphStep = {
  name: "embed-library",
  doc: "Puts strings, containers and smart pointers in place of the fields that they consist of.",
  dependencies: ["find-arrays"],
  run(analysis) {
    const objects = objectsOf(analysis);
    if (objects.length > 0) new Embedder(analysis.graph, analysis.classes?.nodes ?? new Map()).run(objects);
    return objects.length > 0;
  },
};

class Embedder {
  /** The shapes that are wholly an object. */
  private readonly objects = new Map<Shape, LibraryClass>();
  /** By class and type of content. */
  private readonly identities = new Map<string, Identity>();
  private readonly names = new Set<string>();
  private readonly text: number;

  private readonly blocks = new Map<Prefix, number>();

  constructor(
    private readonly graph: LayoutGraph,
    private readonly classes: ReadonlyMap<ClassNode, number>,
  ) {
    this.text = addText(graph);
  }

  run(found: readonly Found[]): void {
    const { graph } = this;
    for (const { type, node, offset } of found)
      if (offset === undefined) this.become(graph.touch(node), type);
      else this.place(node, offset, type);
    graph.forEachShape((shape, root) => {
      for (const member of shape.parts.filter(({ size, length }) => size === 0 && length === 1)) {
        const inner = member.value === NO_NODE ? undefined : graph.shapeOf(member.value);
        const type = inner && this.objects.get(inner);
        if (type) this.place(root, member.offset, type);
      }
    });
  }

  private place(node: number, offset: number, type: LibraryClass): void {
    const { graph } = this;
    const container = graph.touch(node);
    const start = container.fold(offset);
    if (this.objects.has(container) || !this.fits(container, start, type)) return;
    if (start === 0 && this.canBecome(container, type)) {
      this.become(container, type);
      return;
    }
    const address = container.partAt(start, 0)?.value ?? NO_NODE;
    const inner = address === NO_NODE ? undefined : graph.touch(address);
    const isOwn =
      inner && inner !== container && (this.objects.get(inner) === type || this.canBecome(inner, type));
    // A larger member may only start with the object.
    const isLarger = inner && inner !== container && inner.extent > type.size && isRecord(inner);
    if (isLarger && start !== 0 && !container.partAt(start, 0)?.isPolymorphic && this.fits(inner, 0, type)) {
      this.place(address, 0, type);
      return;
    }
    const member = new Part(start, 0, 0, Trait.None, 1);
    member.addValue(isOwn ? address : graph.addNode(Trait.Pointer));
    const object = graph.touch(member.value);
    if (!this.objects.has(object)) this.become(object, type, container, start);
    const [from, to] = [firstFrom(container.parts, start), firstFrom(container.parts, start + type.size)];
    const before = container.parts[from - 1];
    if (before?.size > 0 && before.length > 1)
      before.length = Math.min(before.length, Math.floor((start - before.offset) / before.size));
    member.traits = (container.partAt(start, 0)?.traits ?? Trait.None) & Trait.Boundary;
    container.parts.splice(from, to - from, member);
  }

  private canBecome(shape: Shape, { size }: LibraryClass): boolean {
    const isOpen = !shape.isArea && !shape.known && !shape.identity && !shape.slots;
    const isWithin = shape.parts.every(
      (part) => part.offset >= 0 && part.offset + part.size * (part.length || 1) <= size,
    );
    return isOpen && isWithin && shape.size <= size && shape.period % size === 0;
  }

  /** Whether the bytes are free, and most code that touches them agrees with the class's members. */
  private fits(container: Shape, start: number, { size, members, kind }: LibraryClass): boolean {
    const { graph } = this;
    const { parts, identity, isArea } = container;
    const end = start + size;
    const limit = container.period || container.size || end;
    if (container.known || container.slots || (!isArea && (start < 0 || end > limit))) return false;
    if (identity?.bases?.some(({ offset, length }) => offset < end && start < offset + length)) return false;
    const first = firstFrom(parts, start);
    let balance = 0;
    for (const part of parts.slice(Math.max(0, first - 1), firstFrom(parts, end))) {
      const inner = part.size === 0 && part.value !== NO_NODE ? graph.shapeOf(part.value) : undefined;
      const other = inner && this.objects.get(inner);
      if (other && part.offset + other.size > start && (part.offset !== start || other.kind !== kind))
        return false;
      if (part.offset < start) {
        if (part.end > start) return false;
        continue;
      }
      if (identity?.fieldNames.has(part.offset) || (part.traits & Trait.Boundary && part.offset > start))
        return false;
      const member = members.find(([offset]) => start + offset === part.offset);
      if (!part.isFirm) continue;
      const isAlike = member && part.size === sizeOf(member) && !(isPointer(member) && part.isMostlyNumber);
      if (isAlike) balance += part.support;
      else if (kind !== "string" && kind !== "wstring") balance -= part.support;
    }
    return balance >= 0;
  }

  /** Gives a shape just the members of a class. What its pointers point to shows in it, or in a container. */
  private become(shape: Shape, type: LibraryClass, container = shape, start = 0): void {
    const { graph } = this;
    const targetsAt = ([offset]: Member): number[] =>
      [shape.partAt(offset, graph.wordSize), container.partAt(start + offset, graph.wordSize)]
        .flatMap((part) => (part ? graph.targetOf(part) : []))
        .filter((node) => node !== NO_NODE && graph.shapeOf(node) !== container && !graph.isBlank(node));
    const weight = (node: number): number => graph.shapeOf(node)?.support ?? 0;
    const [content = NO_NODE] = type.members
      .filter(([, kind]) => kind === "element" || kind === "node")
      .flatMap(targetsAt)
      .sort((a, b) => weight(b) - weight(a));
    const parts = type.members.map((member) => {
      const own =
        member[1] === "block" && type.block
          ? this.blockOf(type, type.block)
          : (targetsAt(member)[0] ?? NO_NODE);
      return this.partFor(member, type, member[1] === "element" || member[1] === "node" ? content : own);
    });
    const key = `${type.kind} ${content}`;
    const identity = shape.identity ?? this.identities.get(key) ?? this.newIdentity(type.name);
    if (!this.identities.has(key) && (content !== NO_NODE || !shape.identity || type.kind.endsWith("string")))
      this.identities.set(key, identity);
    identity.bases = [];
    for (const [offset, kind, ...names] of type.members)
      if (kind === "buffer") identity.variantNames = new Map([[offset, names]]);
      else identity.fieldNames.set(offset, names[0]);
    Object.assign(shape, {
      parts,
      identity,
      size: type.size,
      period: shape.period === type.size ? type.size : 0,
    });
    this.objects.set(shape, type);
    if (type.node && content !== NO_NODE) this.nameNode(content, type, type.node);
  }

  /** The class that RTTI or a symbol names, if one does. A `shared_ptr`'s own block derives from that. */
  private blockOf(type: LibraryClass, block: Prefix): number {
    let node = this.blocks.get(block);
    if (node !== undefined) return node;
    const known = [...this.classes].find(([{ name }]) => withoutVersion(name).split("<")[0] === block.name);
    node = known?.[1] ?? this.graph.addNode(Trait.Pointer);
    this.blocks.set(block, node);
    this.setPrefix(node, type, block);
    return node;
  }

  private nameNode(node: number, type: LibraryClass, prefix: Prefix): void {
    const shape = this.graph.touch(node);
    const isOpen = !shape.identity || withoutVersion(shape.identity.name).startsWith(prefix.name);
    const { members } = prefix;
    if (isOpen && shape.period === 0 && this.fits(shape, 0, { ...type, size: endOf(prefix), members }))
      this.setPrefix(node, type, prefix);
  }

  private setPrefix(node: number, type: LibraryClass, prefix: Prefix): void {
    const shape = this.graph.touch(node);
    const identity = shape.identity ?? this.newIdentity(prefix.name);
    identity.bases = [];
    for (const [offset, , name] of prefix.members) identity.fieldNames.set(offset, name);
    const own = prefix.members.map((member) => {
      const [offset, kind] = member;
      const found = kind === "pointer" ? shape.partAt(offset, this.graph.wordSize) : undefined;
      return found ?? this.partFor(member, type, kind === "node" ? node : NO_NODE);
    });
    const rest = prefix.isWhole ? [] : shape.parts.filter(({ offset }) => offset >= endOf(prefix));
    Object.assign(shape, {
      identity,
      parts: [...own, ...rest],
      period: 0,
      size: prefix.isWhole ? 0 : shape.size,
    });
  }

  private newIdentity(name: string): Identity {
    return { name: distinctName(name, this.names), reason: REASON, fieldNames: new Map() };
  }

  private partFor(member: Member, { kind }: LibraryClass, target: number): Part {
    const [offset, type] = member;
    const isWide = kind === "wstring";
    // Microsoft's buffer gives way to the pointer, and libstdc++'s to the capacity.
    const isText = type === "text" || (type === "buffer" && offset === 0);
    const traits = isText || isPointer(member) ? Trait.Pointer : (NUMBERS[type] ?? Trait.Unsigned);
    const part = new Part(offset, sizeOf(member), 0, traits | Trait.Firm, 1);
    if (traits === Trait.Pointer) part.addValue(isText ? (isWide ? NO_NODE : this.text) : target);
    if (type === "array") Object.assign(part, { length: OPEN_ENDED, stride: part.size });
    if (type !== "buffer") return part;
    const characters = new Part(offset, isWide ? 2 : 1, 0, isWide ? Trait.Unsigned : Trait.Text, 1);
    characters.length = BUFFER_SIZE / characters.size;
    part.alternatives = [[characters]];
    return part;
  }
}
