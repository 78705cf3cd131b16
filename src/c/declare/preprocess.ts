/** Runs the C preprocessor, on the headers that need it. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../../support/errors.ts";
import { quoteBytes } from "../tree/literals.ts";
import {
  ANY_ARGUMENTS_MACRO,
  DECIMAL_FALLBACK,
  DIAGNOSTICS,
  foreignPointerMacro,
  HALF_FALLBACK,
} from "../tree/prelude.ts";
import { COMMENT_OR_LITERAL } from "./extensions.ts";

/** What needs no preprocessor: pragmas, and includes of the types that are known anyway. */
const UNDERSTOOD = /^\s*#\s*(pragma\b|include\s*<(stdbool|stdint|stddef|inttypes)\.h>)/;
const MACROS_OF_THOSE = /\b(offsetof|max_align_t|(U?INT\w*|SIZE|PTRDIFF)_(MAX|MIN|C))\b/;
const MOST_SECONDS = 30;

/** The text with the lines that our own header starts with made blank, so that it reads back anywhere. */
function withoutPrelude(text: string): string {
  return [
    ANY_ARGUMENTS_MACRO,
    DIAGNOSTICS,
    DECIMAL_FALLBACK,
    HALF_FALLBACK,
    foreignPointerMacro(4),
    foreignPointerMacro(8),
  ].reduce((rest, lines) => rest.replace(lines, lines.replace(/[^\n]/g, "")), text);
}

const TARGET_MACROS = {
  x86_64: "__x86_64__",
  x86: "__i386__",
  aarch64: "__aarch64__",
  arm: "__arm__",
  systemz: "__s390x__",
  mips64: "__mips64",
  mipsel: "__MIPSEL__",
  mips: "__mips__",
  ppc64: "__powerpc64__",
  ppc: "__powerpc__",
  riscv64: "__riscv && __LP64__",
  riscv32: "__riscv",
};
export const TARGET_PRAGMA = "#pragma osteon_target ";
export const ON_WINDOWS = " on Windows";
/** Makes the preprocessor say which architecture its system headers describe, and whether they are Windows'. */
const TARGET_PROBE = `#if 0\n${Object.entries(TARGET_MACROS)
  .map(
    ([architecture, macro]) =>
      `#elif ${macro} && _WIN32\n${TARGET_PRAGMA}${architecture}${ON_WINDOWS}\n#elif ${macro}\n${TARGET_PRAGMA}${architecture}\n`,
  )
  .join("")}#else\n${TARGET_PRAGMA}other\n#endif\n`;

function needsPreprocessor(text: string): boolean {
  const code = text.replace(COMMENT_OR_LITERAL, " ");
  const directives = code.match(/^[ \t]*#.*/gm) ?? [];
  if (/\\[ \t]*$/m.test(code)) return true;
  return (
    directives.some((line) => !UNDERSTOOD.test(line)) || (directives.length > 0 && MACROS_OF_THOSE.test(code))
  );
}

/** The text itself if it has no macros or includes, else the preprocessor's output, with line markers. */
export function preprocess(original: string, fileName: string, isTrusted: boolean): string {
  const text = withoutPrelude(original);
  if (!needsPreprocessor(text)) return text;
  if (!isTrusted)
    throw new InputError("macros and includes are not read here; write them out, or use `osteon declare`");
  const [compiler, ...flags] = (process.env.CC || "cc").trim().split(/\s+/);
  const folder = dirname(fileName);
  const done = spawnSync(compiler, [...flags, "-E", "-xc", "-w", "-I.", "-Ulinux", "-Uunix", "-Ui386", "-"], {
    input: `#line 1 ${quoteBytes(Buffer.from(fileName).toString("latin1"))}\n${text}\n${TARGET_PROBE}`,
    cwd: existsSync(folder) ? folder : undefined,
    encoding: "utf8",
    maxBuffer: 256 << 20,
    timeout: MOST_SECONDS * 1000,
  });
  const code = (done.error as NodeJS.ErrnoException | undefined)?.code;
  if (code === "ENOENT")
    throw new InputError(
      `${fileName} has macros or includes, so it needs a C preprocessor, but \`${compiler}\` is not installed; install gcc or clang, or name one in CC`,
    );
  if (code === "ETIMEDOUT" || code === "ENOBUFS")
    throw new InputError(
      `${fileName}: preprocessing takes over ${MOST_SECONDS} seconds or gives over 256 MiB`,
    );
  if (done.status === 0) return done.stdout;
  const errors = done.stderr?.split("\n").filter((line) => line.includes("error")) ?? [];
  throw new InputError(errors.slice(0, 20).join("\n") || `${fileName}: \`${compiler} -E\` failed`);
}
