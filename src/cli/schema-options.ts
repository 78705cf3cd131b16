import { Option } from "commander";

/** The options that go with a schema file, for the commands that take one. */
export interface SchemaOptions {
  readonly mixins?: string;
  readonly external?: readonly string[];
}

export const mixinsOption = (): Option =>
  new Option("--mixins <file>", "the schema's manifest of mixins and migrations");

export const externalOption = (): Option =>
  new Option("--external <name>", "take this outside type as a string (repeatable)").argParser(
    (name, earlier: string[] = []) => [...earlier, name],
  );
