export type Child = Node | string | false | undefined;

/** An element. Strings among the children become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className !== "") element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

export function link(href: string, className: string, ...children: Child[]): HTMLAnchorElement {
  const anchor = make("a", className, ...children);
  anchor.href = href;
  return anchor;
}

export function button(className: string, act: () => void, ...children: Child[]): HTMLButtonElement {
  const element = make("button", className, ...children);
  element.addEventListener("click", act);
  return element;
}
