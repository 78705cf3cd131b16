/** What the report carries, as JSON, from the code that writes it to the page that shows it. */
import type { Searchable } from "../../support/word-search.ts";
import type { Page } from "../content/page.ts";
import type { ClassEntry, Overview, Row } from "../content/questions.ts";

export interface ReportData {
  readonly overview: Overview;
  readonly classes: readonly ClassEntry[];
  readonly pages: readonly Page[];
  /** In the order of their lists. */
  readonly index: readonly Searchable<Row>[];
  /** The memory that pages stand for. */
  readonly extents: readonly (readonly [address: string, size: number, page: number])[];
}
