/** Writes the declarations of structs, unions, enums and typedefs. */
import { areFlags, commentLines, printNumber } from "../tree/literals.ts";
import type { Mark } from "../tree/markup.ts";
import { enumSize, MODE_SIZES } from "../tree/placement.ts";
import { type Spelling, spellDeclaration, spellOpenEnded } from "../tree/spelling.ts";
import type { TypeTable } from "../tree/type-table.ts";
import {
  type CType,
  type EnumType,
  qualified,
  qualifiersOf,
  type RecordType,
  type TypedefType,
  VectorType,
} from "../tree/types.ts";
import { type DeclarationOrder, type DeclaredType, forEachMemberType, forEachUse } from "./order.ts";
import { innermostElement, type PlannedMember, RecordPlans } from "./record-plan.ts";

const INDENT = "  ";

export class DefinitionWriter {
  readonly spelling: Spelling;
  readonly plans: RecordPlans;
  /** Records that C has heard of by now. */
  private readonly introduced = new Set<RecordType>();
  /** For each definition that is written inside another, that other. */
  private readonly hosts = new Map<CType, RecordType>();
  private readonly written = new Set<CType>();

  constructor(
    private readonly table: TypeTable,
    private readonly order: DeclarationOrder,
    private readonly mark: Mark,
    private readonly namesAllEnums = false,
  ) {
    this.plans = new RecordPlans(table);
    this.spelling = { mark };
    this.findHosts();
  }

  /** A definition goes inside the first record that needs it, if it is of the kind that was written so. */
  private findHosts(): void {
    const needed = new Set<CType>();
    const depths = new Map<CType, number>();
    const need = (used: DeclaredType): void => void needed.add(used);
    for (const type of this.order.sequence) {
      if (type.kind === "typedef") forEachUse(type.base, false, need);
      if (type.kind !== "record") continue;
      forEachMemberType(type, (member) => {
        const element = innermostElement(member);
        const inner = element.kind === "qualified" ? element.base : element;
        const definition = this.table.definitionOf(inner);
        const isNested = definition !== undefined && this.table.names.host(definition) !== undefined;
        const depth = (depths.get(inner) ?? 0) + 1;
        if (
          isNested &&
          (inner.kind === "record" || inner.kind === "enum") &&
          inner.name.keyword !== "" &&
          !needed.has(inner) &&
          depth < 8
        ) {
          this.hosts.set(inner, type);
          depths.set(type, Math.max(depth, depths.get(type) ?? 0));
        }
        forEachUse(member, true, need);
      });
    }
  }

  /** The declarations of all the types, one string each. */
  all(): string[] {
    const types = this.order.sequence.filter((type) => !this.hosts.has(type));
    const declarations: string[] = [];
    for (let position = 0; position < types.length; position++) {
      const [first, second] = [types[position], types[position + 1]];
      const joined = second && (this.declareTogether(first, second) ?? this.declareTogether(second, first));
      if (joined) position++;
      for (const declaration of joined || this.declare(first)) declarations.push(declaration);
    }
    return declarations;
  }

  /** Whether it is an enum that is there for its constants alone, and so needs no name. */
  isBare(type: DeclaredType): boolean {
    const isUnnamed = type.name.keyword === "enum" && this.table.definitionOf(type)?.name === "";
    return isUnnamed && !this.namesAllEnums && !this.order.mentioned.has(type);
  }

  local(record: RecordType): string {
    const { keyword, identifier } = record.name;
    return keyword === ""
      ? `typedef ${this.body(record, "", "")} ${identifier};`
      : `${this.body(record, identifier, "")};`;
  }

  /** `typedef struct x {…} x;`, for neighbours in the order, if the struct can do without the typedef. */
  private declareTogether(typedef: DeclaredType, type: DeclaredType): string[] | undefined {
    if (
      typedef.kind !== "typedef" ||
      typedef.base !== type ||
      this.plans.askedOf(typedef) > 0 ||
      type.kind === "typedef" ||
      type.name.keyword === ""
    )
      return undefined;
    if (type.size === 0 || this.table.definitionOf(typedef)?.comment) return undefined;
    if (
      type.kind === "record" &&
      (uses(type, typedef) ||
        type.fields.some((field) => this.hosts.has(innermostElement(field.type).resolved)))
    )
      return undefined;
    const before = type.kind === "record" ? this.introduceForMembers(type, false) : [];
    const name = this.mark("type", typedef.name.identifier, typedef.name.identity);
    const text = `${this.mark("keyword", "typedef")} ${this.body(type, this.tag(type), "")} ${name};`;
    return [...before, this.commented(this.table.definitionOf(type)?.comment, "", text)];
  }

