// Builds many random signatures into one binary, recompiles it, and says which of them then behave otherwise.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../src/support/errors.ts";
import { behaviour, roundTrip } from "../recompilation/round-trip.ts";
import { programName, type Target, toolFor } from "../recompilation/toolchains.ts";
import { run } from "../support/measure.ts";
import { PRELUDE, type RandomSignature, randomSignature } from "./random-signature.ts";

/** Seeds from one multiple of this to the next share a build, so a seed alone is enough to repeat a trial. */
const SEEDS_PER_BUILD = 25;

export const SIGNATURE_TYPES = ["recovered", "debug info"] as const;
export type SignatureTypes = (typeof SIGNATURE_TYPES)[number];

// The lengths share no factor, so that every combination comes up.
const COMPILERS = ["gcc", "clang"];
const FLAGS: Record<Target, readonly string[]> = {
  x86_64: ["-O2", "-O0", "-O2 -mavx2", "-Os", "-O1", "-O3", "-O1 -mavx"],
  // With AVX, gcc for Windows misaligns the stack.
  windows: ["-O2", "-O0", "-Os", "-O1", "-O3", "-O2 -fno-omit-frame-pointer", "-O2 -fno-inline"],
  aarch64: [
    "-O2",
    "-O0",
    "-O2 -mbranch-protection=standard",
    "-Os",
    "-O1",
    "-O3",
    "-O2 -fomit-frame-pointer",
  ],
};
/** What is recompiled: a whole program, a library of the callees, or the program that imports them. */
const SUBJECTS = ["executable", "library", "executable", "library", "importer"] as const;

interface Build {
  readonly target: Target;
  readonly compiler: string;
  readonly flags: string;
  readonly subject: (typeof SUBJECTS)[number];
}

export interface SignatureFailure {
  readonly seed: number;
  readonly types: SignatureTypes;
  /** The seed, the build, what went wrong and the signature. */
  readonly report: string;
}

export interface TrialOptions {
  readonly target?: Target;
  readonly types?: readonly SignatureTypes[];
  readonly convention?: string | undefined;
}

/** Tries `count` seeds from `first`. Each build leaves its source, binaries and C in a folder under `folder`. */
export function trySignatures(
  first: number,
  count: number,
  folder: string,
  options: TrialOptions = {},
): SignatureFailure[] {
  const { target = "x86_64" } = options;
  const failures: SignatureFailure[] = [];
  for (let seed = first; seed < first + count; ) {
    const number = Math.floor(seed / SEEDS_PER_BUILD);
    const [compiler, flags] = [COMPILERS, FLAGS[target]].map((list) => list[number % list.length]);
    const chosen = SUBJECTS[number % SUBJECTS.length];
    // A DLL cannot be recompiled.
    const subject = target === "windows" && chosen === "library" ? "importer" : chosen;
    const build = { target, compiler, flags, subject };
    const signatures: RandomSignature[] = [];
    const home = join(folder, String(seed));
    for (; seed < Math.min(first + count, (number + 1) * SEEDS_PER_BUILD); seed++)
      signatures.push(randomSignature(seed, { target, compiler, convention: options.convention }));
    const original = new Original(signatures, build, home);
    for (const types of options.types ?? SIGNATURE_TYPES)
      for (const [{ seed, description }, problem] of original.problems(types)) {
        const report = `seed ${seed} (${compiler} ${flags}, ${build.subject}, ${types}): ${problem}\n${description}`;
        failures.push({ seed, types, report });
      }
  }
  return failures;
}

/** Each caller runs in a process or a thread of its own, so that a crash costs one line. */
const ISOLATION = {
  posix:
    "#include <unistd.h>\n#include <sys/wait.h>\n#define ISOLATE(caller, n) if (fork() == 0) { alarm(2); caller(n); return 0; } else wait(0)",
  windows: `void *CreateThread(void *, word, void (*)(word), word, int, int *), AddVectoredExceptionHandler(int, void (*)(int));
void WaitForSingleObject(void *, int), ExitThread(int);
#define ISOLATE(caller, n) AddVectoredExceptionHandler(1, ExitThread), WaitForSingleObject(CreateThread(0, 0, caller, n, 0, 0), 20000)`,
};

function mainOf(signatures: readonly RandomSignature[], target: Target): string {
  return `${ISOLATION[target === "windows" ? target : "posix"]}
${signatures.map(({ seed }) => `void caller_${seed}(word);`).join("\n")}
void (*const callers[])(word) = { ${signatures.map(({ seed }) => `caller_${seed}, `).join("")}0 };
int main(int count, char **arguments) {
  for (void (*const *next)(word) = callers; *next; next++)
    ISOLATE((*next), count);
  return 0;
}`;
}

const withWideLongs = (source: string): string =>
  source.replace(/\blong( long)?\b(?! double)/g, "long long").replaceAll("%lx", "%llx");

class Original {
  /** The binary that is recompiled, with its debug info. */
  private readonly subject: string;
  private readonly expected: Map<number, string>;

