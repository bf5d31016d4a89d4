// Single-key keyboard shortcuts.

import { $ } from "./dom.js";

/**
 * `getShortcuts(event)` returns the active handlers, by `KeyboardEvent.key` in lower case.
 * A key that the focused control handles is ignored.
 */
export function bindShortcuts(getShortcuts) {
  addEventListener("keydown", (event) => {
    const controls = `input:not([type=checkbox]), select${event.key === "Enter" ? ", a, button" : ""}`;
    if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
    const handler = getShortcuts(event)[event.key.toLowerCase()];
    if (!handler || event.target.closest(controls)) return;
    event.preventDefault();
    handler();
  });
}
