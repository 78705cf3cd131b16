// Mutated texts: what users write by hand.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Binary } from "../../generated/typescript/model.ts";
import { describeSchema } from "../../generator/schema/describe.ts";
import { resolveSchema } from "../../generator/schema/resolve.ts";
import { parseModule } from "../../src/ir/text/parse.ts";
import { printIR } from "../../src/ir/text/print.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { Project } from "../../src/project/index.ts";
import { readText } from "../../src/support/files.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { Diff, dataAt, pathOf, replaceAt, rootClassOf, yamlAt } from "../../src/tree/index.ts";
import { walk } from "../../src/tree/node.ts";
import { mutateText, pick } from "./mutators.ts";
import { type Kind, strictly } from "./trial.ts";

const EXAMPLE = packagePath("examples", "inventory");

const irText: Kind = {
  name: "IR text",
  cases: 4000,
  prepare() {
    const project = Project.analyzeSync(EXAMPLE);
    const texts = [["-O0"], ["-O"]].flatMap((optimisation) =>
      project.model.functions.map((fn) => project.getArtifact("ir", [fn], { optimisation }).text),
    );
    const pipeline = createPipeline().audited();
    return (random) => {
      const { functions } = parseModule(mutateText(pick(texts, random), random), "mutated.ir");
      for (const fn of functions) strictly(() => parseModule(printIR(pipeline.run(fn).fn), "printed.ir"));
    };
  },
};

const paths: Kind = {
  name: "Paths",
  cases: 4000,
  prepare() {
    const { model } = Project.analyzeSync(EXAMPLE);
    const known: string[] = [];
    walk(model, (node) => {
      const path = pathOf(node).replace(/^\/$/, "");
      known.push(path, ...[...node.$struct.byName.keys()].map((field) => `${path}/${field}`));
    });
    return (random) => {
      const [path, other] = [pick(known, random), pick(known, random)];
      // The second path is there to lend its words.
      let mutated = path;
      while (mutated === path) [mutated] = mutateText(`${path}\n${other}`, random).split("\n");
      yamlAt(model, mutated);
      if (random(4) === 0) replaceAt(model.clone(), mutated, dataAt(model, pick([path, other], random)));
    };
  },
};

const schemas: Kind = {
  name: "Schemas",
  cases: 1500,
  prepare() {
    const texts = readdirSync(packagePath("schema"))
      .filter((file) => file !== "artifacts.yml")
      .sort()
      .map((file) => readText(packagePath("schema", file)));
    return (random) => {
      const schema = resolveSchema(mutateText(pick(texts, random), random), "mutated.yml");
      const Model = strictly(() => rootClassOf(describeSchema(schema)));
      strictly(() => Model.fromYaml(new Model().toYaml()));
    };
  },
};

const models: Kind = {
  name: "Model files, to C",
  cases: 1000,
  prepare({ folder }) {
    const output = join(folder, "project");
    const texts = [true, false].map((debugInfo) =>
      Project.analyzeSync(EXAMPLE, { debugInfo }).model.toYaml(),
    );
    Project.analyzeSync(EXAMPLE, { output });
    return (random, warn) => {
      writeFileSync(join(output, "model.yml"), mutateText(pick(texts, random), random));
      const project = Project.openSync(output, { jobs: 1, warn });
      for (const artifact of ["header", "decompile"]) project.getArtifact(artifact);
    };
  },
};

const diffs: Kind = {
  name: "Diffs",
  cases: 1000,
  prepare() {
    const [from, to] = [false, true].map((debugInfo) =>
      Binary.fromYaml(Project.analyzeSync(EXAMPLE, { debugInfo }).model.toYaml()),
    );
    const { changes } = from.diff(to);
    return (random) => {
      const start = random(changes.length);
      const text = new Diff(changes.slice(start, start + 4)).toYaml();
      const diff = Diff.fromYaml(mutateText(text, random), "mutated.yml");
      const model = from.clone();
      model.apply(diff);
      model.verify();
    };
  },
};

export const TEXT_KINDS: readonly Kind[] = [irText, paths, schemas, models, diffs];
