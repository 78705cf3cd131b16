/** Tells which uses of a pointer hand it to code that may step down from it, as `container_of` does. */
import type { ConstantMemory } from "../ir/constant-memory.ts";
import { isTest, Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";

const RETURNS_FIRST_ARGUMENT = namesOf("memcpy memmove memset strcpy strncpy strcat strncat");

/** The C library's functions that only reach upwards from their pointers, keep none, and call nothing back. */
const REACHES_UPWARDS = namesOf(`
  memcmp bcmp memchr bzero explicit_bzero strlen strnlen strcmp strncmp strcasecmp strncasecmp strcoll
  strchr strrchr strstr strspn strcspn strpbrk strdup strndup stpcpy strerror_r
  atoi atol atof strtol strtoll strtoul strtoull strtod strtof strtold mbrtowc wcrtomb mbsinit
  printf fprintf dprintf sprintf snprintf asprintf vprintf vfprintf vsprintf vsnprintf vasprintf
  scanf fscanf sscanf puts fputs fgets fread fwrite getline perror fopen open read write pread pwrite pipe
  stat lstat fstat fstatat readlink getcwd mkstemp unlink access poll select wait waitpid getrlimit
  time gettimeofday clock_gettime nanosleep localtime gmtime localtime_r gmtime_r mktime strftime
  sigaction sigemptyset sigfillset sigaddset sigprocmask frexp modf sincos`);

function namesOf(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** The C library's function that a call names, without the marks of glibc's checked, ISO and large-file variants. */
function calledImport({ op, operands: [callee] }: Value, memory: ConstantMemory | undefined): string {
  if (op !== Op.Call || callee.op !== Op.Import || memory?.isLibraryFunction(callee.name) === false)
    return "";
  return callee.name.replace(/^__(isoc\d+_)?|(_chk|64)$/g, "");
}

export function returnsFirstArgument(value: Value, memory: ConstantMemory | undefined): boolean {
  return RETURNS_FIRST_ARGUMENT.has(calledImport(value, memory));
}

/** Whether `user`, which is no pointer arithmetic, lets the pointer in its operand `index` out of sight. */
export function handsOver(user: Value, index: number, memory: ConstantMemory | undefined): boolean {
  switch (user.op) {
    case Op.Load:
    case Op.MemCopy:
    case Op.VaStart:
      return false;
    case Op.Store:
    case Op.MemFill:
      return index > 0;
    case Op.Call:
      return !REACHES_UPWARDS.has(calledImport(user, memory)) && !returnsFirstArgument(user, memory);
    default:
      return !isTest(user.op);
  }
}
