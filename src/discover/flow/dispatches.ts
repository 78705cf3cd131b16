// Finds where indirect jumps go: through the tables that their code reads or, failing that, to the
// labels whose address is taken.
import { tablesOf } from "../../machine/meaning/tables.ts";
import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";
import { Labels } from "./labels.ts";
import type { Dispatch } from "./routine.ts";
import { TableReader } from "./table-reader.ts";
import type { Position, Trace } from "./trace.ts";

export class DispatchResolver {
  private readonly code: CodeMap;
  private readonly labels: Labels;
  private readonly tables: TableReader;
  /** Jumps whose tables account for all their targets. */
  private readonly byTablesAlone = new Set<Address>();
  /** Jumps through tables of pointers whose end is a guess. */
  private readonly throughOpenTables = new Set<Address>();
  private jumpsToLabels = false;

  constructor(private readonly trace: Trace) {
    this.code = trace.code;
    this.labels = new Labels(trace);
    this.tables = new TableReader(trace, this.labels);
  }

  byTables({ instruction, depth }: Position): Dispatch | undefined {
    const { address } = instruction;
    const { image } = this.code;
    const ways = tablesOf(this.trace.slice(), instruction).map((shapes) => {
      for (const shape of shapes) {
        if (depth === 0 && shape.checkedCount !== undefined && !image.segmentAt(shape.table))
          this.trace.body.lacksFramelessTable = true;
        const targets = this.tables.entriesOf(shape, instruction, depth);
        if (targets.length > 0) return { shape, targets };
      }
      return undefined;
    });
    const found = ways.filter((way) => way !== undefined);
    if (found.length === 0) return undefined;
    const [{ shape, targets }] = found;
    if (shape.base === undefined && shape.checkedCount === undefined) this.throughOpenTables.add(address);
    if (
      ways.length === 1 &&
      shape.maximumCount > 1 &&
      (image.isReadOnly(shape.table, 1) || image.isUndivided(shape.table))
    )
      return {
        address,
        targets,
        table: { start: shape.table, entrySize: shape.entrySize, load: shape.load },
      };
    const isComplete = found.length === ways.length || shape.base !== undefined;
    if (isComplete) this.byTablesAlone.add(address);
    return setOf(address, [
      ...found.flatMap((way) => way.targets),
      ...(isComplete ? [] : this.labels.around(address)),
    ]);
  }

  /**
   * With stack in use the jump cannot be a tail call. With none it probably is, unless some label has no
   * other way in, or the code itself takes the address of one.
   */
  byLabels({ instruction: { address }, depth }: Position): Dispatch | undefined {
    if (this.byTablesAlone.has(address)) return undefined;
    if (!this.labels.mayExist(address, depth)) return undefined;
    const labels = this.labels.around(address);
    const { references } = this.labels.survey(address);
    const needsJump = (label: Address) =>
      !this.trace.traced.addresses.has(label) || references.includes(label);
    const isLocal = depth === 0 && !this.jumpsToLabels ? labels.some(needsJump) : labels.length > 0;
    this.jumpsToLabels ||= isLocal;
    return isLocal ? setOf(address, labels) : undefined;
  }

  /** A label that nothing reaches shows that such a table goes on, as when its entries are structs. */
  byStrayLabels({ instruction: { address } }: Position): Dispatch | undefined {
    if (!this.throughOpenTables.has(address) || this.code.extentAt(address) === undefined) return undefined;
    const labels = this.labels.around(address);
    return labels.some((label) => !this.trace.traced.addresses.has(label))
      ? setOf(address, labels)
      : undefined;
  }

  /**
   * The last resort, for a jump that is surely local: it must be the way into any code of the function that
   * has no other. That serves tables of structs, and destinations that are computed outright.
   */
  byElimination(
    { instruction: { address }, depth }: Position,
    known: Dispatch | undefined,
  ): Dispatch | undefined {
    const { code, trace } = this;
    const extent = code.extentAt(address);
    if (extent === undefined || this.byTablesAlone.has(address) || (known === undefined && !(depth > 0)))
      return undefined;
    const orphans: Address[] = [];
    const destinations = new Set<Address>();
    let followsJump = false;
    for (let at = code.decode(extent.start); at && at.address < extent.end; at = code.decode(at.next)) {
      if (!code.budget.spend()) return undefined;
      if (code.architecture.isPadding(at)) continue;
      if (followsJump && !trace.traced.addresses.has(at.address)) orphans.push(at.address);
      followsJump = at.flow === "jump" || at.flow === "indirect-jump" || at.flow === "return";
      if (at.flow === "jump" || at.flow === "branch") destinations.add(at.destination);
    }
    const found = orphans.filter((orphan) => !destinations.has(orphan) && !code.routines.has(orphan));
    return found.length > 0 ? setOf(address, [...(known?.targets ?? []), ...found]) : undefined;
  }
}

function setOf(address: Address, targets: readonly Address[]): Dispatch {
  return { address, targets: [...new Set(targets)].sort((left, right) => left - right), table: undefined };
}
