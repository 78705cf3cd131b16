import type { Statement } from "../../c/tree/nodes.ts";
import { forEachBody } from "../../c/tree/walk.ts";
import type { Environment } from "../environment.ts";

/**
 * Puts each of the model's comments before its statement. A statement has the address of its last
 * instruction, so that is the first one at or after the comment's address.
 */
export function insertComments(outermost: Statement[], comments: Environment["comments"]): void {
  if (comments.length === 0) return;
  const placed: { address: number; statement: Statement; body: Statement[] }[] = [];
  forEachBody(outermost, (body) => {
    for (const statement of body)
      if (statement.address !== undefined) placed.push({ address: statement.address, statement, body });
  });
  placed.sort((a, b) => a.address - b.address);
  for (const { address, text } of comments) {
    const found = placed.find((candidate) => candidate.address >= address) ?? placed.at(-1);
    const body = found?.body ?? outermost;
    body.splice(found === undefined ? 0 : body.indexOf(found.statement), 0, { kind: "comment", text });
  }
}
