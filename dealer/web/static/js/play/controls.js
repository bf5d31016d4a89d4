// The play page's wager form, move buttons and their keys.

import { $, html, renderInto } from "../dom.js";
import { capitalize } from "../format.js";
import { bindShortcuts } from "../shortcuts.js";

const SHORTCUT_KEYS = {
  hit: "h",
  stand: "s",
  double: "d",
  split: "p",
  surrender: "r",
  insure: "i",
  decline: "n",
};
const wagerInput = $("#wager").elements.amount;

/** The arguments of the last `renderControls`, or null without a seat. */
let props = null;

export const isDone = ({ status }) => ["out", "finished"].includes(status);

/** The share of a double's second wager that the player can afford, in whole chips. */
export function computeCover({ chips, hands, activeHand, legal, insurance }) {
  if (!legal.includes("double")) return 1;
  const staked = hands.reduce((sum, { wager }) => sum + wager, insurance);
  return Math.min(1, Math.max(0, Math.floor(chips - staked)) / hands[activeHand].wager);
}

function MoveButtons({ view, onMove }) {
  const { legal, rules } = view;
  const isInRules = { split: rules.max_hands > 1, surrender: rules.surrender !== "none" };
  const handActions = ["hit", "stand", "double", "split", "surrender"].filter(
    (action) => isInRules[action] ?? true,
  );
  const createButton = (action) => html`
    <button key=${action} class="move-button" disabled=${!legal.includes(action)}
      aria-keyshortcuts=${SHORTCUT_KEYS[action]} onClick=${() => onMove({ action })}>
      ${action === "double" && computeCover(view) < 1 ? "Double for less" : capitalize(action)}
      <kbd aria-hidden="true">${SHORTCUT_KEYS[action].toUpperCase()}</kbd>
    </button>
  `;
  return (legal.includes("insure") ? legal : handActions).map(createButton);
}

function setWager(chips) {
  const { minWager, maxWager } = props.view;
  wagerInput.value = Math.max(minWager, Math.min(chips || 0, maxWager));
}

const addToWager = (chips) => setWager((wagerInput.valueAsNumber || 0) + chips);
const WAGER_SHORTCUTS = {
  arrowup: () => addToWager(props.view.minWager),
  arrowdown: () => addToWager(-props.view.minWager),
};

export function resetControls() {
  props = null;
  wagerInput.value = "";
}

export function renderControls(newProps) {
  const { view, prompt, onLeave } = (props = newProps);
  const hadFocus = $("#controls").contains(document.activeElement);
  const isWagering = view.legal.includes("wager");
  if (isWagering && ($("#wager").hidden || !wagerInput.value)) setWager(wagerInput.valueAsNumber);
  Object.assign(wagerInput, { min: view.minWager, max: view.maxWager });
  $("#wager").hidden = !isWagering;
  renderInto("#prompt", prompt);
  const buttons = isDone(view)
    ? html`<button class="primary" onClick=${onLeave}>Play again</button>`
    : html`<${MoveButtons} ...${props} />`;
  renderInto("#moves", !isWagering && buttons);
  const focused = document.activeElement;
  const hasLostFocus = focused === document.body || focused.disabled || !focused.checkVisibility();
  if (hadFocus && hasLostFocus) $("#controls").focus({ preventScroll: true });
}

$("#wager").onsubmit = (event) => {
  event.preventDefault();
  props.onMove({ action: "wager", amount: wagerInput.valueAsNumber });
};
$(".chip-buttons").onclick = ({ target, detail }) => {
  if (!target.matches("button")) return;
  if (target.dataset.chip) addToWager(Number(target.dataset.chip));
  else setWager(0);
  // After a pointer's click, Enter must deal and not press the chip again.
  if (detail) $("#controls").focus({ preventScroll: true });
};
wagerInput.onkeydown = ({ key, repeat }) => {
  const handler = WAGER_SHORTCUTS[key.toLowerCase()];
  handler?.();
  return !handler && !(repeat && key === "Enter");
};

bindShortcuts(({ repeat }) => {
  if (!props) return {};
  const { view, onMove } = props;
  if (view.legal.includes("wager"))
    return { enter: () => repeat || $("#wager").requestSubmit(), ...WAGER_SHORTCUTS };
  return Object.fromEntries(
    view.legal.map((action) => [SHORTCUT_KEYS[action], () => repeat || onMove({ action })]),
  );
});
