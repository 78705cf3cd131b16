// Random edits, analyses, undos and git merges in one project. After each, every name and comment that was not
// itself edited must be on the same bytes for the same uses.
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/project/index.ts";
import { InputError } from "../../src/support/errors.ts";
import { ModelError } from "../../src/tree/index.ts";
import { OSTEON, run, scratch } from "../support/measure.ts";
import { type Random, seededRandom } from "../support/random.ts";
import { findSightings, type Sightings } from "./names.ts";
import { type Cost, RandomEditor, type Share } from "./random-edits.ts";

export interface SessionResult {
  /** How often each kind of step was made. */
  readonly steps: ReadonlyMap<string, number>;
  /** The names and comments in sight at the end, each counted once for every place. */
  readonly sightings: number;
  readonly faults: readonly string[];
}

class Session {
  readonly steps = new Map<string, number>();
  readonly faults: string[] = [];
  seen: Sightings = new Map();
  readonly #folder = scratch();
  readonly #binary = join(this.#folder, "binary");
  readonly #output = join(this.#folder, "project");
  readonly #editor: RandomEditor;
  /** What was in sight before each edit that can be undone. */
  #beforeEdits: Sightings[] = [];

  constructor(
    binary: string,
    private readonly random: Random,
  ) {
    copyFileSync(binary, this.#binary);
    this.#editor = new RandomEditor(random, this.#binary);
    Project.analyzeSync(this.#binary, { output: this.#output, debugInfo: false, jobs: 1, warn() {} });
    this.#git("init", "-q", "-b", "main");
    this.#git(
      "config",
      "merge.osteon.driver",
      `"${process.execPath}" "${OSTEON}" model merge %O %A %B --in-place`,
    );
    writeFileSync(join(this.#folder, ".gitattributes"), "model.yml merge=osteon\n");
  }

  step(share?: Share): Cost {
    const choice = this.random.below(20);
    if (choice < 11) return this.#edit(share);
    if (choice < 15) this.#analyse();
    else if (choice < 16) return this.#editByHand(share);
    else if (share === undefined && choice < 18) this.#undo();
    else if (share === undefined) this.#branchAndMerge();
    return {};
  }

  #open(): Project {
    return Project.openSync(this.#output, { jobs: 1, warn() {} });
  }

  #git(...args: string[]): void {
    run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: this.#folder });
  }

  /** Looks at the stored project, which must show all of `expected` but what the step costs. */
  #check(kind: string, { labels = [], functions = [] }: Cost = {}, expected = this.seen): void {
    this.steps.set(kind, (this.steps.get(kind) ?? 0) + 1);
    this.seen = findSightings(this.#open().model, this.#binary);
    const lost = [...expected].filter(
      ([where, { label, owner }]) =>
        !this.seen.has(where) && !labels.includes(label) && !functions.includes(owner),
    );
    if (lost.length > 0) this.faults.push(`"${kind}" lost ${lost.length}, such as ${lost[0][0]}`);
  }

  #edit(share: Share | undefined): Cost {
    const [project, before] = [this.#open(), this.seen];
    const text = this.#modelText();
    try {
      const { kind, cost } = this.#editor.edit(project, share);
      project.commit();
      if (this.#modelText() !== text) this.#beforeEdits.push(before);
      this.#check(kind, cost);
      return cost;
    } catch (error) {
      // An edit may be refused, but no commit or analysis may find the model broken.
      if (!(error instanceof InputError) || error instanceof ModelError) throw error;
      if (project.model.verify().length > 0) this.faults.push(error.message);
      return {};
    }
  }

  #modelText(): string {
    return readFileSync(join(this.#output, "model.yml"), "utf8");
  }

  /** Half the time, as in a fresh clone. */
  #editByHand(share: Share | undefined): Cost {
    const labels = [...this.seen.values()]
      .map(({ label }) => label)
      .filter((label) => this.#modelText().includes(`Name: ${label}\n`));
    if (labels.length === 0 || share !== undefined) return {};
    const label = this.random.pick(labels);
    const renamed = this.#editor.label();
    writeFileSync(
      join(this.#output, "model.yml"),
      this.#modelText().replaceAll(`Name: ${label}\n`, `Name: ${renamed}\n`),
    );
    if (this.random.below(2) === 0) rmSync(join(this.#output, "history"), { recursive: true, force: true });
    this.#beforeEdits = [];
    this.#check("rename in a text editor", { labels: [label] });
    return { labels: [label] };
  }

  #analyse(): void {
    this.#open().analyze();
    this.#check("analyse");
  }

  #undo(): void {
    const [before, after] = [this.#beforeEdits.pop(), this.seen];
    if (before === undefined) return;
    this.#open().undo();
    this.#check("undo", {}, before);
    if (this.seen.size !== before.size) this.faults.push('"undo" left a name behind');
    if (this.random.below(2) === 0) return;
    this.#open().redo();
    this.#beforeEdits.push(before);
    this.#check("redo", {}, after);
  }

  #branchAndMerge(): void {
    const commit = (): void => {
      this.#git("add", "-A");
      this.#git("commit", "-q", "--allow-empty", "-m", "work");
    };
    commit();
    this.#git("branch", "-f", "other");
    const base = this.seen;
    const costs: Cost[] = [];
    const ends = ["other", "main"].map((branch, parity) => {
      this.#git("checkout", "-q", branch);
      this.seen = base;
      for (let count = 2 + this.random.below(4); count > 0; count--)
        costs.push(this.step((identity) => Number(identity % 2n) === parity));
      commit();
      return this.seen;
    });
    this.#git("merge", "-q", "-m", "merge", "other");
    this.#beforeEdits = [];
    const cost = {
      labels: costs.flatMap(({ labels }) => labels ?? []),
      functions: costs.flatMap(({ functions }) => functions ?? []),
    };
    this.#check("git merge", cost, new Map(ends.flatMap((seen) => [...seen])));
  }
}

export function runSession(binary: string, seed: number, length: number): SessionResult {
  const session = new Session(binary, seededRandom(seed));
  for (let step = 0; step < length; step++) session.step();
  return { steps: session.steps, sightings: session.seen.size, faults: session.faults };
}
