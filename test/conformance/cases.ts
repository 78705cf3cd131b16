import { readFileSync } from "node:fs";
import { parse } from "yaml";

/** The conformance cases, as JSON-safe data. Their file says how to run them. */
export const cases = parse(readFileSync(new URL("fixtures/cases.yml", import.meta.url), "utf8"));
