// The answers that an open project gives the workbench.
import { CABIFunctionDefinition, Function } from "../../../generated/typescript/model.ts";
import { spellType } from "../../c/tree/spelling.ts";
import { printable } from "../../draw/text.ts";
import { type Anchor, makePlace } from "../../page/content/place.ts";
import { bestOfEachList, LIST_OF, type ProjectQuestions, type Row } from "../../page/content/questions.ts";
import { formatAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { readInSegment } from "../mapped.ts";
import type { Project } from "../project.ts";
import { search } from "../questions/search.ts";
import { classEntries } from "./classes.ts";
import { describe, locate } from "./describe.ts";
import { historyEntry } from "./history.ts";
import { instructionRows } from "./instructions.ts";
import { Mentions } from "./mentions.ts";
import type { Pages } from "./pages.ts";
import { inListOrder, overviewOf, rowOf } from "./rows.ts";
import { tieOf } from "./ties.ts";

const MOST_COMMITS = 200;
const PRIMITIVES = [
  ...["void", "bool", "char", "short", "int", "long", "unsigned", "float", "double", "const", "size_t"],
  ...[8, 16, 32, 64].flatMap((bits) => [`int${bits}_t`, `uint${bits}_t`]),
];

/** `against` opens the build to compare with, if there is one. */
export function questionsOf(
  project: Project,
  pages: Pages,
  against: () => Project | undefined,
): ProjectQuestions {
  const { model } = project;
  const mentions = new Mentions(pages);
  const found = (query: string) =>
    search(model, project.hasBinary ? pages.context.program() : undefined, query);
  const rows = (chosen: ReturnType<typeof found>): Row[] => chosen.flatMap((row) => rowOf(pages, row) ?? []);
  const functionAt = (anchor: Anchor) => {
    const fn = pages.find(anchor);
    if (fn instanceof Function) return fn;
    throw new InputError(`${anchor.place} is not a function`);
  };
  return {
    overview: () => overviewOf(pages, project.getArtifact("overview").data),
    page: (anchor) => pages.show(anchor),
    list: ({ name }) =>
      rows(
        found("").filter(({ kind }) => LIST_OF[kind] === name && kind !== "field" && kind !== "constant"),
      ).sort(inListOrder),
    search: ({ query }) => rows(bestOfEachList(found(query))),
    related: (anchor) => mentions.related(anchor),
    classes: () => classEntries(pages, () => project.getArtifact("classes").model),
    locate: (anchor) => locate(pages, anchor),
    uses: ({ from, ...anchor }) => mentions.uses(anchor, from),
    evidence: ({ from, ...anchor }) => mentions.evidence(anchor, from),
    lines: ({ query, from }) => mentions.lines(query, from),
    describe: (subject) => describe(pages, subject),
    instructions(anchor) {
      const fn = functionAt(anchor);
      const [{ instructions }] = project.getArtifact("disassemble", [fn]).model.functions;
      return instructionRows(pages, pages.of(fn), [...instructions]);
    },
    graph: (anchor) => project.getArtifact("cfg-svg", [functionAt(anchor)]).text,
    bytes({ address, size }) {
      const { bytes, start, end } = readInSegment(model, pages.mapped(address), size);
      return { start: formatAddress(start), end: formatAddress(end), hex: bytes.toString("hex") };
    },
    typeNames() {
      const named = model.typeDefinitions.filter(
        (each) => !(each instanceof CABIFunctionDefinition) || each.name !== "",
      );
      return [
        ...new Set([...PRIMITIVES, ...named.map((each) => spellType(pages.writer.table.defined(each)))]),
      ];
    },
    ties(anchor) {
      const struct = pages.find(anchor);
      if (!("kind" in struct)) throw new InputError(`${anchor.place} is not a type`);
      const evidence = project.getArtifact("evidence", [struct], { reasons: true }).model;
      return [...(evidence.types.get(struct.id)?.parameters ?? [])].map((parameter) =>
        tieOf(pages, parameter),
      );
    },
    diff() {
      const other = against();
      if (other === undefined) return null;
      const { functions, unchanged } = project.diff(other);
      return {
        other: printable(other.model.binaries.at(0)?.name ?? ""),
        unchanged,
        functions: functions.map(({ status, oldName, newName, oldAddress, patch }) => ({
          status: status.toLowerCase(),
          name: oldName || newName,
          place: oldAddress === undefined ? undefined : makePlace("function", oldName),
          patch,
        })),
      };
    },
    history: () => [
      ...project
        .commits("redo", MOST_COMMITS)
        .map((commit) => historyEntry(pages, commit, true))
        .reverse(),
      ...project.commits("undo", MOST_COMMITS).map((commit) => historyEntry(pages, commit, false)),
    ],
  };
}
