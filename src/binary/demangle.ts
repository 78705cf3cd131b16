// Symbols of C++, in Itanium's or Microsoft's mangling, and of Rust, as their source spelled them.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { ByteReader } from "./reader.ts";

/** What the WebAssembly module of gecko-profiler-demangle exports. Its own wrapper loads only through a bundler. */
interface Demangler {
  readonly memory: { readonly buffer: ArrayBuffer };
  demangle_any(address: number, length: number): [address: number, length: number];
  __wbindgen_malloc(length: number, alignment: number): number;
  __wbindgen_free(address: number, length: number, alignment: number): void;
}

/** The part of this global that we use: TypeScript declares it only with the DOM. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Demangler };
};

const MANGLED = /^(_Z|_R[A-Z]|\?)/;
const MAX_MANGLED_LENGTH = 4096;
const MEMORY_SECTION = 5;
/** In pages of 64 KiB, of which the module starts with 17. */
const MAX_MEMORY_PAGES = 32;

let compiled: object | undefined;
let instance: Demangler | undefined;

/** Back-references let a short symbol stand for gigabytes of text. A cap on the module's memory ends that early. */
function withMemoryLimit(module: Buffer): Buffer {
  const reader = new ByteReader(module, { isBigEndian: false, pointerSize: 4, addressBias: 0 }, 8);
  while (reader.u8() !== MEMORY_SECTION) reader.skip(reader.uleb());
  const start = reader.position;
  const [memoryCount, , initialPages] = reader.take(reader.uleb());
  const hasMaximum = 1;
  const section = [memoryCount, hasMaximum, initialPages, MAX_MEMORY_PAGES];
  return Buffer.concat([
    module.subarray(0, start),
    Buffer.of(section.length, ...section),
    module.subarray(reader.position),
  ]);
}

function instantiate(): Demangler {
  const path = createRequire(import.meta.url).resolve("gecko-profiler-demangle/index_bg.wasm");
  compiled ??= new WebAssembly.Module(withMemoryLimit(readFileSync(path)));
  // The table that this would fill is for passing objects, and we pass only text.
  return new WebAssembly.Instance(compiled, { "./index_bg.js": { __wbindgen_init_externref_table() {} } })
    .exports;
}

/** As in `std::vector<int>::size() const`. Any other text comes back as it is. */
export function demangle(symbol: string): string {
  if (!MANGLED.test(symbol) || symbol.length > MAX_MANGLED_LENGTH) return symbol;

  instance ??= instantiate();
  const demangler = instance;
  try {
    const input = Buffer.from(symbol);
    const inputAddress = demangler.__wbindgen_malloc(input.length, 1);
    Buffer.from(demangler.memory.buffer).set(input, inputAddress);
    const [address, length] = demangler.demangle_any(inputAddress, input.length);
    const text = Buffer.from(demangler.memory.buffer, address, length).toString();
    demangler.__wbindgen_free(address, length, 1);
    // What the library cannot parse, it gives back without the leading underscore.
    if (text === symbol.slice(1)) return symbol;
    return symbol.startsWith("?") ? withoutResult(text) : text;
  } catch {
    // It aborts when it runs out of memory or stack, and is then in no known state.
    instance = undefined;
    return symbol;
  }
}

/** The library drops MSVC's result types, but for the tail of a pointer to a function: `f(void))(int)`. */
function withoutResult(text: string): string {
  for (let at = 0, depth = 0; at < text.length; at++) {
    depth += Number(text[at] === "(") - Number(text[at] === ")");
    if (depth < 0) return text.slice(0, at);
  }
  return text;
}

/** Suffixes that only keep local symbols apart. */
const UNIQUE_SUFFIX = /\.(lto_priv|llvm|__uniq)\.\d+|\.localalias(\.\d+)?/g;
const CLONE_SUFFIX = /\.(isra|constprop|part|cold|specialized|argprom|argelim|simdclone)\b.*/;

/** Whether the compiler derived this function from one in the source, and so may have changed its arguments. */
export function isClone(symbol: string): boolean {
  return CLONE_SUFFIX.test(symbol);
}

/** The name that the model gives a symbol: demangled, without parameters, and with any clone's suffix. */
export function displayName(symbol: string): string {
  const whole = symbol.replace(UNIQUE_SUFFIX, "");
  if (!MANGLED.test(whole)) return whole;
  const suffix = CLONE_SUFFIX.exec(whole)?.[0] ?? "";
  return splitParameters(demangle(whole.slice(0, whole.length - suffix.length))).name + suffix;
}

/** How many parameters a C++ function's symbol lists, `this` and `...` aside; 0 for any other symbol. */
export function mangledParameterCount(symbol: string): number {
  return splitParameters(demangle(symbol)).parameters.filter((text) => text !== "" && text !== "...").length;
}

function splitParameters(text: string): { name: string; parameters: string[] } {
  const close = text.lastIndexOf(")");
  const isFunction = close > 0 && /^( const| volatile| &&?)*$/.test(text.slice(close + 1));
  const parameters: string[] = [];
  for (let at = close, end = close, parentheses = 0, angles = 0; isFunction && at > 0; at--) {
    const character = text[at];
    if (character === ")") parentheses++;
    else if (character === "(") parentheses--;
    else if (parentheses === 1 && "<>".includes(character)) angles += character === ">" ? 1 : -1;
    if (parentheses === 0 || (character === "," && parentheses === 1 && angles === 0)) {
      parameters.push(text.slice(at + 1, end).trim());
      end = at;
    }
    if (parentheses === 0) return { name: text.slice(0, at), parameters: parameters.reverse() };
  }
  return { name: text, parameters: [] };
}
