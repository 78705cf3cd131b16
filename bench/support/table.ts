/** What a benchmark reports. It is printed as Markdown, ready for the docs. */
export interface Table {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly (string | number)[])[];
}

function formatCell(cell: string | number): string {
  if (typeof cell === "string") return cell;
  if (Number.isInteger(cell) || Math.abs(cell) >= 100) return Math.round(cell).toLocaleString("en-US");
  return cell.toFixed(Math.abs(cell) >= 10 ? 1 : Math.abs(cell) >= 1 ? 2 : 3);
}

export function formatTable({ title, columns, rows }: Table): string {
  const line = (cells: readonly (string | number)[]): string => `| ${cells.map(formatCell).join(" | ")} |`;
  return [`### ${title}`, "", line(columns), `|${"---|".repeat(columns.length)}`, ...rows.map(line), ""].join(
    "\n",
  );
}
