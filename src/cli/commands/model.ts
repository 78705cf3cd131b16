import { type Command, Option } from "commander";
import type * as actions from "../model-actions.ts";
import { externalOption, mixinsOption } from "../schema-options.ts";

const load = (): Promise<typeof actions> => import("../model-actions.ts");

const EXAMPLES = `
A model is a YAML file, or a project folder that holds a model.yml.

Examples:
  osteon model get app.osteon /Functions/0x9000:Code_x86_64/Name
  osteon model diff old.yml new.yml -o change.yml
  osteon model apply app.osteon change.yml --in-place
  osteon model verify books.yml --schema library.yml`;

export function register(program: Command): void {
  const model = program
    .command("model")
    .description("check, query, compare, merge and convert model files")
    .addHelpText("after", EXAMPLES);
  const plain = (name: string, description: string): Command => model.command(name).description(description);
  const forAnySchema = (name: string, description: string): Command =>
    plain(name, description)
      .option("--schema <file>", "the models' schema, if it is not Osteon's own")
      .addOption(mixinsOption())
      .addOption(externalOption())
      .hook("preAction", (command) => {
        const { schema, mixins, external } = command.opts();
        if (schema === undefined && (mixins ?? external))
          command.error("error: --mixins and --external need --schema");
      });
  const output = (): Option =>
    new Option("-o, --output <file>", "write to this file, not to standard output");
  const inPlace = (what: string): Option =>
    new Option("-i, --in-place", `write to ${what}`).conflicts("output");

  forAnySchema("verify", "report every problem of a model")
    .argument("<model>")
    .action(async (file, options) => (await load()).verifyFile(file, options));
  forAnySchema("get", "print what is at a path")
    .argument("<model>")
    .argument("<path>", "as in /TypeDefinitions/4-StructDefinition/Name")
    .option("--json", "print JSON, not YAML")
    .action(async (file, path, options) => (await load()).printPath(file, path, options));
  forAnySchema("diff", "print the changes that turn one model into another")
    .argument("<from>")
    .argument("<to>")
    .addOption(output())
    .action(async (from, to, options) => (await load()).diffFiles(from, to, options));
  forAnySchema("apply", "make all the changes of a diff, or none")
    .argument("<model>")
    .argument("<diff>")
    .option("-R, --reverse", "undo the diff")
    .addOption(output())
    .addOption(inPlace("the model's file"))
    .action(async (file, diff, options) => (await load()).applyFile(file, diff, options));
  forAnySchema(
    "merge",
    "combine two models that started from a third; a conflict keeps ours and exits with 1",
  )
    .argument("<base>")
    .argument("<ours>")
    .argument("<theirs>")
    .addOption(output())
    .addOption(inPlace("our file, as a git merge driver must"))
    .action(async (base, ours, theirs, options) => (await load()).mergeFiles(base, ours, theirs, options));
  forAnySchema("migrate", "bring a model up to the schema's version")
    .argument("<model>")
    .addOption(output())
    .addOption(inPlace("the model's file"))
    .action(async (file, options) => (await load()).migrateFile(file, options));
  plain("from-revng", "convert a rev.ng model of version 7 to 10, and say what is lost")
    .argument("<file>")
    .addOption(output())
    .action(async (file, options) => (await load()).convertFromRevng(file, options));
  plain("to-revng", "convert a model to rev.ng's version 10, and say what is lost")
    .argument("<model>")
    .addOption(output())
    .action(async (file, options) => (await load()).convertToRevng(file, options));
}
