/** From any text to a C identifier that gcc and clang leave to the program. */

const KEYWORDS = `alignas alignof asm auto bool break case char const constexpr continue default defined do double
  else enum extern false float for goto if inline int long nullptr register restrict return short signed sizeof
  static static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile
  while _Accum _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Countof _Maxof _Minof _Decimal32 _Decimal64 _Decimal128 _ExtInt _Float16
  _Float32 _Float32x _Float64 _Float64x _Float128 _Float128x _Fract _Generic _Imaginary _Nonnull _Noreturn
  _Nullable _Pragma _Sat _Static_assert _Thread_local __alignof __asm __attribute __auto_type __bf16 __cdecl
  __complex __const __fastcall __float80 __float128 __fp16 __ibm128 __imag __inline __int128 __int128_t __null
  __pascal __real __regcall __restrict __seg_fs __seg_gs __signed __stdcall __thiscall __thread __typeof
  __uint128_t __vectorcall __volatile`;
const PREDEFINED_MACROS = `linux unix i386 mips MIPSEB MIPSEL R3000 PPC powerpc LANGUAGE_C _ILP32 _LP64 _MIPSEB _MIPSEL
  _mips _STDC_PREDEF_H __amd64 __arm __i386 __i686 __k8 __linux __mips __riscv __unix __x86_64
  __bool_true_false_are_defined`;
const PRELUDE = `int8_t int16_t int32_t int64_t int128_t uint8_t uint16_t uint32_t uint64_t uint128_t bytes2_t bytes4_t
  bytes10_t bytes12_t bytes16_t bytes20_t bytes24_t bytes32_t pointer32_t pointer64_t bit_cast container_of NULL UNDEF
  vector128_t vector256_t vector512_t`;

const HELPERS = `ANY_ARGUMENTS text_at va_start ms_va_start va_end va_copy errno try catch throw rethrow
  std_string_init std_string_move std_string_construct std_string_destroy std_string_data std_string_size std_wstring_destroy std_wstring_data
  std_vector_free std_vector_size std_vector_capacity std_shared_acquire std_shared_release`;
/** The families that compilers and our own output keep. A name leaves them by ending in an underscore. */
const FAMILIES =
  /^(__(builtin|sync|atomic|c11_atomic)_.*[^_]|__.*[^_]__|osteon_.*[^_]|tuple(_(u?int\d*|(__)?float\d*|(long)?double|vector\d+)){2,4})$/;

/** What compilers for Microsoft's ABI build in, and the runtime defines all the same. */
const MICROSOFT_INTRINSICS =
  /^(_Interlocked\w*[^_]|_BitScan\w*[^_]|_abnormal_termination|_exception_(code|info)|_alloca|_ReturnAddress|__(debugbreak|fastfail|noop|assume))$/;

const RESERVED = new Set(`${HELPERS} ${KEYWORDS} ${PREDEFINED_MACROS} ${PRELUDE}`.split(/\s+/));

const OPERATOR_WORDS: Partial<Record<string, string>> = {
  "=": "eq",
  "!": "not",
  "<": "lt",
  ">": "gt",
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "div",
  "%": "mod",
  "&": "and",
  "|": "or",
  "^": "xor",
  "~": "compl",
  "(": "call",
  "[": "index",
};

/** Longer names, as C++ templates give, are cut; collisions are settled as for any name. */
const LONGEST = 120;

function isReserved(name: string): boolean {
  return RESERVED.has(name) || FAMILIES.test(name) || MICROSOFT_INTRINSICS.test(name);
}

/** Whether C can use the name just as it is. */
function isIdentifier(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && !isReserved(name);
}

/** The identifier nearest to `name`, or nothing if it has no letter or digit to keep. */
export function toIdentifier(name: string): string {
  if (name === "" || isIdentifier(name)) return name;
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/\boperator ?([-=!<>+*/%&|^~]+|\(\)|\[\])/g, (_, symbols: string) =>
      ["operator", ...[...symbols].flatMap((symbol) => OPERATOR_WORDS[symbol] ?? [])].join("_"),
    )
    .replaceAll("~", "destroy_")
    .replace(/[^\p{ASCII}]/gu, (character) => `u${character.codePointAt(0)?.toString(16)}`)
    .split(/\W+/)
    .filter((word) => word !== "");
  const joined = words.join("_").slice(0, LONGEST);
  if (/^\d/.test(joined)) return `_${joined}`;
  return isReserved(joined) ? `${joined}_` : joined;
}

/** A name without the number by which it may be told from others. */
export const withoutNumber = (name: string): string => name.replace(/[\d_]+$/, "");

/** Identifiers that must differ from one another, and from those of a wider scope. */
export class Scope {
  /** Each identifier, and whether another claim was refused because of it. */
  private readonly taken = new Map<string, boolean>();
  private readonly nextSuffix = new Map<string, number>();

  constructor(private readonly isTakenOutside: (identifier: string) => boolean = () => false) {}

  has(identifier: string): boolean {
    return this.taken.has(identifier) || this.isTakenOutside(identifier);
  }

  /** Takes `name` if it is a free identifier as it stands. */
  claimExactly(name: string): boolean {
    if (!isIdentifier(name) || this.isTakenOutside(name)) return false;
    const isTaken = this.taken.has(name);
    this.taken.set(name, isTaken);
    return !isTaken;
  }

  /** Frees an identifier, unless a later claim would then have gone differently. */
  release(identifier: string): boolean {
    return this.taken.get(identifier) === false && this.taken.delete(identifier);
  }

  /** Takes the identifier nearest to `name`, with `_suffix` or else a number if that one is in use. */
  claim(name: string, suffix?: string): string {
    if (this.claimExactly(name)) return name;
    const nearest = toIdentifier(name) || "unnamed";
    if (this.claimExactly(nearest)) return nearest;
    const stem = suffix === undefined ? nearest : `${nearest.replace(/_+$/, "")}_${suffix}`;
    if (this.claimExactly(stem)) return stem;
    const prefix = isReserved(`${stem}_2`) ? `v${stem}` : stem;
    for (let number = this.nextSuffix.get(stem) ?? 2; ; number++) {
      // A wider scope may reserve a whole family, such as `data_2`, `data_3` and so on.
      const numbered = this.isTakenOutside(`${prefix}_${number}`)
        ? `${prefix}_v${number}`
        : `${prefix}_${number}`;
      if (!this.claimExactly(numbered)) continue;
      this.nextSuffix.set(stem, number + 1);
      return numbered;
    }
  }
}