  private declare(type: DeclaredType): string[] {
    const definition = this.table.definitionOf(type);
    const keyword = (word: string): string => this.mark("keyword", word);
    const name = this.mark("type", type.name.identifier, type.name.identity);
    if (type.kind === "typedef") {
      // `typedef struct x x;` introduces the tag by itself.
      if (type.base.kind === "record" && type.base.name.keyword !== "") this.introduced.add(type.base);
      const before = this.introduce(type.base);
      const text = `${keyword("typedef")} ${this.typedef(type, name)};`;
      return [...before, this.commented(definition?.comment, "", text)];
    }
    if (definition !== undefined && "isIncomplete" in definition && definition.isIncomplete)
      return this.introduce(type).map((text) => this.commented(definition.comment, "", text));
    const owner = definition && this.table.names.owner(definition);
    const isTagless =
      type.name.keyword === "" &&
      !(type.kind === "record" && (this.introduced.has(type) || this.isForwarded(type)));
    const before = type.kind === "record" ? this.introduceForMembers(type, isTagless) : [];
    const body = this.body(
      type,
      this.isBare(type) || (isTagless && (owner !== undefined || definition === undefined))
        ? ""
        : this.tag(type),
      "",
    );
    const text = isTagless ? `${keyword("typedef")} ${body} ${name};` : `${body};`;
    return [...before, this.commented(owner?.comment || definition?.comment, "", text)];
  }

  private isForwarded(record: RecordType): boolean {
    const definition = this.table.definitionOf(record);
    if (definition !== undefined && this.table.names.owner(definition) !== undefined)
      return this.order.forwarded.has(record);
    return uses(record, record);
  }

  private introduceForMembers(record: RecordType, isTagless: boolean): string[] {
    const before = record.name.keyword === "" && !isTagless ? this.introduce(record) : [];
    this.introduced.add(record);
    const visit = (host: RecordType): void =>
      forEachMemberType(host, (member) => {
        const inner = innermostElement(member).resolved;
        if (inner.kind !== "record" || !this.hosts.has(inner) || this.introduced.has(inner))
          return void before.push(...this.introduce(member));
        this.introduced.add(inner);
        visit(inner);
      });
    visit(record);
    return before;
  }

  /** Forward declarations of the records in `type` that C has not heard of yet. */
  introduce(type: CType): string[] {
    const declarations: string[] = [];
    forEachUse(type, false, (used) => {
      if (used.kind !== "record" || this.introduced.has(used)) return;
      this.introduced.add(used);
      const head = `${this.mark("keyword", used.isUnion ? "union" : "struct")} ${this.tag(used)}`;
      const name = this.mark("type", used.name.identifier, used.name.identity);
      declarations.push(
        used.name.keyword === "" ? `${this.mark("keyword", "typedef")} ${head} ${name};` : `${head};`,
      );
    });
    return declarations;
  }

  private tag(type: RecordType | EnumType): string {
    const definition = this.table.definitionOf(type);
    return this.mark(
      "type",
      definition ? this.table.names.tag(definition) : type.name.identifier,
      type.name.identity,
    );
  }

  commented(comment: string | undefined, indent: string, text: string): string {
    if (!comment?.trim()) return indent + text;
    return [...commentLines(comment).map((line) => this.mark("comment", line)), text]
      .map((line) => indent + line)
      .join("\n");
  }

  /** `paddings` has the names of padding in the scope that an anonymous member shares with its parent. */
  private body(
    type: RecordType | EnumType,
    tag: string,
    indent: string,
    paddings = new Set<string>(),
  ): string {
    const { attributes, lines } =
      type.kind === "enum"
        ? this.constants(type, indent + INDENT)
        : this.members(type, indent + INDENT, paddings);
    const keyword = this.mark("keyword", type.kind === "enum" ? "enum" : type.isUnion ? "union" : "struct");
    const head = `${keyword}${this.trailing(attributes)}${tag && ` ${tag}`}`;
    return lines.length === 0 ? `${head} {}` : `${head} {\n${lines.join("\n")}\n${indent}}`;
  }

