import type { Command } from "commander";
import { note, print } from "../output.ts";
import { examples } from "../project-options.ts";

interface OptFlags {
  readonly output?: string;
  readonly printPasses?: boolean;
  readonly listPasses?: boolean;
  readonly printAfterAll?: boolean;
  readonly explain?: boolean;
  readonly audit?: boolean;
}

async function optimise(args: string[], flags: OptFlags, command: Command): Promise<void> {
  const [{ createPipeline }, { describePasses, optimiseFile }, { writeAtomically }] = await Promise.all([
    import("../../opt/pipeline.ts"),
    import("../../opt/optimise-file.ts"),
    import("../../support/files.ts"),
  ]);
  if (flags.listPasses) return print(describePasses());
  const isPassFlag = (arg: string) => arg.startsWith("-") && arg !== "-";
  const files = args.filter((arg) => !isPassFlag(arg));
  const pipeline = createPipeline(args.filter(isPassFlag));
  if (flags.printPasses) return print(pipeline.flags.join("\n"));
  if (files.length !== 1) command.error("error: opt needs one file of IR text, or - for standard input");
  const text = optimiseFile(files[0], flags.audit ? pipeline.audited() : pipeline, {
    trace: flags.printAfterAll ? note : undefined,
    explain: flags.explain ? note : undefined,
  });
  if (flags.output === undefined) print(text);
  else writeAtomically(flags.output, text);
}

export function register(program: Command): void {
  program
    .command("opt")
    .description("run passes on IR text")
    .usage("<file> [-O0 | -O | -Os | -Oconfig=FILE | --PASS]... [options]")
    .argument("[file and flags...]", "IR text (- for standard input), and the passes in order (default: -O)")
    .allowUnknownOption()
    .option("-o, --output <file>", "write to a file, not to standard output")
    .option("--list-passes", "list the passes that there are")
    .option("--print-passes", "print the passes that the flags stand for, and stop")
    .option("--print-after-all", "show the IR on standard error after each pass that changes it")
    .option("--explain", "say on standard error why a load or a slot was left alone")
    .option("--audit", "verify the IR, and each pass's claims, after every pass")
    .addHelpText(
      "after",
      examples(
        "osteon artifact ir ls.osteon main -O0 -o main.ir",
        "osteon opt main.ir --simplify --remove-dead-code",
        "osteon opt -Os --print-passes",
      ),
    )
    .action(optimise);
}
