// Labelled numbers and bar charts.

import { html, joinClasses } from "../dom.js";
import { capitalize, formatMoveValue, formatNumber, getSignClass } from "../format.js";

const CARD_VALUES = ["A", 2, 3, 4, 5, 6, 7, 8, 9, 10];

export const Stat = ({ label, value, caption, valueClass }) => html`
  <div class="stat">
    <dt>${label}</dt>
    <dd class=${valueClass}>${value}</dd>
    <dd class="caption">${caption}</dd>
  </div>
`;

/** Each move's value as a bar from zero, in descending order. */
export function MoveValues({ values, best, chosen }) {
  const ranked = Object.entries(values).sort(([, a], [, b]) => b - a);
  const scale = Math.max(1, ...ranked.map(([, value]) => Math.abs(value)));
  const createRow = ([move, value]) => {
    const note = move === best ? "best" : move === chosen && "played";
    return html`
      <li class=${joinClasses(move === best && "best", move === chosen && "chosen")}>
        <span>${capitalize(move)}${note && html`<em>${note}</em>`}</span>
        <span class=${joinClasses("bar", getSignClass(value))}
          style=${{ "--size": Math.abs(value) / scale }} />
        <b>${formatMoveValue(value)}</b>
      </li>
    `;
  };
  return html`<ul class="values">${ranked.map(createRow)}</ul>`;
}

/** The unseen cards of each value, as a share of a full shoe of `decks` decks. */
export function UnseenCards({ shoe, decks }) {
  const createColumn = (count, index) => {
    const value = CARD_VALUES[index];
    const fullCount = decks * (value === 10 ? 16 : 4);
    return html`
      <li aria-label="${value}: ${count} of ${fullCount}" style=${{ "--size": count / fullCount }}>
        <b>${formatNumber(count)}</b><span class="column" /><span>${value}</span>
      </li>
    `;
  };
  return html`<ul class="shoe">${shoe.unseen.map(createColumn)}</ul>`;
}