  private members(
    record: RecordType,
    indent: string,
    paddings: Set<string>,
  ): { attributes: string[]; lines: string[] } {
    const { slots, isPacked, needsGccRules, askedAlignment } = this.plans.of(record);
    const attributes = [
      ...(isPacked ? ["packed"] : []),
      ...(needsGccRules ? ["gcc_struct"] : []),
      ...aligned(askedAlignment),
    ];
    const lines = slots.map((slot, position) => {
      const mayBeFlexible = position > 0 && position === slots.length - 1 && !record.isUnion;
      return this.commented(slot.comment, indent, `${this.slot(slot, indent, paddings, mayBeFlexible)};`);
    });
    return { attributes, lines };
  }

  private slot(
    { name, type, bitSize, identity, askedAlignment = 0 }: PlannedMember,
    indent: string,
    paddings: Set<string>,
    mayBeFlexible: boolean,
  ): string {
    let identifier = name;
    while (identity === "" && name !== "" && paddings.has(identifier)) identifier += "_";
    if (identity === "") paddings.add(identifier);
    const inline = (inner: CType): string | undefined => {
      if (inner.kind !== "record" && inner.kind !== "enum") return undefined;
      if (name === "" && bitSize === 0) return this.body(inner, "", indent, paddings);
      if (!this.hosts.has(inner) || this.written.has(inner)) return undefined;
      this.written.add(inner);
      return this.body(inner, this.tag(inner), indent);
    };
    const spell = mayBeFlexible ? spellOpenEnded : spellDeclaration;
    const text = spell(type, identifier && this.mark("field", identifier, identity), {
      mark: this.mark,
      inline,
    });
    return bitSize > 0 ? `${text} : ${bitSize}` : text + this.trailing(aligned(askedAlignment));
  }

  /** A vector's size follows the name, as gcc would otherwise forget the alignment there. */
  private typedef(type: TypedefType, name: string): string {
    const base = type.base.kind === "qualified" ? type.base.base : type.base;
    const attributes = aligned(this.plans.askedOf(type));
    if (!(base instanceof VectorType))
      return spellDeclaration(type.base, name, this.spelling) + this.trailing(attributes);
    const lane = qualified(base.lane, qualifiersOf(type.base));
    return (
      spellDeclaration(lane, name, this.spelling) +
      this.trailing([`vector_size(${base.size})`, ...attributes])
    );
  }

  /** With a space in front, unless there are none. */
  private trailing(attributes: readonly string[]): string {
    return attributes.length === 0
      ? ""
      : ` ${this.mark("keyword", "__attribute__")}((${attributes.join(", ")}))`;
  }

  private constants(type: EnumType, indent: string): { attributes: string[]; lines: string[] } {
    const definition = this.table.definitionOf(type);
    if (definition?.kind !== "EnumDefinition") return { attributes: [], lines: [] };
    const values = definition.entries.map(({ value }) => value);
    const inHex = areFlags(values);
    const counts = values.every((value, position) => value === BigInt(position));
    const lines = definition.entries.flatMap((entry) =>
      this.table.names.constants(definition, entry).map((identifier, position) => {
        const value = counts && position === 0 ? "" : ` = ${spellConstant(entry.value, inHex, this.mark)}`;
        const text = `${this.mark("literal", identifier, type.name.identity)}${value},`;
        return this.commented(position === 0 ? entry.comment : "", indent, text);
      }),
    );
    const sizeIf = (isPacked: boolean): number => enumSize(values[0], values[values.length - 1], isPacked);
    // With Microsoft's rules an enum is an `int` whatever its values, even a packed one.
    const isAlwaysInt = this.table.dataModel.recordStyle === "ms_struct";
    if (sizeIf(false) === type.size && !(isAlwaysInt && type.size > 4)) return { attributes: [], lines };
    const mode = Object.keys(MODE_SIZES).find((name) => MODE_SIZES[name] === type.size);
    return { attributes: [sizeIf(true) === type.size && !isAlwaysInt ? "packed" : `mode(${mode})`], lines };
  }
}

function aligned(alignment: number): string[] {
  return alignment > 0 ? [`aligned(${alignment})`] : [];
}

function uses(record: RecordType, type: DeclaredType): boolean {
  const used = new Set<DeclaredType>();
  forEachMemberType(record, (member) => forEachUse(member, true, (found) => used.add(found)));
  return used.has(type);
}

function spellConstant(value: bigint, isFlag: boolean, mark: Mark): string {
  if (value === -(1n << 63n)) return "-0x7fffffffffffffff - 1";
  return isFlag && value > 0n
    ? mark("literal", `0x${value.toString(16)}`)
    : printNumber(value, 8, "exact", mark).text;
}
