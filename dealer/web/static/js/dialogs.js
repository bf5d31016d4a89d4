// The error banner and the confirmation dialog.

import { Refusal } from "./api.js";
import { $, html, renderInto } from "./dom.js";

export const clearError = () => renderInto("#error", null);

export function showError(message) {
  renderInto(
    "#error",
    html`<p>${message}</p><button class="subtle" onClick=${clearError}>Dismiss</button>`,
  );
}

/** Wrap the event handler `handler`, so that a `Refusal` from it appears in the error banner. */
export function catchRefusals(handler) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    clearError();
    try {
      await handler(event);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showError(error.message);
    }
  };
}

/**
 * Show `message` in a modal dialog, with Cancel and a button for each `[label, class]` in `choices`.
 * Resolves to the key of the choice, or to "" if the user cancels.
 */
export function requestChoice(message, choices) {
  const dialog = $("#confirm");
  const createButton = ([key, [label, buttonClass]]) =>
    html`<button class=${buttonClass} onClick=${() => dialog.close(key)}>${label}</button>`;
  renderInto(
    "#confirm",
    html`
      <p id="confirm-message">${message}</p>
      <div class="row end">${Object.entries({ "": ["Cancel"], ...choices }).map(createButton)}</div>
    `,
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}

/** Resolves to whether the user pressed `confirmLabel`. */
export const requestConfirmation = async (message, confirmLabel) =>
  Boolean(await requestChoice(message, { confirmed: [confirmLabel, "danger"] }));
