// One binary of the corpus, ready to be analysed and scored several times.

import { Binary } from "../../generated/typescript/model.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { discoverySteps } from "../../src/discover/steps.ts";
import { layoutSteps } from "../../src/layout/steps.ts";
import type { Platform } from "../../src/machine/platform.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { StepManager } from "../../src/steps/index.ts";
import { type CorpusBinary, corpus } from "../support/corpus.ts";
import { runPeer, symbolFunctions } from "../support/peers.ts";
import { claimsOf } from "./claims.ts";
import { type Figures, score, type Truth } from "./score.ts";
import { truthOf } from "./truth.ts";

export class Subject {
  private readonly target: CorpusBinary;
  private readonly platform: Platform;
  private readonly truth: Truth;
  /** The model of the stripped binary, before layout analysis. */
  private readonly discovered = new Binary();
  /** The functions' summaries, which no step changes. */
  private summaries: unknown[] | undefined;

  constructor(readonly name: string) {
    const target = corpus(name);
    const platform = openPlatform(target.binary);
    const options = { debugDirectories: [target.debugDirectory], warn: () => {} };
    const declared = new Binary();
    new StepManager(importSteps(platform, { ...options, debugInfo: true })).run(declared);
    new StepManager([
      ...importSteps(platform, { ...options, debugInfo: false }),
      ...discoverySteps(platform, options),
    ]).run(this.discovered);
    this.target = target;
    this.platform = platform;
    this.truth = truthOf(declared, symbolFunctions(target));
  }

  /** Our figures, with every instance of one step left out if `without` names it. */
  ours(without?: string): Figures {
    const model = this.discovered.clone();
    const program = new Program(model, this.platform);
    const steps = layoutSteps({
      program: () => program,
      retyping: (_, write) => write(),
      warn: console.error,
      map: () => (job, entries, options) => {
        this.summaries ??= entries.map((entry) => job(program, entry, options));
        return this.summaries as ReturnType<typeof job>[];
      },
    });
    for (const step of steps) if (step.name !== without) step.run(model);
    return score(this.truth, claimsOf(model));
  }

  angr(): Figures {
    const { functions } = runPeer("angr", this.target, { reuse: true });
    return score(this.truth, new Map(functions.map(({ entry, claims }) => [entry, claims])));
  }
}
