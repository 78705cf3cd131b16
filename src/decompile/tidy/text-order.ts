import type { Statement } from "../../c/tree/nodes.ts";
import { bodiesOf } from "../../c/tree/walk.ts";
import { present } from "../../support/errors.ts";
import { isLoop } from "./jumps.ts";

/** Numbers a function's statements as they are printed. */
export class TextOrder {
  readonly statements: Statement[] = [];
  private readonly starts = new Map<Statement, number>();
  /** By position: that of the last statement inside it. */
  private readonly ends: number[] = [];
  /** By position: the earliest that control can come to from there. */
  private readonly earliest: number[] = [];

  constructor(body: readonly Statement[]) {
    this.visit(body);
    /** By position: the last from which control comes back to it. */
    const returns = this.statements.map((statement, position) =>
      isLoop(statement) ? this.ends[position] : -1,
    );
    const labels = new Map<string, number>();
    this.statements.forEach((statement, position) => {
      if (statement.kind === "label") labels.set(statement.label, position);
      const target = statement.kind === "goto" ? labels.get(statement.label) : undefined;
      if (target !== undefined) returns[target] = position;
      if (statement.kind === "computedGoto") returns[0] = position;
    });
    let [start, end] = [0, -1];
    returns.forEach((last, position) => {
      if (position > end) start = position;
      end = Math.max(end, last);
      this.earliest.push(start);
    });
  }

  startOf(statement: Statement): number {
    return present(this.starts.get(statement));
  }

  endOf(statement: Statement): number {
    return this.ends[this.startOf(statement)];
  }

  earliestAfter(statement: Statement): number {
    return this.earliest[this.startOf(statement)];
  }

  private visit(body: readonly Statement[]): void {
    for (const statement of body) {
      const position = this.statements.push(statement) - 1;
      this.starts.set(statement, position);
      this.ends.push(position);
      for (const inner of bodiesOf(statement)) this.visit(inner);
      this.ends[position] = this.statements.length - 1;
    }
  }
}