  constructor(
    private readonly signatures: readonly RandomSignature[],
    private readonly build: Build,
    private readonly folder: string,
  ) {
    mkdirSync(folder, { recursive: true });
    const shared = [PRELUDE, ...signatures.map(({ declarations }) => declarations)];
    const callees = signatures.map(
      ({ callees, caller, isStatic }) => `${callees}\n${isStatic ? caller : ""}`,
    );
    const library = ["word seen;", ...callees];
    const user = [
      ...signatures.flatMap(({ caller, isStatic }) => (isStatic ? [] : caller)),
      mainOf(signatures, build.target),
    ];
    const program = programName(build.target, "program");
    if (build.subject === "executable") this.compile(program, [...shared, ...library, ...user], []);
    else if (build.target === "windows") {
      this.compile("callees.dll", [...shared, ...library], ["-shared"]);
      this.compile(program, [...shared, ...user], ["callees.dll"]);
    } else {
      this.compile(
        "libcallees.so",
        [...shared, ...library],
        ["-shared", "-fPIC", "-Wl,-soname,libcallees.so"],
      );
      this.compile("program", [...shared, ...user], ["libcallees.so", `-Wl,-rpath,${folder}`]);
    }
    this.subject = join(folder, build.subject === "library" ? "libcallees.so" : program);
    this.expected = this.linesWith(this.subject);
  }

  problems(types: SignatureTypes): Map<RandomSignature, string> {
    const { signatures, folder } = this;
    const problems = new Map<RandomSignature, string>();
    const output = join(folder, types === "recovered" ? "stripped" : "debug");
    const binary = types === "recovered" ? `${this.subject}.stripped` : this.subject;
    if (types === "recovered") run(toolFor(this.build.target, "strip")[0], ["-o", binary, this.subject]);
    const warnings: string[] = [];
    let recompiled: string;
    try {
      recompiled = roundTrip(binary, output, { types, warn: (text) => warnings.push(text) });
    } catch (error) {
      return this.apportion(messageOf(error), types);
    }
    const source = readFileSync(join(output, "out.c"), "utf8");
    for (const [, name, text] of source.matchAll(
      /\b(?!__attribute__)(\w+)\([^{};]*\) \{\s*\/[/*] (Shown by its machine [^;]*?)\./g,
    ))
      warnings.push(`${name}: ${text}`);
    for (const warning of warnings)
      for (const signature of this.namedIn(warning) ?? signatures) problems.set(signature, warning);
    const actual = this.linesWith(recompiled);
    for (const signature of signatures) {
      const [before, after = "a crash"] = [this.expected, actual].map((lines) => lines.get(signature.seed));
      if (before !== after) problems.set(signature, `${before ?? "a crash"} became ${after}`);
    }
    return problems;
  }

  /** The whole binary failed. The signatures that the message names are to blame, and the rest get another try. */
  private apportion(message: string, types: SignatureTypes): Map<RandomSignature, string> {
    const { signatures } = this;
    const problems = new Map<RandomSignature, string>();
    for (const line of message.split("\n"))
      for (const signature of this.namedIn(line) ?? []) problems.set(signature, line.trim());
    if (signatures.length === 1) return new Map([[signatures[0], message]]);
    const rest = signatures.filter((signature) => !problems.has(signature));
    const half = rest.length >> 1;
    const groups = problems.size > 0 ? [rest] : [rest.slice(0, half), rest.slice(half)];
    for (const [index, group] of groups.entries()) {
      if (group.length === 0) continue;
      const smaller = new Original(group, this.build, join(this.folder, `retry-${index}`));
      for (const [signature, problem] of smaller.problems(types)) problems.set(signature, problem);
    }
    return problems;
  }

  /** The signatures whose functions a message names, by symbol or by address. Undefined for none. */
  private namedIn(message: string): RandomSignature[] | undefined {
    const symbols = run(toolFor(this.build.target, "nm")[0], [this.subject]);
    const named = message.replace(
      /function_(?:0x)?([\da-f]+)/g,
      (whole, address) => new RegExp(`^0*${address} . (.*)`, "m").exec(symbols)?.[1] ?? whole,
    );
    const seeds = [...named.matchAll(/(?:callee|wrapper|caller)_(\d+)/g)].map(([, seed]) => Number(seed));
    const found = this.signatures.filter(({ seed }) => seeds.includes(seed));
    return found.length > 0 ? found : undefined;
  }

  private compile(name: string, lines: readonly string[], extra: readonly string[]): void {
    const { target, compiler, flags } = this.build;
    const [program, ...first] = toolFor(target, compiler);
    const source = `${lines.join("\n")}\n`;
    writeFileSync(join(this.folder, `${name}.c`), target === "windows" ? withWideLongs(source) : source);
    run(program, [...first, ...flags.split(" "), "-g", "-w", "-fPIE", `${name}.c`, "-o", name, ...extra], {
      cwd: this.folder,
    });
  }

  /** What each seed prints, with `binary` in the subject's place. */
  private linesWith(binary: string): Map<number, string> {
    const isLibrary = this.build.subject === "library";
    if (isLibrary && binary !== this.subject) copyFileSync(binary, join(dirname(binary), "libcallees.so"));
    const printed = behaviour(isLibrary ? join(this.folder, "program") : binary, [], {
      libraries: isLibrary ? dirname(binary) : this.folder,
    });
    return new Map([...printed.matchAll(/^(\d+) (.*)$/gm)].map(([, seed, text]) => [Number(seed), text]));
  }
}
