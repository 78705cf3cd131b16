import type { Change, Root, RootClass } from "../tree/index.ts";
import { changedParts } from "../tree/yaml-blocks.ts";

/** One state of a model file. */
export class ModelVersion<Model extends Root> {
  /** `file` is what messages call the text. */
  constructor(
    private readonly rootClass: RootClass<Model>,
    readonly text: string,
    readonly file: string,
  ) {}

  /** The text to compare with a later one. A migration may read any of the model, so it has run on the whole. */
  get body(): string {
    const { version } = new this.rootClass().$struct.schema.descriptor;
    return new RegExp(`^Version: ${version}$`, "m").test(this.text) ? this.text : this.parse().toYaml();
  }

  parse(): Model {
    return this.rootClass.fromYaml(this.text, this.file);
  }

  /** This model and a later one, cut down to the entities that differ. */
  excerpts(laterBody: string): [before: Model, after: Model] {
    const { body, rootClass } = this;
    if (laterBody === body) return [new rootClass(), new rootClass()];
    const [before, after] = changedParts(new rootClass().$struct, body, laterBody);
    return [rootClass.fromYaml(before, this.file), rootClass.fromYaml(after)];
  }

  changesTo(laterBody: string): readonly Change[] {
    const [before, after] = this.excerpts(laterBody);
    return before.diff(after, { atomicPolymorphic: true }).changes;
  }
}
