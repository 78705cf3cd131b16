/** The parameters that point to a struct, and why they share it. */
import { anchorOf, type Page } from "../../content/page.ts";
import type { Link } from "../../content/questions.ts";
import { Empty, Pending } from "../parts/messages.tsx";
import { Modal } from "../parts/modal.tsx";
import { useAnswer } from "../state/answers.ts";

const linkTo = ({ place, name }: Link) => <a href={`#${place}`}>{name}</a>;

export function Ties({ page }: { page: Page }) {
  const { value: ties, error } = useAnswer("ties", anchorOf(page));
  return (
    <Modal label="Why parameters share this struct" class="ties">
      <h2>Why these parameters point to {page.name}</h2>
      {ties === undefined && <Pending error={error}>Following the data flow of the whole binary…</Pending>}
      {ties?.length === 0 && <Empty>No parameter points to it.</Empty>}
      <table>
        <tbody>
          {ties?.map(({ parameter, other, reason }) => (
            <tr>
              <td>{linkTo(parameter)}</td>
              <td>{other && ["with ", linkTo(other)]}</td>
              <td class="faint">{reason || "the others lead to this one"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Modal>
  );
}
