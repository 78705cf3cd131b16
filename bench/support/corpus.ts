// The benchmarks' binaries: Debian 12's own builds, optimised and stripped, with their debug packages.
import { spawnSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { present } from "../../src/support/errors.ts";
import { run, scratch } from "./measure.ts";

interface Source {
  readonly package: string;
  /** The package's own name with `-dbg`, unless given. */
  readonly debugPackage?: string;
  readonly architecture?: string;
  readonly file: RegExp;
}

const LUA: Source = { package: "liblua5.4-0", file: /^liblua5\.4\.so\.0\./ };
const SOURCES: Record<string, Source> = {
  lua: LUA,
  pcre: { package: "libpcre3", file: /^libpcre\.so\.3\./ },
  nl: { package: "libnl-3-200", file: /^libnl-3\.so\.200\./ },
  ctf: { package: "libctf0", file: /^libctf\.so\.0\./ },
  vsftpd: { package: "vsftpd", file: /^vsftpd$/ },
  tspi: { package: "libtspi1", debugPackage: "trousers-dbg", file: /^libtspi\.so\.1\./ },
  psm: { package: "libpsm-infinipath1", file: /^libpsm_infinipath\.so\.1\./ },
  adns: { package: "libadns1", file: /^libadns\.so\.1\./ },
  gas: { package: "binutils-aarch64-linux-gnu", file: /^aarch64-linux-gnu-as$/ },
  syslogng: {
    package: "syslog-ng-core",
    debugPackage: "syslog-ng-dbg",
    file: /^libsyslog-ng-3\.38\.so\.0\./,
  },
  memcheck: { package: "valgrind", file: /^memcheck-amd64-linux$/ },
  bfd: { package: "libbinutils", file: /^libbfd-.*-system\.so$/ },
  db: { package: "libdb5.3", file: /^libdb-5\.3\.so$/ },
  libc: { package: "libc6", file: /^libc\.so\.6$/ },
  python: { package: "python3.11-minimal", debugPackage: "python3.11-dbg", file: /^python3\.11$/ },
  hylafax: { package: "hylafax-server", file: /^faxgetty$/ },
  vpb: { package: "libvpb1", debugPackage: "libvpb-dbg", file: /^libvpb\.so\.1\./ },
  ssynth: { package: "structure-synth", file: /^structure-synth$/ },
  cupt: { package: "libcupt4-2", debugPackage: "cupt-dbg", file: /^libcupt4\.so\.2$/ },
  gprofng: { package: "libgprofng0", file: /^libgprofng\.so\.0\./ },
  itpp: { package: "libitpp8v5", file: /^libitpp\.so\.8\./ },
  lua53: { package: "liblua5.3-0", file: /^liblua5\.3\.so\.0\./ },
  "lua-i386": { ...LUA, architecture: "i386" },
  "lua-s390x": { ...LUA, architecture: "s390x" },
  "lua-cxx": { ...LUA, file: /^liblua5\.4-c\+\+\.so\.0\./ },
};

export const CORE = ["lua", "pcre", "nl", "ctf", "vsftpd"];
for (const name of CORE) SOURCES[`${name}-arm64`] = { ...SOURCES[name], architecture: "arm64" };
export const WIDE = ["tspi", "psm", "adns", "gas", "syslogng", "memcheck"];
export const CXX = ["hylafax", "vpb", "ssynth", "cupt", "gprofng", "itpp"];
export const LARGE = ["bfd", "db", "libc", "python"];
/** Those whose layouts are scored. */
export const SCORED_LARGE = ["bfd", "db", "python"];
export const OTHER = ["lua-arm64", "lua-i386", "lua-s390x", "lua-cxx"];

const CACHE = process.env.OSTEON_CORPUS ?? join(homedir(), ".cache", "osteon-corpus");

export interface CorpusBinary {
  readonly name: string;
  /** The stripped file. */
  readonly binary: string;
  /** Its separate debug file. */
  readonly debugFile: string;
  /** A folder for `--debug-dir`. */
  readonly debugDirectory: string;
}

/** Unpacks Debian packages into a new folder, with package lists of our own so that no root is needed. */
function unpackDebianPackages(names: readonly string[], architecture = "amd64"): string {
  const lists = join(CACHE, ".package-lists", architecture);
  const apt = [
    "-qq",
    `-oDir::State::lists=${lists}`,
    `-oDir::Cache=${lists}`,
    "-oDir::State::status=/dev/null",
    `-oAPT::Architecture=${architecture}`,
    `-oAPT::Architectures=${architecture}`,
  ];
  mkdirSync(join(lists, "partial"), { recursive: true });
  // A source that lacks this architecture fails the update, but does no harm to the download.
  spawnSync("apt-get", [...apt, "update"]);
  const downloads = scratch();
  const root = scratch();
  run("apt-get", [...apt, "download", ...names], { cwd: downloads });
  for (const archive of readdirSync(downloads)) run("dpkg", ["-x", join(downloads, archive), root]);
  return root;
}

function fetchInto(entry: CorpusBinary, source: Source): void {
  const root = unpackDebianPackages(
    [source.package, source.debugPackage ?? `${source.package}-dbg`],
    source.architecture,
  );
  const file = present(
    readdirSync(root, { recursive: true, withFileTypes: true }).find(
      (found) =>
        found.isFile() &&
        source.file.test(found.name) &&
        /\/(s?bin|lib|lib(exec)?\/[^/]+)$/.test(found.parentPath),
    ),
    `the binary of ${source.package}`,
  );
  cpSync(join(root, "usr/lib/debug"), entry.debugDirectory, { recursive: true });
  copyFileSync(join(file.parentPath, file.name), entry.binary);
  const [, head, tail] = present(
    /Build ID: (..)(\w+)/.exec(run("readelf", ["-n", entry.binary])),
    "a build ID",
  );
  // Older packages file it under the binary's own path.
  const byId = join(".build-id", head, `${tail}.debug`);
  const place = existsSync(join(entry.debugDirectory, byId))
    ? byId
    : relative(root, join(file.parentPath, file.name));
  symlinkSync(join("debug", place), entry.debugFile);
}

/** One binary of the corpus, downloaded on first use. */
export function corpus(name: string): CorpusBinary {
  const folder = join(CACHE, name);
  const entry = {
    name,
    binary: join(folder, "binary"),
    debugFile: join(folder, "binary.debug"),
    debugDirectory: join(folder, "debug"),
  };
  if (!existsSync(entry.debugFile)) {
    rmSync(folder, { recursive: true, force: true });
    fetchInto(entry, present(SOURCES[name], `a corpus binary named ${name}`));
  }
  return entry;
}
