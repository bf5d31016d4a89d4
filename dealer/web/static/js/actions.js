// Makes a double click, a double tap or a held key perform one action.

import { catchRefusals } from "./dialogs.js";

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 30;

const pendingKeys = new Set();
let previousClick;

/** Some touch browsers count every tap as a first click, so taps are also compared by time. */
function isRepeatedClick(click) {
  if (click.detail > 1) return true;
  if (click.pointerType !== "touch" || !previousClick) return false;
  const distance = Math.hypot(click.x - previousClick.x, click.y - previousClick.y);
  return click.timeStamp - previousClick.timeStamp < DOUBLE_TAP_MS && distance < DOUBLE_TAP_PIXELS;
}

function cancelIfRepeated(event, isRepeated) {
  if (!isRepeated || !event.target.closest("button:not([data-repeatable])")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener(
  "click",
  (event) => {
    cancelIfRepeated(event, isRepeatedClick(event));
    previousClick = event;
  },
  true,
);
addEventListener(
  "keydown",
  (event) => cancelIfRepeated(event, event.repeat && event.key === "Enter"),
  true,
);

/** As `catchRefusals`, and ignore the event while another action with the same `key` is pending. */
export const createAction = (key, handler) =>
  catchRefusals(async (event) => {
    if (pendingKeys.has(key)) return;
    pendingKeys.add(key);
    try {
      await handler(event);
    } finally {
      pendingKeys.delete(key);
    }
  });
