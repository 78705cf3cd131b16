// One measurement in a process of its own: `<reader> <file>` in, its time and memory out as JSON.
import { readFileSync } from "node:fs";
import { Binary } from "../../generated/typescript/model.ts";
import { Entity, KeyedList } from "../../src/tree/index.ts";

/** Reads every field as a program would, through its property. References are followed one step. */
function visitModel(entity: Entity): void {
  for (const { property, shape } of entity.$struct.fields) {
    const value: unknown = Reflect.get(entity, property);
    if (value instanceof KeyedList || Array.isArray(value)) {
      for (const element of value) if (element instanceof Entity) visitModel(element);
    } else if (value instanceof Entity && shape !== "reference") visitModel(value);
  }
}

const [reader, file] = process.argv.slice(2);
const yaml = reader === "yaml" ? await import("yaml") : undefined;
const started = performance.now();
const text = readFileSync(file, "utf8");
if (yaml) yaml.parse(text);
else visitModel(Binary.fromYaml(text, file));
const seconds = (performance.now() - started) / 1000;
console.log(JSON.stringify({ seconds, megabytes: process.resourceUsage().maxRSS / 1024 }));
