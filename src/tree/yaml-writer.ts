/** Model objects straight to YAML text, in block style, with no plain data in between. */
import { InputError } from "../support/errors.ts";
import { isWritten, versionOf } from "./data-writer.ts";
import { MAX_WRITTEN_LENGTH } from "./limits.ts";
import { type Element, elementsOf, type TreeNode } from "./node.ts";
import { referenceText } from "./references.ts";
import type { Scalar, ScalarType } from "./scalars.ts";
import type { Field } from "./schema.ts";
import { yamlLiteral, yamlString } from "./yaml-scalars.ts";

export function writeYaml(node: TreeNode): string {
  const version = versionOf(node);
  const writer = new YamlWriter(version === undefined ? "" : `Version: ${version}\n`);
  if (!writer.fields(node, "", "") && version === undefined) return "{}\n";
  return writer.finish();
}

const CHUNK_LENGTH = 1 << 14;

class YamlWriter {
  private text: string;
  private readonly chunks: string[] = [];
  private readonly references = new Map<unknown, string>();

  constructor(header: string) {
    this.text = header;
  }

  finish(): string {
    const chunks = [...this.chunks, this.text];
    if (chunks.reduce((length, chunk) => length + chunk.length, 0) > MAX_WRITTEN_LENGTH)
      throw new InputError(`the model is longer than the limit of ${MAX_WRITTEN_LENGTH} characters of YAML`);
    return chunks.join("");
  }

  /** Writes the fields, the first after `lead` and the rest after `indent`. Says whether there were any. */
  fields(node: TreeNode, lead: string, indent: string): boolean {
    let isFirst = true;
    for (const field of node.$struct.fields) {
      if (!isWritten(node, field)) continue;
      this.text += (isFirst ? lead : indent) + field.label;
      isFirst = false;
      const value = node.$values[field.index];
      if (field.shape === "scalar") this.text += ` ${scalarText(field.scalar, value as Scalar)}\n`;
      else if (field.shape === "reference") this.text += this.reference(node, field);
      else {
        this.text += "\n";
        const inner = `${indent}  `;
        if (field.shape === "keyed" || field.shape === "positional")
          this.list(field, elementsOf(node, field), inner);
        else this.fields(value as TreeNode, inner, inner);
      }
    }
    return !isFirst;
  }

  private list(field: Field, elements: readonly Element[], indent: string): void {
    const [lead, inner] = [`${indent}- `, `${indent}  `];
    for (const element of elements) {
      if (field.scalar !== undefined) this.text += `${lead}${scalarText(field.scalar, element as Scalar)}\n`;
      else if (!this.fields(element as TreeNode, lead, inner)) this.text += `${lead}{}\n`;
      if (this.text.length > CHUNK_LENGTH) this.flush();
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
  return type.isText ? yamlString(value as string) : yamlLiteral(type.write(value));
}
