/** The report's contents, with the indexes that the page needs: places, names and uses. */
import type { MemberShape } from "../../draw/byte-map/shape.ts";
import {
  forEachTarget,
  type LinkTarget,
  type MarkRole,
  type ReportData,
  type ReportEntity,
  ROLES,
  unpackMarks,
} from "../report/data.ts";

/** What a deep link leads to: `#function/main/12`, `#struct/item/price`. */
export interface DeepLink {
  readonly entity: number;
  /** From 1. */
  readonly line?: number;
  readonly member?: MemberShape;
}

/** A place in some entity's C. */
export interface Occurrence {
  readonly entity: number;
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly role?: MarkRole;
}

/** Gives the lines of ascending positions in a text. */
export function lineCounter(text: string): (position: number) => number {
  let [line, next] = [1, text.indexOf("\n")];
  return (position) => {
    for (; next >= 0 && next < position; next = text.indexOf("\n", next + 1)) line++;
    return line;
  };
}

export class Catalogue {
  readonly entities: readonly ReportEntity[];
  private readonly members: DeepLink[] = [];
  private readonly inherited: Map<number, LinkTarget>;
  private readonly byKey = new Map<string, number>();
  /** For each target, the entities whose C names it. */
  private readonly mentioners: number[][];

  constructor(readonly report: ReportData) {
    this.entities = report.entities;
    this.inherited = new Map(report.inherited);
    for (const [entity, { members }] of report.shapes.entries())
      for (const member of members) this.members[member.id] = { entity, member };
    this.mentioners = Array.from({ length: this.entities.length + this.members.length }, () => []);
    for (const [position, entity] of this.entities.entries()) {
      this.byKey.set(`${entity.kind}/${entity.identifier}`, position);
      forEachTarget(entity, (target) => {
        const list = this.mentioners[target];
        if (list[list.length - 1] !== position) list.push(position);
      });
    }
  }

  placeOf(target: LinkTarget): DeepLink {
    return target < this.entities.length ? { entity: target } : this.members[target - this.entities.length];
  }

  targetOf({ id }: MemberShape): LinkTarget {
    return this.inherited.get(id) ?? this.entities.length + id;
  }

  href({ entity, line, member }: DeepLink): string {
    const { kind, identifier } = this.entities[entity];
    const inside = member?.name || line;
    return `#${kind}/${encodeURIComponent(identifier)}${inside ? `/${encodeURIComponent(inside)}` : ""}`;
  }

  /** Undefined if the link leads nowhere. */
  find(hash: string): DeepLink | undefined {
    const [kind, identifier = "", inside = ""] = hash.slice(1).split("/").map(decodePart);
    const entity = this.byKey.get(`${kind}/${identifier}`);
    if (entity === undefined) return undefined;
    if (/^\d+$/.test(inside)) return { entity, line: Number(inside) };
    return {
      entity,
      member: this.report.shapes[entity]?.members.find(({ name }) => inside !== "" && name === inside),
    };
  }

  /** The functions whose C names the target. */
  usersOf(target: LinkTarget): number[] {
    return this.mentioners[target].filter((entity) => this.entities[entity].kind === "function");
  }

  /** Writes come first. A line is listed once for each role. */
  usesOf(target: LinkTarget): Occurrence[] {
    const byRole = new Map(ROLES.map((role): [MarkRole, Occurrence[]] => [role, []]));
    for (const entity of this.mentioners[target]) {
      const lineAt = lineCounter(this.entities[entity].text);
      const { covered = [] } = this.entities[entity];
      const marks = [
        ...unpackMarks(this.entities[entity]),
        ...covered.map(([start, end, field]) => ({ start, end, role: "write" as const, target: field })),
      ].sort((a, b) => a.start - b.start);
      for (const { start, end, role, target: named } of marks) {
        if (named !== target || role === "declaration") continue;
        const [line, list] = [lineAt(start), byRole.get(role)];
        const last = list?.at(-1);
        if (last?.entity !== entity || last.line !== line) list?.push({ entity, start, end, line, role });
      }
    }
    return [...byRole.values()].flat();
  }

  /** The functions and imports that a function calls, in the order of their first calls. */
  calleesOf(entity: number): number[] {
    const calls = unpackMarks(this.entities[entity]).filter(
      ({ role, target }) => role === "call" && target >= 0,
    );
    return [...new Set(calls.map(({ target }) => target))];
  }
}

/** A link that was typed by hand may hold a stray `%`. */
function decodePart(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
