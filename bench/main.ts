// `npm run bench -- [topic...]` runs bench/<topic>.ts, or every one, and prints its tables.
import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { packagePath } from "../src/support/package-path.ts";
import { formatTable, type Table } from "./support/table.ts";

const topics = readdirSync(packagePath("bench"))
  .filter((file) => file.endsWith(".ts") && file !== "main.ts")
  .map((file) => file.slice(0, -".ts".length));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : topics;

const unknown = wanted.find((topic) => !topics.includes(topic));
if (unknown) {
  console.error(`no benchmark named ${unknown}; there are: ${topics.join(", ")}`);
  process.exit(2);
}
for (const topic of wanted) {
  const file = pathToFileURL(packagePath("bench", `${topic}.ts`));
  const benchmark: { default: () => Promise<Table[]> } = await import(file.href);
  for (const table of await benchmark.default()) console.log(formatTable(table));
}
