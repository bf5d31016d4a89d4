// Copying text to the clipboard.

import { html } from "../dom.js";

const CONFIRMATION_MS = 1500;

/** `navigator.clipboard` is undefined over plain HTTP. The copy command needs a selection. */
function copyWithCommand(text, element) {
  const setClipboardText = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  getSelection().selectAllChildren(element);
  addEventListener("copy", setClipboardText);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", setClipboardText);
  return isCopied;
}

export function CopyButton({ label, text, children }) {
  async function copyText({ currentTarget: button }) {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      if (!copyWithCommand(text, button.closest(".copyable")?.querySelector("code") ?? button))
        return;
    }
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), CONFIRMATION_MS);
  }
  return html`
    <button class="subtle" onClick=${copyText} aria-label="Copy: ${label}">${children}</button>
  `;
}

export const CopyableText = ({ label, text }) => html`
  <div class="copyable">
    <span class="label">${label}</span>
    <div><code>${text}</code><${CopyButton} label=${label} text=${text}>Copy<//></div>
  </div>
`;
