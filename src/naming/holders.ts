/** Names fields, variables and parameters after the texts that speak of them, and after how they are used. */

import type {
  Function as ModelFunction,
  StructDefinition,
  StructField,
} from "../../generated/typescript/model.ts";
import { libraryName } from "../debug/library/table.ts";
import { groupBy } from "../support/group-by.ts";
import { type Ballot, Strength } from "./ballot.ts";
import type { CallClue, Term } from "./clues.ts";
import { type Described, type Evidence, type Holder, structBehind } from "./evidence.ts";
import { SOURCE_FILE } from "./functions.ts";
import { quoted, wordSet } from "./words.ts";

/** By what it is called there: `f.1` is an argument, from 0, `f.&1` what that points to, and `f` the result. */
const LIBRARY_ROLES: Readonly<Record<string, string>> = {
  fd: `open openat socket accept accept4 dup creat epoll_create epoll_create1 eventfd close.0 read.0 write.0 pread.0 pwrite.0
    readv.0 writev.0 lseek.0 fstat.0 fcntl.0 ioctl.0 fsync.0 ftruncate.0 fchmod.0 fchown.0 mmap.4 bind.0 connect.0 listen.0
    accept.0 send.0 recv.0 sendto.0 recvfrom.0 sendmsg.0 recvmsg.0 setsockopt.0 getsockopt.0 getsockname.0 shutdown.0`,
  file: "fopen fdopen fclose.0 fread.3 fwrite.3 fflush.0 fgets.2 fputs.1 fputc.1 fprintf.0 fseek.0 ftell.0 fileno.0",
  file_path:
    "open.0 fopen.0 stat.0 lstat.0 unlink.0 mkdir.0 rmdir.0 chdir.0 chmod.0 access.0 opendir.0 realpath.0 CreateFileA.0 CreateFileW.0",
  mutex_lock: "pthread_mutex_lock.&0 pthread_mutex_init.&0 g_mutex_lock.&0 g_mutex_init.&0",
  lock: `pthread_spin_lock.&0 pthread_spin_init.&0 pthread_rwlock_rdlock.&0 pthread_rwlock_wrlock.&0 EnterCriticalSection.&0
    AcquireSRWLockExclusive.&0`,
  cond: "pthread_cond_wait.&0 pthread_cond_signal.&0 pthread_cond_init.&0 g_cond_init.&0 g_cond_signal.&0",
  thread: "pthread_create.&0 pthread_join.0 pthread_self CreateThread",
  pid: "getpid fork kill.0 waitpid.0",
  uid: "getuid geteuid setuid.0 seteuid.0",
  gid: "getgid getegid setgid.0 setegid.0",
  length: "strlen memcpy.2 memmove.2 memcmp.2 strncmp.2 read.2 write.2 send.2 recv.2",
  name: "getenv.0",
  size: "malloc.0 realloc.1 mmap.1 munmap.1",
  format: "vsnprintf.2 vfprintf.1 vprintf.0 vasprintf.1",
};
/** A field that feeds these is as often a count, a size or a part of one, and has a better name. */
const ONLY_PARAMETERS = wordSet("length size format");

const ROLES = new Map(
  Object.entries(LIBRARY_ROLES).flatMap(([role, uses]) =>
    uses.split(/\s+/).map((use) => [use, role] as const),
  ),
);

