// One binary with its truth, ready to be analysed and scored several times.

import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { Binary } from "../../generated/typescript/model.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { discoverySteps } from "../../src/discover/steps.ts";
import type { LayoutAnalysis } from "../../src/layout/analysis.ts";
import { writeTypes } from "../../src/layout/back/write.ts";
import { collect } from "../../src/layout/front/collect.ts";
import { GRAPH_STEPS } from "../../src/layout/steps.ts";
import { summariseFunction } from "../../src/layout/summary/summarise.ts";
import type { Summary } from "../../src/layout/summary/summary.ts";
import type { Platform } from "../../src/machine/platform.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { FIND_CLASSES } from "../../src/runtime/classes/steps.ts";
import { StepManager } from "../../src/steps/index.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import type { CorpusBinary } from "../support/corpus.ts";
import { runPeer, symbolFunctions } from "../support/peers.ts";
import { seededRandom } from "../support/random.ts";
import { claimsOf } from "./claims.ts";
import { type Labels, labelsOf } from "./labels.ts";
import { type Figures, score, type Truth } from "./score.ts";
import { truthOf } from "./truth.ts";

interface Trial {
  /** A step to leave out. */
  readonly without?: string;
  /** The seed with which to leave out one function in twenty. */
  readonly thinned?: number;
  /** Is shown the graph before the steps run on it. */
  readonly watch?: (analysis: LayoutAnalysis) => void;
}

export class Subject {
  readonly labels: Labels;
  private readonly platform: Platform;
  private readonly truth: Truth;
  /** The model of the stripped binary, before layout analysis. */
  private readonly discovered = new Binary();
  private readonly summaries: readonly (Summary | undefined)[];

  constructor(readonly target: CorpusBinary) {
    const platform = openPlatform(target.binary);
    const debugDirectories = [target.debugDirectory, dirname(realpathSync(target.debugFile))];
    const options = { debugDirectories, warn: () => {} };
    const declared = new Binary();
    new StepManager(importSteps(platform, { ...options, debugInfo: true })).run(declared);
    new StepManager([
      ...importSteps(platform, { ...options, debugInfo: false }),
      ...discoverySteps(platform, options, [FIND_CLASSES]),
    ]).run(this.discovered);
    const program = new Program(this.discovered, platform);
    const symbols = symbolFunctions(target);
    this.platform = platform;
    this.truth = truthOf(declared, symbols);
    this.summaries = this.discovered.functions.map(({ entry }) => {
      const summary = summariseFunction(program, fromMetaAddress(entry));
      return typeof summary === "string" ? undefined : summary;
    });
    this.labels = labelsOf(collect(program, this.summaries), declared, symbols);
  }

  ours({ without, thinned, watch }: Trial = {}): Figures {
    const model = this.discovered.clone();
    const random = thinned === undefined ? undefined : seededRandom(thinned);
    const summaries = this.summaries.map((summary) => (random?.below(20) === 0 ? undefined : summary));
    const analysis = collect(new Program(model, this.platform), summaries);
    watch?.(analysis);
    for (const step of GRAPH_STEPS) if (step.name !== without) step.run(analysis);
    writeTypes(model, analysis);
    return score(this.truth, claimsOf(model));
  }

  angr(): Figures {
    const { functions } = runPeer("angr", this.target, { reuse: true });
    return score(this.truth, new Map(functions.map(({ entry, claims }) => [entry, claims])));
  }
}
