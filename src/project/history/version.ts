/**
 * One state of a model file, with what its `History` says. Osteon records each edit that it commits, and then
 * a checksum of the model and of that list. So the file alone tells its edits, wherever git takes it; and if the
 * checksum differs, another tool has made further edits that only a comparison can find.
 */
import { createHash, type Hash } from "node:crypto";
import { History } from "../../../generated/typescript/model.ts";
import { Binary } from "../../../generated/typescript/project-model.ts";
import { ModelVersion } from "../../store/model-version.ts";
import { InputError } from "../../support/errors.ts";
import { type CommentSource, carryComments } from "../../tree/yaml-comments.ts";
import { LABELS, UserEdits } from "./user-edits.ts";

/** Which of the user's edits are certainly on record: all, all but names and comments, or only some. */
export type EditCoverage = "all" | "structure" | "some";

const COVERAGES: readonly EditCoverage[] = ["some", "structure", "all"];
const HISTORY_START = "\nHistory:\n";
const LABEL_LINES = new RegExp(`\\n +(?:${LABELS.join("|")}): .*`, "g");

export const leastOf = (...coverages: EditCoverage[]): EditCoverage =>
  COVERAGES.find((each) => coverages.includes(each)) ?? "all";

export const mostOf = (...coverages: EditCoverage[]): EditCoverage =>
  COVERAGES.findLast((each) => coverages.includes(each)) ?? "some";

const hashOf = (text: string): Hash => createHash("sha1").update(text);
const structureOf = (body: string): string => body.replace(LABEL_LINES, "");

/** Whether two models differ only in names and comments. */
export const haveSameStructure = (left: Binary, right: Binary): boolean =>
  structureOf(left.toYaml()) === structureOf(right.toYaml());

/** It covers the edits too, so a list that has lost one is not trusted. One that waits may be deleted. */
function checksumOf(body: string | Hash, { edits }: History): string {
  const hash = typeof body === "string" ? hashOf(body) : body.copy();
  for (const { path, action, was, waiting } of edits)
    if (waiting === "") hash.update(`${path}\0${action}\0${was}\0`);
  return hash.digest("hex").slice(0, 16);
}

/** For text as Osteon writes it, where `History` comes last. */
function splitText(text: string): [body: string, history: string] {
  const start = text.lastIndexOf(HISTORY_START) + 1;
  return start === 0 ? [text, ""] : [text.slice(0, start), text.slice(start)];
}

/** The text of a model without its `History`. */
export const bodyOf = (model: Binary, yaml = model.toYaml()): string => splitText(yaml)[0];

interface Parts {
  readonly body: string;
  /** In a model that holds nothing else. */
  readonly history: History;
  readonly coverage: EditCoverage;
  /** That of the body without its names and comments, if it has been needed. */
  readonly structureHash?: Hash | undefined;
}

export class Version extends ModelVersion<Binary> {
  #parts: Parts | undefined;

  constructor(text: string, file: string) {
    super(Binary, text, file);
  }

  /**
   * A model's text with its record. `analysis` is a `History`'s; by default, the model is one that an analysis just made.
   * `alike` is a version that has the same structure, which then need not be hashed again.
   */
  static of(
    file: string,
    body: string,
    edits: UserEdits,
    coverage: EditCoverage,
    analysis?: string,
    alike?: Version,
  ): Version {
    const history = new History({ edits: edits.toStored() });
    if (coverage === "all") history.checksum = checksumOf(body, history);
    const known = alike === undefined ? undefined : alike.#parts?.structureHash;
    const structureHash = coverage === "some" ? undefined : (known ?? hashOf(structureOf(body)));
    if (structureHash) history.structureChecksum = checksumOf(structureHash, history);
    history.analysis = analysis ?? (history.checksum || checksumOf(body, history));
    const holder = new Binary({ history });
    const version = new Version(body + splitText(holder.toYaml())[1], file);
    version.#parts = { body, history: holder.history, coverage, structureHash };
    return version;
  }

  /** The same version, with the YAML comments of the texts that it came from. */
  withCommentsOf(sources: readonly CommentSource[]): Version {
    const version = new Version(carryComments(new Binary(), sources, this.text), this.file);
    version.#parts = this.#parts;
    return version;
  }

  /** Whether it is, to the byte, what Osteon wrote. */
  isIntact(): boolean {
    const parts = this.#readAsWritten();
    this.#parts ??= parts;
    return parts?.coverage === "all";
  }

  /** The text without the record. */
  override get body(): string {
    return this.#read().body;
  }

  get history(): History {
    return this.#read().history;
  }

  get coverage(): EditCoverage {
    return this.#read().coverage;
  }

  /** False for a model that no analysis of a project made, or that is older than such records. */
  get hasRecord(): boolean {
    return this.history.analysis !== "";
  }

  /** Whether it holds nothing of the user's. */
  get isUntouched(): boolean {
    return this.coverage === "all" && this.history.edits.length === 0;
  }

  /** The edits on record, without their values. */
  edits(): UserEdits {
    return UserEdits.fromStored(this.history.edits);
  }

  #read(): Parts {
    this.#parts ??= this.#readAsWritten() ?? this.#readAnyText();
    return this.#parts;
  }

  /** Spares parsing the model, if no other tool has touched it. */
  #readAsWritten(): Parts | undefined {
    if (!this.text.includes("History"))
      return { body: this.text, history: new Binary().history, coverage: "some" };
    const [body, section] = splitText(this.text);
    try {
      const model = Binary.fromYaml(section);
      const { history } = model;
      const isAlone = model.equals(new Binary());
      return isAlone && history.checksum === checksumOf(body, history)
        ? { body, history, coverage: "all" }
        : undefined;
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  #readAnyText(): Parts {
    const model = this.parse();
    const [body, history] = [bodyOf(model), new Binary({ history: model.history }).history];
    if (history.checksum === checksumOf(body, history)) return { body, history, coverage: "all" };
    return {
      body,
      history,
      coverage: history.structureChecksum === checksumOf(structureOf(body), history) ? "structure" : "some",
    };
  }
}
