// Playing cards. Their SVG symbols are in templates/symbols.svg.

import { html } from "../dom.js";

const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const SUIT_SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const RANK_NAMES = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const HERO_CARDS = ["TD", "JC", "QH", "KD", "AS"];

// The y coordinates of each rank's pips, on a card of 100 by 140.
const PIP_LAYOUTS = {
  2: { sides: [], center: [30, 110] },
  3: { sides: [], center: [30, 70, 110] },
  4: { sides: [30, 110], center: [] },
  5: { sides: [30, 110], center: [70] },
  6: { sides: [30, 70, 110], center: [] },
  7: { sides: [30, 70, 110], center: [50] },
  8: { sides: [30, 70, 110], center: [50, 90] },
  9: { sides: [30, 56.7, 83.3, 110], center: [70] },
  T: { sides: [30, 56.7, 83.3, 110], center: [43.3, 96.7] },
};

const formatRank = (rank) => (rank === "T" ? "10" : rank);
const describeCard = ([rank, suit]) => `${RANK_NAMES[rank] ?? rank} of ${SUIT_NAMES[suit]}`;

function createPip(suit, x, y, size) {
  const transform = `translate(${x} ${y}) scale(${size / 20})${y > 70 ? " rotate(180)" : ""}`;
  return html`<use href="#${SUIT_NAMES[suit]}" transform=${transform} />`;
}

const addRotatedCopy = (...shapes) =>
  html`<g>${shapes}</g><g transform="rotate(180 50 70)">${shapes}</g>`;

function createCenter([rank, suit]) {
  if (rank === "A") return createPip(suit, 50, 70, suit === "S" ? 52 : 38);
  if (!PIP_LAYOUTS[rank]) {
    return addRotatedCopy(html`<use href="#${RANK_NAMES[rank]}" />`, createPip(suit, 31, 27, 11));
  }
  const { sides, center } = PIP_LAYOUTS[rank];
  return [
    ...sides.flatMap((y) => [createPip(suit, 33.5, y, 19), createPip(suit, 66.5, y, 19)]),
    ...center.map((y) => createPip(suit, 50, y, 19)),
  ];
}

function createCorners([rank, suit]) {
  const condensed = rank === "T" && { textLength: 19, lengthAdjust: "spacingAndGlyphs" };
  const label = html`<text x="12.5" y="23" ...${condensed}>${formatRank(rank)}</text>`;
  return addRotatedCopy(label, createPip(suit, 12.5, 35, 13));
}

/** `code` is a card such as "AS", or null for a face-down card. */
export const Card = ({ code }) => html`
  <svg class="card ${code ? SUIT_NAMES[code[1]] : "back"}" viewBox="0 0 100 140" role="img"
    aria-label=${code ? describeCard(code) : "face-down card"}>
    ${code ? [createCenter(code), createCorners(code)] : html`<use href="#back" />`}
  </svg>
`;

/** A decorative fan of five cards. */
export const HeroCards = () =>
  HERO_CARDS.map(
    (code, index) => html`<div style=${{ "--rotation": index - 2 }}><${Card} code=${code} /></div>`,
  );

/** A card's rank and suit only, for lists. */
export const SmallCard = ({ code }) => html`
  <span class="small-card ${SUIT_NAMES[code[1]]}" role="img" aria-label=${describeCard(code)}>
    ${formatRank(code[0])}<i>${SUIT_SYMBOLS[code[1]]}</i>
  </span>
`;

export const SmallCards = ({ codes }) => html`
  <span class="small-cards">${codes.map((code) => html`<${SmallCard} code=${code} />`)}</span>
`;
