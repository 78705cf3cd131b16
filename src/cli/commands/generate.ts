import { type Command, Option } from "commander";
import { InputError } from "../../support/errors.ts";
import { packagePath } from "../../support/package-path.ts";
import { note, warn } from "../output.ts";
import { externalOption, mixinsOption, type SchemaOptions } from "../schema-options.ts";

interface Options extends SchemaOptions {
  readonly output?: string;
  readonly package?: string;
  readonly check?: boolean;
  readonly watch?: boolean;
  readonly acceptBreaking?: boolean;
}

const EXAMPLES = `
It writes DIR/typescript/model.ts, the package DIR/python/model, DIR/json-schema/model.json,
DIR/docs/model.md and DIR/model.lock.json.

Examples:
  osteon generate library.yml -o generated --mixins mixins/manifest.yml
  osteon generate library.yml -o generated --mixins mixins/manifest.yml --check
  osteon generate library.yml -o generated --package library && pip install generated/python`;

export function register(program: Command): void {
  program
    .command("generate")
    .description("make TypeScript and Python classes, a JSON Schema and docs from a schema")
    .argument("[schema]", "the schema; without one, Osteon's own sources are regenerated")
    .option("-o, --output <dir>", "where to write")
    .option("--package <name>", "make DIR/python a package of this name for pip, with its mixins inside")
    .addOption(mixinsOption())
    .addOption(externalOption())
    .option("--check", "write nothing; fail if the output is stale or the schema breaks stored files")
    .addOption(new Option("--watch", "generate again whenever an input changes").conflicts("check"))
    .addOption(
      new Option("--accept-breaking", "give up on files stored under the earlier schema").conflicts("check"),
    )
    .addHelpText("after", EXAMPLES)
    .action(run);
}

async function run(schema: string | undefined, options: Options, command: Command): Promise<void> {
  const { output, mixins: manifest, external: externals } = options;
  if (schema !== undefined && output === undefined) command.error("error: a schema needs -o <dir>");
  if (schema === undefined && (output ?? manifest ?? externals ?? options.package) !== undefined)
    command.error("error: -o, --package, --mixins and --external need a schema");
  const { repositoryPlan, schemaPlan } = await import("../../../generator/jobs.ts");
  const plan =
    schema !== undefined && output !== undefined
      ? schemaPlan({ schema, manifest, externals }, output, options.package)
      : repositoryPlan(packagePath());
  const { check, generate } = await import("../../../generator/generate.ts");
  if (options.check) return check(plan);

  const generateOnce = async (): Promise<void> => {
    const { stale, leftOver, breaks } = await generate(plan, options);
    for (const message of breaks) warn(message);
    const count = stale.length + leftOver.length;
    note(
      count === 0
        ? `${plan.folder} is up to date`
        : `updated ${count} ${count === 1 ? "file" : "files"} in ${plan.folder}`,
    );
  };
  if (!options.watch) return generateOnce();
  const { watch } = await import("../../../generator/watch.ts");
  watch(plan, () =>
    generateOnce().catch((error) => {
      if (!(error instanceof InputError)) throw error;
      note(error.message);
    }),
  );
}
