/** One unit of work on a model. Extend this class, or write an object of its shape. */
export abstract class Step<Model> {
  /** The step's kind. Several instances of one kind may be in a schedule. */
  abstract readonly name: string;
  /** Kinds that must have run, and not been invalidated since, when this step runs. */
  declare readonly dependencies?: readonly string[];
  /** By dependency: why it must come first, for the message when it does not. */
  declare readonly reasons?: Readonly<Record<string, string>>;
  /** Kinds whose results no longer hold after this step. */
  declare readonly invalidates?: readonly string[];

  /** Returns whether the model changed. */
  abstract run(model: Model): boolean;
}
