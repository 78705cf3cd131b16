/** What headers from Windows, IDA and Ghidra have beyond C. */
import type { PrimitiveKind, Type } from "../../../generated/typescript/model.ts";
import { arrayOf, pointerTo, primitive } from "../../../mixins/base/types.ts";
import type { DataModel } from "../../abi/data-model.ts";

/** The note for a convention that matters only on 32-bit x86. */
export const X86_CONVENTION = "x86_convention";

/** Reserved words that stand alone, with the note that each leaves, if any. */
export const DIALECT_WORDS: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    ["__stdcall", "_stdcall", "__fastcall", "_fastcall", "__thiscall"].map((word) => [word, X86_CONVENTION]),
  ),
  ...Object.fromEntries(
    "__cdecl _cdecl __forceinline __ptr64 __w64 __hidden __return_ptr __struct_ptr __cppobj __fixed __bitmask __udec __sbin __soct __shex"
      .split(" ")
      .map((word) => [word, ""]),
  ),
  __vectorcall: "vectorcall",
  __usercall: "usercall",
  __userpurge: "usercall",
  __noreturn: "noreturn",
};

const SAL =
  "In|Out|Inout|Outptr|Outref|COM_Outptr|Deref|Ret|Result|Return_type|Success|When|At|Always|On_failure|Check_return|Must_inspect|Pre|Post|Field|Struct_size|Printf|Scanf|Null|NullNull|Notnull|Maybenull|Reserved|Frees_ptr|Use_decl|IRQL|Function_class|Dispatch_type|Acquires|Releases|Requires|Analysis";
const NUMBER_STYLE = "__(?:hex|dec|oct|bin|char|lzero)";
const CONVENTION_MACRO = "WINAPI|APIENTRY|CALLBACK|NTAPI|WSAAPI|STDMETHODCALLTYPE";

/**
 * Macros of the Windows SDK that expand to nothing of use, for a prototype that was copied without its header. These
 * names are not reserved, so each counts only where an identifier could not stand: before another.
 */
const ANNOTATION = new RegExp(
  [
    String.raw`\b_(?:${SAL})_(?:\w*_)?\b(?:\s*\()?`,
    String.raw`\b(?<convention>${CONVENTION_MACRO})(?=\s+\w|\s*\*)`,
    String.raw`\b(?:IN|OUT|WIN(?:BASE|USER|GDI|ADV)API|NTSYS(?:CALL)?API|__(?:in|out|inout)(?:_opt)?)(?=\s+[A-Za-z_])`,
    String.raw`\bOPTIONAL(?=\s*[,)])(?<=[\w\]]\s{1,40}OPTIONAL)`,
    String.raw`\[(?:in|out)(?:,\s*(?:out|optional))*\](?<=[(,]\s{0,80}\[[^\]]{2,30}\])`,
    String.raw`\b__unaligned\b`,
    // How IDA shows an enum or a member.
    String.raw`\b${NUMBER_STYLE}(?=\s+\w)(?<=\benum [\w ]{1,60})`,
    String.raw`\b__(?:offset|strlit|stroff|enum|shifted)\(`,
    // Ghidra gives these the nearest size that C has, though it lays out its structs with the true one.
    String.raw`\btypedef unsigned (?:int|long|long long) +undefined[3567];`,
  ].join("|"),
  "g",
);

export interface Annotation {
  readonly start: number;
  readonly end: number;
  /** Whether it ends in an opening parenthesis. */
  readonly hasArguments: boolean;
  readonly note: string | undefined;
}

/** Those in a text without comments, less the names that it declares itself. */
export function annotationsIn(text: string): Annotation[] {
  const declared = new Map<string, boolean>();
  const isDeclared = (word: string): boolean => {
    if (!declared.has(word))
      declared.set(
        word,
        /^\w+$/.test(word) &&
          new RegExp(String.raw`\btypedef\b[^;]{0,200}\b${word}\s*(;|\)\s*\()`).test(text),
      );
    return declared.get(word) === true;
  };
  return [...text.matchAll(ANNOTATION)].flatMap(({ 0: word, index: start, groups = {} }) => {
    if (!word.startsWith("_") && isDeclared(word)) return [];
    // In IDA, `struct __unaligned` is packed.
    const packs =
      word === "__unaligned" &&
      /\b(struct|union)\s+(__cppobj\s+)?$/.test(text.slice(Math.max(0, start - 40), start));
    const note = packs ? "packed" : groups.convention && X86_CONVENTION;
    return { start, end: start + word.length, hasArguments: word.endsWith("("), note };
  });
}

const TYPES: readonly (readonly [PrimitiveKind, Readonly<Record<string, number>>])[] = [
  ["Generic", { _BYTE: 1, _WORD: 2, _DWORD: 4, _QWORD: 8, _OWORD: 16, _TBYTE: 10, _UNKNOWN: 1 }],
  ["Generic", { undefined: 1, undefined1: 1, undefined2: 2, undefined4: 4, undefined8: 8 }],
  [
    "Unsigned",
    {
      byte: 1,
      uchar: 1,
      word: 2,
      ushort: 2,
      wchar16: 2,
      dword: 4,
      uint: 4,
      wchar32: 4,
      qword: 8,
      ulonglong: 8,
      ImageBaseOffset32: 4,
    },
  ],
  ["Signed", { sbyte: 1, sword: 2, sdword: 4, sqword: 8, longlong: 8, _BOOL2: 2, _BOOL4: 4, _BOOL8: 8 }],
  ["Bool", { _BOOL1: 1 }],
  ["Void", { code: 0 }],
];

/** The type that IDA or Ghidra means by a name, for a header that gives it no other. */
export function toolType(name: string, { longSize, pointerSize }: DataModel): Type | undefined {
  if (name === "ulong") return primitive("Unsigned", longSize);
  const pointer = /^pointer(32|64)?$/.exec(name);
  if (pointer) return pointerTo(primitive("Void", 0), Number(pointer[1]) / 8 || pointerSize);
  if (/^undefined[3567]$/.test(name)) return arrayOf(primitive("Generic", 1), Number(name.at(-1)));
  const [kind, sizes] = TYPES.find(([, names]) => Object.hasOwn(names, name)) ?? [];
  return kind && sizes && primitive(kind, sizes[name]);
}
