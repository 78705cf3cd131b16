import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type AnalyzeOptions, loadSteps, Project } from "../project/index.ts";
import { defaultFolder, storeAt } from "../project/target.ts";
import { InputError } from "../support/errors.ts";
import { isSameFile, onFile, writeAtomically } from "../support/files.ts";
import type { AnalyzeFlags } from "./commands/analyze.ts";
import { reportFailure } from "./failure.ts";
import { note, print } from "./output.ts";
import { interruptibly } from "./progress.ts";
import { openOptions, pluginsOf } from "./project-options.ts";
import { summarise, timings } from "./summary.ts";
import { tuneV8 } from "./tune-v8.ts";

/** Writes a file for each step, and for the passes of signature inference a folder beside that step's file. */
function dumpers(folder: string): Pick<AnalyzeOptions, "dump" | "dumpSignatures"> {
  const make = (path: string) => onFile("write", path, () => mkdirSync(path, { recursive: true }));
  const numbered = (number: number, name: string) =>
    `${String(number).padStart(2, "0")}-${encodeURIComponent(name)}`;
  make(folder);
  let [steps, passes] = [0, 0];
  return {
    dump(model, { name }) {
      passes = 0;
      writeAtomically(join(folder, `${numbered(++steps, name)}.yml`), model.toYaml());
    },
    dumpSignatures(text, { name, milliseconds }) {
      const inner = join(folder, numbered(steps + 1, "infer-signatures"));
      make(inner);
      writeAtomically(
        join(inner, `${numbered(++passes, name)}.txt`),
        `# ${name}: ${milliseconds.toFixed(1)} ms\n${text}`,
      );
    },
  };
}

/** Gives each binary its folder. Of several with one name, the later ones get a number, as does a new build. */
function folderChooser(
  output: string | undefined,
  isAlone: boolean,
  { raw: isRaw, from }: AnalyzeFlags,
): (path: string) => string | undefined {
  const taken = new Set<string>();
  return (path) => {
    if (storeAt(path, isRaw)?.readSource()) {
      if (output === undefined) return undefined;
      throw new InputError(`${path} is a project already, and is analysed where it is; leave out -o`);
    }
    if (isAlone && output !== undefined) return output;
    let name = basename(path);
    const folderOf = (each: string) => join(output ?? ".", defaultFolder(each));
    const isOld = (each: string) => from !== undefined && isSameFile(folderOf(each), from);
    for (let number = 2; taken.has(name) || isOld(name); number++) name = `${basename(path)}-${number}`;
    taken.add(name);
    return folderOf(name);
  };
}

/** One bad file does not stop the others. */
export async function analyzeAll(paths: readonly string[], flags: AnalyzeFlags): Promise<void> {
  const steps = await loadSteps(flags.step ?? []);
  const plugins = await pluginsOf(flags);
  tuneV8();
  const dumps = flags.dump === undefined ? {} : dumpers(flags.dump);
  const options = {
    ...openOptions(flags),
    plugins,
    steps,
    ...dumps,
    verifyEach: flags.verifyEach,
    from: flags.from,
  };
  const folderFor = folderChooser(flags.output, paths.length === 1, flags);
  for (const path of paths)
    try {
      const project = interruptibly(() => Project.analyzeSync(path, { ...options, output: folderFor(path) }));
      project.close();
      if (flags.timings) note(timings(project.reports));
      print(summarise(project, { withHints: paths.length === 1 }));
    } catch (error) {
      reportFailure(error, path);
    }
}
