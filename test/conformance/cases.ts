import { readFileSync } from "node:fs";
import { parse } from "yaml";

/** The conformance cases, as JSON-safe data. fixtures/cases.yml says how to run them. */
export const cases = ["cases", "part-cases"].flatMap((name) =>
  parse(readFileSync(new URL(`fixtures/${name}.yml`, import.meta.url), "utf8")),
);
