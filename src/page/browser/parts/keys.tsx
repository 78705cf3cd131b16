const IS_APPLE = /Mac|iP/.test(navigator.platform);
const SPELLINGS: Partial<Record<string, string>> = {
  Mod: IS_APPLE ? "⌘" : "Ctrl",
  Escape: "Esc",
  " ": "Space",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
};

/** A key is spelled as `KeyboardEvent.key` has it, after `Mod+` for Ctrl or ⌘, and then `Shift+`. */
export function keyOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  // AltGr, which some layouts need for `[`, reads as Ctrl and Alt together.
  if (ctrlKey === altKey && !metaKey) return key;
  return altKey ? "" : `Mod+${shiftKey ? "Shift+" : ""}${key.length === 1 ? key.toUpperCase() : key}`;
}

export const spellKey = (key: string): string =>
  key
    .split("+")
    .map((part) => SPELLINGS[part] ?? part)
    .join(" ");

export function Keys({ keys }: { keys: readonly string[] }) {
  return (
    <span class="key-list">
      {keys.map((key) => (
        <kbd>{spellKey(key)}</kbd>
      ))}
    </span>
  );
}
