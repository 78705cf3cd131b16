import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useWorkspace } from "../state/workspace.ts";

const MARGIN = 12;
/** For completions and for a refusal, which come later. */
const ROOM_BELOW = 300;

interface Props {
  label: string;
  class: string;
  /** What it should stand beside. Otherwise the styles place it. */
  beside?: Element | null | undefined;
  children: ComponentChildren;
}

function standBeside(dialog: HTMLElement, { left, top, bottom }: DOMRect): void {
  const fitsBelow = bottom + ROOM_BELOW < innerHeight || top < ROOM_BELOW;
  const x = `${Math.max(Math.min(left - MARGIN, innerWidth - dialog.offsetWidth - MARGIN), MARGIN)}px`;
  dialog.style.margin = "0";
  dialog.style.inset = fitsBelow
    ? `${Math.max(bottom, 0) + 4}px auto auto ${x}`
    : `auto auto ${Math.max(innerHeight - top, 0) + 4}px ${x}`;
}

/** It holds the keyboard until Esc or a click outside closes it. */
export function Modal({ label, class: className, beside, children }: Props) {
  const { dialog } = useWorkspace();
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = element.current;
    shown?.showModal();
    if (shown && beside) standBeside(shown, beside.getBoundingClientRect());
    return () => shown?.close();
  }, []);
  const close = (): void => {
    dialog.value = undefined;
  };
  return (
    <dialog
      ref={element}
      class={className}
      aria-label={label}
      onCancel={close}
      onMouseDown={({ target }) => target === element.current && !className.includes("large") && close()}
    >
      <div>{children}</div>
    </dialog>
  );
}
