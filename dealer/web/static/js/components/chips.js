// A wager as a stack of chips.

import { html } from "../dom.js";
import { formatNumber } from "../format.js";

const DENOMINATIONS = [1000, 500, 100, 25, 5, 1];
const MAX_STACK_HEIGHT = 5;

function splitIntoChips(wager) {
  const chips = [];
  let remainder = wager;
  for (const value of DENOMINATIONS) {
    for (; remainder >= value && chips.length < MAX_STACK_HEIGHT; remainder -= value)
      chips.push(value);
  }
  return chips;
}

export const ChipStack = ({ wager }) => html`
  <span class="chip-stack">
    <svg viewBox="0 0 44 32" aria-hidden="true">
      ${splitIntoChips(wager).map((value, index) =>
        html`<use href="#chip" class="chip-${value}" y=${-4 * index} />`)}
    </svg>
    <b><span class="visually-hidden">wager </span>${formatNumber(wager)}</b>
  </span>
`;
