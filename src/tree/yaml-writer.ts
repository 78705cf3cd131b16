/** Model objects straight to YAML text, in block style, with no plain data in between. */
import { InputError } from "../support/errors.ts";
import { MISSING } from "./data-reader.ts";
import { DataWriter, isWritten, versionOf } from "./data-writer.ts";
import type { DataScalar } from "./descriptor.ts";
import type { Entity, Root } from "./entity.ts";
import { revisionOf } from "./journal.ts";
import { MAX_WRITTEN_LENGTH } from "./limits.ts";
import { type Element, elementsOf, fieldValue, isMissing, type TreeNode } from "./node.ts";
import { fieldPath } from "./paths.ts";
import { ModelError } from "./problems.ts";
import { referenceText } from "./references.ts";
import { FREE_FORM, type Scalar, type ScalarType } from "./scalars.ts";
import { ENTRY_KEY, type Field, isMap } from "./schema.ts";
import { dataToYaml } from "./yaml-data.ts";
import { yamlKey, yamlLiteral, yamlString } from "./yaml-scalars.ts";

/** The text of each element of a root's keyed lists, as it was at a revision of its own. */
type ElementTexts = WeakMap<TreeNode, { readonly revision: number; readonly text: string }>;

const elementTexts = new WeakMap<Root, ElementTexts>();

/** `toYaml` for a model that is written again and again. It keeps the text, and spells only what has changed. */
export function rewriteYaml(root: Root): string {
  const earlier = elementTexts.get(root) ?? new WeakMap();
  elementTexts.set(root, earlier);
  return writeYaml(root, earlier);
}

export function writeYaml(node: TreeNode, earlier?: ElementTexts): string {
  const version = versionOf(node);
  const writer = new YamlWriter(version, earlier);
  if (!writer.fields(node, "", "") && version === undefined) return "{}\n";
  return writer.finish();
}

const CHUNK_LENGTH = 1 << 14;

class YamlWriter {
  private text: string;
  private readonly chunks: string[] = [];
  private readonly references = new Map<unknown, string>();
  /** Whether this is a model's file, which must read back. */
  private readonly isWhole: boolean;

  constructor(
    version: number | undefined,
    private readonly earlier: ElementTexts | undefined,
  ) {
    this.text = version === undefined ? "" : `Version: ${version}\n`;
    this.isWhole = version !== undefined;
  }

  finish(): string {
    const chunks = [...this.chunks, this.text];
    if (chunks.reduce((length, chunk) => length + chunk.length, 0) > MAX_WRITTEN_LENGTH)
      throw new InputError(`the model is longer than the limit of ${MAX_WRITTEN_LENGTH} characters of YAML`);
    return chunks.join("");
  }

  /** Writes the fields, the first after `lead` and the rest after `indent`. Says whether there were any. */
  fields(node: TreeNode, lead: string, indent: string): boolean {
    if (node.$struct.required.length > 0) this.checkRequired(node);
    let isFirst = true;
    for (const field of node.$struct.fields) {
      if (!isWritten(node, field)) continue;
      this.text += (isFirst ? lead : indent) + field.label;
      isFirst = false;
      this.value(node, field, indent);
    }
    return !isFirst;
  }

  /** What follows the colon of a key that stands after `indent`. */
  private value(node: TreeNode, field: Field, indent: string): void {
    const value = node.$values[field.index];
    if (field.scalar === FREE_FORM) {
      this.text += dataToYaml(new DataWriter().value(node, field), field, `${indent}  `);
    } else if (field.shape === "scalar") {
      this.text += value === undefined ? " null\n" : ` ${scalarText(field.scalar, value as Scalar)}\n`;
    } else if (field.shape === "reference") this.text += this.reference(node, field);
    else if (field.shape === "keyed" || field.shape === "positional") {
      const elements = elementsOf(node, field);
      this.text += elements.length > 0 ? "\n" : isMap(field) ? " {}\n" : " []\n";
      if (field.entryValue) this.entries(field, field.entryValue, elements as TreeNode[], `${indent}  `);
      else if (this.earlier && indent === "" && field.shape === "keyed" && field.struct)
        this.rootList(field, elements as Entity[], this.earlier);
      else this.list(field, elements, `${indent}  `);
    } else {
      const [child, inner] = [fieldValue(node, field) as TreeNode | undefined, `${indent}  `];
      if (child === undefined || !this.fields(child, `\n${inner}`, inner))
        this.text += child ? " {}\n" : " null\n";
    }
  }

  private entries(field: Field, value: Field, entries: readonly TreeNode[], indent: string): void {
    const keyType = field.struct?.key[0]?.scalar;
    for (const entry of entries) {
      this.text +=
        indent + (keyType ? yamlKey(scalarText(keyType, entry.$values[ENTRY_KEY] as Scalar), indent) : "-");
      this.checkRequired(entry);
      this.value(entry, value, indent);
      if (this.text.length > CHUNK_LENGTH) this.flush();
    }
  }

  private checkRequired(node: TreeNode): void {
    for (const field of node.$struct.required)
      if (this.isWhole && isMissing(node, field))
        throw new ModelError([{ path: fieldPath(node, field.name), message: MISSING }]);
  }

  private list(field: Field, elements: readonly Element[], indent: string): void {
    const [lead, inner] = [`${indent}- `, `${indent}  `];
    for (const element of elements) {
      if (field.scalar !== undefined) this.text += `${lead}${scalarText(field.scalar, element as Scalar)}\n`;
      else if (!this.fields(element as TreeNode, lead, inner)) this.text += `${lead}{}\n`;
      if (this.text.length > CHUNK_LENGTH) this.flush();
    }
  }

  private rootList(field: Field, elements: readonly Entity[], earlier: ElementTexts): void {
    this.flush();
    for (const element of elements) {
      const [known, revision] = [earlier.get(element), revisionOf(element)];
      if (known?.revision === revision) this.chunks.push(known.text);
      else {
        const first = this.chunks.length;
        this.list(field, [element], "  ");
        this.flush();
        earlier.set(element, { revision, text: this.chunks.slice(first).join("") });
      }
    }
  }

  /** Reading a character flattens the string, so that its many small pieces die young. */
  private flush(): void {
    if (this.text.charCodeAt(0) >= 0) this.chunks.push(this.text);
    this.text = "";
  }

  private reference(node: TreeNode, field: Field): string {
    const held = node.$values[field.index];
    let text = this.references.get(held);
    if (text === undefined) {
      text = ` ${yamlString(referenceText(node, field))}\n`;
      this.references.set(held, text);
    }
    return text;
  }
}

function scalarText(type: ScalarType, value: Scalar): string {
  return type.isText ? yamlString(value as string) : yamlLiteral(type.write(value) as DataScalar);
}