/** Each conversion, with the label of `label=%d` or `label: %d`. */
const CONVERSION = /%%|(?:\b([A-Za-z_]\w+)(?: ?= ?|: ?)(?:0x|['"<])?)?%[-+ #\d.]*(\*?)[hlzjtqL]*([a-zA-Z])/g;
const MEMBERS = /[A-Za-z_]\w*(?:\s*(?:->|\.)\s*[A-Za-z_]\w*)*(?!\w|\s*\()/g;
const NO_VARIABLE =
  /^([A-Z\d_]+|void|int|char|long|unsigned|const|struct|sizeof|nullptr|true|false|self|this|\w+_t)$/;
/** A variable's name tells nothing of its type if it is an abbreviation, or one of these. */
const VAGUE = /^(.{1,3}|[^aeiou]+|self|this|other|result|curr|next|prev|dest|first|last)$/;
const FEWEST_FLAGS = 3;

const plainName = (callee: string): string => libraryName(callee).replace(/^__(\w+)_chk$|64$/, "$1");

export class HolderNames {
  private readonly masks = new Map<Holder, Set<number>>();
  private readonly assertedPointers: {
    struct: StructDefinition;
    name: string;
    fn: ModelFunction;
    text: string;
  }[] = [];
  private readonly links = new Set<StructField>();

  constructor(
    private readonly evidence: Evidence,
    private readonly ballot: Ballot<Holder>,
    private readonly structBallot: Ballot<StructDefinition>,
  ) {}

  read(described: Described): void {
    const { evidence, masks } = this;
    const { fn } = described;
    for (const call of described.calls) {
      this.readLibraryCall(described, call);
      call.arguments.forEach((term, position) => {
        const text = evidence.textOf(term);
        if (text?.includes("%")) this.readFormat(described, text, call.arguments.slice(position + 1));
        if (text && call.tested.length > 0) this.readAssertion(described, text, call);
      });
    }
    const addMask = (place: Term, mask: number): void => {
      const holder = mask > 0 && (mask & (mask - 1)) === 0 ? evidence.holderOf(fn, place) : undefined;
      if (holder) masks.set(holder, (masks.get(holder) ?? new Set()).add(mask));
    };
    for (const { place, value, update } of described.stores) {
      if (update?.isOr) addMask(place, update.amount);
      if (value?.kind === "result" && typeof value.callee === "string")
        this.proposeRole(
          evidence.holderOf(fn, place),
          plainName(value.callee),
          `it holds the result of ${value.callee}`,
        );
    }
    for (const [place, mask] of described.masks) addMask(place, mask);
    for (const link of described.links) {
      const field = evidence.holderOf(fn, link);
      if (field && "offset" in field && structBehind(field.type) === field.$owner) this.links.add(field);
    }
  }

  /** Proposes what takes all functions to see. */
  finish(): void {
    for (const group of groupBy(this.assertedPointers, ({ struct, name }) => `${struct.id} ${name}`).values())
      if (new Set(group.map(({ fn }) => fn)).size > 1)
        for (const { struct, name, text } of group)
          this.structBallot.propose(struct, name, Strength.Use, `it is asserted that ${quoted(text)}`);
    const flagged = [...this.masks].filter(([, bits]) => bits.size >= FEWEST_FLAGS).map(([holder]) => holder);
    for (const [holder, other] of groupBy(flagged, ({ $owner }) => $owner).values())
      if (other === undefined && !("address" in holder))
        this.ballot.propose(holder, "flags", Strength.Use, "its bits are set and tested one by one");
    // With two links, either may be `prev`, `parent` or `left`.
    for (const links of groupBy(this.links, ({ $owner }) => $owner).values())
      if (links.length === 1) this.proposeLinks(links[0]);
  }

  private proposeLinks(next: StructField): void {
    const struct = next.$owner as StructDefinition;
    const others = struct.fields.filter((field) => field !== next && structBehind(field.type) === struct);
    // It is then a node of a tree or a graph.
    if (others.length > 1) return;
    const size = next.type?.byteSize() ?? 0n;
    this.ballot.propose(next, "next", Strength.Use, "a loop follows it from one of these to another");
    if (others.length === 1 && [next.offset - size, next.offset + size].includes(others[0].offset))
      this.ballot.propose(others[0], "prev", Strength.Use, "it is the only other link, and lies beside next");
  }

  private proposeRole(holder: Holder | undefined, use: string, reason: string): void {
    const role = ROLES.get(use);
    if (holder && role && ("index" in holder || !ONLY_PARAMETERS.has(role)))
      this.ballot.propose(holder, role, Strength.Use, reason);
  }

  private readLibraryCall({ fn }: Described, { callee, arguments: passed }: CallClue): void {
    if (typeof callee !== "string") return;
    // The checked forms of `printf` have further arguments before the format.
    const name = callee.includes("printf_chk") ? callee : plainName(callee);
    const key = /^str(case)?cmp$/.test(name)
      ? passed.slice(0, 2).findIndex((term) => term?.kind === "parameter")
      : -1;
    if (key >= 0 && passed[1 - key]?.kind === "access")
      this.ballot.propose(
        this.evidence.holderOf(fn, passed[1 - key]),
        "name",
        Strength.Use,
        "it is compared with a text that is looked for",
      );
    passed.forEach((term, position) => {
      const [value, place] = [`${name}.${position}`, `${name}.&${position}`];
      if (ROLES.has(value))
        this.proposeRole(this.evidence.holderOf(fn, term), value, `it is passed to ${callee}`);
      if (ROLES.has(place))
        this.proposeRole(this.evidence.placeOf(fn, term), place, `its address is passed to ${callee}`);
    });
  }

  /** `"len=%d"` names what is printed there. Floats go in other registers, and are not among the `values`. */
  private readFormat({ fn }: Described, format: string, values: CallClue["arguments"]): void {
    let position = 0;
    for (const { 0: whole, 1: label, 2: star, 3: letter, index } of format.matchAll(CONVERSION)) {
      if (letter === undefined || "mfgeaFGEA".includes(letter)) continue;
      position += star.length;
      const holder = this.evidence.holderOf(fn, values[position++]);
      // In "cannot open: %s", the word before the colon is the end of a sentence.
      const isProse =
        letter === "s" || /^[A-Z][a-z]+$/.test(label ?? "") || /[a-z] $/i.test(format.slice(0, index));
      const isSentence = isProse && !whole.includes("=");
      if (label && !isSentence)
        this.ballot.propose(holder, label, Strength.Neighbour, `it is printed by ${quoted(format)}`);
    }
  }

  /** Whatever holds the `list` of `list->head`, that is a name for what it points to. */
  private readAssertedPointer(
    fn: ModelFunction,
    text: string,
    paths: string[],
    tested: readonly Term[],
  ): void {
    const chains = paths.map((path) => path.split(/\s*->\s*/)).filter((steps) => steps.length > 1);
    const [name, ...others] = new Set(chains.map(([first]) => first));
    const isPlain = chains.every((steps) => steps.length === 2) && !VAGUE.test(name ?? "");
    if (name === undefined || others.length > 0 || !isPlain) return;
    const [struct, ...rivals] = new Set(
      tested.flatMap(
        (term) => (term.kind === "access" && structBehind(this.evidence.typeOf(fn, term.base))) || [],
      ),
    );
    if (struct && rivals.length === 0) this.assertedPointers.push({ struct, name, fn, text });
  }

  /** A failed `assert(list->head != NULL)` passes that text, just after a test of what it speaks of. */
  private readAssertion(
    { fn }: Described,
    text: string,
    { tested, arguments: passed, noReturn }: CallClue,
  ): void {
    const hasFile = passed.some((term) => SOURCE_FILE.test(this.evidence.textOf(term) ?? ""));
    const isExpression =
      /->|[=!<>]=| [<>&] /.test(text) && !/%|[a-z] [a-z]/i.test(text.replace(/\((\w+ )+\**\)/g, ""));
    if (!isExpression || !(hasFile || noReturn || tested.length === 1)) return;
    const paths = [...new Set(text.match(MEMBERS))].filter(
      (path) => !NO_VARIABLE.test(path) && !/^x[\da-f]+$/i.test(path),
    );
    this.readAssertedPointer(fn, text, paths, tested);
    const holders = new Set(tested.map((term) => this.evidence.holderOf(fn, term)));
    if (paths.length !== 1 || holders.size !== 1) return;
    const steps = paths[0].split("->").map((step) => step.split(".").at(-1)?.trim());
    let term: Term | undefined = tested[0];
    for (let step = steps.length - 1; step >= 0 && term; step--) {
      const holder = this.evidence.holderOf(fn, term);
      // What the text starts with may be a local, and then says nothing of the field that it was read from.
      if (holder === undefined || "offset" in holder !== step > 0) return;
      this.ballot.propose(holder, steps[step], Strength.Source, `it is asserted that ${quoted(text)}`);
      term = term.kind === "access" ? term.base : undefined;
    }
  }
}
