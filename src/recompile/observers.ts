// What can observe a binary as it runs, and so how cautious its C must be.
import type { Caution } from "../machine/caution.ts";
import type { Program } from "../machine/program.ts";
import type { RecompiledBody } from "./bodies.ts";
import { isExecutable } from "./linkage.ts";

/** The libraries whose functions have known attributes. Any other may start a thread or catch a signal. */
const KNOWN_LIBRARY = /^(lib(c|m|dl|rt|pthread)\.so\.\d+|ld-linux.*|msvcrt\.dll|kernel32\.dll)$/i;

/** The bodies of all functions, and their caution. If one turns out to use the floating-point environment, all are made again. */
export function cautiousBodies(
  program: Program,
  decompileAll: (caution: Caution) => RecompiledBody[],
): [RecompiledBody[], Caution] {
  const caution = cautionFor(program);
  const bodies = decompileAll(caution);
  const { environmentUsers } = program.platform.architecture.inlineAssembly;
  const isEnough =
    caution.usesFloatEnvironment ||
    !bodies.some(({ helpers }) => helpers.some(({ name }) => environmentUsers.test(name)));
  if (isEnough) return [bodies, caution];
  const greater = { ...caution, usesFloatEnvironment: true };
  return [decompileAll(greater), greater];
}

/** As its imports show. */
function cautionFor(program: Program): Caution {
  const { image } = program;
  const isLibrary = !isExecutable(image);
  return {
    isLibrary,
    sharesMemory:
      isLibrary ||
      !image.neededLibraries.every((name) => KNOWN_LIBRARY.test(name)) ||
      program.hasFunctionThat("SharesMemory"),
    usesFloatEnvironment: program.usesFloatEnvironment,
  };
}
